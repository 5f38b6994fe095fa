"""What single plugins demand of their parameters, beyond what a shape can say.

Each rule gets parameters that fit their shape, and yields the reasons for a refusal. The factories are under
https://github.com/llm-d/llm-d-router/tree/v0.10.0/pkg/epp/framework/plugins
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

from pulumi_inference.engines.vllm.metrics import METRICS
from pulumi_inference.picker.releases import Release
from pulumi_inference.picker.shapes import value_at, values_at
from pulumi_inference.reading.errors import not_one_of

Rule = Callable[[Any, Release], Iterator[str]]
# A metric's name, and perhaps its labels in braces.
_METRIC = re.compile(r"\s*[a-zA-Z_:][a-zA-Z0-9_:]*\s*(\{.*\})?\s*")
_METRIC_KEYS = ("queuedRequestsSpec", "runningRequestsSpec", "kvUsageSpec", "loraSpec", "cacheInfoSpec")


def _label_selector(parameters: Any, release: Release) -> Iterator[str]:
    for path, expression in values_at(parameters, "matchExpressions[]", "parameters"):
        operator, values = value_at(expression, "operator"), value_at(expression, "values")
        if operator in ("In", "NotIn") and not values:
            yield f"{path}.values is required with the operator {operator}. Set it"
        elif operator in ("Exists", "DoesNotExist") and values:
            yield f"{path}.values is not allowed with the operator {operator}. Remove it"


def _metrics_extractor(parameters: Any, release: Release) -> Iterator[str]:
    names = [name for _, name in values_at(parameters, "engineConfigs[].name") if name]
    if len(set(names)) < len(names):
        yield "two of parameters.engineConfigs have the same name. Keep one"
    engines = sorted({*release.engines, *names})
    if (default := value_at(parameters, "defaultEngine")) and default not in engines:
        yield f"parameters.defaultEngine is wrong: {not_one_of(default, engines)}"
    for key in _METRIC_KEYS:
        for path, metric in values_at(parameters, f"engineConfigs[].{key}", "parameters"):
            if metric and release.has_strict_parameters and not _METRIC.fullmatch(metric):
                yield f"{path} must name a metric, such as {METRICS.waiting_requests}"


def _attribute_reporter(parameters: Any, release: Release) -> Iterator[str]:
    if len(value_at(parameters, "attributes") or ()) > 1:
        yield "parameters.attributes can have only one entry. Declare the plugin once for each"


def _session_id(parameters: Any, release: Release) -> Iterator[str]:
    if bool(value_at(parameters, "headerName")) == bool(value_at(parameters, "cookieName")):
        yield "exactly one of parameters.headerName and parameters.cookieName must be set"


def _context_length(parameters: Any, release: Release) -> Iterator[str]:
    if value_at(parameters, "label") == "":
        yield "parameters.label must not be empty. Remove it to get the default"


def _token_producer(parameters: Any, release: Release) -> Iterator[str]:
    if "estimate" not in (release.plugins["token-producer"].parameters or {}):
        return
    backends = [key for key in ("estimate", "vllm") if value_at(parameters, key) is not None]
    if value_at(parameters, "udsTokenizerConfig.socketFile"):
        backends.append("udsTokenizerConfig")
    if len(backends) > 1:
        yield f"{' and '.join(backends)} exclude each other. Keep one"


RULES: dict[str, Rule] = {
    "by-label-selector": _label_selector,
    "label-selector-filter": _label_selector,
    "model-server-protocol-metrics": _metrics_extractor,
    "core-metrics-extractor": _metrics_extractor,
    "request-attribute-reporter": _attribute_reporter,
    "session-id-producer": _session_id,
    "context-length-aware": _context_length,
    "token-producer": _token_producer,
}

"""The command `new`."""

import argparse
import sys
from fnmatch import fnmatch
from pathlib import Path

import yaml

from pulumi_inference.facts.quantities import GIB
from pulumi_inference.reading.errors import InvalidInputError, LocatedError, not_one_of, printable, shown
from pulumi_inference.reading.files import read_mapping
from pulumi_inference.sizing.document import CPU_REQUESTS, cpu_cache_bytes
from pulumi_inference.sizing.hub.files import ignore_patterns
from pulumi_inference.sizing.layouts import MAX_NODES
from pulumi_inference.sizing.products import CPU, PRODUCTS, Product, product_named
from pulumi_inference.sizing.request import SizingRequest
from pulumi_inference.sizing.search import Candidate, candidates, settings_for
from pulumi_inference.spec.lock import LockedModel

_MAX_CONTEXT = 10**8


def _invalid(where: str, message: str) -> InvalidInputError:
    return InvalidInputError([LocatedError(where, "", message)])


def _from_hub(options: argparse.Namespace, product: Product) -> SizingRequest:
    from pulumi_inference.sizing.hub.client import HubError, describe

    try:
        facts, sizes, needs_token = describe(options.uri)
    except HubError as error:
        raise _invalid(shown(options.uri), f"{error}. Or give its config.json with --config") from None
    patterns = tuple(ignore_patterns(sizes))
    ignored_bytes = sum(size for name, size in sizes.items() if any(fnmatch(name, one) for one in patterns))
    return SizingRequest(
        options.uri,
        facts,
        product,
        options.context,
        options.prefill_decode,
        needs_token,
        patterns,
        ignored_bytes,
    )


def _request(options: argparse.Namespace) -> SizingRequest:
    problems: list[LocatedError] = []
    if not (product := product_named(options.accelerator)):
        known = (one.name for one in PRODUCTS)
        problems.append(LocatedError("--accelerator", "", not_one_of(options.accelerator, known)))
    if options.context is not None and not 0 < options.context <= _MAX_CONTEXT:
        problems.append(LocatedError("--context", "", f"must be from 1 to {_MAX_CONTEXT}"))
    if product is CPU and options.prefill_decode:
        problems.append(
            LocatedError("--prefill-decode", "", "needs accelerators, between which the KV cache moves")
        )
    config = read_mapping(Path(options.config), problems).value if options.config else None
    if problems or not product:
        raise InvalidInputError(problems)
    if config is None:
        return _from_hub(options, product)
    facts = LockedModel.model_construct(revision="", config=config)
    return SizingRequest(options.uri, facts, product, options.context, options.prefill_decode)


def _require_dimensions(request: SizingRequest, source: str) -> None:
    model = request.model
    if not (model.heads and model.layers and model.hidden):
        raise _invalid(
            source, "has no config.json that gives a language model's heads, layers and hidden size"
        )
    if not request.context:
        raise _invalid("--context", "is required, since the model's config does not state its own")
    if 0 < model.longest_context < request.context:
        raise _invalid("--context", f"is above the model's {model.longest_context} tokens")


def _no_fit_message(request: SizingRequest, tried: list[Candidate]) -> str:
    """Returns an error that names the finding of the closest layout."""
    fit_in_memory = [
        one for one in tried if all(finding.id != "model-memory" for finding in one.plan.findings)
    ]
    closest = min(fit_in_memory or reversed(tried), key=lambda one: len(one.plan.findings))
    reason = closest.plan.findings[0].problem.message
    return (
        f"fits no layout of up to {MAX_NODES} nodes of {request.product.name}. With {closest.layout}, "
        f"{reason}. Try a shorter --context, a larger accelerator or a quantised model"
    )


def _table(request: SizingRequest, fitting: list[Candidate]) -> list[str]:
    """Memory is that of one accelerator, and requests are those of one replica."""
    rows = [
        (
            "",
            "Accelerators",
            "Weights on each",
            "Cache on each",
            f"Requests of {request.context} tokens",
            "Layout",
        )
    ]
    for title, one in zip(("Chosen", "Next larger"), fitting, strict=False):
        usage, free = one.usage(request), one.free_cache_bytes(request)
        requests = str(int(free // usage.cache) * one.layout.data) if usage.cache else "any"
        sizes = (f"{size / GIB:.1f} GiB" for size in (usage.weights, free))
        rows.append(
            (title, str(one.layout.accelerators), next(sizes), next(sizes), requests, str(one.layout))
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _cpu_summary(request: SizingRequest) -> str:
    weights, cache = 2 * request.weight_bytes / GIB, cpu_cache_bytes(request) / GIB
    return (
        f"{weights:.1f} GiB of weights as float32, and {cache:.1f} GiB of cache for {CPU_REQUESTS} requests "
        f"of {request.context} tokens."
    )


def _summary(request: SizingRequest, fitting: list[Candidate], *, is_from_hub: bool) -> list[str]:
    lines = [_cpu_summary(request)] if request.product is CPU else _table(request, fitting)
    if not request.model.is_known:
        lines.append(
            f"warning: {shown(request.model.model_type)} is an unknown model type, so this is a guess."
        )
    if request.product.ascend_hardware:
        lines.append("Name your Motor image in spec.ascend.image.")
    facts = "run `pulumi-inference lock`" if is_from_hub else "name its config.json under `models`"
    settings = yaml.safe_dump(settings_for(request, fitting[0].layout), default_flow_style=True, width=200)
    return [
        *lines,
        "",
        f"It passes `check --strict` with these settings: {settings.strip()}",
        f"To give the checks the model's facts, {facts}.",
        *fitting[0].plan.unchecked,
    ]


def run(options: argparse.Namespace) -> bool:
    """Prints the service, and its memory estimate on standard error."""
    request = _request(options)
    _require_dimensions(request, options.config or shown(options.uri))
    tried: list[Candidate] = []
    fitting: list[Candidate] = []
    for one in candidates(request):
        tried.append(one)
        if not one.plan.findings and (
            not fitting or one.layout.accelerators > fitting[0].layout.accelerators
        ):
            fitting.append(one)
        if len(fitting) == 2:
            break
    if not fitting:
        raise _invalid(shown(options.uri), _no_fit_message(request, tried))
    sys.stdout.write(fitting[0].text)
    for line in _summary(request, fitting, is_from_hub=not options.config):
        print(printable(line), file=sys.stderr)
    return True

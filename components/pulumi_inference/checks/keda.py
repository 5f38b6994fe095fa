"""ScaledObjects that KEDA's webhook refuses, and options that do not do what they seem to.

https://github.com/kedacore/keda/blob/v2.20.0/apis/keda/v1alpha1/scaledobject_webhook.go
"""

import re
from collections.abc import Iterator
from typing import Any

from pulumi_inference.checks.api import Violation, check
from pulumi_inference.checks.scaling import scaled_servers
from pulumi_inference.checks.stack import Stack
from pulumi_inference.facts import kinds, quantities
from pulumi_inference.reading.errors import FieldPath
from pulumi_inference.render.model_server import ModelServer
from pulumi_inference.render.rendered import Rendered

_RESOURCE_TRIGGERS = ("cpu", "memory")
_UNCACHED_TRIGGERS = (*_RESOURCE_TRIGGERS, "cron")
# The language of formulas: https://expr-lang.org/docs/language-definition
_KEYWORDS = frozenset({"and", "or", "not", "in", "nil", "true", "false", "let", "if", "else"})
_TEXT = re.compile(r""""[^"]*"|'[^']*'""")
_VARIABLE = re.compile(r"(?<![\w.$#])[A-Za-z_]\w*+(?!\s*\()")


def _triggers(rendered: Rendered, server: ModelServer) -> list[dict[str, Any]]:
    """Returns those of the server's ScaledObject: ours, then the user's."""
    specs = (manifest["spec"] for manifest in rendered.of_kind(kinds.SCALED_OBJECT))
    name = server.manifest["metadata"]["name"]
    return list(next(spec["triggers"] for spec in specs if spec["scaleTargetRef"]["name"] == name))


def _missing_requests(server: ModelServer, trigger: dict[str, Any]) -> Iterator[Violation]:
    resource, only = trigger["type"], trigger["metadata"].get("containerName")
    # The webhook does not look into a LeaderWorkerSet, but a share of no request has no value there either.
    if server.asks_for_workers and trigger.get("metricType") != "Utilization":
        return
    for container in server.leader.spec["containers"]:
        amounts = [
            container.get("resources", {}).get(kind, {}).get(resource, "0") for kind in ("requests", "limits")
        ]
        if only in (None, "", container["name"]) and not any(map(quantities.parse, amounts)):
            outcome = "it never scales" if server.asks_for_workers else "KEDA refuses the ScaledObject"
            message = (
                f"a trigger reads {resource}, of which {container['name']} requests none, so {outcome} "
                f"unless a LimitRange supplies a default. Request {resource}"
            )
            path = server.leader.at("resources", container=container["name"])
            yield Violation(path, message, uncertain=server.asks_for_workers)


def _formula_faults(modifiers: dict[str, str], triggers: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    """Yields the key and the fault of all that is wrong with `scalingModifiers`."""
    formula, target = modifiers.get("formula", ""), modifiers.get("target", "")
    if not formula:
        yield "formula", "is required with the other modifiers"
    if not (re.fullmatch(r"\+?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?", target) and float(target) > 0):
        yield "target", "must be a number above 0"
    if modifiers.get("metricType") not in (None, "", "AverageValue", "Value"):
        yield "metricType", "must be AverageValue or Value"
    names = [one["name"] for one in triggers if one.get("name") and one["type"] not in _RESOURCE_TRIGGERS]
    code = _TEXT.sub("", formula)
    known = {*names, *_KEYWORDS, *re.findall(r"\blet\s+(\w+)", code)}
    if hyphenated := [name for name in names if "-" in name and name in code]:
        yield "formula", f"reads {hyphenated[0]} as a subtraction. Write $env['{hyphenated[0]}']"
    elif unknown := [name for name in _VARIABLE.findall(code) if name not in known]:
        yield (
            "formula",
            f"names {unknown[0]}, which is no trigger. The triggers are: {', '.join(names) or 'none'}",
        )


def _refusals(rendered: Rendered, server: ModelServer, path: FieldPath) -> Iterator[Violation]:
    if not (server.scaling and (keda := server.scaling.keda)):
        return
    refuses = "KEDA refuses the ScaledObject"
    for index, trigger in enumerate(keda.triggers):
        if trigger["type"] in _RESOURCE_TRIGGERS:
            yield from _missing_requests(server, trigger)
        if trigger.get("useCachedMetrics") and trigger["type"] in _UNCACHED_TRIGGERS:
            message = f"a {trigger['type']} trigger has no cache, so {refuses}. Remove it"
            yield Violation((*path, "triggers", index, "useCachedMetrics"), message)
    triggers, modifiers = _triggers(rendered, server), (keda.advanced or {}).get("scalingModifiers", {})
    if any(modifiers.values()):
        for key, fault in _formula_faults(modifiers, triggers):
            yield Violation((*path, "advanced", "scalingModifiers", key), f"{refuses}: this {fault}")
    elif keda.fallback and all(trigger["type"] in _RESOURCE_TRIGGERS for trigger in triggers):
        message = f"needs a trigger other than cpu and memory, so {refuses}. Remove it, or add queueDepth"
        yield Violation((*path, "fallback"), message)


@check("keda-refuses", "error")
def keda_refuses(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """KEDA's webhook would refuse a trigger, the fallback or the formula of a ScaledObject."""
    for server, _, path in scaled_servers(rendered):
        yield from _refusals(rendered, server, path)


@check("keda-idle", "warning")
def keda_idle(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """A cooldown without an idle count does nothing, and an idle count above 0 fights the HPA."""
    # https://keda.sh/docs/2.20/reference/scaledobject-spec/#idlereplicacount
    for _, scaling, path in scaled_servers(rendered):
        if not (keda := scaling.scaled_object):
            continue
        if keda.idle_replica_count:
            message = "above 0, KEDA and its HPA keep undoing each other's count. Use 0, or lower minReplicas"
            yield Violation((*path, "idleReplicaCount"), message)
        elif keda.idle_replica_count is None:
            for key in keda.dump_fields("cooldown_period", "initial_cooldown_period"):
                message = (
                    "has no effect without idleReplicaCount. To scale down more slowly, set "
                    "advanced.horizontalPodAutoscalerConfig.behavior.scaleDown.stabilizationWindowSeconds"
                )
                yield Violation((*path, key), message)

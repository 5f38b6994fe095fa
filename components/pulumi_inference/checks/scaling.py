"""Autoscalers that would not scale, or would drop capacity."""

from collections.abc import Iterator
from typing import Any

from pulumi_inference.checks.api import Violation, check
from pulumi_inference.checks.stack import Stack
from pulumi_inference.facts import labels
from pulumi_inference.reading.errors import FieldPath
from pulumi_inference.render.autoscaler.scaler import UNKNOWN_ACCELERATOR, accelerator_name
from pulumi_inference.render.model_server import ModelServer
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.spec.scaling import Scaling

# https://keda.sh/docs/2.20/reference/scaledobject-spec/#cooldownperiod
_KEDA_COOLDOWN_SECONDS = 300


def scaled_servers(rendered: Rendered) -> Iterator[tuple[ModelServer, Scaling, FieldPath]]:
    """Yields each autoscaled server, with the path of its autoscaler's options."""
    for server in rendered.servers:
        if scaling := server.scaling:
            yield server, scaling, server.at("scaling", *scaling.form)


def _needs_a_pod(server: ModelServer, trigger: dict[str, Any]) -> bool:
    """Tells whether a trigger's metric exists only while the workload has a pod."""
    query = trigger["metadata"].get("query", "")
    return trigger["type"] in ("cpu", "memory") or (
        server.engine.metrics.prefix in query and "inference_" not in query
    )


@check("scale-to-zero", "error")
def scale_to_zero(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """A workload scales to zero, and no metric that exists without its pods could wake it."""
    for server, scaling, path in scaled_servers(rendered):
        keda = scaling.keda
        triggers = keda.triggers if keda else []
        reads_picker = rendered.picker and (not keda or keda.queue_depth or keda.kv_cache_usage)
        if (
            scaling.to_zero
            and not reads_picker
            and all(_needs_a_pod(server, trigger) for trigger in triggers)
        ):
            message = (
                "with no pod there is no metric, so the workload never wakes. "
                "Use queueDepth or wva together with "
                "router.scheduler, whose picker sees requests, or add a trigger on such a metric"
            )
            yield Violation((*path, "idleReplicaCount"), message)


def _cooldown_seconds(server: ModelServer) -> int:
    keda = server.scaling.scaled_object if server.scaling else None
    return _KEDA_COOLDOWN_SECONDS if keda is None or keda.cooldown_period is None else keda.cooldown_period


@check("decode-asleep", "error")
def decode_asleep(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """Decode is at zero while a prefill pod is up. The picker then refuses requests, and holds none."""
    decode, prefill = rendered.main, rendered.prefill
    if not (prefill and rendered.picker):
        return
    if not (decode.sleeps and (scaling := decode.scaling)):
        return
    path = decode.at("scaling", *scaling.form)
    outcome = "the picker answers 429 while only prefill pods are up"
    prefill_keda = prefill.scaling.keda if prefill.scaling else None
    has_our_trigger = prefill_keda is not None and bool(
        prefill_keda.queue_depth or prefill_keda.kv_cache_usage
    )
    if not prefill.sleeps:
        message = f"decode alone scales to zero, and {outcome}. Scale both sides to zero, or neither"
        yield Violation((*path, "idleReplicaCount"), message)
    elif not has_our_trigger:
        message = (
            f"prefill may wake first, and {outcome}. With queueDepth or kvCacheUsage on "
            "prefill, decode wakes first"
        )
        yield Violation((*path, "idleReplicaCount"), message, uncertain=True)
    elif _cooldown_seconds(decode) < _cooldown_seconds(prefill):
        message = f"decode goes to sleep before prefill, and {outcome}. Give it at least prefill's period"
        yield Violation((*path, "cooldownPeriod"), message, uncertain=True)


@check("scaling-drops-capacity", "warning")
def scaling_drops_capacity(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """A KEDA setting lowers the count when a metric goes missing, or when the autoscaler is removed."""
    for _, scaling, path in scaled_servers(rendered):
        triggers = scaling.keda.triggers if scaling.keda else []
        for index, trigger in enumerate(triggers):
            if trigger["type"] == "prometheus" and "ignoreNullValues" not in trigger["metadata"]:
                message = 'a missing metric reads as no load and scales down. Set ignoreNullValues: "false"'
                yield Violation((*path, "triggers", index, "metadata"), message)
        if (keda := scaling.scaled_object) and (keda.advanced or {}).get("restoreToOriginalReplicaCount"):
            message = "removing or switching this autoscaler resets the count, whatever the load. Turn it off"
            yield Violation((*path, "advanced", "restoreToOriginalReplicaCount"), message)


@check("wva-accelerator", "warning")
def wva_accelerator(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The variant autoscaler cannot tell which accelerator a workload uses."""
    for server, scaling, _ in scaled_servers(rendered):
        if scaling.wva and accelerator_name(server) == UNKNOWN_ACCELERATOR:
            message = (
                "nothing names the accelerator, so the variant autoscaler may never scale, without an error. "
                f"Set the label {labels.ACCELERATOR}, or select nodes by GPU product"
            )
            yield Violation(server.at("labels"), message)

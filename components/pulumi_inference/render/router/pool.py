"""The InferencePool."""

from typing import Any

from pulumi_inference.facts import defaults, kinds, labels, names
from pulumi_inference.reading.merge import merge
from pulumi_inference.render.context import KServeContext, drop_empty
from pulumi_inference.render.rendered import ROUTER
from pulumi_inference.spec.router import SCHEDULER, Scheduler


def pool_spec(ctx: KServeContext, scheduler: Scheduler) -> dict[str, Any]:
    """Returns the pool's spec, in the shape of v1.

    The selector is KServe's, so that another service can join by its labels.
    """
    # Without its picker a gateway spreads requests over all pods of the pool, prefill pods too.
    fails_closed = ctx.document.spec.prefill is not None
    default = {
        "selector": {"matchLabels": ctx.base_labels() | {labels.KSERVE_COMPONENT: "workload"}},
        "targetPorts": [{"number": defaults.SERVING_PORT}],
        "endpointPickerRef": {
            "kind": kinds.SERVICE.kind,
            "name": ctx.child(names.PICKER_SERVICE),
            "port": {"number": defaults.PICKER_PORTS["grpc"]},
            "failureMode": "FailClose" if fails_closed else "FailOpen",
        },
    }
    return dict(merge(default, drop_empty((scheduler.pool and scheduler.pool.spec) or {})))


def _in_old_shape(ctx: KServeContext, spec: dict[str, Any]) -> dict[str, Any]:
    path = (*SCHEDULER, "pool", "spec")
    if len(spec["targetPorts"]) > 1:
        ctx.note((*path, "targetPorts"), f"only the first counts in a pool of {kinds.OLD_POOL_GROUP}")
    if "appProtocol" in spec:
        ctx.note((*path, "appProtocol"), f"has no effect in a pool of {kinds.OLD_POOL_GROUP}")
    reference = dict(spec["endpointPickerRef"])
    reference["portNumber"] = reference.pop("port")["number"]
    selector, port = spec["selector"]["matchLabels"], spec["targetPorts"][0]["number"]
    return {"selector": selector, "targetPortNumber": port, "extensionRef": reference}


def add_pool(ctx: KServeContext, spec: dict[str, Any], pool_labels: dict[str, str]) -> None:
    kind = ctx.settings.pool_kind
    shaped = spec if kind is kinds.POOL else _in_old_shape(ctx, spec)
    ctx.add(ROUTER, kind, names.POOL, pool_labels, {"spec": shaped})

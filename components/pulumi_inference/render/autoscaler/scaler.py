"""The autoscaler of one side: a HorizontalPodAutoscaler or a ScaledObject, and what feeds it."""

from typing import Any

from pulumi_inference.facts import accelerators, kinds, labels, names
from pulumi_inference.facts.names import WorkloadSlot
from pulumi_inference.facts.roles import Role
from pulumi_inference.render.autoscaler import queries
from pulumi_inference.render.context import KServeContext, drop_empty
from pulumi_inference.render.model_server import ModelServer
from pulumi_inference.render.rendered import autoscaler_parent
from pulumi_inference.spec.scaling import DirectKeda, Keda, Scaling, Wva

UNKNOWN_ACCELERATOR = "unknown"
# Without it KEDA's webhook refuses a ScaledObject while this HPA exists, and Pulumi deletes last.
_KEDA_MAY_TAKE_OVER = {"validations.keda.sh/hpa-ownership": "false"}
# https://keda.sh/docs/2.20/concepts/scaling-deployments/#pausing-autoscaling
_PAUSED = {"autoscaling.keda.sh/paused": "true"}


def accelerator_name(server: ModelServer) -> str:
    """Returns the accelerator's name for the variant autoscaler: the label's, else the node selector's."""
    selector = server.leader.spec.get("nodeSelector", {})
    product = next(filter(None, map(selector.get, accelerators.PRODUCT_LABELS)), UNKNOWN_ACCELERATOR)
    return server.manifest["metadata"]["labels"].get(labels.ACCELERATOR) or product


def _trigger(ctx: KServeContext, name: str, query: str, threshold: float) -> dict[str, Any]:
    prometheus = ctx.settings.prometheus
    metadata = {
        "serverAddress": prometheus.url,
        "query": query,
        "threshold": f"{threshold:.15g}",
        # KEDA would read a missing metric as no load, and scale down.
        "ignoreNullValues": "false",
        "unsafeSsl": str(prometheus.tls_insecure_skip_verify).lower(),
        "authModes": prometheus.auth_modes,
    }
    reference = drop_empty({"name": prometheus.trigger_auth_name, "kind": prometheus.trigger_auth_kind})
    return drop_empty(
        {"type": "prometheus", "name": name, "metadata": drop_empty(metadata), "authenticationRef": reference}
    )


def _signs_of_requests(server: ModelServer, picker: str) -> list[str]:
    """Returns the picker's metrics that wake this workload."""
    held, routed = queries.held_requests(picker), queries.routed_requests(picker)
    if server.role is Role.BOTH:
        return [held, *routed]
    # The picker lets held requests go once any pod is ready, and refuses them if that is a prefill pod.
    # Decode can answer alone, so prefill wakes only after a request has been routed.
    if server.role is Role.PREFILL:
        return routed
    return [held, *routed, queries.requests_without_a_pod(picker)]


def _direct_triggers(ctx: KServeContext, server: ModelServer, keda: DirectKeda) -> list[dict[str, Any]]:
    pods = queries.pods_of(server.manifest)
    loads = [
        (name, query, threshold)
        for name, query, threshold in (
            ("queue-depth", queries.queue_depth(server.engine.metrics, pods), keda.queue_depth),
            ("kv-cache-usage", queries.kv_cache_usage(server.engine.metrics, pods), keda.kv_cache_usage),
        )
        if threshold
    ]
    if loads and keda.idle_replica_count == 0 and ctx.rendered.picker:
        metadata = {"name": ctx.child(names.PICKER), "namespace": ctx.namespace}
        picker = queries.pods_of({"kind": kinds.DEPLOYMENT.kind, "metadata": metadata})
        loads = [(name, queries.or_zero_without_pods(query, picker), limit) for name, query, limit in loads]
        loads.append(("any-request", queries.any_request(_signs_of_requests(server, picker), picker), 1))
    taken = {trigger.get("name") for trigger in keda.triggers}
    ours = [
        _trigger(ctx, f"{name}-2" if name in taken else name, query, limit) for name, query, limit in loads
    ]
    return [*ours, *keda.triggers]


def _scaled_object_spec(scaling: Scaling, keda: Keda, triggers: list[dict[str, Any]]) -> dict[str, Any]:
    copied = keda.dump_fields(*Keda.model_fields.keys() - {"paused"})
    bounds = {"minReplicaCount": scaling.lowest, "maxReplicaCount": scaling.highest}
    return bounds | drop_empty(copied) | {"triggers": triggers}


def _hpa_spec(ctx: KServeContext, scaling: Scaling, wva: Wva, variant: str) -> dict[str, Any]:
    selector = {"matchLabels": {"variant_name": variant, "exported_namespace": ctx.namespace}}
    external = {
        "metric": {"name": queries.WVA_METRIC, "selector": selector},
        # With `Value`, Kubernetes multiplies by the ready pods and runs to the maximum.
        "target": {"type": "AverageValue", "averageValue": "1"},
    }
    return drop_empty(
        {
            "minReplicas": scaling.lowest,
            "maxReplicas": scaling.highest,
            "metrics": [{"type": "External", "external": external}],
            "behavior": wva.hpa and wva.hpa.behavior,
        }
    )


def _scale_target(server: ModelServer) -> dict[str, str]:
    manifest = server.manifest
    return {
        "apiVersion": manifest["apiVersion"],
        "kind": manifest["kind"],
        "name": manifest["metadata"]["name"],
    }


def _variant_labels(ctx: KServeContext, server: ModelServer) -> dict[str, str]:
    return ctx.base_labels("workload") | {labels.ACCELERATOR: accelerator_name(server)}


def _picker_annotation(ctx: KServeContext) -> dict[str, str]:
    picker = ctx.rendered.picker
    return drop_empty({labels.PICKER_CONFIG: picker.config_text if picker else None})


def _add_variant(
    ctx: KServeContext, slot: WorkloadSlot, server: ModelServer, scaling: Scaling, wva: Wva
) -> str:
    """Adds the VariantAutoscaling by which the variant autoscaler finds the workload. Returns its name."""
    spec = {
        "scaleTargetRef": _scale_target(server),
        "modelID": ctx.document.model_name,
        "minReplicas": scaling.lowest,
        "maxReplicas": scaling.highest,
        "variantCost": wva.variant_cost,
    }
    suffix = slot.scaler_suffix("va")
    ctx.add(
        autoscaler_parent(slot.name),
        kinds.VARIANT_AUTOSCALING,
        suffix,
        _variant_labels(ctx, server),
        {"spec": drop_empty(spec)},
        annotations=_picker_annotation(ctx),
    )
    return ctx.child(suffix)


def _discovery_annotations(ctx: KServeContext, wva: Wva) -> dict[str, str]:
    """Returns the annotations by which a variant autoscaler without its CRD finds the workload."""
    discovery = {
        "llm-d.ai/managed": "true",
        "llm-d.ai/model-id": ctx.document.model_name,
        "llm-d.ai/variant-cost": wva.variant_cost,
    }
    return drop_empty(discovery) | _picker_annotation(ctx)


def add_autoscaler(ctx: KServeContext, slot: WorkloadSlot, server: ModelServer, scaling: Scaling) -> None:
    """Adds the HorizontalPodAutoscaler or the ScaledObject of one side."""
    keda, parent = scaling.scaled_object, autoscaler_parent(slot.name)
    suffix = slot.scaler_suffix("keda" if keda else "hpa")
    scaler_labels = ctx.base_labels("workload")
    annotations = {} if keda else dict(_KEDA_MAY_TAKE_OVER)
    if keda and keda.paused:
        annotations |= _PAUSED
    spec: dict[str, Any] = {"scaleTargetRef": _scale_target(server)}
    if scaling.keda:
        spec |= _scaled_object_spec(scaling, scaling.keda, _direct_triggers(ctx, server, scaling.keda))
    elif wva := scaling.wva:
        if ctx.settings.wva.discovery == "crd":
            variant = _add_variant(ctx, slot, server, scaling, wva)
        else:
            variant = ctx.child(suffix)
            scaler_labels = _variant_labels(ctx, server)
            annotations |= _discovery_annotations(ctx, wva)
        if keda:
            query = queries.wanted_replicas(variant, ctx.namespace)
            spec |= _scaled_object_spec(scaling, keda, [_trigger(ctx, "wva-desired-replicas", query, 1)])
        else:
            spec |= _hpa_spec(ctx, scaling, wva, variant)
    kind = kinds.SCALED_OBJECT if keda else kinds.HPA
    ctx.add(parent, kind, suffix, scaler_labels, {"spec": spec}, annotations=annotations)

"""The autoscaler of one side: a HorizontalPodAutoscaler or a ScaledObject, and what feeds it."""

from typing import Any

from pulumi_inference.facts import accelerators, defaults, kinds, labels, names
from pulumi_inference.facts.generations import Change
from pulumi_inference.render import queries
from pulumi_inference.render.context import Context, filled
from pulumi_inference.render.rendered import Part, RenderedWorkload, autoscaler_part
from pulumi_inference.spec.scaling import DirectKeda, Keda, Scaling, Wva

UNKNOWN_ACCELERATOR = "unknown"
# Without it KEDA's webhook refuses a ScaledObject while this HPA exists, and Pulumi deletes last.
_KEDA_MAY_TAKE_OVER = {"validations.keda.sh/hpa-ownership": "false"}


def accelerator_name(workload: RenderedWorkload) -> str:
    selector = workload.pods[0].spec.get("nodeSelector", {})
    product = next(filter(None, map(selector.get, accelerators.PRODUCT_LABELS)), UNKNOWN_ACCELERATOR)
    return workload.spec.labels.get(labels.ACCELERATOR) or product


def add_pod_monitor(ctx: Context, part: Part, suffix: str, side: str, port: int, *, tls: bool) -> None:
    endpoint: dict[str, Any] = {"portNumber": port, "path": "/metrics", "interval": "15s"}
    if tls:
        endpoint |= {"scheme": "https", "tlsConfig": {"insecureSkipVerify": True}}
    spec = {"selector": {"matchLabels": ctx.selector(side)}, "podMetricsEndpoints": [endpoint]}
    found = ctx.base_labels("workload") | ctx.settings.prometheus.pod_monitor_labels
    ctx.add(part, kinds.POD_MONITOR, suffix, found, {"spec": spec})


def _trigger(ctx: Context, name: str, query: str, threshold: float) -> dict[str, Any]:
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
    reference = filled({"name": prometheus.trigger_auth_name, "kind": prometheus.trigger_auth_kind})
    return filled(
        {"type": "prometheus", "name": name, "metadata": filled(metadata), "authenticationRef": reference}
    )


def _signs_of_requests(ctx: Context, workload: RenderedWorkload, picker: str) -> list[str]:
    """The picker's metrics that wake this workload."""
    held, routed = queries.held_requests(picker), queries.routed_requests(picker)
    if workload.role == "both" or not ctx.settings.includes(Change.HELD_REQUESTS_OUTLAST_LOADING):
        return [held, *routed]
    # The picker lets held requests go once any pod is ready, and refuses them if that is a prefill pod.
    # Decode can answer alone, so prefill wakes only after a request has been routed.
    if workload.role == "prefill":
        return routed
    return [held, *routed, queries.requests_without_a_pod(picker)]


def _direct_triggers(ctx: Context, workload: RenderedWorkload, keda: DirectKeda) -> list[dict[str, Any]]:
    pods = queries.pods_of(workload.manifest)
    loads = [
        (name, query, threshold)
        for name, query, threshold in (
            ("queue-depth", queries.queue_depth(pods), keda.queue_depth),
            ("kv-cache-usage", queries.kv_cache_usage(pods), keda.kv_cache_usage),
        )
        if threshold
    ]
    if loads and keda.idle_replica_count == 0 and ctx.rendered.picker:
        metadata = {"name": ctx.child(names.PICKER), "namespace": ctx.namespace}
        picker = queries.pods_of({"kind": kinds.DEPLOYMENT.kind, "metadata": metadata})
        loads = [(name, queries.or_zero_without_pods(query, picker), limit) for name, query, limit in loads]
        loads.append(
            ("any-request", queries.any_request(_signs_of_requests(ctx, workload, picker), picker), 1)
        )
    taken = {trigger.get("name") for trigger in keda.triggers}
    ours = [
        _trigger(ctx, f"{name}-2" if name in taken else name, query, limit) for name, query, limit in loads
    ]
    return [*ours, *keda.triggers]


def _scaled_object_spec(scaling: Scaling, keda: Keda, triggers: list[dict[str, Any]]) -> dict[str, Any]:
    copied = keda.written(*Keda.model_fields)
    bounds = {"minReplicaCount": scaling.lowest, "maxReplicaCount": scaling.highest}
    return bounds | filled(copied) | {"triggers": triggers}


def _hpa_spec(ctx: Context, scaling: Scaling, wva: Wva, variant: str) -> dict[str, Any]:
    selector = {"matchLabels": {"variant_name": variant, "exported_namespace": ctx.namespace}}
    external = {
        "metric": {"name": queries.WVA_METRIC, "selector": selector},
        # With `Value`, Kubernetes multiplies by the ready pods and runs to the maximum.
        "target": {"type": "AverageValue", "averageValue": "1"},
    }
    return filled(
        {
            "minReplicas": scaling.lowest,
            "maxReplicas": scaling.highest,
            "metrics": [{"type": "External", "external": external}],
            "behavior": wva.hpa and wva.hpa.behavior,
        }
    )


def add_autoscaler(ctx: Context, workload: RenderedWorkload, scaling: Scaling) -> None:
    side, manifest, keda = workload.side, workload.manifest, scaling.scaled_object
    part, suffix = autoscaler_part(side), side.scaler_suffix("keda" if keda else "hpa")
    target = {
        "apiVersion": manifest["apiVersion"],
        "kind": manifest["kind"],
        "name": manifest["metadata"]["name"],
    }
    found, annotations = ctx.base_labels("workload"), {} if keda else dict(_KEDA_MAY_TAKE_OVER)
    if scaling.keda:
        spec = _scaled_object_spec(scaling, scaling.keda, _direct_triggers(ctx, workload, scaling.keda))
    else:
        assert scaling.wva
        model, cost = ctx.document.model_name, scaling.wva.variant_cost
        with_accelerator = found | {labels.ACCELERATOR: accelerator_name(workload)}
        config = filled({labels.PICKER_CONFIG: ctx.rendered.picker and ctx.rendered.picker.config_text})
        if ctx.settings.wva_uses_crd:
            bounds = {"minReplicas": scaling.lowest, "maxReplicas": scaling.highest}
            body = {
                "spec": filled({"scaleTargetRef": target, "modelID": model, **bounds, "variantCost": cost})
            }
            ctx.add(
                part,
                kinds.VARIANT_AUTOSCALING,
                side.scaler_suffix("va"),
                with_accelerator,
                body,
                annotations=config,
            )
            variant = ctx.child(side.scaler_suffix("va"))
        else:
            discovery = {
                "llm-d.ai/managed": "true",
                "llm-d.ai/model-id": model,
                "llm-d.ai/variant-cost": cost,
            }
            found, annotations, variant = (
                with_accelerator,
                annotations | filled(discovery) | config,
                ctx.child(suffix),
            )
        if keda:
            trigger = _trigger(
                ctx, "wva-desired-replicas", queries.wanted_replicas(variant, ctx.namespace), 1
            )
            spec = _scaled_object_spec(scaling, keda, [trigger])
        else:
            spec = _hpa_spec(ctx, scaling, scaling.wva, variant)
    kind = kinds.SCALED_OBJECT if keda else kinds.HPA
    ctx.add(part, kind, suffix, found, {"spec": {"scaleTargetRef": target, **spec}}, annotations=annotations)
    if ctx.settings.prometheus.pod_monitors:
        port = workload.pods[0].engine.number("port", None) or defaults.SERVING_PORT
        add_pod_monitor(ctx, part, side.scaler_suffix("metrics"), side.name, port, tls=ctx.tls)

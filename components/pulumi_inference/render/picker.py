"""The endpoint picker with its Service and rights, and the InferencePool that it serves."""

from typing import Any

from pulumi_inference.facts import defaults, kinds, labels, names, picker
from pulumi_inference.render import rbac, tokenizer
from pulumi_inference.render.autoscaler import add_pod_monitor
from pulumi_inference.render.context import Context, filled
from pulumi_inference.render.picker_config import picker_version
from pulumi_inference.render.picker_pod import is_scraped, picker_pod
from pulumi_inference.render.pods import all_containers
from pulumi_inference.render.rendered import ROUTER, Picker, Pod
from pulumi_inference.render.workload import replica_owner
from pulumi_inference.spec.merge import merge
from pulumi_inference.spec.router import SCHEDULER, Scheduler

SIDE = "picker"
_COMPONENT = "router-scheduler"
_ACCOUNT = "-epp-sa"


def _rules() -> list[dict[str, Any]]:
    return [
        rbac.rule([""], ["pods"]),
        rbac.rule(
            [kinds.POOL_GROUP, kinds.OLD_POOL_GROUP],
            ["inferencepools", "inferenceobjectives", "inferencemodels"],
        ),
        rbac.rule([kinds.OLD_POOL_GROUP], ["inferencemodelrewrites", "inferencepoolimports"]),
        rbac.rule(["llm-d.ai"], ["inferenceobjectives", "inferencemodelrewrites"]),
        rbac.rule(["discovery.k8s.io"], ["endpointslices"]),
        rbac.rule(["coordination.k8s.io"], ["leases"], (*rbac.READ, "create", "update", "patch", "delete")),
    ]


def pool_spec(ctx: Context, scheduler: Scheduler) -> dict[str, Any]:
    """In the shape of v1. The selector is KServe's, so that another service can join by its labels."""
    default = {
        "selector": {"matchLabels": ctx.base_labels() | {labels.KSERVE_COMPONENT: "workload"}},
        "targetPorts": [{"number": defaults.SERVING_PORT}],
        "endpointPickerRef": {
            "kind": kinds.SERVICE.kind,
            "name": ctx.child(names.PICKER_SERVICE),
            "port": {"number": defaults.PICKER_PORTS["grpc"]},
            "failureMode": "FailOpen",
        },
    }
    return dict(merge(default, filled((scheduler.pool and scheduler.pool.spec) or {})))


def _in_old_shape(ctx: Context, spec: dict[str, Any]) -> dict[str, Any]:
    path = (*SCHEDULER, "pool", "spec")
    if len(spec["targetPorts"]) > 1:
        ctx.note((*path, "targetPorts"), f"only the first counts in a pool of {kinds.OLD_POOL_GROUP}")
    if "appProtocol" in spec:
        ctx.note((*path, "appProtocol"), f"has no effect in a pool of {kinds.OLD_POOL_GROUP}")
    reference = dict(spec["endpointPickerRef"])
    reference["portNumber"] = reference.pop("port")["number"]
    selector, port = spec["selector"]["matchLabels"], spec["targetPorts"][0]["number"]
    return {"selector": selector, "targetPortNumber": port, "extensionRef": reference}


def _add_rights(ctx: Context, named: str, like: str) -> str:
    found = ctx.base_labels(_COMPONENT)
    account = (
        named
        if named not in ("", ctx.child(_ACCOUNT))
        else rbac.add_account(ctx, ROUTER, _ACCOUNT, found, like)
    )
    rbac.grant(ctx, ROUTER, "-epp", found, account, _rules())
    # Neither name can hold a dot, so no two services share this one.
    name = f"{ctx.namespace}.{ctx.name}-epp-auth-rb"
    body = rbac.binding(ctx, kinds.CLUSTER_ROLE, "system:auth-delegator", account)
    ctx.add(ROUTER, kinds.CLUSTER_ROLE_BINDING, "-epp-auth-rb", found, body, name=name)
    return account


def _add_service(ctx: Context, name: str, pod: dict[str, Any]) -> None:
    declared = {
        port.get("name"): port for container in all_containers(pod) for port in container.get("ports", ())
    }
    ports = [
        {
            "name": key,
            "protocol": port.get("protocol", "TCP"),
            "port": port["containerPort"],
            "targetPort": key,
        }
        for key in sorted(defaults.PICKER_PORTS)
        if (port := declared.get(key))
    ]
    body = {"spec": {"type": "ClusterIP", "selector": ctx.selector(SIDE), "ports": ports}}
    ctx.add(ROUTER, kinds.SERVICE, names.PICKER_SERVICE, ctx.base_labels(_COMPONENT), body, name=name)


def add_picker(ctx: Context, scheduler: Scheduler) -> None:
    managed = (ctx.child(names.MAIN_SIDE.workload_suffix(multi_node)) for multi_node in (False, True))
    engines = rbac.account_named_in(ctx.document.spec.template)
    engines = "" if engines in managed else engines
    named = rbac.account_named_in(scheduler.template)
    account = _add_rights(ctx, named, engines or "default")
    known = picker_version(ctx, scheduler)
    version = known or picker.DEFAULT_VERSION
    spec, choice = picker_pod(
        ctx, scheduler, version, engines or "default" if account == ctx.child(_ACCOUNT) else named
    )
    spec.pop("serviceAccount", None)
    found = ctx.base_labels(_COMPONENT) | scheduler.labels | ctx.selector(SIDE)
    annotations = (
        {labels.PICKER_VERSION: ".".join(map(str, known))} if known else {}
    ) | scheduler.annotations
    template = {
        "metadata": filled({"labels": found, "annotations": annotations}),
        "spec": spec | {"serviceAccountName": account},
    }
    deployment = {
        "replicas": scheduler.replicas or 1,
        # Only the leader is ever ready, so a rolling update would hang.
        "strategy": {"type": "Recreate"},
        "selector": {"matchLabels": ctx.selector(SIDE)},
        "template": template,
    }
    ctx.add(
        ROUTER,
        kinds.DEPLOYMENT,
        names.PICKER,
        found,
        {"spec": deployment},
        annotations=replica_owner(scheduler.replicas),
    )
    pool = pool_spec(ctx, scheduler)
    _add_service(ctx, pool["endpointPickerRef"]["name"], spec)
    kind = ctx.settings.pool_kind
    ctx.add(
        ROUTER,
        kind,
        names.POOL,
        ctx.base_labels(_COMPONENT),
        {"spec": pool if kind is kinds.POOL else _in_old_shape(ctx, pool)},
    )
    if choice.tokenizer_server:
        tokenizer.add_server(ctx, scheduler, engines)
    elif scheduler.tokenizer:
        ctx.note(
            (*SCHEDULER, "tokenizer"),
            "has no effect: no plugin of the picker's config uses a tokenizer server",
        )
    if is_scraped(ctx):
        add_pod_monitor(ctx, ROUTER, "-epp-metrics", SIDE, defaults.PICKER_PORTS["metrics"], tls=False)
    pod = Pod(template, (*SCHEDULER, "template"), scheduler.template or {}, is_worker=False)
    is_known = known is not None and known[:2] <= picker.NEWEST_KNOWN[:2]
    ctx.rendered.picker = Picker(
        pod, version, is_known, choice.config, choice.text, choice.path, choice.unreadable
    )

"""The endpoint picker, with its Service and its rights."""

from typing import Any

from pulumi_inference.facts import defaults, images, kinds, labels, names
from pulumi_inference.facts.images import Version
from pulumi_inference.facts.workloads import LEADER_ELECTION
from pulumi_inference.picker import capabilities
from pulumi_inference.picker.config import flags_of, is_true
from pulumi_inference.reading.placeholders import is_pending
from pulumi_inference.render import availability, rbac
from pulumi_inference.render.context import KServeContext, drop_empty
from pulumi_inference.render.monitoring.pod_monitor import add_pod_monitor
from pulumi_inference.render.pod import Pod
from pulumi_inference.render.rendered import ROUTER, Picker
from pulumi_inference.render.router import tokenizer
from pulumi_inference.render.router.picker_config import default_picker_version, picker_version
from pulumi_inference.render.router.picker_pod import SIDE, picker_pod
from pulumi_inference.render.router.pool import add_pool, pool_spec
from pulumi_inference.render.workload.workload import replica_owner
from pulumi_inference.spec.layout import all_containers, container_named
from pulumi_inference.spec.router import SCHEDULER, Scheduler

_COMPONENT = "router-scheduler"
_LLM_D_NAMES = ("llm-d", "endpoint-picker", "inference-scheduler")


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
        rbac.rule([""], ["events"], ("create", "patch")),
    ]


def _add_rights(ctx: KServeContext, user_account: str, model_account: str) -> str:
    """Gives the picker's account its rights, and returns its name.

    Unless the user names one, the account is a new one with the Secrets of `model_account`.
    """
    rbac_labels, account = ctx.base_labels(_COMPONENT), user_account
    if user_account in ("", ctx.child(names.PICKER_ACCOUNT)):
        account = rbac.add_account(ctx, ROUTER, names.PICKER_ACCOUNT, rbac_labels, model_account)
    rbac.grant(ctx, ROUTER, "-epp", rbac_labels, account, _rules())
    # Neither name can hold a dot, so no two services share this one.
    name = f"{ctx.namespace}.{ctx.name}-epp-auth-rb"
    body = rbac.binding(ctx, kinds.CLUSTER_ROLE, "system:auth-delegator", account)
    ctx.add(ROUTER, kinds.CLUSTER_ROLE_BINDING, "-epp-auth-rb", rbac_labels, body, name=name)
    return account


def _add_service(ctx: KServeContext, name: str, pod: dict[str, Any]) -> None:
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


def _strategy(pod: dict[str, Any]) -> dict[str, Any]:
    flags = flags_of(container_named(pod, defaults.MAIN))
    # Of pickers that elect a leader only that one is ever ready, so a rolling update would hang.
    if is_true(flags.get(LEADER_ELECTION, "false")):
        return {"type": "Recreate"}
    return {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}


def _replicas(ctx: KServeContext, scheduler: Scheduler) -> int | None:
    """Returns None where the cluster owns the count."""
    if scheduler.replicas:
        return scheduler.replicas
    # An evicted picker stops getting requests before its successor is ready.
    is_needed = pool_spec(ctx, scheduler)["endpointPickerRef"]["failureMode"] == "FailClose"
    return 2 if is_needed and ctx.rendered.main.highest > 1 else None


def _add_deployment(
    ctx: KServeContext, scheduler: Scheduler, pod: dict[str, Any], version: Version | None
) -> Pod:
    picker_labels = ctx.base_labels(_COMPONENT) | scheduler.labels | ctx.selector(SIDE)
    stamp = {labels.PICKER_VERSION: ".".join(map(str, version))} if version else {}
    metadata = drop_empty({"labels": picker_labels, "annotations": stamp | scheduler.annotations})
    template = {"metadata": metadata, "spec": pod}
    replicas, strategy = _replicas(ctx, scheduler), _strategy(pod)
    spec = {
        "replicas": replicas or 1,
        "strategy": strategy,
        "selector": {"matchLabels": ctx.selector(SIDE)},
        "template": template,
    }
    owner = replica_owner(replicas)
    ctx.add(ROUTER, kinds.DEPLOYMENT, names.PICKER, picker_labels, {"spec": spec}, annotations=owner)
    # A standby picker is never ready, so a budget would never let the leader go.
    are_several_ready = (replicas or 1) > 1 and strategy["type"] != "Recreate"
    if are_several_ready and availability.has_disruption_budget(ctx, ctx.document.spec):
        availability.add_disruption_budget(ctx, ctx.document.spec, ROUTER, "-epp-pdb", SIDE)
    return Pod(template=template, path=(*SCHEDULER, "template"), user_spec=scheduler.template or {})


def _is_foreign(scheduler: Scheduler, pod: Pod, *, is_known: bool) -> bool:
    """Tells whether neither the image's name, nor its tag, nor the user says that this is llm-d's picker."""
    image = pod.main["image"]
    has_llm_d_name = any(name in images.parse_image(image).repository for name in _LLM_D_NAMES)
    return not (
        has_llm_d_name or is_known or is_pending(image) or labels.PICKER_VERSION in scheduler.annotations
    )


def add_picker(ctx: KServeContext, scheduler: Scheduler) -> None:
    """Adds the picker's Deployment, Service, rights and pool, and a tokenizer server where it needs one."""
    engine_account = rbac.account_named_in(ctx.document.spec.template)
    model_account = engine_account or "default"
    account = _add_rights(ctx, rbac.account_named_in(scheduler.template), model_account)
    credentials = model_account if account == ctx.child(names.PICKER_ACCOUNT) else account
    stated = picker_version(ctx, scheduler)
    version = stated or default_picker_version()
    spec, choice = picker_pod(ctx, scheduler, version, credentials, is_version_stated=stated is not None)
    pod = _add_deployment(ctx, scheduler, rbac.running_as(spec, account), stated)
    pool = pool_spec(ctx, scheduler)
    _add_service(ctx, pool["endpointPickerRef"]["name"], spec)
    add_pool(ctx, pool, ctx.base_labels(_COMPONENT))
    if choice.tokenizer_server:
        tokenizer.add_server(ctx, scheduler, engine_account)
    elif scheduler.tokenizer:
        ctx.note((*SCHEDULER, "tokenizer"), "has no effect: no plugin of the config uses a tokenizer server")
    if ctx.settings.prometheus.pod_monitors:
        add_pod_monitor(ctx, ROUTER, "-epp-metrics", SIDE, [defaults.PICKER_PORTS["metrics"]], tls=False)
    is_known = stated is not None and capabilities.is_known(stated)
    ctx.rendered.picker = Picker(
        pod,
        version,
        is_known,
        _is_foreign(scheduler, pod, is_known=is_known),
        choice.config,
        choice.text,
        choice.path,
        choice.unreadable,
    )

"""One side of a service: a Deployment or a LeaderWorkerSet, with its account."""

from typing import Any

from pulumi_inference.engines.command_line import with_launcher
from pulumi_inference.engines.registry import engine_in
from pulumi_inference.facts import accelerators, defaults, kinds, labels, names
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.names import MAIN_SLOT, PREFILL_SLOT, WorkloadSlot
from pulumi_inference.facts.roles import Role
from pulumi_inference.facts.workloads import with_default_limits
from pulumi_inference.render import availability, rbac
from pulumi_inference.render.context import KServeContext, drop_empty
from pulumi_inference.render.model_server import ModelServer, ServerPaths, ServerPod
from pulumi_inference.render.monitoring.pod_monitor import add_pod_monitor
from pulumi_inference.render.pods.parts import progress_deadline
from pulumi_inference.render.rendered import OWN, workload_parent
from pulumi_inference.render.router.pool import pool_spec
from pulumi_inference.render.workload import sidecar
from pulumi_inference.render.workload.model_pod import WorkloadContext, model_pod
from pulumi_inference.spec.layout import Layout, claimed_devices, container_named
from pulumi_inference.spec.service import Workload

_SIDECAR_RULES = (([""], ["pods"]), ([kinds.OLD_POOL_GROUP, kinds.POOL_GROUP], ["inferencepools"]))


def replica_owner(replicas: int | None) -> dict[str, str]:
    """Returns the annotation that says who owns a count. The component acts on it."""
    return {labels.REPLICAS: "live" if replicas is None else "stated"}


def _with_prefix(entries: dict[str, str], prefixes: tuple[str, ...]) -> dict[str, str]:
    return {key: value for key, value in entries.items() if key.startswith(prefixes)}


def _pod_annotations(workload: Workload) -> dict[str, str]:
    return {key: value for key, value in workload.annotations.items() if key != labels.MODEL_ROUTING}


def _inherited(ctx: KServeContext, workload: Workload) -> tuple[dict[str, str], dict[str, str]]:
    """Returns the labels and annotations that reach both a workload and its pods."""
    metadata, is_group = ctx.document.metadata, workload.worker is not None
    prefixes = labels.PROPAGATED_LWS_ANNOTATIONS if is_group else labels.PROPAGATED_ANNOTATIONS
    shared_labels = _with_prefix(metadata.labels, labels.PROPAGATED_LABELS) | workload.labels
    annotations = _with_prefix(metadata.annotations, prefixes)
    if is_group and (gang := ctx.settings.gang_scheduling):
        if gang.scheduler == "kueue":
            shared_labels = {labels.KUEUE_QUEUE: str(gang.queue)} | shared_labels
        else:
            annotations |= drop_empty(
                {labels.VOLCANO_QUEUE: workload.annotations.get(labels.VOLCANO_QUEUE, gang.queue)}
            )
    return shared_labels, annotations


def _pod(
    ctx: KServeContext, side: WorkloadContext, account: str, leader: ServerPod | None = None
) -> ServerPod:
    """Returns the pod that serves, or with `leader` its workers."""
    slot, workload, is_worker = side.slot, side.workload, leader is not None
    user_pod = (workload.worker if is_worker else workload.template) or {}
    spec = rbac.running_as(model_pod(ctx, side, user_pod, leader.spec if leader else None), account)
    position = ""
    if side.layout.multi_node:
        position = "-worker" if is_worker else "-leader"
    shared_labels, annotations = _inherited(ctx, workload)
    metadata = {
        "labels": ctx.base_labels(f"workload{position}{slot.infix}")
        | (
            {}
            if is_worker
            else {labels.KSERVE_COMPONENT: "workload", labels.ROLE: side.role.value, **ctx.engine.pod_labels}
        )
        | shared_labels
        | ctx.selector(slot.name, labels.WORKER if is_worker else labels.SERVER),
        "annotations": annotations | _pod_annotations(workload),
    }
    path = (*slot.path, "worker" if is_worker else "template")
    main, named = container_named(spec, defaults.MAIN), ctx.settings.cluster.accelerator_resources
    engine = (
        engine_in(main, ctx.engine) if container_named(user_pod, defaults.MAIN).get("command") else ctx.engine
    )
    return ServerPod(
        template={"metadata": drop_empty(metadata), "spec": spec},
        path=path,
        user_spec=user_pod,
        engine=engine,
        is_worker=is_worker,
        count=side.layout.size - 1 if is_worker else 1,
        accelerators=accelerators.held_by(main, named, claimed_devices(ctx.document)),
    )


def _rollout(workload: Workload) -> dict[str, Any]:
    strategy = workload.rollout_strategy
    return strategy.dump_fields("max_unavailable", "max_surge") if strategy else {}


def _deployment_spec(ctx: KServeContext, side: WorkloadContext, pod: ServerPod) -> Manifest:
    spec = {"selector": {"matchLabels": ctx.selector(side.slot.name)}, "template": pod.template}
    if limits := _rollout(side.workload):
        spec["strategy"] = {"type": "RollingUpdate", "rollingUpdate": limits}
    return spec | progress_deadline(pod.template)


def _group_spec(side: WorkloadContext, leader: ServerPod, worker: ServerPod) -> Manifest:
    group = {
        "size": side.layout.size,
        "restartPolicy": "RecreateGroupOnPodRestart",
        "leaderTemplate": leader.template,
        "workerTemplate": worker.template,
    }
    if side.slot is PREFILL_SLOT and side.layout.parallelism.data:
        group["subGroupPolicy"] = {"subGroupSize": side.layout.size}
    rollout: dict[str, Any] = {"type": "RollingUpdate"}
    if limits := _rollout(side.workload):
        rollout["rollingUpdateConfiguration"] = with_default_limits(kinds.LWS, limits)
    # A leader is ready only with its workers, so they must not wait for it.
    return {"startupPolicy": "LeaderCreated", "rolloutStrategy": rollout, "leaderWorkerTemplate": group}


def _named_account(ctx: KServeContext, slot: WorkloadSlot, workload: Workload) -> str:
    leader, worker = rbac.account_named_in(workload.template), rbac.account_named_in(workload.worker)
    if leader and worker and leader != worker:
        ctx.note(
            (*slot.path, "worker", "serviceAccountName"),
            f"has no effect: a group uses its leader's, {leader}",
        )
    return leader or worker


def _sidecar_ports(ctx: KServeContext, workload: Workload) -> int:
    """Returns how many ports the sidecar serves.

    That is each port of the pool, where those count up from ours and we choose the engine's. Otherwise one.
    """
    router = ctx.document.spec.router
    if not (router and router.picker):
        return 1
    ports = sorted(port["number"] for port in pool_spec(ctx, router.picker)["targetPorts"])
    if len(ports) == 1 or ports != list(range(defaults.SERVING_PORT, defaults.SERVING_PORT + len(ports))):
        return 1
    main = container_named(workload.template, defaults.MAIN)
    has_own_ports = (
        main.get("command")
        or sidecar.declared_in(workload.template).get("command")
        or ctx.engine.read(with_launcher(main)).states_port
    )
    return 1 if has_own_ports else len(ports)


def add_workload(ctx: KServeContext, slot: WorkloadSlot, workload: Workload) -> None:
    """Adds the Deployment or LeaderWorkerSet of one side, and an account where it needs one."""
    role = slot.role(has_prefill=ctx.document.spec.prefill is not None)
    layout = Layout.of(ctx.document, workload, ctx.settings.cluster.accelerator_resources)
    part, suffix = workload_parent(slot.name), slot.workload_suffix(layout.multi_node)
    behind_sidecar = role is Role.DECODE and (
        sidecar.has_pool(ctx) or bool(sidecar.declared_in(workload.template))
    )
    has_sidecar = behind_sidecar or any(
        "image" in sidecar.declared_in(pod) for pod in (workload.template, workload.worker)
    )

    account = _named_account(ctx, slot, workload)
    is_managed = account == ctx.child(suffix) or (not account and (layout.multi_node or has_sidecar))
    rbac_labels = ctx.base_labels("" if layout.multi_node else "workload")
    credentials_account = "default" if is_managed else account or "default"
    sidecar_ports = _sidecar_ports(ctx, workload) if behind_sidecar else 1
    side = WorkloadContext(slot, workload, role, layout, behind_sidecar, credentials_account, sidecar_ports)
    if is_managed:
        account = rbac.add_account(ctx, part, suffix, rbac_labels)
    if has_sidecar:
        rbac.grant(ctx, part, suffix, rbac_labels, account, [rbac.rule(*rule) for rule in _SIDECAR_RULES])

    pods = [_pod(ctx, side, account)]
    if layout.multi_node:
        pods.append(_pod(ctx, side, account, leader=pods[0]))
    spec = _group_spec(side, *pods) if layout.multi_node else _deployment_spec(ctx, side, pods[0])
    # Where the cluster owns the count, this is only where a new workload starts.
    first_count = workload.scaling.lowest if workload.scaling else 1
    manifest = ctx.add(
        part,
        kinds.workload_kind(multi_node=layout.multi_node),
        suffix,
        {key: value for key, value in pods[-1].template["metadata"]["labels"].items() if key != labels.POD},
        {"spec": {"replicas": first_count if workload.replicas is None else workload.replicas, **spec}},
        annotations=_inherited(ctx, workload)[1] | replica_owner(workload.replicas),
    )
    server = _model_server(side, manifest, pods)
    ctx.rendered.servers.append(server)
    _add_disruption_budget(ctx, side, server)
    if ctx.settings.prometheus.pod_monitors:
        ports = server.view.ports or [defaults.SERVING_PORT]
        add_pod_monitor(ctx, part, slot.scaler_suffix("monitor"), slot.name, ports, tls=ctx.tls)


def _add_disruption_budget(ctx: KServeContext, side: WorkloadContext, server: ModelServer) -> None:
    slot, workload = side.slot, side.workload
    is_wanted = availability.has_disruption_budget(ctx, workload)
    has_one_at_most = server.count_is_stated and server.highest < 2
    if is_wanted and not has_one_at_most:
        parent = workload_parent(slot.name)
        availability.add_disruption_budget(ctx, workload, parent, slot.scaler_suffix("pdb"), slot.name)
    elif (stated := workload.availability) and (stated.max_disrupted or stated.disruption_budget):
        field = "maxDisrupted" if stated.max_disrupted else "disruptionBudget"
        reason = "with a single replica" if is_wanted else "while disruptionBudget is false"
        ctx.note((*slot.path, "availability", field), f"has no effect {reason}")


def _model_server(side: WorkloadContext, manifest: Manifest, pods: list[ServerPod]) -> ModelServer:
    workload, root, lowest = side.workload, side.slot.path, manifest["spec"]["replicas"]
    return ModelServer(
        name=side.slot.name,
        role=side.role,
        manifest=manifest,
        pods=[pod for pod in pods if pod.count],
        view=pods[0].view,
        lowest=lowest,
        highest=workload.scaling.highest if workload.scaling else lowest,
        paths=ServerPaths(
            root=root,
            replicas=(*root, "scaling" if workload.scaling else "replicas"),
            sizes=(*root, "parallelism"),
            resources=(*root, "template"),
        ),
        asks_for_workers=side.layout.multi_node,
        count_is_stated=workload.replicas is not None,
        scaling=workload.scaling,
    )


def add_workload_service(ctx: KServeContext) -> None:
    """Adds the Service of the main side. A prefill pod must never get a client's request."""
    spec, protocol, number = ctx.document.spec, "https" if ctx.tls else "http", defaults.SERVING_PORT
    port = {
        "name": protocol,
        "appProtocol": protocol,
        "protocol": "TCP",
        "port": number,
        "targetPort": number,
    }
    body = {"spec": {"type": "ClusterIP", "selector": ctx.selector(MAIN_SLOT.name), "ports": [port]}}
    service_labels = ctx.base_labels("workload") | spec.labels
    ctx.add(
        OWN, kinds.SERVICE, names.WORKLOAD_SERVICE, service_labels, body, annotations=_pod_annotations(spec)
    )
    ctx.rendered.endpoint = f"{protocol}://{ctx.host(ctx.child(names.WORKLOAD_SERVICE))}:{number}"

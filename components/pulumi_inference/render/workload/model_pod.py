"""The pod spec of a model server: a single pod, a leader or a worker."""

import math
from functools import partial
from typing import NamedTuple

from pulumi_inference.engines.base import Launch, MergedPod
from pulumi_inference.facts import defaults, kinds, quantities, variables
from pulumi_inference.facts.names import WorkloadSlot
from pulumi_inference.facts.roles import Role
from pulumi_inference.render.availability import spread
from pulumi_inference.render.context import KServeContext
from pulumi_inference.render.pods import devices, parts
from pulumi_inference.render.pods.parts import Fields
from pulumi_inference.render.pods.storage import attach_weights
from pulumi_inference.render.pods.tracing import tracing_variables
from pulumi_inference.render.workload import kv_cache, sidecar
from pulumi_inference.spec.layout import Layout, container_named
from pulumi_inference.spec.service import Workload

_RDMA_CAPABILITIES = ("IPC_LOCK", "SYS_RAWIO", "NET_RAW")
_PROBE_TIMEOUT_SECONDS = 5
"""A busy engine misses Kubernetes' default of one second, and would be taken out of its pool."""


class WorkloadContext(NamedTuple):
    """What the pods of one side have in common."""

    slot: WorkloadSlot
    workload: Workload
    role: Role
    layout: Layout
    behind_sidecar: bool
    credentials_account: str
    sidecar_ports: int
    """How many ports the sidecar serves: one, or one for each data-parallel rank."""

    @property
    def port(self) -> int:
        if not self.behind_sidecar:
            return defaults.SERVING_PORT
        if self.sidecar_ports > 1:
            return defaults.FIRST_RANK_PORT_BEHIND_SIDECAR
        return defaults.PORT_BEHIND_SIDECAR


def _probes(ctx: KServeContext, port: int, user_main: Fields) -> Fields:
    facts = ctx.settings.facts_of(ctx.document.model_name, ctx.document.spec.model.uri)
    gibibytes = quantities.parse(facts.weights) / quantities.GIB if facts and facts.weights else 0
    # A long liveness delay is how documents without a startup probe say that loading takes long.
    delay = user_main.get("livenessProbe", {}).get("initialDelaySeconds", 0)
    seconds = max(defaults.STARTUP_SECONDS, gibibytes * defaults.STARTUP_SECONDS_PER_GIB, delay)
    probe = partial(parts.http_probe, ctx.engine.health_path, port, tls=ctx.tls)
    timeout = ctx.engine.health_seconds or _PROBE_TIMEOUT_SECONDS
    return {
        "startupProbe": probe(timeout=timeout, failures=math.ceil(seconds / 10)),
        "livenessProbe": probe(timeout=timeout, failures=10),
        "readinessProbe": probe(timeout=timeout, period=1, failures=2),
    }


def _default_pod(ctx: KServeContext, side: WorkloadContext, launch: Launch, user_pod: Fields) -> Fields:
    user_main, is_worker = container_named(user_pod, defaults.MAIN), launch.is_worker
    main = parts.container(
        defaults.MAIN,
        ctx.settings.image(ctx.engine.image_key),
        read_only=False,
        ports=[parts.port(side.port)],
        env=ctx.engine.default_variables(launch, user_main),
        lifecycle=parts.pre_stop(),
        **({} if is_worker else _probes(ctx, side.port, user_main)),
    )
    if side.layout.multi_node:
        main["securityContext"]["capabilities"]["add"] = list(_RDMA_CAPABILITIES)
    if (tracing := ctx.document.spec.tracing) and tracing.exporter_endpoint:
        stage = "prefill" if side.role is Role.PREFILL else "decode"
        main["env"] += tracing_variables(ctx, tracing, f"inference-server-{stage}")

    pod = parts.new_pod(ctx, main)
    if not is_worker:
        pod |= spread(
            ctx, side.workload, side.slot.name, kinds.workload_kind(multi_node=side.layout.multi_node)
        )
    shared_memory = "8Gi" if side.layout.multi_node or side.layout.ranks > 1 else "1Gi"
    parts.mount(pod, main, "home", "/home")
    parts.mount(pod, main, "tmp-dir", "/tmp")
    in_memory = {"emptyDir": {"medium": "Memory", "sizeLimit": shared_memory}}
    parts.mount(pod, main, defaults.SHARED_MEMORY_VOLUME, defaults.SHARED_MEMORY_PATH, in_memory)
    parts.mount(pod, main, "model-cache", "/models")
    parts.mount_certificate(ctx, pod, main, user_main)
    if side.behind_sidecar and not is_worker:
        sidecar.add_sidecar(ctx, pod, user_pod, side.port, side.sidecar_ports)
    elif "image" in sidecar.declared_in(user_pod):
        pool = variables.from_values({"INFERENCE_POOL_NAME": sidecar.pool_name(ctx)})
        pod["initContainers"].append({"name": defaults.SIDECAR, "env": pool})
    if side.workload.kv_cache_offloading:
        kv_cache.mount_tiers(pod, main, side.workload.kv_cache_offloading)
    attach_weights(ctx, pod, main, user_pod, side.credentials_account)
    gang = ctx.settings.gang_scheduling
    if gang and gang.scheduler == "volcano" and side.layout.multi_node:
        pod["schedulerName"] = "volcano"
    return pod


def model_pod(
    ctx: KServeContext, side: WorkloadContext, user_pod: Fields, leader_pod: Fields | None = None
) -> Fields:
    """Returns the spec of the pod that serves, or with `leader_pod` that of its workers."""
    is_worker = leader_pod is not None
    launch = Launch(
        document=ctx.document,
        settings=ctx.settings,
        workload=side.workload,
        path=side.slot.path,
        namespace=ctx.namespace,
        role=side.role,
        layout=side.layout,
        port=side.port,
        is_worker=is_worker,
        note=ctx.note,
    )
    default = _default_pod(ctx, side, launch, user_pod)
    pod = parts.merged(ctx, default, user_pod, (*side.slot.path, "worker" if is_worker else "template"))
    main = container_named(pod, defaults.MAIN)
    merged = MergedPod(
        main=main,
        leader=container_named(leader_pod or pod, defaults.MAIN),
        grace_seconds=pod["terminationGracePeriodSeconds"],
        has_own_pre_stop="preStop" in container_named(user_pod, defaults.MAIN).get("lifecycle", {}),
    )
    ctx.engine.configure(launch, merged)
    if offloading := side.workload.kv_cache_offloading:
        kv_cache.reserve_disk(pod, defaults.MAIN, offloading)
        kv_cache.grow_shared_memory(ctx, pod, user_pod)
    if not ctx.settings.cluster.assigns_users and parts.is_refused_as_root(ctx.engine, pod, main):
        main["securityContext"]["runAsUser"] = ctx.engine.non_root_user
    devices.claim_devices(ctx, pod)
    return pod

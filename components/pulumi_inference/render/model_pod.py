"""The pod spec of a model server: a single pod, a leader or a worker."""

import math
from dataclasses import dataclass

from pulumi_inference.engine import command_line, launcher
from pulumi_inference.engine.command_line import CommandLine
from pulumi_inference.engine.sizes import sizes_of
from pulumi_inference.facts import defaults, kubelet, quantities, vllm
from pulumi_inference.facts.generations import Change
from pulumi_inference.facts.names import Side
from pulumi_inference.render import devices, engine_flags, kv_cache, pods, sidecar
from pulumi_inference.render.context import Context
from pulumi_inference.render.pods import Fields
from pulumi_inference.render.storage import attach_weights
from pulumi_inference.render.tracing import tracing_variables
from pulumi_inference.spec.layout import Layout, container_named
from pulumi_inference.spec.service import Workload

_VARIABLES = {"HOME": "/home", "VLLM_LOGGING_LEVEL": "INFO", "HF_HUB_CACHE": "/models"}
_SIDE_CHANNEL = "VLLM_NIXL_SIDE_CHANNEL_HOST"
_RDMA_CAPABILITIES = ("IPC_LOCK", "SYS_RAWIO", "NET_RAW")


@dataclass(frozen=True)
class Blueprint:
    """What the pods of one side have in common."""

    side: Side
    workload: Workload
    role: str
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


def user_flags(main: Fields) -> CommandLine:
    """The flags that the user gives to our launcher, in `args` and in the variable."""
    return command_line.read(main | {"command": launcher.command([])})


def _probes(ctx: Context, port: int, written: Fields) -> Fields:
    facts = ctx.settings.facts_of(ctx.document.model_name, ctx.document.spec.model.uri)
    gibibytes = quantities.parse(facts.weights) / quantities.GIB if facts and facts.weights else 0
    # A long liveness delay is how documents without a startup probe say that loading takes long.
    delay = written.get("livenessProbe", {}).get("initialDelaySeconds", 0)
    seconds = max(defaults.STARTUP_SECONDS, gibibytes * defaults.STARTUP_SECONDS_PER_GIB, delay)
    return {
        "startupProbe": pods.http_probe(
            "/health", port, tls=ctx.tls, timeout=0, failures=math.ceil(seconds / 10)
        ),
        "livenessProbe": pods.http_probe("/health", port, tls=ctx.tls, failures=10),
        "readinessProbe": pods.http_probe("/health", port, tls=ctx.tls, period=1, failures=2),
    }


def _default_pod(ctx: Context, plan: Blueprint, written: Fields, *, is_worker: bool) -> Fields:
    written_main = container_named(written, defaults.MAIN)
    main = pods.container(
        defaults.MAIN,
        ctx.settings.image("vllm"),
        read_only=False,
        ports=[pods.port(plan.port)],
        env=pods.variables(_VARIABLES),
        lifecycle=pods.pre_stop(),
        **({} if is_worker else _probes(ctx, plan.port, written_main)),
    )
    if plan.layout.multi_node:
        main["securityContext"]["capabilities"]["add"] = list(_RDMA_CAPABILITIES)
    if is_worker and plan.role == "decode" and plan.layout.parallelism.data:
        main["env"] += pods.variables({"VLLM_RANDOMIZE_DP_DUMMY_INPUTS": "1"})
    # vLLM's default is localhost, which the other side cannot reach.
    if plan.role != "both" and all(found["name"] != _SIDE_CHANNEL for found in written_main.get("env", ())):
        main["env"].append(pods.from_field(_SIDE_CHANNEL, "status.podIP"))
    if (tracing := ctx.document.spec.tracing) and tracing.exporter_endpoint:
        stage = "prefill" if plan.role == "prefill" else "decode"
        main["env"] += tracing_variables(ctx, tracing, f"inference-server-{stage}")

    pod = pods.new_pod(ctx, main)
    shared_memory = "8Gi" if plan.layout.multi_node or plan.layout.ranks > 1 else "1Gi"
    pods.mount(pod, main, "home", "/home")
    pods.mount(pod, main, "tmp-dir", "/tmp")
    in_memory = {"emptyDir": {"medium": "Memory", "sizeLimit": shared_memory}}
    pods.mount(pod, main, defaults.SHARED_MEMORY_VOLUME, defaults.SHARED_MEMORY_PATH, in_memory)
    pods.mount(pod, main, "model-cache", "/models")
    pods.mount_certificate(ctx, pod, main, written_main)
    if plan.behind_sidecar and not is_worker:
        sidecar.add_sidecar(ctx, pod, written, plan.port, plan.sidecar_ports)
    elif "image" in sidecar.declared_in(written):
        pool = pods.variables({"INFERENCE_POOL_NAME": sidecar.pool_name(ctx)})
        pod["initContainers"].append({"name": defaults.SIDECAR, "env": pool})
    if plan.workload.kv_cache_offloading:
        kv_cache.mount_tiers(pod, main, plan.workload.kv_cache_offloading)
    attach_weights(ctx, pod, main, written, plan.credentials_account)
    gang = ctx.settings.gang_scheduling
    if gang and gang.scheduler == "volcano" and plan.layout.multi_node:
        pod["schedulerName"] = "volcano"
    return pod


def _extend_own_command(ctx: Context, plan: Blueprint, main: Fields, written: CommandLine) -> None:
    """A replaced command is the user's own. As in KServe, only LoRA and tracing add to it."""
    for field, flags in (
        (("spec", "model", "lora"), engine_flags.lora_flags(ctx, written)),
        (("spec", "tracing"), engine_flags.tracing_flags(ctx, written)),
    ):
        if flags and written.takes_args:
            main["args"] = [*main.get("args", ()), *map(kubelet.literal, flags)]
        elif flags:
            ctx.note(field, f"adds no flag to a script of your own; pass {flags[0].partition('=')[0]} there")
    passed = {
        flag.partition("=")[0][2:] for flag in engine_flags.parallel_flags(plan.layout, is_worker=False)
    }
    if missing := sorted(
        name for name in passed if name.endswith(("-size", "-parallel")) and not written.has(name)
    ):
        ctx.note(
            (*plan.side.path, "parallelism"),
            f"adds no flag to a command of your own; pass --{missing[0]} there",
        )
    if plan.workload.kv_cache_offloading:
        message = f"only mounts its tiers in a pod with a command of your own; pass --{kv_cache.FLAG} there"
        ctx.note((*plan.side.path, "kvCacheOffloading"), message)


def _give_a_user(ctx: Context, pod: Fields, main: Fields) -> None:
    """Lets an image without a user start under `runAsNonRoot`."""
    # Torch names its cache after the user, and fails on an id that the image's passwd file lacks.
    pods.set_default_variable(main, "USER", "vllm")
    if pods.is_refused_as_root(pod, main) and not ctx.settings.cluster.assigns_users:
        main["securityContext"]["runAsUser"] = vllm.NON_ROOT_USER


def _drain_before_stopping(pod: Fields, main: Fields, leader: Fields, plan: Blueprint) -> None:
    """Several API servers, and headless workers, cut their streams on SIGTERM. So preStop waits for those."""
    # https://github.com/vllm-project/vllm/blob/v0.23.0/vllm/entrypoints/cli/serve.py
    engine = command_line.read(leader)
    port, sizes = engine.number("port", defaults.SERVING_PORT), sizes_of(engine)
    if not (port and sizes):
        return
    if plan.layout.size > 1 or sizes.data > 1 or engine.number("api-server-count") != 1:
        seconds = engine_flags.shutdown_seconds(pod["terminationGracePeriodSeconds"])
        tls = engine.has("ssl-certfile")
        command = launcher.drain_command(port, seconds, tls=tls, is_worker=main is not leader)
        main["lifecycle"]["preStop"] = {"exec": {"command": command}}


def model_pod(ctx: Context, plan: Blueprint, written: Fields, leader_pod: Fields | None = None) -> Fields:
    """Returns the spec of the pod that serves, or with `leader_pod` that of its workers."""
    is_worker = leader_pod is not None
    default = _default_pod(ctx, plan, written, is_worker=is_worker)
    pod = pods.merged(ctx, default, written, (*plan.side.path, "worker" if is_worker else "template"))
    main, offloading = container_named(pod, defaults.MAIN), plan.workload.kv_cache_offloading
    leader = container_named(leader_pod or pod, defaults.MAIN)
    follows_probe = ctx.settings.includes(Change.ENGINE_FOLLOWS_STARTUP_PROBE)
    startup_seconds = max(vllm.READY_TIMEOUT_SECONDS, defaults.probe_seconds(leader["startupProbe"]))
    if "command" in main:
        _extend_own_command(ctx, plan, main, command_line.read(main))
    else:
        own = user_flags(main)
        joins_group = follows_probe and plan.layout.size > 1
        main["command"] = launcher.command(
            [
                *engine_flags.serving_flags(ctx, plan.port, pod["terminationGracePeriodSeconds"]),
                *engine_flags.parallel_flags(plan.layout, is_worker=is_worker),
                *(engine_flags.rendezvous_flags(startup_seconds) if joins_group else ()),
                *kv_cache.connector_flags(ctx, plan.role, offloading, own, plan.side.path),
                *engine_flags.tracing_flags(ctx, own),
                *engine_flags.lora_flags(ctx, own),
            ],
            joins_group=joins_group,
        )
    if follows_probe:
        pods.set_default_variable(main, vllm.READY_TIMEOUT_VARIABLE, str(startup_seconds))
    has_own_hook = "preStop" in container_named(written, defaults.MAIN).get("lifecycle", {})
    if ctx.settings.includes(Change.ENGINE_DRAINS) and not has_own_hook:
        _drain_before_stopping(pod, main, leader, plan)
    if offloading:
        kv_cache.reserve_disk(pod, defaults.MAIN, offloading)
        kv_cache.grow_shared_memory(ctx, pod, written)
        kv_cache.hash_blocks_alike(ctx, main, offloading)
    if ctx.settings.includes(Change.ENGINE_USER):
        _give_a_user(ctx, pod, main)
    devices.claim_devices(ctx, pod)
    return pod

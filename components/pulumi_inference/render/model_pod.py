"""The pod spec of a model server: a single pod, a leader or a worker."""

import math
from dataclasses import dataclass

from pulumi_inference.engine import command_line, launcher
from pulumi_inference.engine.command_line import CommandLine
from pulumi_inference.facts import defaults, kubelet, quantities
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

    @property
    def port(self) -> int:
        return defaults.PORT_BEHIND_SIDECAR if self.behind_sidecar else defaults.SERVING_PORT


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
    pods.mount(pod, main, "dshm", "/dev/shm", {"emptyDir": {"medium": "Memory", "sizeLimit": shared_memory}})
    pods.mount(pod, main, "model-cache", "/models")
    pods.mount_certificate(ctx, pod, main, written_main)
    if plan.behind_sidecar and not is_worker:
        sidecar.add_sidecar(ctx, pod, written)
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


def model_pod(ctx: Context, plan: Blueprint, written: Fields, *, is_worker: bool) -> Fields:
    default = _default_pod(ctx, plan, written, is_worker=is_worker)
    pod = pods.merged(ctx, default, written, (*plan.side.path, "worker" if is_worker else "template"))
    main, offloading = container_named(pod, defaults.MAIN), plan.workload.kv_cache_offloading
    if "command" in main:
        _extend_own_command(ctx, plan, main, command_line.read(main))
    else:
        own = command_line.read(main | {"command": launcher.command([])})
        main["command"] = launcher.command(
            [
                *engine_flags.serving_flags(ctx, plan.port, pod["terminationGracePeriodSeconds"]),
                *engine_flags.parallel_flags(plan.layout, is_worker=is_worker),
                *kv_cache.connector_flags(ctx, plan.role, offloading, own, plan.side.path),
                *engine_flags.tracing_flags(ctx, own),
                *engine_flags.lora_flags(ctx, own),
            ]
        )
    if offloading:
        kv_cache.reserve_disk(pod, defaults.MAIN, offloading)
    devices.claim_devices(ctx, pod)
    return pod

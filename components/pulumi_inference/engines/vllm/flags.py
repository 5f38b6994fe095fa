"""vLLM's flags, from the fields of a service."""

import json

from pulumi_inference.engines import launcher
from pulumi_inference.engines.base import Launch
from pulumi_inference.engines.command_line import CommandLine
from pulumi_inference.engines.launcher import as_flags
from pulumi_inference.engines.vllm import releases
from pulumi_inference.facts import defaults
from pulumi_inference.facts.names import published_name
from pulumi_inference.spec.adapters import adapter_folders
from pulumi_inference.spec.layout import Layout

_API_SERVERS = 8
_KILL_MARGIN_SECONDS = 5


def parallel_flags(layout: Layout, *, is_worker: bool) -> list[str]:
    """Returns the parallel sizes, and the flags by which the pods of a group find each other."""
    sizes = layout.parallelism
    data_spans_pods = layout.multi_node and sizes.data is not None
    rank_spans_pods = layout.size > 1 and (layout.rank_spans_pods or not data_spans_pods)
    values: dict[str, object] = {
        "api-server-count": _API_SERVERS if data_spans_pods and not is_worker else None,
        "enable-expert-parallel": sizes.expert,
        "tensor-parallel-size": sizes.tensor,
        "pipeline-parallel-size": sizes.pipeline,
        "data-parallel-size": sizes.data,
        "data-parallel-rpc-port": sizes.data and sizes.data_rpc_port,
    }
    if data_spans_pods:
        values |= {
            "data-parallel-size-local": sizes.data_local,
            "data-parallel-address": launcher.LEADER,
            "data-parallel-rpc-port": sizes.data_rpc_port or defaults.DATA_RPC_PORT,
        }
    if rank_spans_pods:
        node_rank = f"{launcher.INDEX_TIMES}1" if is_worker else 0
        values |= {"nnodes": layout.size, "node-rank": node_rank, "master-addr": launcher.LEADER}
    elif data_spans_pods and is_worker:
        # Not on the leader: there newer vLLMs take any start rank for a request for hybrid balancing.
        values["data-parallel-start-rank"] = f"{launcher.INDEX_TIMES}{sizes.data_local}"
    return as_flags(values | {"headless": is_worker})


def shutdown_seconds(grace_seconds: int) -> int:
    """Returns what is left of the grace period for open requests."""
    return max(0, grace_seconds - defaults.PRE_STOP_SECONDS - _KILL_MARGIN_SECONDS)


def rendezvous_flags(startup_seconds: int) -> list[str]:
    """Lets the pods of a group wait for each other for as long as the startup probe allows."""
    too_short = [flag for flag, seconds in releases.RENDEZVOUS_SECONDS.items() if seconds < startup_seconds]
    return as_flags(dict.fromkeys(too_short, startup_seconds))


def serving_flags(launch: Launch, grace_seconds: int) -> list[str]:
    """Returns the flags of the HTTP server: names, port, TLS and the time to drain."""
    model = launch.document.model_name
    values: dict[str, object] = {
        "port": launch.port,
        "trust-remote-code": launch.document.spec.trust_remote_code,
        "disable-access-log-for-endpoints": "/health,/metrics,/ping",
        "shutdown-timeout": shutdown_seconds(grace_seconds),
    }
    if launch.settings.tls:
        certificate, key = (f"{defaults.TLS_PATH}/tls.{ending}" for ending in ("crt", "key"))
        values |= {"enable-ssl-refresh": True, "ssl-certfile": certificate, "ssl-keyfile": key}
    return ["--served-model-name", model, published_name(launch.namespace, model), *as_flags(values)]


def lora_flags(launch: Launch, user_flags: CommandLine) -> list[str]:
    """Returns the flags that serve the adapters, unless the user lists them with a flag."""
    lora = launch.document.spec.model.lora
    if not lora:
        return []
    if user_flags.has("lora-modules"):
        launch.note(
            ("spec", "model", "lora"), "only mounts the adapters: your own --lora-modules decides the rest"
        )
        return []
    limits = {
        "max-lora-rank": lora.max_rank,
        "max-loras": lora.max_adapters,
        "max-cpu-loras": lora.max_cpu_adapters,
    }
    modules = [
        json.dumps({"name": served, "path": folder}, separators=(",", ":"))
        for name, folder in adapter_folders(launch.document.spec.model.adapters).items()
        for served in (name, published_name(launch.namespace, name))
    ]
    flags = as_flags({**limits})
    if modules:
        flags += ["--lora-modules", *modules]
    return ["--enable-lora", *flags] if flags else []


def tracing_flags(launch: Launch, user_flags: CommandLine) -> list[str]:
    """Returns the flags that send traces, without those that the user wrote."""
    tracing = launch.document.spec.tracing
    if not (tracing and tracing.exporter_endpoint):
        return []
    values = {"otlp-traces-endpoint": tracing.exporter_endpoint, "collect-detailed-traces": "all"}
    return as_flags({name: value for name, value in values.items() if not user_flags.has(name)})

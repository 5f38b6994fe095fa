"""SGLang's flags, from the fields of a service."""

import json

from pulumi_inference.engines import launcher
from pulumi_inference.engines.base import Launch
from pulumi_inference.engines.command_line import CommandLine
from pulumi_inference.engines.launcher import as_flags
from pulumi_inference.engines.sglang import view
from pulumi_inference.facts import defaults
from pulumi_inference.facts.roles import Role
from pulumi_inference.spec.adapters import adapter_folders


def serving_flags(launch: Launch) -> list[str]:
    """Returns the flags of the HTTP server, and those of a hand-over."""
    values: dict[str, object] = {
        "served-model-name": launch.document.model_name,
        "host": "0.0.0.0",
        "port": launch.port,
        "enable-metrics": True,
        "trust-remote-code": launch.document.spec.trust_remote_code,
    }
    if launch.settings.tls and not launch.is_worker:
        certificate, key = (f"{defaults.TLS_PATH}/tls.{ending}" for ending in ("crt", "key"))
        values |= {"enable-ssl-refresh": True, "ssl-certfile": certificate, "ssl-keyfile": key}
    if launch.role is not Role.BOTH:
        values |= {view.MODE: launch.role.value, "disaggregation-transfer-backend": "nixl"}
    return [*as_flags(values), "--uvicorn-access-log-exclude-prefixes", "/health", "/metrics"]


def size_flags(launch: Launch, *, has_newer_names: bool) -> list[str]:
    """With `expert`, the data-parallel ranks lie within the tensor size. Without, each is a whole copy."""
    sizes = launch.layout.parallelism
    tensor, data = sizes.tensor or 1, sizes.data or 1
    values: dict[str, object] = {view.TENSOR: sizes.tensor, view.PIPELINE: sizes.pipeline}
    if not sizes.expert:
        return as_flags(values | {view.REPLICAS: sizes.data})
    values |= dict.fromkeys((view.TENSOR, view.EXPERT), tensor * data)
    if data > 1 and has_newer_names:
        values[view.ATTENTION_DATA] = data
    elif data > 1:
        values |= {view.REPLICAS: data, view.OLDER_ATTENTION_SWITCH: True}
    return as_flags(values)


def group_flags(launch: Launch, startup_seconds: int) -> list[str]:
    """Returns the flags by which the pods of a group find each other."""
    if launch.layout.size == 1:
        return []
    port = launch.layout.parallelism.data_rpc_port or defaults.DATA_RPC_PORT
    return as_flags(
        {
            "nnodes": launch.layout.size,
            "node-rank": f"{launcher.INDEX_TIMES}1" if launch.is_worker else 0,
            "dist-init-addr": f"{launcher.LEADER}:{port}",
            "dist-timeout": startup_seconds,
        }
    )


def lora_flags(launch: Launch, user_flags: CommandLine, *, has_newer_names: bool) -> list[str]:
    """Returns the flags that serve the adapters, unless the user lists them with a flag."""
    lora, path = launch.document.spec.model.lora, ("spec", "model", "lora")
    if not lora:
        return []
    if user_flags.has("lora-paths"):
        launch.note(path, "only mounts the adapters: your own --lora-paths decides the rest")
        return []
    if not launch.document.spec.model.adapters:
        launch.note(path, "has no effect on SGLang without an adapter")
        return []
    in_batch, in_memory = (
        ("max-device-loras", "max-host-loras")
        if has_newer_names
        else ("max-loras-per-batch", "max-loaded-loras")
    )
    # SGLang counts the model itself among those of a batch, and holds at least as many in memory.
    batch = lora.max_adapters and lora.max_adapters + 1
    memory = lora.max_cpu_adapters and max(lora.max_cpu_adapters, batch or 1)
    limits = {
        "max-lora-rank": lora.max_rank,
        in_batch: batch or (memory and min(memory, 8)),
        in_memory: memory,
    }
    adapters = [
        json.dumps({"lora_name": name, "lora_path": folder}, separators=(",", ":"))
        for name, folder in adapter_folders(launch.document.spec.model.adapters).items()
    ]
    return ["--enable-lora", *as_flags({**limits}), "--lora-paths", *adapters]


def tracing_flags(launch: Launch, user_flags: CommandLine) -> list[str]:
    tracing = launch.document.spec.tracing
    if not (tracing and tracing.exporter_endpoint) or user_flags.has("otlp-traces-endpoint"):
        return []
    return as_flags(
        {"enable-trace": True, "otlp-traces-endpoint": tracing.exporter_endpoint.removeprefix("http://")}
    )

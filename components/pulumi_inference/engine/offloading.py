"""How much host memory vLLM takes for an offloaded KV cache."""

from collections.abc import Iterator
from typing import Any

from pulumi_inference.engine.command_line import CommandLine
from pulumi_inference.engine.sizes import sizes_of
from pulumi_inference.facts.quantities import GIB

CONNECTOR_FLAG = "kv-transfer-config"
TIERING_SPEC = "TieringOffloadingSpec"


def connectors(config: Any) -> Iterator[dict[str, Any]]:
    """Yields a `--kv-transfer-config`, and all that a MultiConnector holds."""
    if isinstance(config, dict):
        yield config
        inner = _extra_config(config).get("connectors")
        for connector in inner if isinstance(inner, list) else ():
            yield from connectors(connector)


def _extra_config(connector: dict[str, Any]) -> dict[str, Any]:
    extra = connector.get("kv_connector_extra_config")
    return extra if isinstance(extra, dict) else {}


def _local_ranks(engine: CommandLine) -> int:
    sizes = sizes_of(engine)
    return sizes.local if sizes else 1


def _connector_bytes(engine: CommandLine, spec_name: str | None = None) -> int:
    extras = map(_extra_config, connectors(engine.mapping(CONNECTOR_FLAG)))
    sizes = (extra.get("cpu_bytes_to_use") for extra in extras if spec_name in (None, extra.get("spec_name")))
    return sum(size for size in sizes if isinstance(size, int))


def shared_memory_bytes(engine: CommandLine) -> int:
    """What one pod maps in /dev/shm: the whole CPU tier, once for each of its data-parallel ranks."""
    # https://github.com/vllm-project/vllm/blob/v0.23.0/vllm/v1/kv_offload/cpu/shared_offload_region.py
    return _connector_bytes(engine, TIERING_SPEC) * _local_ranks(engine)


def host_memory_bytes(engine: CommandLine) -> int:
    """What one pod takes for its offloaded cache, in /dev/shm or not."""
    by_flag = int(engine.decimal("kv-offloading-size", 0) * GIB)
    return (by_flag or _connector_bytes(engine)) * _local_ranks(engine)

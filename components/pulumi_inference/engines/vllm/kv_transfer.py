"""vLLM's KV connectors: the hand-over from prefill to decode, and offloading to host memory and disks."""

import json
from collections.abc import Iterator
from typing import Any

from pulumi_inference.engines import launcher
from pulumi_inference.engines.base import Launch, OffloadedCache
from pulumi_inference.engines.command_line import CommandLine
from pulumi_inference.facts import defaults, quantities
from pulumi_inference.facts.roles import Role
from pulumi_inference.facts.untyped import mapping
from pulumi_inference.spec.service import KvCacheOffloading

FLAG = "kv-transfer-config"
HAND_OVER_CONNECTOR = "NixlConnector"
KV_ROLES = {Role.PREFILL: "kv_producer", Role.DECODE: "kv_consumer"}
HASH_SEED = "PYTHONHASHSEED"
"""Without it each engine hashes blocks its own way, and finds none of another's."""
_TIERING_SPEC = "TieringOffloadingSpec"


def connectors(config: Any) -> Iterator[dict[str, Any]]:
    """Yields a `--kv-transfer-config`, and all that a MultiConnector holds."""
    if isinstance(config, dict):
        yield config
        inner = _extra_config(config).get("connectors")
        if isinstance(inner, list):
            for connector in inner:
                yield from connectors(connector)


def _extra_config(connector: dict[str, Any]) -> dict[str, Any]:
    return mapping(connector, "kv_connector_extra_config")


def _cpu_bytes(line: CommandLine, spec_name: str | None = None) -> int:
    """Returns the size of the CPU tiers: of all, or of those with this `spec_name`."""
    extras = map(_extra_config, connectors(line.mapping(FLAG)))
    sizes = (extra.get("cpu_bytes_to_use") for extra in extras if spec_name in (None, extra.get("spec_name")))
    return sum(size for size in sizes if isinstance(size, int))


def offloaded_cache(line: CommandLine, local_ranks: int) -> OffloadedCache:
    """Returns a pod's host memory for offloading. Each of its ranks takes the whole CPU tier."""
    # https://github.com/vllm-project/vllm/blob/v0.23.0/vllm/v1/kv_offload/cpu/shared_offload_region.py
    total = int(line.decimal("kv-offloading-size", 0) * quantities.GIB) or _cpu_bytes(line)
    return OffloadedCache(total * local_ranks, _cpu_bytes(line, _TIERING_SPEC) * local_ranks)


def _offloading_connector(offloading: KvCacheOffloading) -> dict[str, Any]:
    extra: dict[str, Any] = {
        "spec_name": _TIERING_SPEC,
        "cpu_bytes_to_use": int(quantities.parse(offloading.cpu)),
        "eviction_policy": offloading.eviction_policy,
    }
    if folders := [defaults.kv_tier_path(index) for index in range(len(offloading.secondary))]:
        extra["secondary_tiers"] = [{"type": "fs", "root_dir": folder} for folder in folders]
    return {"kv_connector": "OffloadingConnector", "kv_role": "kv_both", "kv_connector_extra_config": extra}


def _flag(wanted: list[dict[str, Any]]) -> str:
    """Returns the flag for these connectors. Several go into a MultiConnector."""
    several = {
        "kv_connector": "MultiConnector",
        "kv_role": "kv_both",
        "kv_connector_extra_config": {"connectors": wanted},
    }
    config = wanted[0] if len(wanted) == 1 else several
    return f"--{FLAG}={json.dumps(config, separators=(',', ':'), sort_keys=True)}"


def connector_flags(launch: Launch, user_flags: CommandLine) -> list[str]:
    """Returns the flag for the pod's role and its offloading, unless the user's own decides."""
    offloading = launch.workload.kv_cache_offloading
    wanted = [_offloading_connector(offloading)] if offloading else []
    if not user_flags.has(FLAG):
        if launch.role in KV_ROLES:
            wanted.insert(0, {"kv_connector": HAND_OVER_CONNECTOR, "kv_role": KV_ROLES[launch.role]})
        return [_flag(wanted)] if wanted else []
    user_connector = user_flags.mapping(FLAG)
    if wanted and user_connector and "OffloadingConnector" not in str(user_connector):
        # vLLM takes one such flag, so ours holds the user's connector too.
        return [launcher.LAST + _flag([user_connector, *wanted])]
    if wanted:
        message = f"only mounts its tiers: your own --{FLAG} decides the rest"
        launch.note((*launch.path, "kvCacheOffloading"), message)
    return []

"""The KV connector of prefill and decode, and offloading with its tiers."""

import json
from typing import Any

from pulumi_inference.engine import command_line, launcher
from pulumi_inference.engine.command_line import CommandLine
from pulumi_inference.engine.offloading import CONNECTOR_FLAG, TIERING_SPEC, shared_memory_bytes
from pulumi_inference.facts import defaults, quantities
from pulumi_inference.facts.generations import Change
from pulumi_inference.render import pods
from pulumi_inference.render.context import Context
from pulumi_inference.render.pods import Fields
from pulumi_inference.spec.layout import container_named
from pulumi_inference.spec.problems import FieldPath
from pulumi_inference.spec.service import KvCacheOffloading

FLAG = CONNECTOR_FLAG
_KV_ROLES = {"prefill": "kv_producer", "decode": "kv_consumer"}
HASH_SEED = "PYTHONHASHSEED"
_DISK = "ephemeral-storage"


def _tier_folder(index: int) -> str:
    return f"/mnt/kv-cache-{index}"


def _offloading_connector(offloading: KvCacheOffloading) -> dict[str, Any]:
    extra: dict[str, Any] = {
        "spec_name": TIERING_SPEC,
        "cpu_bytes_to_use": int(quantities.parse(offloading.cpu)),
        "eviction_policy": offloading.eviction_policy,
    }
    if count := len(offloading.secondary):
        extra["secondary_tiers"] = [{"type": "fs", "root_dir": _tier_folder(index)} for index in range(count)]
    return {"kv_connector": "OffloadingConnector", "kv_role": "kv_both", "kv_connector_extra_config": extra}


def _flag(connectors: list[dict[str, Any]]) -> str:
    several = {
        "kv_connector": "MultiConnector",
        "kv_role": "kv_both",
        "kv_connector_extra_config": {"connectors": connectors},
    }
    config = connectors[0] if len(connectors) == 1 else several
    return f"--{FLAG}={json.dumps(config, separators=(',', ':'), sort_keys=True)}"


def connector_flags(
    ctx: Context, role: str, offloading: KvCacheOffloading | None, written: CommandLine, side: FieldPath
) -> list[str]:
    offloads = [_offloading_connector(offloading)] if offloading else []
    if not written.has(FLAG):
        transfers = (
            [{"kv_connector": "NixlConnector", "kv_role": _KV_ROLES[role]}] if role in _KV_ROLES else []
        )
        return [_flag(transfers + offloads)] if transfers or offloads else []
    own = written.mapping(FLAG)
    if offloads and own and "OffloadingConnector" not in str(own):
        # vLLM takes one such flag, so ours holds the user's connector too.
        return [launcher.LAST + _flag([own, *offloads])]
    if offloads:
        ctx.note((*side, "kvCacheOffloading"), f"only mounts its tiers: your own --{FLAG} decides the rest")
    return []


def mount_tiers(pod: Fields, main: Fields, offloading: KvCacheOffloading) -> None:
    for index, tier in enumerate(offloading.secondary):
        disk, claim = tier.file_system.empty_dir, tier.file_system.pvc
        source: Fields = {}
        if disk:
            source = {"emptyDir": {"sizeLimit": disk.size}}
        elif claim and claim.ref:
            source = {"persistentVolumeClaim": {"claimName": claim.ref.name}}
        elif claim:
            source = {"ephemeral": {"volumeClaimTemplate": {"spec": claim.spec}}}
        folder = claim.ref.path.strip("/") if claim and claim.ref else ""
        pods.mount(pod, main, f"kv-cache-secondary-{index}", _tier_folder(index), source, subPath=folder)


def reserve_disk(pod: Fields, main_name: str, offloading: KvCacheOffloading) -> None:
    """After the merge, since it adds to what the user asked for."""
    disks = [tier.file_system.empty_dir for tier in offloading.secondary]
    if extra := sum(quantities.parse(disk.size) for disk in disks if disk):
        resources = container_named(pod, main_name).setdefault("resources", {})
        # A limit is raised too: Kubernetes refuses a request above it.
        for key in ("requests", *["limits"] * (_DISK in resources.get("limits", {}))):
            total = int(quantities.parse(resources.get(key, {}).get(_DISK, "0")) + extra)
            resources[key] = resources.get(key, {}) | {_DISK: quantities.of_bytes(total)}


def _shared_memory_in(pod: Fields) -> Fields:
    volumes = {volume["name"]: volume for volume in pod.get("volumes", ())}
    empty_dir: Fields = volumes.get(defaults.SHARED_MEMORY_VOLUME, {}).get("emptyDir", {})
    return empty_dir


def grow_shared_memory(ctx: Context, pod: Fields, written: Fields) -> None:
    """Makes room in our /dev/shm for the CPU tier. A size that the user stated stays."""
    volume = _shared_memory_in(pod)
    if "sizeLimit" not in volume or "sizeLimit" in _shared_memory_in(written):
        return
    usual = int(quantities.parse(volume["sizeLimit"]))
    cache = shared_memory_bytes(command_line.read(container_named(pod, defaults.MAIN)))
    could_never_start = cache >= usual
    if could_never_start or ctx.settings.includes(Change.ROOM_BESIDE_OFFLOADED_CACHE):
        volume["sizeLimit"] = quantities.of_bytes(usual + cache)


def hash_blocks_alike(ctx: Context, main: Fields, offloading: KvCacheOffloading) -> None:
    """Without a fixed seed each engine hashes blocks its own way, and finds none of another's."""
    if offloading.has_shared_claim and ctx.settings.includes(Change.ROOM_BESIDE_OFFLOADED_CACHE):
        pods.set_default_variable(main, HASH_SEED, "0")

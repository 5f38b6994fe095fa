"""The KV connector of prefill and decode, and offloading with its tiers."""

import json
from typing import Any

from pulumi_inference.engine import launcher
from pulumi_inference.engine.command_line import CommandLine
from pulumi_inference.facts import quantities
from pulumi_inference.render import pods
from pulumi_inference.render.context import Context
from pulumi_inference.render.pods import Fields
from pulumi_inference.spec.layout import container_named
from pulumi_inference.spec.problems import FieldPath
from pulumi_inference.spec.service import KvCacheOffloading

FLAG = "kv-transfer-config"
_KV_ROLES = {"prefill": "kv_producer", "decode": "kv_consumer"}
_DISK = "ephemeral-storage"


def _tier_folder(index: int) -> str:
    return f"/mnt/kv-cache-{index}"


def _offloading_connector(offloading: KvCacheOffloading) -> dict[str, Any]:
    extra: dict[str, Any] = {
        "spec_name": "TieringOffloadingSpec",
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
            size = f"{total // 1024}Ki" if total % 1024 == 0 else str(total)
            resources[key] = resources.get(key, {}) | {_DISK: quantities.canonical(size)}

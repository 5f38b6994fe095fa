"""The volumes and the room that a pod needs for offloaded KV cache."""

from pulumi_inference.facts import defaults, quantities
from pulumi_inference.render.context import KServeContext
from pulumi_inference.render.pods import parts
from pulumi_inference.render.pods.parts import Fields
from pulumi_inference.spec.layout import container_named
from pulumi_inference.spec.service import KvCacheOffloading

_DISK = "ephemeral-storage"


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
        parts.mount(
            pod, main, f"kv-cache-secondary-{index}", defaults.kv_tier_path(index), source, subPath=folder
        )


def reserve_disk(pod: Fields, main_name: str, offloading: KvCacheOffloading) -> None:
    """Adds the tiers on the node's disk to the ephemeral storage that a merged pod requests."""
    disks = [tier.file_system.empty_dir for tier in offloading.secondary]
    if extra := sum(quantities.parse(disk.size) for disk in disks if disk):
        resources = container_named(pod, main_name).setdefault("resources", {})
        # A limit is raised too: Kubernetes refuses a request above it.
        has_limit = _DISK in resources.get("limits", {})
        for key in ("requests", "limits") if has_limit else ("requests",):
            total = int(quantities.parse(resources.get(key, {}).get(_DISK, "0")) + extra)
            resources[key] = resources.get(key, {}) | {_DISK: quantities.of_bytes(total)}


def _shared_memory_in(pod: Fields) -> Fields:
    volumes = {volume["name"]: volume for volume in pod.get("volumes", ())}
    empty_dir: Fields = volumes.get(defaults.SHARED_MEMORY_VOLUME, {}).get("emptyDir", {})
    return empty_dir


def grow_shared_memory(ctx: KServeContext, pod: Fields, user_pod: Fields) -> None:
    """Makes room in our /dev/shm for the CPU tier. A size that the user stated stays."""
    volume = _shared_memory_in(pod)
    if "sizeLimit" not in volume or "sizeLimit" in _shared_memory_in(user_pod):
        return
    usual = int(quantities.parse(volume["sizeLimit"]))
    cache = ctx.engine.read(container_named(pod, defaults.MAIN)).offloaded_cache.shared_memory_bytes
    volume["sizeLimit"] = quantities.of_bytes(usual + cache)

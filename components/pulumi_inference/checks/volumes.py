"""Shared memory, weights and claims."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from pulumi_inference.checks.api import Unchecked, Violation, check
from pulumi_inference.checks.facts import NO_CLAIM
from pulumi_inference.checks.stack import Stack, pods_of
from pulumi_inference.facts import defaults, quantities, workloads
from pulumi_inference.facts.kubelet import is_within
from pulumi_inference.reading.errors import FieldPath
from pulumi_inference.render.context import from_settings
from pulumi_inference.render.rendered import Rendered

_CONTAINER_DEFAULT_BYTES = 64 * 2**20


@check("shared-memory", "error")
def shared_memory(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """Several ranks share less than 1 GiB at /dev/shm. At 64 MiB or less, an error."""
    for _, pod in pods_of(rendered):
        sizes = pod.view.sizes
        name, limit = pod.shared_memory.get("name"), pod.shared_memory.get("emptyDir", {}).get("sizeLimit")
        if sizes and sizes.total > 1 and limit and 0 < quantities.parse(limit) < quantities.GIB:
            message = (
                f"{sizes} shares {limit} at /dev/shm, so NCCL fails to start. Give the volume {name} 8Gi"
            )
            yield Violation(
                (*pod.path, "volumes"), message, uncertain=quantities.parse(limit) > _CONTAINER_DEFAULT_BYTES
            )


def _uri_of(volume: dict[str, Any], mount: dict[str, Any]) -> str:
    """Returns the pvc:// URI of what a mount shows."""
    claim = volume.get("persistentVolumeClaim", {}).get("claimName")
    return f"pvc://{claim}/{mount.get('subPath', '')}".rstrip("/")


@check("model-not-mounted", "warning")
def model_not_mounted(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The engine serves /mnt/models, and `model.uri` does not arrive there."""
    for _, pod in pods_of(rendered):
        uri = rendered.service.model_uri
        mounts = [
            mount for mount in pod.main["volumeMounts"] if is_within(defaults.MODEL_PATH, mount["mountPath"])
        ]
        own = {volume["name"]: volume for volume in pod.user_spec.get("volumes", ())}
        if pod.view.line.uses_launcher and not mounts:
            message = (
                f"nothing is mounted at {defaults.MODEL_PATH}, "
                "so the engine starts only if its image has the weights. Mount them there"
            )
            yield Violation(("spec", "storageInitializer", "enabled"), message)
        elif uri.startswith(("pvc://", "oci")) and any(
            mount["name"] in own
            and mount["mountPath"] == defaults.MODEL_PATH
            and _uri_of(own[mount["name"]], mount) != uri.rstrip("/")
            for mount in mounts
        ):
            yield Violation(
                pod.at("volumeMounts"),
                f"your volume at {defaults.MODEL_PATH} takes the place of {uri}. Keep one of the two",
            )


@check("claim-access-mode", "error")
def claim_access_mode(rendered: Rendered, stack: Stack) -> Iterator[Violation | Unchecked]:
    """Several pods need a claim that only one node can mount. Needs `cluster.claims`."""
    if not rendered.claim_names:
        return
    pod_counts: Counter[str] = Counter()
    paths: dict[str, FieldPath] = {}
    for server, pod in pods_of(rendered):
        _, extra = workloads.rollout_limits(server.manifest, server.highest)
        for volume in pod.spec["volumes"]:
            name = volume.get("persistentVolumeClaim", {}).get("claimName")
            if name and volume["name"] != defaults.CACHE_VOLUME:
                pod_counts[name] += (server.highest + extra) * pod.count
                is_model = rendered.service.model_uri.startswith(f"pvc://{name}")
                paths.setdefault(name, ("spec", "model", "uri") if is_model else pod.path)
    for name, count in pod_counts.items():
        claim = from_settings(stack.settings.cluster.claims, rendered.namespace, name)
        if not claim and count > 1:
            yield NO_CLAIM
        if claim and count > 1 and not any(mode.endswith("Many") for mode in claim.access_modes):
            message = (
                f"up to {count} pods mount the claim {name}, rollouts included, "
                f"but it is {', '.join(claim.access_modes)}: "
                "pods on a second node never start. Use ReadOnlyMany or ReadWriteMany"
            )
            # ReadWriteOnce still works while all pods land on one node.
            yield Violation(paths[name], message, uncertain="ReadWriteOnce" in claim.access_modes)

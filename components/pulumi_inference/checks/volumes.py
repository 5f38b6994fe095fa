"""Shared memory, weights and claims."""

from collections.abc import Iterator

from pulumi_inference.checks.registry import Hit, check
from pulumi_inference.checks.stack import Stack, pods_of
from pulumi_inference.facts import defaults, quantities, workloads
from pulumi_inference.facts.kubelet import is_within
from pulumi_inference.render.context import stated
from pulumi_inference.render.rendered import Rendered

_CONTAINER_DEFAULT_BYTES = 64 * 2**20


@check("shared-memory", "error")
def shared_memory(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """Several ranks share less than 1 GiB at /dev/shm. At 64 MiB or less, an error."""
    for _, pod in pods_of(rendered):
        sizes = pod.sizes
        name, limit = pod.shared_memory.get("name"), pod.shared_memory.get("emptyDir", {}).get("sizeLimit")
        if sizes and sizes.total > 1 and limit and 0 < quantities.parse(limit) < quantities.GIB:
            message = (
                f"{sizes} shares {limit} at /dev/shm, so NCCL fails to start. Give the volume {name} 8Gi"
            )
            yield Hit((*pod.path, "volumes"), message, quantities.parse(limit) > _CONTAINER_DEFAULT_BYTES)


@check("model-not-mounted", "warning")
def model_not_mounted(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """The engine serves /mnt/models, and `model.uri` does not arrive there."""
    for _, pod in pods_of(rendered):
        assert rendered.service.document
        uri = rendered.service.document.spec.model.uri
        mounts = [m for m in pod.main["volumeMounts"] if is_within(defaults.MODEL_PATH, m["mountPath"])]
        own = {volume["name"] for volume in pod.written.get("volumes", ())}
        if pod.engine.launched and not mounts:
            message = (
                f"nothing is mounted at {defaults.MODEL_PATH}, "
                "so the engine starts only if its image has the weights. Mount them there"
            )
            yield Hit(("spec", "storageInitializer", "enabled"), message)
        elif uri.startswith(("pvc://", "oci")) and any(
            m["name"] in own and m["mountPath"] == defaults.MODEL_PATH for m in mounts
        ):
            yield Hit(
                pod.at("volumeMounts"),
                f"your volume at {defaults.MODEL_PATH} takes the place of {uri}. Keep one of the two",
            )


@check("claim-access-mode", "error")
def claim_access_mode(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """Several pods need a claim that only one node can mount. Needs `cluster.claims`."""
    users: dict[str, int] = {}
    for workload, pod in pods_of(rendered) if stack.settings.cluster.claims else ():
        replicas = workload.highest + workloads.rollout_limits(workload.manifest, workload.highest)[1]
        for volume in pod.spec["volumes"]:
            if name := volume.get("persistentVolumeClaim", {}).get("claimName"):
                users[name] = users.get(name, 0) + replicas * (
                    workload.layout.size - 1 if pod.is_worker else 1
                )
    for name, count in users.items():
        claim = stated(stack.settings.cluster.claims, rendered.service.namespace, name)
        if claim and count > 1 and not any(mode.endswith("Many") for mode in claim.access_modes):
            assert rendered.service.document
            is_model = rendered.service.document.spec.model.uri.startswith(f"pvc://{name}")
            message = (
                f"up to {count} pods mount the claim {name}, rollouts included, "
                f"but it is {', '.join(claim.access_modes)}: "
                "pods on a second node never start. Use ReadOnlyMany or ReadWriteMany"
            )
            # ReadWriteOnce still works while all pods land on one node.
            yield Hit(
                ("spec", "model", "uri") if is_model else ("spec", "template"),
                message,
                "ReadWriteOnce" in claim.access_modes,
            )

"""Pods against the node pools that the settings state."""

from fractions import Fraction
from typing import NamedTuple

from pulumi_inference.facts import accelerators, quantities
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.reading.placeholders import is_pending
from pulumi_inference.spec.settings import NodePool, Settings


def requests_of(pod: Manifest) -> dict[str, Fraction]:
    """Returns what the scheduler reserves for a running pod."""
    total: dict[str, Fraction] = {}
    sidecars = (init for init in pod.get("initContainers", ()) if init.get("restartPolicy") == "Always")
    for container in (*pod["containers"], *sidecars):
        resources = container.get("resources", {})
        for name, amount in (resources.get("limits", {}) | resources.get("requests", {})).items():
            total[name] = total.get(name, Fraction()) + quantities.parse(str(amount))
    return total


def selected_pools(pod: Manifest, pools: list[NodePool]) -> list[NodePool]:
    """Returns the pools that the pod's nodeSelector allows.

    A label that no pool states rules none out, and neither does a value that is not known yet.
    """
    known = {key for pool in pools for key, value in pool.labels.items() if not is_pending(value)}
    selector = pod.get("nodeSelector", {}).items()
    judged = {key: value for key, value in selector if key in known and not is_pending(value)}
    return [pool for pool in pools if judged.items() <= pool.labels.items()]


def has_pending_selector(pod: Manifest) -> bool:
    return any(map(is_pending, pod.get("nodeSelector", {}).values()))


class Fit(NamedTuple):
    """How a pod fits the nodes of one pool."""

    pool: NodePool
    pods_per_node: int
    scarcest: str
    """The resource that runs out first."""


def fit(pod: Manifest, pool: NodePool, accelerator: str) -> Fit:
    offered = {accelerator: "0"} | pool.allocatable
    wanted = requests_of(pod)
    counts = (
        (int(quantities.parse(offered[name]) / wanted[name]), name) for name in offered if wanted.get(name)
    )
    return Fit(pool, *min(counts))


def accelerator_in(pod: Manifest, settings: Settings) -> str:
    """Returns the name of the accelerator resource that a pod requests, or nothing."""
    named = settings.cluster.accelerator_resources
    return next(
        filter(None, (accelerators.requested(container, named)[0] for container in pod["containers"])), ""
    )


def _memory_by_labels(node_labels: dict[str, str]) -> int | None:
    products = filter(None, map(node_labels.get, accelerators.PRODUCT_LABELS))
    return next(filter(None, map(accelerators.memory_of_product, products)), None)


def accelerator_memory(pod: Manifest, settings: Settings) -> int | None:
    """Returns the bytes of the largest accelerator that the pod can get.

    Only what fails even there is certain to fail.
    """
    cluster, resource = settings.cluster, accelerator_in(pod, settings)
    if not (resource or pod.get("resourceClaims")):
        return None
    sizes = [
        int(quantities.parse(pool.accelerator_memory))
        if pool.accelerator_memory
        else _memory_by_labels(pool.labels)
        for pool in selected_pools(pod, cluster.node_pools)
        if resource in pool.allocatable
    ]
    default = int(quantities.parse(cluster.accelerator_memory)) if cluster.accelerator_memory else None
    return max(filter(None, sizes), default=None) or _memory_by_labels(pod.get("nodeSelector", {})) or default

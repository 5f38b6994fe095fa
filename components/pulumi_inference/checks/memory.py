"""The host memory that an engine takes for what it offloads."""

from collections.abc import Iterator

from pulumi_inference.checks.api import Violation, check
from pulumi_inference.checks.stack import Stack, pods_of
from pulumi_inference.facts import quantities
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.quantities import GIB
from pulumi_inference.render.rendered import Rendered


def _memory_limit(container: Manifest) -> str | None:
    limit: str | None = container.get("resources", {}).get("limits", {}).get("memory")
    return limit


@check("offload-memory", "error")
def offload_memory(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """Offloaded KV cache or weights do not fit /dev/shm, or the engine's memory limit."""
    for server, pod in pods_of(rendered):
        in_memory, shared = pod.view.offloaded_cache
        ranks = pod.view.accelerators_needed(server.pods_per_replica) or 1
        weights = pod.view.memory_use.offloaded_weight_bytes * ranks
        if not (in_memory or weights):
            continue
        limit, shared_limit = _memory_limit(pod.main), pod.shared_memory.get("emptyDir", {}).get("sizeLimit")
        if limit and quantities.parse(limit) <= in_memory:
            message = (
                f"the pod's offloaded cache takes {in_memory / GIB:.1f} GiB and its memory limit is {limit}, "
                "so it is killed at start. Raise the limit, or offload less"
            )
            yield Violation(
                pod.at("resources", "limits", "memory"), message, uncertain=not pod.view.line.is_complete
            )
        elif limit and quantities.parse(limit) <= in_memory + weights:
            message = (
                f"the pod may offload {(in_memory + weights) / GIB:.1f} GiB, weights included, and its "
                f"memory limit is {limit}, so it may be killed. Raise the limit, or offload less"
            )
            yield Violation(pod.at("resources", "limits", "memory"), message, uncertain=True)
        if shared_limit and 0 < quantities.parse(shared_limit) <= shared:
            message = (
                f"the pod's offloaded cache takes {shared / GIB:.1f} GiB of /dev/shm, "
                f"which has {shared_limit}, so {pod.engine.name} crashes at start. "
                f"Raise the sizeLimit of {pod.shared_memory['name']}"
            )
            yield Violation((*pod.path, "volumes"), message, uncertain=not pod.view.line.is_complete)

"""How the ranks of one replica lie on its pods."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from pulumi_inference.facts import accelerators, defaults, labels
from pulumi_inference.reading.errors import FieldError, FieldPath
from pulumi_inference.spec.service import Document, Parallelism, Workload


def container_named(pod: dict[str, Any] | None, name: str, field: str = "containers") -> dict[str, Any]:
    """The container, or an empty one."""
    containers: list[dict[str, Any]] = pod.get(field, []) if pod else []
    for container in containers:
        if container["name"] == name:
            return container
    return {}


def all_containers(pod: dict[str, Any]) -> list[dict[str, Any]]:
    """Returns a pod spec's containers, and then its init containers."""
    return [*pod.get("containers", ()), *pod.get("initContainers", ())]


def claimed_devices(document: Document) -> int:
    """How many devices each pod gets through the managed DRA claim."""
    annotations = document.metadata.annotations
    count = annotations.get(labels.DRA_COUNT, "").strip() or "1"
    valid = labels.DRA_CLASS in annotations and count.isascii() and count.isdigit() and len(count) < 10
    return int(count) if valid else 0


class Layout(NamedTuple):
    """The pods and accelerators that one replica's parallel sizes come to."""

    parallelism: Parallelism
    multi_node: bool
    accelerators: int
    """Of one pod; 0 where it requests none."""

    @classmethod
    def of(cls, document: Document, workload: Workload, named: Collection[str] = ()) -> "Layout":
        pods = (workload.template, workload.worker)
        counts = (accelerators.requested(container_named(pod, defaults.MAIN), named)[1] for pod in pods)
        count = next(filter(None, counts), claimed_devices(document))
        return cls(workload.parallelism or _ONE_RANK, workload.worker is not None, count)

    @property
    def ranks(self) -> int:
        return (
            (self.parallelism.tensor or 1) * (self.parallelism.pipeline or 1) * (self.parallelism.data or 1)
        )

    @property
    def in_one_pod(self) -> int:
        """The accelerators that would lie in one pod: a data-parallel rank's, or else a pipeline stage's."""
        sizes = self.parallelism
        return (sizes.tensor or 1) * ((sizes.pipeline or 1) if sizes.data else 1)

    @property
    def rank_spans_pods(self) -> bool:
        return self.multi_node and 0 < self.accelerators < self.in_one_pod

    @property
    def size(self) -> int:
        """Pods in one replica."""
        if not self.multi_node:
            return 1
        if self.rank_spans_pods:
            return self.ranks // self.accelerators
        if self.parallelism.data:
            return max(1, self.parallelism.data // (self.parallelism.data_local or 1))
        return self.parallelism.pipeline or 1


_ONE_RANK = Parallelism.model_construct()


def layout_rules(layout: Layout, slot: FieldPath) -> Iterator[FieldError]:
    """Yields the parallel sizes that contradict each other or the pods."""
    sizes, path = layout.parallelism, (*slot, "parallelism")
    if layout.multi_node and not (sizes.data or sizes.data_local or sizes.pipeline or sizes.tensor):
        yield FieldError(
            (*slot, "worker"), "needs parallelism: tensor, pipeline, or data with dataLocal", path
        )
    if sizes.data_local and not sizes.data:
        yield FieldError((*path, "data"), "is required with dataLocal")
    if sizes.data and not sizes.data_local and layout.multi_node:
        yield FieldError((*path, "dataLocal"), "is required with data and worker: the ranks in each pod")
    if sizes.data and sizes.data_local and sizes.data % sizes.data_local:
        yield FieldError((*path, "data"), f"{sizes.data} is not divisible by dataLocal ({sizes.data_local})")
    if layout.rank_spans_pods:
        pod = f"the {layout.accelerators} accelerators of a pod"
        if layout.ranks % layout.accelerators or (sizes.data and layout.in_one_pod % layout.accelerators):
            message = f"{layout.in_one_pod} spans pods, so it must be a multiple of {pod}"
            yield FieldError((*path, "tensor"), message)
        if (sizes.data_local or 1) > 1:
            yield FieldError((*path, "dataLocal"), f"must be 1, because one rank needs more than {pod}")

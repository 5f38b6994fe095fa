"""The layouts that `new` chooses from."""

from collections.abc import Iterator
from typing import NamedTuple

MAX_NODES = 16
# vLLM splits the padded vocabulary too, and only these sizes are sure to divide it.
_TENSOR_SIZES = (1, 2, 4, 8, 16, 32, 64)


class Layout(NamedTuple):
    """The parallel sizes of one replica, and its pods."""

    tensor: int
    pods: int = 1
    pipeline: int = 1
    data: int = 1
    expert: bool = False

    @property
    def accelerators(self) -> int:
        return self.tensor * self.pipeline * self.data

    @property
    def per_pod(self) -> int:
        return self.accelerators // self.pods

    @property
    def parallelism(self) -> dict[str, int]:
        """As `spec.parallelism` has it."""
        sizes = {"tensor": self.tensor, "pipeline": self.pipeline, "data": self.data}
        stated = {key: size for key, size in sizes.items() if size > 1}
        stated |= {"dataLocal": self.data // self.pods} if self.data > 1 else {}
        return stated | ({"expert": True} if self.expert else {})

    def __str__(self) -> str:
        sizes = [
            f"{key} {size}" for key, size in self.parallelism.items() if key not in ("dataLocal", "expert")
        ]
        words = [*(sizes or ["tensor 1"]), *(["expert parallel"] if self.expert else [])]
        return ", ".join(words) + (f" on {self.pods} nodes" if self.pods > 1 else "")


def _in_one_pod(tensor: int, per_node: int, *, has_experts: bool) -> list[Layout]:
    plain = Layout(tensor)
    if not has_experts or tensor == 1:
        return [plain]
    by_expert = plain._replace(expert=True)
    return [by_expert, plain] if tensor == per_node else [plain, by_expert]


def _on_whole_nodes(nodes: int, per_node: int, *, has_experts: bool) -> Iterator[Layout]:
    total = nodes * per_node
    if has_experts:
        # Each data-parallel rank has a KV cache of its own, so more of them hold more requests.
        within_a_node = (tensor for tensor in _TENSOR_SIZES if tensor <= per_node)
        yield from (Layout(tensor, nodes, data=total // tensor, expert=True) for tensor in within_a_node)
    for tensor in (tensor for tensor in _TENSOR_SIZES if tensor >= per_node and total % tensor == 0):
        yield Layout(tensor, nodes, pipeline=total // tensor, expert=has_experts)


def layouts(per_node: int, *, has_experts: bool) -> Iterator[Layout]:
    """Yields them from the fewest accelerators up, and among equals the better one first."""
    for tensor in (tensor for tensor in _TENSOR_SIZES if tensor <= per_node):
        yield from _in_one_pod(tensor, per_node, has_experts=has_experts)
    for nodes in range(2, MAX_NODES + 1):
        yield from _on_whole_nodes(nodes, per_node, has_experts=has_experts)

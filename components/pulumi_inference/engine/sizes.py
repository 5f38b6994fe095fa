"""The parallel sizes on an engine's final command line."""

from typing import NamedTuple

from pulumi_inference.engine.command_line import CommandLine

TENSOR, DATA = "tensor-parallel-size", "data-parallel-size"
SIZE_FLAGS = (TENSOR, "pipeline-parallel-size", "prefill-context-parallel-size", DATA, "nnodes")
LOCAL = "data-parallel-size-local"


class Sizes(NamedTuple):
    tensor: int
    pipeline: int
    context: int
    data: int
    nodes: int
    local: int

    @property
    def per_rank(self) -> int:
        return self.tensor * self.pipeline * self.context

    @property
    def total(self) -> int:
        return self.data * self.per_rank

    def __str__(self) -> str:
        factors = {
            "tensor": self.tensor,
            "pipeline": self.pipeline,
            "context": self.context,
            "data": self.data,
        }
        return " x ".join(f"{name} {size}" for name, size in factors.items() if size > 1) or "no parallelism"


def sizes_of(engine: CommandLine) -> Sizes | None:
    """None where the engine is not vLLM, or a size is only known in the running pod."""
    numbers = [number for flag in SIZE_FLAGS if (number := engine.number(flag))]
    if not engine.is_vllm or len(numbers) < len(SIZE_FLAGS):
        return None
    local = engine.number(LOCAL, 1 if is_balanced_outside(engine) else numbers[3])
    return None if local is None else Sizes._make((*numbers, local))


def is_balanced_outside(engine: CommandLine) -> bool:
    return engine.has("data-parallel-rank") or engine.has("data-parallel-external-lb")


def uses_ray(engine: CommandLine) -> bool:
    return "ray" in (engine.text("distributed-executor-backend"), engine.text("data-parallel-backend"))

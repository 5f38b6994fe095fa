"""The model against the layout. These need its figures under `models` in the settings."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pulumi_inference.checks import nodes
from pulumi_inference.checks.architecture import Architecture
from pulumi_inference.checks.ascend import command_line_of, running_engines
from pulumi_inference.checks.registry import Hit, check
from pulumi_inference.checks.stack import Stack
from pulumi_inference.engine.command_line import CommandLine
from pulumi_inference.engine.sizes import SIZE_FLAGS, Sizes, sizes_of
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.quantities import GIB
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.spec.problems import FieldPath, Problem, Remark

_TENSOR_SIZES = (1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 24, 32, 64)
# Activations, graphs and communication buffers, which no figure of the model tells.
_RUNTIME_BYTES, _RUNTIME_SHARE = 2 * GIB, 0.05
_ESTIMATE_MARGIN = 0.95


class _Run(NamedTuple):
    model: Architecture
    engine: CommandLine
    sizes: Sizes
    pod: Manifest
    field: FieldPath | Problem


def _architectures(stack: Stack) -> dict[int, Architecture]:
    return {id(facts): Architecture(facts) for facts in stack.settings.models.values()}


def architecture_of(rendered: Rendered, stack: Stack) -> Architecture | None:
    document = rendered.service.document
    facts = stack.settings.facts_of(rendered.model_names[0], *[document.spec.model.uri] if document else ())
    return stack.index(_architectures)[id(facts)] if facts else None


def _runs(rendered: Rendered, stack: Stack) -> Iterator[_Run]:
    if not (model := architecture_of(rendered, stack)):
        return
    for workload in rendered.workloads:
        pod = workload.pods[0]
        if sizes := pod.sizes:
            yield _Run(model, pod.engine, sizes, pod.spec, workload.origin_of(pod, *SIZE_FLAGS))
    for motor_set, engine, role in running_engines(rendered):
        line = command_line_of(engine)
        if sizes := sizes_of(line):
            field = motor_set.locate(Remark((engine.keys.section,), ""))
            yield _Run(model, line, sizes, role["spec"]["template"]["spec"], field)


def _why_not(run: _Run, tensor: int) -> str:
    """Why vLLM would refuse this tensor size; empty where it would not."""
    model, block = run.model, run.model.quantisation_block
    shards = {"intermediate size": (model.dense_width, tensor)}
    if not run.engine.has("enable-expert-parallel"):
        shards["experts' intermediate size"] = (
            model.expert_width,
            tensor * run.sizes.data * run.sizes.context,
        )
    if model.heads % tensor:
        return f"{model.heads} attention heads do not divide by {tensor}"
    if not model.latent_size and model.kv_heads % tensor and tensor % model.kv_heads:
        return f"neither of {model.kv_heads} KV heads and tensor size {tensor} divides the other"
    for what, (width, ranks) in shards.items():
        if width % ranks:
            return f"the {what} {width} does not divide by {ranks}"
        if block and ranks > 1 and width // ranks % block:
            return f"the {what} {width} over {ranks} ranks is no multiple of the quantisation block {block}"
    return ""


@check("model-layout", "error")
def model_layout(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """The model's heads, layers or experts cannot be split as the parallel sizes ask."""
    for run in _runs(rendered, stack):
        model, sizes, doubt = run.model, run.sizes, not run.engine.complete
        if reason := _why_not(run, sizes.tensor):
            working = ", ".join(str(size) for size in _TENSOR_SIZES if not _why_not(run, size))
            fix = f"Tensor sizes that work: {working}" if working else "Turn expert parallelism on"
            yield Hit(run.field, f"{reason}, so vLLM refuses to start. {fix}", doubt)
        if model.layers % sizes.pipeline:
            working = ", ".join(str(size) for size in range(1, 17) if model.layers % size == 0)
            is_empty = sizes.pipeline > model.layers
            outcome = "some stages get none" if is_empty else "the fullest stage sets the pace"
            message = (
                f"{model.layers} layers do not divide by {sizes.pipeline}, so {outcome}. "
                f"Even sizes: {working}"
            )
            yield Hit(run.field, message, doubt or not is_empty)
        if not run.engine.has("enable-expert-parallel"):
            continue
        ranks, is_balanced = sizes.total // sizes.pipeline, run.engine.has("enable-eplb")
        spare = (run.engine.mapping("eplb-config") or {}).get("num_redundant_experts")
        spare = (
            spare
            if isinstance(spare, int)
            else run.engine.number("eplb-config.num-redundant-experts", 0) or 0
        )
        if model.heads and not model.experts:
            yield Hit(
                run.field, "the model has no experts, so vLLM refuses expert parallelism. Turn it off", doubt
            )
        elif (model.experts + spare) % ranks:
            outcome = "vLLM refuses --enable-eplb" if is_balanced else "some ranks carry more than others"
            working = ", ".join(str(size) for size in range(1, 129) if (model.experts + spare) % size == 0)
            message = (
                f"{model.experts + spare} experts do not divide by {ranks} ranks, so {outcome}. "
                f"Even counts: {working}"
            )
            yield Hit(run.field, message, doubt or not is_balanced)


def _context_length(run: _Run) -> int:
    if not run.engine.has("max-model-len"):
        return run.model.figure("max_position_embeddings")
    # Anything else, such as `auto`, lets vLLM take what fits.
    found = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?)([kKmM]?)", run.engine.text("max-model-len") or "")
    return (
        int(float(found[1]) * {"": 1, "k": 1e3, "K": 2**10, "m": 1e6, "M": 2**20}[found[2]]) if found else 0
    )


def _bytes_per_rank(run: _Run, tensor: int, tokens: int) -> tuple[float, float]:
    """Weights, and the KV cache of one request."""
    engine, sizes = run.engine, run.sizes
    common, routed = run.model.weights(engine.text("quantization"))
    weights = (common + routed / sizes.data / sizes.context) / tensor / sizes.pipeline
    value_bytes = 1 if (engine.text("kv-cache-dtype") or "").startswith("fp8") else 2
    shares = sizes.pipeline * sizes.context * (engine.number("decode-context-parallel-size") or 1)
    offloaded = engine.decimal("cpu-offload-gb", 0) * GIB
    return max(0, weights - offloaded), run.model.cached_values(tokens, tensor) * value_bytes / shares


@check("model-memory", "error")
def model_memory(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """The weights and one request's KV cache do not fit an accelerator. A close result is a warning."""
    for run in _runs(rendered, stack):
        if not (memory := nodes.accelerator_memory(run.pod, stack.settings)):
            continue
        usable, tokens = memory * run.engine.decimal("gpu-memory-utilization", 0.9), _context_length(run)
        comfortable = usable - _RUNTIME_BYTES - memory * _RUNTIME_SHARE
        weights, cache = _bytes_per_rank(run, run.sizes.tensor, tokens)
        if weights + cache <= comfortable:
            continue
        larger = (size for size in _TENSOR_SIZES if size > run.sizes.tensor and not _why_not(run, size))
        tensor = next(
            (size for size in larger if sum(_bytes_per_rank(run, size, tokens)) <= comfortable), None
        )
        shorter = int((comfortable - weights) / cache * tokens) // 1024 * 1024 if cache else 0
        fixes = [f"tensor size {tensor}"] * bool(tensor) + [f"--max-model-len {shorter}"] * (shorter > 0)
        is_certain = weights * (1 if run.model.facts.weights else _ESTIMATE_MARGIN) + cache > usable
        message = (
            f"each accelerator needs {weights / GIB:.1f} GiB of weights and {cache / GIB:.1f} GiB of KV "
            "cache for "
            f"{tokens} tokens, and vLLM may use {usable / GIB:.1f} GiB, so "
            f"{'it crashes at start' if is_certain else 'too little may be left to run'}. "
            f"This would fit: {' or '.join(fixes) or 'more pipeline stages'}"
        )
        yield Hit(run.field, message, not (is_certain and run.engine.complete))

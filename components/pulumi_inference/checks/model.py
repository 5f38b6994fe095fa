"""The model against the layout. These need its figures, from the lock file or the settings."""

from collections.abc import Iterator
from typing import NamedTuple

from pulumi_inference.checks import nodes
from pulumi_inference.checks.api import Unchecked, Violation, check
from pulumi_inference.checks.architecture import Architecture, bytes_by_name
from pulumi_inference.checks.facts import NO_ACCELERATOR_MEMORY, NO_MODEL_CONFIG, NO_VALUE_OF_OUTPUT
from pulumi_inference.checks.stack import Stack
from pulumi_inference.engines.base import Experts, Sizes
from pulumi_inference.facts.quantities import GIB
from pulumi_inference.reading.errors import FieldPath
from pulumi_inference.render.model_server import ModelServer
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.spec.lock import LockedModel
from pulumi_inference.spec.settings import ModelFacts

_TENSOR_SIZES = (1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 24, 32, 64)
# Activations, graphs and communication buffers, which no figure of the model tells.
_RUNTIME_BYTES, _RUNTIME_SHARE = 2 * GIB, 0.05
_ESTIMATE_MARGIN = 0.95


def _architectures(stack: Stack) -> dict[tuple[str, str], Architecture | None]:
    """By a model's name and URI. `architecture_of` fills it."""
    return {}


def _architecture(stated: ModelFacts | None, locked: LockedModel | None) -> Architecture | None:
    if not locked:
        return Architecture(stated) if stated else None
    stated = stated or ModelFacts()
    return Architecture(
        stated.model_copy(update={"config": locked.config | stated.config}), locked.weight_bytes
    )


def architecture_of(rendered: Rendered, stack: Stack) -> Architecture | None:
    """Returns the model's figures: those that the settings state, over those of the lock file."""
    known, names = stack.index(_architectures), (rendered.model_names[0], rendered.service.model_uri)
    if names not in known:
        known[names] = _architecture(stack.settings.facts_of(*names), rendered.service.locked_model)
    return known[names]


def _at_least(model: Architecture, weights: float) -> float:
    """Returns the part of the estimated weights that is beyond doubt."""
    if model.facts.weights:
        return weights
    return weights * _ESTIMATE_MARGIN if model.has_certain_weights else 0


class Weights(NamedTuple):
    """The size of a model's weights in bytes, as well as it can be told. 0 where it cannot."""

    size: float
    at_least: float
    is_guessed: bool
    """Whether it follows from the model's name alone."""

    def __str__(self) -> str:
        size = f"{self.size / GIB:.0f} GiB of weights"
        return f"about {size}, by the model's name," if self.is_guessed else size


def weights_of(rendered: Rendered, stack: Stack, quantisation: str | None = None) -> Weights:
    """Returns the size by the model's facts; else by the billions of weights in its name."""
    if (model := architecture_of(rendered, stack)) and (size := sum(model.weights(quantisation))):
        return Weights(size, _at_least(model, size), is_guessed=False)
    name = f"{rendered.service.model_uri}-{quantisation or ''}"
    return Weights(bytes_by_name(name), 0, is_guessed=True)


def _sizes_path(server: ModelServer) -> FieldPath:
    return server.flag_path(server.leader, server.view.sizes_origin)


def _why_not(model: Architecture, server: ModelServer, sizes: Sizes) -> str:
    """Tells why the engine would refuse this tensor size. Empty where it would not."""
    tensor, block = sizes.tensor, model.quantisation_block
    if model.heads % tensor:
        return f"{model.heads} attention heads do not divide by {tensor}"
    if not model.latent_size and model.kv_heads % tensor and tensor % model.kv_heads:
        return f"neither of {model.kv_heads} KV heads and tensor size {tensor} divides the other"
    shards = {"intermediate size": (model.dense_width, tensor)}
    if not server.view.experts:
        shards["experts' intermediate size"] = (model.expert_width, tensor * sizes.data * sizes.context)
    for what, (width, ranks) in shards.items():
        if width % ranks:
            return f"the {what} {width} does not divide by {ranks}"
        if block and ranks > 1 and width // ranks % block:
            return f"the {what} {width} over {ranks} ranks is no multiple of the quantisation block {block}"
    return ""


def _working_sizes(model: Architecture, server: ModelServer, sizes: Sizes) -> list[Sizes]:
    """Returns these sizes with each tensor size that the model allows, smallest first."""
    candidates = (sizes._replace(tensor=tensor) for tensor in _TENSOR_SIZES)
    return [candidate for candidate in candidates if not _why_not(model, server, candidate)]


def _divisors(number: int, up_to: int) -> str:
    return ", ".join(str(size) for size in range(1, up_to + 1) if number % size == 0)


def _uneven_experts(
    model: Architecture, server: ModelServer, sizes: Sizes, experts: Experts
) -> Iterator[Violation]:
    engine, uncertain = server.engine, not (server.view.line.is_complete and model.is_known)
    count, ranks = model.experts + experts.redundant, sizes.total // sizes.pipeline
    if model.heads and not model.experts:
        message = f"the model has no experts, so {engine.name} refuses expert parallelism. Turn it off"
        yield Violation(_sizes_path(server), message, uncertain=uncertain)
    elif count % ranks:
        outcome = "some ranks carry more than others"
        if experts.are_balanced:
            outcome = f"{engine.name} refuses {engine.flag_names.balance_experts}"
        message = (
            f"{count} experts do not divide by {ranks} ranks, so {outcome}. "
            f"Even counts: {_divisors(count, 128)}"
        )
        yield Violation(_sizes_path(server), message, uncertain=uncertain or not experts.are_balanced)


@check("model-layout", "error")
def model_layout(rendered: Rendered, stack: Stack) -> Iterator[Violation | Unchecked]:
    """The model's heads, layers or experts cannot be split as the parallel sizes ask."""
    model = architecture_of(rendered, stack)
    if not (model and model.heads):
        yield NO_MODEL_CONFIG
    if not model:
        return
    for server in rendered.servers:
        if not (sizes := server.view.sizes):
            continue
        path, uncertain = _sizes_path(server), not (server.view.line.is_complete and model.is_known)
        if reason := _why_not(model, server, sizes):
            working = ", ".join(str(other.tensor) for other in _working_sizes(model, server, sizes))
            fix = f"Tensor sizes that work: {working}" if working else "Turn expert parallelism on"
            yield Violation(
                path, f"{reason}, so {server.engine.name} refuses to start. {fix}", uncertain=uncertain
            )
        if model.layers % sizes.pipeline:
            has_empty_stages = sizes.pipeline > model.layers
            outcome = "some stages get none" if has_empty_stages else "the fullest stage sets the pace"
            message = (
                f"{model.layers} layers do not divide by {sizes.pipeline}, so {outcome}. "
                f"Even sizes: {_divisors(model.layers, 16)}"
            )
            yield Violation(path, message, uncertain=uncertain or not has_empty_stages)
        if experts := server.view.experts:
            yield from _uneven_experts(model, server, sizes, experts)


class BytesPerRank(NamedTuple):
    """What one accelerator holds."""

    weights: float
    cache: float
    """The KV cache of one request."""


def room_in(memory: int, server: ModelServer) -> float:
    """Returns the bytes of one accelerator that are left for weights and KV cache."""
    return memory * (server.view.memory_use.share - _RUNTIME_SHARE) - _RUNTIME_BYTES


def bytes_per_rank(model: Architecture, server: ModelServer, sizes: Sizes, tokens: int) -> BytesPerRank:
    use = server.view.memory_use
    common, routed = model.weights(use.quantisation)
    replicas = sizes.data if use.shares_experts else 1
    weights = (common + routed / replicas / sizes.context) / sizes.tensor / sizes.pipeline
    cache = model.cached_values(tokens, sizes.tensor) * use.bytes_per_cached_value
    shards = sizes.pipeline * sizes.context * use.cache_shards
    return BytesPerRank(max(0, weights - use.offloaded_weight_bytes), cache / shards)


def _what_fits(model: Architecture, server: ModelServer, sizes: Sizes, tokens: int, room: float) -> str:
    fixes = []
    for larger in _working_sizes(model, server, sizes):
        if larger.tensor > sizes.tensor and sum(bytes_per_rank(model, server, larger, tokens)) <= room:
            fixes.append(f"tensor size {larger.tensor}")
            break
    weights, cache = bytes_per_rank(model, server, sizes, tokens)
    if cache and (shorter := int((room - weights) / cache * tokens) // 1024 * 1024) > 0:
        fixes.append(f"{server.engine.flag_names.context_length} {shorter}")
    return " or ".join(fixes) or "more pipeline stages"


def _too_large_by_name(
    weights: Weights, server: ModelServer, sizes: Sizes, memory: int
) -> Iterator[Violation]:
    use = server.view.memory_use
    # Whether a model has experts, which data-parallel ranks share, is not in every name.
    usable = (memory * use.share + use.offloaded_weight_bytes) * sizes.total
    if weights.size > usable:
        message = (
            f"{weights} do not fit the {usable / GIB:.0f} GiB that {server.engine.name} may use "
            f"({sizes}), so it would crash at start. Use more or larger accelerators, or state the model's "
            "facts under `models`"
        )
        yield Violation(_sizes_path(server), message, uncertain=True)


@check("model-memory", "error")
def model_memory(rendered: Rendered, stack: Stack) -> Iterator[Violation | Unchecked]:
    """The weights and one request's KV cache do not fit an accelerator. A close result is a warning."""
    model = architecture_of(rendered, stack)
    if not (model and model.heads):
        yield NO_MODEL_CONFIG
    for server in rendered.servers:
        sizes, memory = server.view.sizes, nodes.accelerator_memory(server.leader.spec, stack.settings)
        if nodes.has_pending_selector(server.leader.spec):
            yield NO_VALUE_OF_OUTPUT
        elif not memory and server.leader.accelerators != 0:
            yield NO_ACCELERATOR_MEMORY
        if not (sizes and memory):
            continue
        use = server.view.memory_use
        if not model:
            yield from _too_large_by_name(
                weights_of(rendered, stack, use.quantisation), server, sizes, memory
            )
            continue
        tokens = model.positions if use.context_length is None else use.context_length
        usable, room = memory * use.share, room_in(memory, server)
        weights, cache = bytes_per_rank(model, server, sizes, tokens)
        if weights + cache <= room:
            continue
        is_certain = _at_least(model, weights) + (cache if model.is_known else 0) > usable
        outcome = "it crashes at start" if is_certain else "too little may be left to run"
        message = (
            f"each accelerator needs {weights / GIB:.1f} GiB of weights and {cache / GIB:.1f} GiB of KV "
            f"cache for {tokens} tokens, and {server.engine.name} may use {usable / GIB:.1f} GiB, so "
            f"{outcome}. This would fit: {_what_fits(model, server, sizes, tokens, room)}"
        )
        yield Violation(
            _sizes_path(server), message, uncertain=not (is_certain and server.view.line.is_complete)
        )

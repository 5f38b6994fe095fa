"""Counts a model's parameters. Norms and biases are left out: they are below a thousandth."""

from typing import NamedTuple

from pulumi_inference.checks.model_shape import ModelShape, figures_in
from pulumi_inference.facts.untyped import mapping


class Parameters(NamedTuple):
    """Counts, by the parts that quantisation and parallelism treat differently."""

    layers: int
    """The language model's, without the routed experts."""
    routed_experts: int
    unquantised: int
    """The tables of tokens and positions, and the vision encoder."""


def _attention(model: ModelShape) -> int:
    if not model.latent_size:
        query_matrices = 3 if model.family.has_gated_attention else 2
        return model.hidden * model.head_size * (query_matrices * model.heads + 2 * model.kv_heads)
    plain, value = model.figure("qk_nope_head_dim"), model.figure("v_head_dim")
    queries, rank = model.heads * (plain + model.figure("qk_rope_head_dim")), model.figure("q_lora_rank")
    query = rank * (model.hidden + queries) if rank else model.hidden * queries
    latent = model.hidden * model.latent_size + model.figure("kv_lora_rank") * model.heads * (plain + value)
    return query + latent + model.heads * value * model.hidden


def _in_place_of_attention(model: ModelShape) -> int:
    """Counts one layer of linear attention, or of Mamba."""
    if values := model.figure("linear_num_value_heads") * model.figure("linear_value_head_dim"):
        keys = model.figure("linear_num_key_heads") * model.figure("linear_key_head_dim")
        return model.hidden * (3 * values + 2 * keys)
    inner = model.figure("mamba_num_heads") * model.figure("mamba_head_dim")
    inner = inner or model.hidden * (model.figure("mamba_expand", "expand") or 2)
    states = model.figure("n_groups", "mamba_n_groups") * model.figure("ssm_state_size", "mamba_d_state")
    return model.hidden * (3 * inner + 2 * states)


def _vision_encoder(model: ModelShape) -> int:
    config = mapping(model.facts.config.get("vision_config"))
    figures = figures_in(config)
    hidden = figures.get("embed_dim") or figures.get("hidden_size", 0)
    matrices = 3 if model.family.has_gated_vision_mlp else 2
    layer = hidden * (4 * hidden + matrices * figures.get("intermediate_size", 4 * hidden))
    merged = hidden * figures.get("spatial_merge_size", 1) ** 2
    more_projectors = config.get("deepstack_visual_indexes")
    projectors = 1 + (len(more_projectors) if isinstance(more_projectors, list) else 0)
    layers = figures.get("depth") or figures.get("num_hidden_layers", 0)
    return layers * layer + projectors * merged * (merged + model.hidden)


def _tables(model: ModelShape) -> int:
    rows = model.figure("vocab_size") * (1 if model.config.get("tie_word_embeddings") else 2)
    has_learned_positions = model.model_type in ("gpt2", "opt")
    return (rows + (model.positions if has_learned_positions else 0)) * model.hidden


def count_parameters(model: ModelShape) -> Parameters:
    # Figures without a `model_type` can tell a plain MLP only by these keys.
    looks_gated = ("intermediate_size" in model.config or model.experts) and not model.pattern
    matrices = 3 if model.family.has_gated_mlp and looks_gated else 2
    shared_width = model.figure(
        "moe_shared_expert_intermediate_size", "shared_expert_intermediate_size", "shared_intermediate_size"
    )
    shared_width = shared_width or model.figure("n_shared_experts") * model.expert_width
    widths = model.dense_layers * model.dense_width + model.expert_layers * shared_width
    other_layers = model.pattern.count("M") if model.pattern else model.layers - model.attention_layers
    mixers = model.attention_layers * _attention(model) + other_layers * _in_place_of_attention(model)
    # Some models' experts work in a narrower space than the layers around them.
    expert = matrices * (model.figure("moe_latent_size") or model.hidden) * model.expert_width
    return Parameters(
        layers=mixers + matrices * model.hidden * widths,
        routed_experts=model.expert_layers * model.experts * expert,
        unquantised=_tables(model) + _vision_encoder(model),
    )

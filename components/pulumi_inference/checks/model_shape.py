"""A model's shape, from the figures of its config.json."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pulumi_inference.facts.model_families import FAMILIES, Family
from pulumi_inference.facts.untyped import mapping, texts
from pulumi_inference.spec.settings import ModelFacts

_KV_HEADS = (
    "num_key_value_heads",
    "num_kv_heads",
    "n_head_kv",
    "multi_query_group_num",
    "num_attention_groups",
)
_EXPERTS = ("num_experts", "moe_num_experts", "n_routed_experts", "num_local_experts")
_EXPERT_LAYER_STEPS = (
    *("interleave_moe_layer_step", "decoder_sparse_step", "expert_layer_period"),
    *("moe_layer_freq", "moe_layer_interval"),
)


def figures_in(config: dict[str, Any]) -> dict[str, int]:
    """Returns the entries that can be a size."""
    numbers = {key: value for key, value in config.items() if type(value) in (int, float)}
    return {key: int(value) for key, value in numbers.items() if 0 < value < 2**40}


@dataclass(frozen=True, eq=False)
class ModelShape:
    """The sizes of a model's layers, under one name each whatever its family calls them."""

    facts: ModelFacts

    @cached_property
    def model_type(self) -> str:
        return str(self.facts.config.get("model_type") or "")

    @cached_property
    def family(self) -> Family:
        return FAMILIES.get(self.model_type, Family())

    @property
    def is_known(self) -> bool:
        """Whether we know how its figures are meant. Figures without a `model_type` are the user's own."""
        return not self.model_type or self.model_type in FAMILIES

    @cached_property
    def config(self) -> dict[str, Any]:
        """That of the language model."""
        return self.family.defaults | self.facts.config | mapping(self.facts.config.get("text_config"))

    @cached_property
    def _figures(self) -> dict[str, int]:
        return figures_in(self.config)

    def figure(self, *keys: str) -> int:
        """Returns the first of these figures that is stated, and 0 where none is."""
        return next(filter(None, map(self._figures.get, keys)), 0)

    @cached_property
    def heads(self) -> int:
        return self.figure("num_attention_heads", "n_head")

    @cached_property
    def kv_heads(self) -> int:
        return self.figure(*_KV_HEADS) or (1 if self.config.get("multi_query") is True else self.heads)

    @cached_property
    def layers(self) -> int:
        return self.figure("num_hidden_layers", "n_layer", "num_layers")

    @cached_property
    def hidden(self) -> int:
        return self.figure("hidden_size", "n_embd")

    @cached_property
    def head_size(self) -> int:
        return self.figure("head_dim") or self.hidden // (self.heads or 1)

    @cached_property
    def experts(self) -> int:
        return self.figure(*_EXPERTS)

    @cached_property
    def expert_width(self) -> int:
        return self.figure("moe_intermediate_size", "intermediate_size") if self.experts else 0

    @cached_property
    def pattern(self) -> str:
        """A letter for each layer of a hybrid: M for Mamba, * for attention, E for experts, - for dense."""
        pattern = self.config.get("hybrid_override_pattern")
        return pattern if isinstance(pattern, str) else ""

    @cached_property
    def expert_layers(self) -> int:
        if self.pattern or not self.experts:
            return self.pattern.count("E")
        if isinstance(listed := self.config.get("moe_layers") or self.config.get("moe_layer_freq"), list):
            return len(listed) if self.config.get("moe_layers") else sum(map(bool, listed))
        if types := texts(self.config.get("mlp_layer_types")):
            return types.count("sparse")
        step = self.figure(*_EXPERT_LAYER_STEPS) or 1
        only_dense = self.config.get("mlp_only_layers")
        dense = self.figure("first_k_dense_replace", "num_dense_layers", "moe_layer_start_index")
        return max(
            0, (self.layers - dense) // step - (len(only_dense) if isinstance(only_dense, list) else 0)
        )

    @cached_property
    def dense_layers(self) -> int:
        return self.pattern.count("-") if self.pattern else self.layers - self.expert_layers

    @cached_property
    def attention_layers(self) -> int:
        """Those that cache keys and values. The others of a hybrid keep a small state of a fixed size."""
        if self.pattern:
            return self.pattern.count("*")
        if types := texts(self.config.get("layer_types") or self.config.get("layers_block_type")):
            return sum("attention" in kind and "linear" not in kind for kind in types)
        if isinstance(listed := self.config.get("attn_layer_indices"), list):
            return len(listed)
        return self.layers // (self.figure("attn_layer_period", "full_attention_interval") or 1)

    @cached_property
    def dense_width(self) -> int:
        width = self.figure("intermediate_size_mlp", "intermediate_size", "ffn_dim", "n_inner")
        width = width or 4 * self.figure("n_embd")
        return width if self.dense_layers or not self.experts else 0

    @cached_property
    def latent_size(self) -> int:
        """The one vector that latent attention caches for all heads; 0 for other models."""
        return self.figure("kv_lora_rank") and self.figure("kv_lora_rank") + self.figure("qk_rope_head_dim")

    @cached_property
    def quantisation_block(self) -> int:
        block = mapping(self.config.get("quantization_config")).get("weight_block_size")
        return block[0] if isinstance(block, list) and block and type(block[0]) is int else 0

    @cached_property
    def positions(self) -> int:
        """The model's own context, in tokens."""
        return self.figure("max_position_embeddings", "n_positions")

    @cached_property
    def longest_context(self) -> int:
        """The most tokens that an engine lets a request have. 0 where that cannot be told."""
        scaling = mapping(self.config.get("rope_scaling") or self.config.get("rope_parameters"))
        # https://github.com/vllm-project/vllm/blob/v0.26.0/vllm/config/model.py, _get_and_verify_max_len
        is_scaled = scaling.get("rope_type", scaling.get("type")) not in ("llama3", "longrope", "su")
        factor = scaling.get("factor", 1) if is_scaled else 1
        has_one_per_layer_type = any(isinstance(value, dict) for value in scaling.values())
        if has_one_per_layer_type or not (isinstance(factor, int | float) and 1 <= factor < 2**20):
            return 0
        return self.positions and max(int(self.positions * factor), self.figure("model_max_length"))

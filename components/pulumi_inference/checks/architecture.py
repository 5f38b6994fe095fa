"""A model's shape, from the figures of its config.json, and the memory that follows from it."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pulumi_inference.facts import quantities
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
_BITS_BY_METHOD = {"fp8": 8, "fbgemm_fp8": 8, "mxfp4": 4.25, "awq": 4, "gptq": 4, "bitsandbytes": 4}
_BILLIONS_IN_NAME = re.compile(r"[-_/]([0-9]{1,4}(?:\.[0-9]+)?)b(?![a-z0-9])")
_BITS_IN_NAME = {
    4: re.compile(r"awq|gptq|fp4|int4|w4a|4-?bit|bnb|bitsandbytes|gguf|gpt-oss"),
    8: re.compile(r"fp8|int8|w8a|8-?bit"),
}


def bytes_by_name(name: str) -> float:
    """Guesses the size of the weights from a name such as `Llama-3.3-70B-FP8`. 0 where it tells none."""
    name = name.lower()
    billions = max(map(float, _BILLIONS_IN_NAME.findall(name)), default=0)
    bits = next((bits for bits, pattern in _BITS_IN_NAME.items() if pattern.search(name)), 16)
    return billions * 1e9 * bits / 8


@dataclass(frozen=True, eq=False)
class Architecture:
    """The sizes of a model's layers, under one name each whatever its family calls them."""

    facts: ModelFacts
    _weights: dict[str | None, tuple[float, float]] = field(default_factory=dict)

    @cached_property
    def _config(self) -> dict[str, Any]:
        return self.facts.config | mapping(self.facts.config.get("text_config"))

    @cached_property
    def _figures(self) -> dict[str, int]:
        numbers = {key: value for key, value in self._config.items() if type(value) in (int, float)}
        return {key: int(value) for key, value in numbers.items() if 0 < value < 2**40}

    def figure(self, *keys: str) -> int:
        """Returns the first of these figures that is stated, and 0 where none is."""
        return next(filter(None, map(self._figures.get, keys)), 0)

    @cached_property
    def heads(self) -> int:
        return self.figure("num_attention_heads", "n_head")

    @cached_property
    def kv_heads(self) -> int:
        return self.figure(*_KV_HEADS) or (1 if self._config.get("multi_query") is True else self.heads)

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
    def _pattern(self) -> str:
        """A letter for each layer of a hybrid: M for Mamba, * for attention, E for experts, - for dense."""
        pattern = self._config.get("hybrid_override_pattern")
        return pattern if isinstance(pattern, str) else ""

    @cached_property
    def expert_layers(self) -> int:
        if self._pattern or not self.experts:
            return self._pattern.count("E")
        if isinstance(listed := self._config.get("moe_layers") or self._config.get("moe_layer_freq"), list):
            return len(listed) if self._config.get("moe_layers") else sum(map(bool, listed))
        step = self.figure(*_EXPERT_LAYER_STEPS) or 1
        only_dense = self._config.get("mlp_only_layers")
        dense = self.figure("first_k_dense_replace", "num_dense_layers", "moe_layer_start_index")
        return max(
            0, (self.layers - dense) // step - (len(only_dense) if isinstance(only_dense, list) else 0)
        )

    @cached_property
    def dense_layers(self) -> int:
        return self._pattern.count("-") if self._pattern else self.layers - self.expert_layers

    @cached_property
    def attention_layers(self) -> int:
        """Those that cache keys and values. The others of a hybrid keep a small state of a fixed size."""
        if self._pattern:
            return self._pattern.count("*")
        if types := texts(self._config.get("layer_types") or self._config.get("layers_block_type")):
            return sum("attention" in kind and "linear" not in kind for kind in types)
        return self.layers // (self.figure("attn_layer_period", "full_attention_interval") or 1)

    @cached_property
    def dense_width(self) -> int:
        width = self.figure("intermediate_size_mlp", "intermediate_size", "ffn_dim")
        return width if self.dense_layers or not self.experts else 0

    @cached_property
    def latent_size(self) -> int:
        """The one vector that latent attention caches for all heads; 0 for other models."""
        return self.figure("kv_lora_rank") and self.figure("kv_lora_rank") + self.figure("qk_rope_head_dim")

    @cached_property
    def quantisation_block(self) -> int:
        block = mapping(self._config.get("quantization_config")).get("weight_block_size")
        return block[0] if isinstance(block, list) and block and type(block[0]) is int else 0

    def _bytes_per_weight(self, flag: str | None) -> float:
        stated = mapping(self._config.get("quantization_config"))
        groups = [
            mapping(mapping(group).get("weights")) for group in mapping(stated.get("config_groups")).values()
        ]
        bits = stated.get("bits") or next((group.get("num_bits") for group in groups), None)
        if not (isinstance(bits, int) and 0 < bits <= 32):
            bits = _BITS_BY_METHOD.get(str(stated.get("quant_method") or flag), 8 if stated else 16)
        return float(bits / 8)

    def _attention_weights(self) -> int:
        if not self.latent_size:
            return self.hidden * self.head_size * 2 * (self.heads + self.kv_heads)
        plain, value = self.figure("qk_nope_head_dim"), self.figure("v_head_dim")
        queries, rank = self.heads * (plain + self.figure("qk_rope_head_dim")), self.figure("q_lora_rank")
        query = rank * (self.hidden + queries) if rank else self.hidden * queries
        latent = self.hidden * self.latent_size + self.figure("kv_lora_rank") * self.heads * (plain + value)
        return query + latent + self.heads * value * self.hidden

    def _mixer_weights(self) -> int:
        """Returns the weights of attention and of what takes its place, over all layers."""
        others = self._pattern.count("M") if self._pattern else self.layers - self.attention_layers
        inner = self.figure("mamba_num_heads") * self.figure("mamba_head_dim")
        inner = inner or self.hidden * (self.figure("mamba_expand", "expand") or 2)
        states = self.figure("n_groups", "mamba_n_groups") * self.figure("ssm_state_size", "mamba_d_state")
        return self.attention_layers * self._attention_weights() + others * self.hidden * (
            3 * inner + 2 * states
        )

    def weights(self, quantisation: str | None = None) -> tuple[float, float]:
        """Returns the bytes outside the routed experts, and within them."""
        if quantisation not in self._weights:
            self._weights[quantisation] = self._estimate_weights(quantisation)
        return self._weights[quantisation]

    def _estimate_weights(self, quantisation: str | None) -> tuple[float, float]:
        # Older models and the hybrids with a pattern have two matrices, where gated ones have three.
        is_gated = ("intermediate_size" in self._config or self.experts) and not self._pattern
        matrices = 3 if is_gated else 2
        shared_width = self.figure("moe_shared_expert_intermediate_size", "shared_expert_intermediate_size")
        shared_width = shared_width or self.figure("n_shared_experts") * self.expert_width
        widths = self.dense_layers * self.dense_width + self.expert_layers * shared_width
        tables = (
            self.figure("vocab_size") * self.hidden * (1 if self._config.get("tie_word_embeddings") else 2)
        )
        size = self._bytes_per_weight(quantisation)
        common = (self._mixer_weights() + matrices * self.hidden * widths) * size + tables * 2
        # Some models' experts work in a narrower space than the layers around them.
        expert_input = self.figure("moe_latent_size") or self.hidden
        routed = self.expert_layers * self.experts * matrices * expert_input * self.expert_width * size
        if not self.facts.weights:
            return common, routed
        total = float(quantities.parse(self.facts.weights))
        share = routed / (common + routed) if routed else float(bool(self.experts))
        return total * (1 - share), total * share

    @cached_property
    def longest_context(self) -> int:
        """The most tokens that an engine lets a request have. 0 where that cannot be told."""
        scaling = mapping(self._config.get("rope_scaling") or self._config.get("rope_parameters"))
        # https://github.com/vllm-project/vllm/blob/v0.26.0/vllm/config/model.py, _get_and_verify_max_len
        is_scaled = scaling.get("rope_type", scaling.get("type")) not in ("llama3", "longrope", "su")
        factor = scaling.get("factor", 1) if is_scaled else 1
        has_one_per_layer_type = any(isinstance(value, dict) for value in scaling.values())
        if has_one_per_layer_type or not (isinstance(factor, int | float) and 1 <= factor < 2**20):
            return 0
        positions = self.figure("max_position_embeddings", "n_positions")
        return positions and max(int(positions * factor), self.figure("model_max_length"))

    def cached_values(self, tokens: int, tensor: int) -> int:
        """Returns how many numbers one request caches on one rank of a tensor group, over all layers."""
        per_token = self.latent_size or 2 * max(1, self.kv_heads // tensor) * self.head_size
        window = min(tokens, self.figure("sliding_window") or tokens)
        if types := texts(self._config.get("layer_types")):
            whole = types.count("full_attention") + types.count("attention")
            return per_token * (whole * tokens + types.count("sliding_attention") * window)
        # With chunked attention, three of four layers see only their chunk.
        if chunk := self.figure("attention_chunk_size"):
            return per_token * self.layers * (tokens + 3 * min(tokens, chunk)) // 4
        slides = self._config.get("use_sliding_window", True) and self.figure("sliding_window")
        return per_token * self.attention_layers * (window if slides else tokens)

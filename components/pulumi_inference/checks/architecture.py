"""A model's shape, from the figures of its config.json, and the memory that follows from it."""

from dataclasses import dataclass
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
_BITS_BY_METHOD = {"fp8": 8, "fbgemm_fp8": 8, "mxfp4": 4.25, "awq": 4, "gptq": 4, "bitsandbytes": 4}


@dataclass(frozen=True)
class Architecture:
    """The sizes of a model's layers, under one name each whatever its family calls them."""

    facts: ModelFacts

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
    def dense_layers(self) -> int:
        return self.figure("first_k_dense_replace") if self.experts else self.layers

    @cached_property
    def dense_width(self) -> int:
        return self.figure("intermediate_size", "ffn_dim") if self.dense_layers or not self.experts else 0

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

    def weights(self, quantisation: str | None = None) -> tuple[float, float]:
        """Returns the bytes outside the routed experts, and within them."""
        sparse_layers = max(0, self.layers - self.dense_layers)
        # Older models have two matrices where gated ones have three.
        matrices = 3 if "intermediate_size" in self._config or self.experts else 2
        shared_width = self.figure("n_shared_experts") * self.expert_width or self.figure(
            "shared_expert_intermediate_size"
        )
        widths = self.dense_layers * self.dense_width + sparse_layers * shared_width
        tables = (
            self.figure("vocab_size") * self.hidden * (1 if self._config.get("tie_word_embeddings") else 2)
        )
        size = self._bytes_per_weight(quantisation)
        common = (
            self.layers * self._attention_weights() + matrices * self.hidden * widths
        ) * size + tables * 2
        routed = sparse_layers * self.experts * 3 * self.hidden * self.expert_width * size
        if not self.facts.weights:
            return common, routed
        total = float(quantities.parse(self.facts.weights))
        share = routed / (common + routed) if routed else float(bool(self.experts))
        return total * (1 - share), total * share

    def cached_values(self, tokens: int, tensor: int) -> int:
        """Returns how many numbers one request caches on one rank of a tensor group, over all layers."""
        per_token = self.latent_size or 2 * max(1, self.kv_heads // tensor) * self.head_size
        window = min(tokens, self.figure("sliding_window") or tokens)
        if types := texts(self._config.get("layer_types")):
            return per_token * (
                types.count("full_attention") * tokens + types.count("sliding_attention") * window
            )
        slides = self._config.get("use_sliding_window", True) and self.figure("sliding_window")
        return per_token * self.layers * (window if slides else tokens)

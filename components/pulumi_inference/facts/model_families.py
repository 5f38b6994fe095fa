"""The model families whose size we can tell from config.json, by their `model_type`.

`make estimates` compares each with `transformers` and vLLM.
"""

from typing import Any, NamedTuple


class Family(NamedTuple):
    """What a family's config.json does not say."""

    defaults: dict[str, Any] = {}
    """The figures that `transformers` supplies, where published files leave them out."""
    has_gated_mlp: bool = True
    """A gated MLP has three matrices, and a plain one two."""
    has_gated_attention: bool = False
    has_gated_vision_mlp: bool = False


_TIED = {"tie_word_embeddings": True}
_GEMMA_3 = Family(
    _TIED
    | {"vocab_size": 262208, "num_attention_heads": 8, "num_key_value_heads": 4, "head_dim": 256}
    | {"sliding_window_pattern": 6, "max_position_embeddings": 131072}
)
_LLAMA_7B = {
    "hidden_size": 4096,
    "intermediate_size": 11008,
    "num_hidden_layers": 32,
    "num_attention_heads": 32,
}
_PLAIN = (
    *("llama", "mistral", "qwen2", "qwen3", "phi3", "granite", "olmo2", "glm4"),
    *("mixtral", "qwen2_moe", "qwen3_moe", "gpt_oss", "glm4_moe", "olmoe", "phimoe", "minimax_m2"),
    *("deepseek_v2", "deepseek_v3", "jamba", "bamba", "granitemoehybrid"),
    *("qwen3_vl", "qwen3_vl_moe", "llama4"),
)
FAMILIES = {
    **dict.fromkeys(_PLAIN, Family()),
    **dict.fromkeys(("phi", "gpt_neox", "nemotron_h"), Family(has_gated_mlp=False)),
    **dict.fromkeys(("gpt2", "opt", "starcoder2"), Family(_TIED, has_gated_mlp=False)),
    **dict.fromkeys(("qwen3_next", "qwen3_5", "qwen3_5_moe"), Family(has_gated_attention=True)),
    **dict.fromkeys(("qwen2_5_vl", "mistral3"), Family(has_gated_vision_mlp=True)),
    **dict.fromkeys(("gemma3", "gemma3_text"), _GEMMA_3),
    "gemma2": Family(_TIED | {"sliding_window_pattern": 2}),
    "cohere": Family(_TIED),
    "glm4_moe_lite": Family({"qk_rope_head_dim": 64}),
    "llava": Family(_LLAMA_7B),
}

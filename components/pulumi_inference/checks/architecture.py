"""The memory that a model takes: for its weights, and for the KV cache of a request."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from pulumi_inference.checks.model_shape import ModelShape
from pulumi_inference.checks.parameters import count_parameters
from pulumi_inference.facts import quantities
from pulumi_inference.facts.untyped import mapping, texts

_BITS_BY_METHOD = {
    "fp8": 8,
    "fbgemm_fp8": 8,
    "mxfp4": 4.25,
    "nvfp4": 4.5,
    "awq": 4,
    "gptq": 4,
    "bitsandbytes": 4,
}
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
class Architecture(ModelShape):
    """A model's shape, and the memory that follows from it."""

    stored_bytes: int = 0
    """The size of its weights on the hub, where the lock has it."""
    _weights: dict[str | None, tuple[float, float]] = field(default_factory=dict)

    @cached_property
    def _stated_bits(self) -> float:
        """The bits of a weight in the files. 0 for a quantisation that we do not know."""
        if not (stated := mapping(self.config.get("quantization_config"))):
            return 16
        groups = [mapping(group, "weights") for group in mapping(stated.get("config_groups")).values()]
        bits = stated.get("bits") or next((group.get("num_bits") for group in groups), None)
        if isinstance(bits, int) and 0 < bits <= 32:
            return bits
        method = str(stated.get("quant_algo") or stated.get("quant_method")).lower()
        return _BITS_BY_METHOD.get(method, 0)

    @property
    def has_certain_weights(self) -> bool:
        """Whether their size has been stated, measured, or counted for a family that we know."""
        return bool(self.facts.weights or self.stored_bytes or (self.is_known and self._stated_bits))

    def weights(self, quantisation: str | None = None) -> tuple[float, float]:
        """Returns the bytes outside the routed experts, and within them, under the engine's flag."""
        if quantisation not in self._weights:
            self._weights[quantisation] = self._best_weights(quantisation)
        return self._weights[quantisation]

    def _counted_weights(self, flag: str | None) -> tuple[float, float]:
        count, bits = count_parameters(self), self._stated_bits or 8
        if bits == 16:
            bits = _BITS_BY_METHOD.get(str(flag), 16)
        # This format holds only the experts.
        layer_bits = 16 if bits == _BITS_BY_METHOD["mxfp4"] else bits
        return count.layers * layer_bits / 8 + count.unquantised * 2, count.routed_experts * bits / 8

    def _best_weights(self, flag: str | None) -> tuple[float, float]:
        common, routed = self._counted_weights(flag)
        if self.facts.weights:
            total = float(quantities.parse(self.facts.weights))
        elif self.stored_bytes:
            as_stored = sum(self._counted_weights(None))
            # Older configs do not say that their files hold float32, which engines load as 16 bits.
            is_float32 = self.is_known and self._stated_bits == 16 and self.stored_bytes > 1.9 * as_stored > 0
            loaded = self.stored_bytes / 2 if is_float32 else self.stored_bytes
            total = loaded * ((common + routed) / as_stored if as_stored else 1)
        else:
            return common, routed
        share = routed / (common + routed) if routed else float(bool(self.experts))
        return total * (1 - share), total * share

    @cached_property
    def _layers_with_a_window(self) -> int:
        """Counts the attention layers that see only the latest tokens, or only their chunk."""
        if types := texts(self.config.get("layer_types")):
            return types.count("sliding_attention") + types.count("chunked_attention")
        # Of each so many layers, one sees all tokens.
        if period := 4 if self.figure("attention_chunk_size") else self.figure("sliding_window_pattern"):
            return self.layers - self.layers // period
        return self.attention_layers if self.config.get("use_sliding_window", True) else 0

    def cached_values(self, tokens: int, tensor: int) -> int:
        """Returns how many numbers one request caches on one rank of a tensor group, over all layers."""
        per_token = self.latent_size or 2 * max(1, self.kv_heads // tensor) * self.head_size
        window = min(tokens, self.figure("attention_chunk_size", "sliding_window") or tokens)
        windowed = self._layers_with_a_window
        return per_token * ((self.attention_layers - windowed) * tokens + windowed * window)

"""Reads a model's figures from each line of JSON, and prints what `transformers` and vLLM make of them."""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from . import h100

h100.pose()

import torch  # noqa: E402
import transformers  # noqa: E402
from transformers.quantizers import AutoHfQuantizer  # noqa: E402
from vllm.config import ModelConfig, ParallelConfig  # noqa: E402


def _sizes(config: Any) -> dict[str, int]:
    """Builds the model without memory behind it, and counts."""
    has_vision = "vision_config" in config.sub_configs
    builder = transformers.AutoModelForImageTextToText if has_vision else transformers.AutoModelForCausalLM
    with torch.device("meta"):
        model = builder.from_config(config, dtype=torch.bfloat16)
        config.architectures = [type(model).__name__]
        parameters = sum(one.numel() for one in model.parameters())
        if quantisation := getattr(config, "quantization_config", None):
            AutoHfQuantizer.from_config(quantisation, pre_quantized=True).preprocess_model(model)
    return {"parameters": parameters, "bytes": sum(one.nbytes for one in model.parameters())}


def _cached_values(folder: str) -> int:
    """Returns how many numbers vLLM caches for one token, over all layers that have attention."""
    model, parallel = ModelConfig(folder, skip_tokenizer_init=True, dtype="bfloat16"), ParallelConfig()
    layers = model.get_num_layers_by_block_type(parallel, "attention")
    keys_and_values = 1 if model.use_mla else 2
    return int(layers * keys_and_values * model.get_num_kv_heads(parallel) * model.get_head_size())


def _measure(figures: dict[str, Any]) -> dict[str, Any]:
    config = transformers.AutoConfig.for_model(**json.loads(json.dumps(figures)))
    sizes = _sizes(config)
    with tempfile.TemporaryDirectory() as folder:
        config.save_pretrained(folder)
        file = Path(folder, "config.json")
        # `transformers` respells some figures, and both vLLM and we must read the published spelling.
        saved = {key: value for key, value in figures.items() if not isinstance(value, dict)} | json.loads(
            file.read_text()
        )
        file.write_text(json.dumps(saved))
        return {"config": saved, **sizes, "cachedValues": _cached_values(folder)}


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(_measure(json.loads(line))))

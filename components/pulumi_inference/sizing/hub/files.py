"""Tells which of a repository's files an engine loads. Many hold their weights in several formats."""

from fnmatch import fnmatch
from typing import Any

from pulumi_inference.facts.untyped import mapping

# In the order in which an engine looks for them.
_LOADED = ("model*.safetensors", "consolidated*.safetensors", "*.safetensors", "pytorch_model*.bin")
_OTHER_FORMATS = ("bin", "gguf", "h5", "msgpack", "onnx", "ot", "pt", "pth", "tflite")


def weight_files(sizes: dict[str, int]) -> list[str]:
    at_the_top = [name for name in sizes if "/" not in name]
    matching = ([name for name in at_the_top if fnmatch(name, pattern)] for pattern in _LOADED)
    return next(filter(None, matching), [])


def loaded_bytes(sizes: dict[str, int], config: dict[str, Any]) -> int:
    """Returns the size of the weights in memory. Engines load float32 as 16 bits."""
    stored = sum(sizes[name] for name in weight_files(sizes))
    figures = config | mapping(config.get("text_config"))
    dtype = figures.get("dtype") or figures.get("torch_dtype")
    return stored // 2 if dtype == "float32" and "quantization_config" not in figures else stored


def ignore_patterns(sizes: dict[str, int]) -> list[str]:
    """Returns patterns for the weights that no engine loads, for the downloader to leave out."""
    loaded = weight_files(sizes)
    large = sum(sizes[name] for name in loaded) / 20
    patterns = set()
    for name in (name for name, size in sizes.items() if loaded and size > large and name not in loaded):
        extension = name.rpartition(".")[2]
        if "/" in name:
            patterns.add(f"{name.partition('/')[0]}/*")
        elif name.startswith("consolidated"):
            patterns.add("consolidated*")
        elif extension in _OTHER_FORMATS:
            patterns.add(f"*.{extension}")
    return sorted(pattern for pattern in patterns if not any(fnmatch(name, pattern) for name in loaded))

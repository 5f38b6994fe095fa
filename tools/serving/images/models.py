"""Downloads the one real model, and says where pods find the stand-in for the model hub."""

from pathlib import Path

from tools.installs import install_once, run
from tools.serving.images.pod_python import pod_python

HUB_HOST, HUB_PORT = "hub.sandbox.invalid", 8080

REAL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# The repository also holds several ONNX copies of the weights, which vLLM does not read.
REAL_MODEL_FILES = (
    "config.json",
    "generation_config.json",
    "model.safetensors",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
)


def _download(folder: Path) -> None:
    run(pod_python().with_name("hf"), "download", REAL_MODEL, *REAL_MODEL_FILES, "--local-dir", folder)


def real_model() -> Path:
    """Returns the folder that holds the real model's files."""
    return install_once(REAL_MODEL.replace("/", "--"), f"the model {REAL_MODEL} (270 MB)", _download)

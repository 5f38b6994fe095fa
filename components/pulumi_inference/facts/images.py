"""The default images, and reading an image's name."""

import re
from functools import lru_cache
from typing import NamedTuple

Version = tuple[int, int, int]

# By their key under `images` in the settings. They are those of KServe's presets:
# https://github.com/kserve/kserve/pull/6026 and https://github.com/kserve/kserve/pull/5124
DEFAULT_IMAGES = {
    "vllm": "ghcr.io/llm-d/llm-d-cuda:v0.9.0",
    "sglang": "docker.io/lmsysorg/sglang:v0.5.14",
    "sidecar": "ghcr.io/llm-d/llm-d-router-disagg-sidecar:v0.10.0",
    "picker": "ghcr.io/llm-d/llm-d-router-endpoint-picker:v0.10.0",
    "tokenizer": "ghcr.io/llm-d/llm-d-uds-tokenizer:vllm-v0.19.1",
    "tokenizer_server": "docker.io/vllm/vllm-openai-cpu:v0.23.0",
    "storage_initializer": "docker.io/kserve/storage-initializer:v0.20.0",
    "latency_training": "ghcr.io/llm-d/llm-d-latency-predictor-training-server:0.9.0",
    "latency_prediction": "ghcr.io/llm-d/llm-d-latency-predictor-prediction-server:0.9.0",
}


class ImageName(NamedTuple):
    """An image's name without its registry, which a mirror changes."""

    repository: str
    """The last part of the path, such as `llm-d-cuda`."""
    tag: str

    @property
    def version(self) -> Version | None:
        return parse_version(self.tag)


@lru_cache(maxsize=256)
def parse_image(image: str) -> ImageName:
    repository, _, tag = image.partition("@")[0].rpartition("/")[2].partition(":")
    return ImageName(repository, tag)


# https://github.com/distribution/reference/blob/v0.6.0/reference.go
_REGISTRY = r"([A-Za-z0-9.-]+|\[[0-9a-fA-F:]+\])(:[0-9]+)?"
_PATH_PART = r"[a-z0-9]+((\.|__?|-+)[a-z0-9]+)*"
_REFERENCE = re.compile(
    rf"({_REGISTRY}/)?{_PATH_PART}(/{_PATH_PART})*(:\w[\w.-]{{0,127}})?(@[a-z0-9]+:[0-9a-fA-F]{{32,}})?",
    re.ASCII,
)


@lru_cache(maxsize=256)
def is_reference(image: str) -> bool:
    """Tells whether a container runtime takes this for the name of an image."""
    return _REFERENCE.fullmatch(image) is not None


@lru_cache(maxsize=256)
def parse_version(text: str) -> Version | None:
    """Reads the start of a text such as `v0.9.0-rc.1`."""
    match = re.match(r"v?([0-9]{1,6})\.([0-9]{1,6})\.([0-9]{1,6})", text)
    return (int(match[1]), int(match[2]), int(match[3])) if match else None


def format_version(version: Version) -> str:
    return ".".join(map(str, version))

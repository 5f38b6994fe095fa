"""Which vLLM an image holds, and how it runs."""

from typing import NamedTuple

from pulumi_inference.facts.images import Version, parse_image
from pulumi_inference.facts.roles import Role

# https://github.com/llm-d/llm-d/issues/1819 for v0.8.0. For v0.9.0, what its users report.
_IN_LLM_D_CUDA: dict[Version, Version] = {(0, 8, 0): (0, 23, 0), (0, 9, 0): (0, 26, 0)}
_UPSTREAM_REPOSITORY = "vllm-openai"
WITH_TABLES: tuple[Version, ...] = ((0, 23, 0), (0, 26, 0), (0, 36, 0))
"""The releases in our default images, and the newest. `make vllm-flags` writes the table of each."""
NON_ROOT_USER = 2000
"""The user of llm-d's images, which vLLM's newer ones know too."""

# How long vLLM waits at its start, unless told otherwise.
# https://github.com/vllm-project/vllm/blob/v0.23.0/vllm/envs.py
READY_TIMEOUT_VARIABLE, READY_TIMEOUT_SECONDS = "VLLM_ENGINE_READY_TIMEOUT_S", 600
# https://github.com/vllm-project/vllm/blob/v0.23.0/vllm/config/parallel.py#L298
RENDEZVOUS_SECONDS = {"distributed-timeout-seconds": 600, "cpu-distributed-timeout-seconds": 1800}


class Span(NamedTuple):
    """The releases in which a rule holds."""

    first: Version = (0, 0, 0)
    last: Version = (999, 0, 0)

    def has(self, version: Version) -> bool:
        return self.first <= version <= self.last


ALL, UP_TO_0_26, FROM_0_36 = Span(), Span(last=(0, 26, 0)), Span(first=(0, 36, 0))


def version_in(image: str) -> Version | None:
    """Returns vLLM's release, where the image's name tells it."""
    name = parse_image(image)
    if name.repository == "llm-d-cuda" and name.version:
        return _IN_LLM_D_CUDA.get(name.version)
    return name.version if name.repository.startswith(_UPSTREAM_REPOSITORY) else None


def nearest_with_tables(version: Version | None) -> tuple[Version, ...]:
    """Returns the release itself, else those just before and after it, and for an unknown one all."""
    if version is None:
        return WITH_TABLES
    older = [known for known in WITH_TABLES if known <= version]
    newer = [known for known in WITH_TABLES if known >= version]
    return tuple(dict.fromkeys(older[-1:] + newer[:1]))


def runs_as_root(image: str) -> bool:
    """Whether this is one of vLLM's own images, which name no user."""
    # https://github.com/vllm-project/vllm/blob/v0.23.0/docker/Dockerfile
    name = parse_image(image)
    return name.repository.startswith(_UPSTREAM_REPOSITORY) and "nonroot" not in name.repository + name.tag


def takes_larger_prefill(version: Version | None) -> bool:
    """Tells whether prefill's tensor size may be a multiple of decode's. Older ones need the reverse."""
    return version is not None and version >= (0, 23, 0)


def hands_over_with_pipeline(version: Version | None, role: Role) -> bool | None:
    """Tells whether NIXL works together with pipeline stages. None for a release that we have not read."""
    if version is None:
        return None
    # https://github.com/vllm-project/vllm/blob/v0.23.0/vllm/distributed/kv_transfer/kv_connector/v1/base.py#L655
    if role is not Role.PREFILL or version <= (0, 23, 0):
        return False
    # https://github.com/vllm-project/vllm/blob/v0.35.0/vllm/distributed/kv_transfer/kv_connector/v1/nixl/connector.py#L146
    return True if version >= (0, 35, 0) else None

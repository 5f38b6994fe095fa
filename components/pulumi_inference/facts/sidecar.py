"""What each release of llm-d's routing sidecar can do."""

from typing import NamedTuple

from pulumi_inference.facts import defaults
from pulumi_inference.facts.images import Version, parse_image

GUARD_FLAG = "enable-ssrf-protection"
"""With it, the sidecar calls only those prefill pods that its pool selects."""
_REPOSITORIES = ("llm-d-routing-sidecar", "llm-d-router-disagg-sidecar")


class SidecarRelease(NamedTuple):
    """A sidecar of unknown version is taken for a current one, without what 0.10 added."""

    version: Version | None

    @classmethod
    def of_image(cls, image: str) -> "SidecarRelease":
        """Another vendor's tags say nothing about llm-d's releases."""
        name = parse_image(image)
        return cls(name.version if name.repository in _REPOSITORIES else None)

    def _is_before(self, version: Version) -> bool:
        return self.version is not None and self.version < version

    @property
    def has_pool_group_flag(self) -> bool:
        # https://github.com/llm-d/llm-d-router/blob/v0.5.0/cmd/pd-sidecar/main.go
        return not self._is_before((0, 5, 0))

    @property
    def has_current_flags(self) -> bool:
        """Whether it takes `--kv-connector`, `--inference-pool` and `--enable-tls`."""
        # https://github.com/llm-d/llm-d-router/blob/v0.7.0/pkg/sidecar/proxy/options.go
        return not self._is_before((0, 7, 0))

    @property
    def guard_allows_nobody(self) -> bool:
        """Whether it reads a v1 pool's selector as a flat map, which matches no pod."""
        # https://github.com/llm-d/llm-d-router/blob/v0.9.0/pkg/sidecar/proxy/allowlist.go#L260
        return self._is_before((0, 10, 0))

    @property
    def has_model_server_port_flag(self) -> bool:
        # https://github.com/llm-d/llm-d-router/blob/v0.10.0/pkg/sidecar/proxy/options.go#L263
        return self.version is not None and not self._is_before((0, 10, 0))


def ports_of(flags: dict[str, str]) -> range:
    """Returns the ports on which a sidecar with these flags listens: one for each data-parallel rank."""
    port, ranks = flags.get("port", ""), flags.get("data-parallel-size", "")
    first = int(port) if port.isdecimal() and len(port) < 6 else defaults.SERVING_PORT
    count = int(ranks) if ranks.isdecimal() and len(ranks) < 4 else 1
    return range(first, first + count) if first else range(0)

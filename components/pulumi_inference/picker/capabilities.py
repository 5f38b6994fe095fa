"""What each release of the endpoint picker can do. No other file compares its versions.

The sources are at https://github.com/llm-d/llm-d-router, under the tag of each release.
"""

from typing import NamedTuple

from pulumi_inference.facts.images import Version

_NEWEST_KNOWN = (0, 10)


class Capability(NamedTuple):
    """Something that every picker has from one release on."""

    since: Version

    def is_in(self, version: Version) -> bool:
        return version >= self.since

    @property
    def release(self) -> str:
        """The first release that has it, such as `0.7`."""
        return f"{self.since[0]}.{self.since[1]}"


def is_known(version: Version) -> bool:
    """Tells whether we have read this release. A later one is judged as the newest that we have."""
    return version[:2] <= _NEWEST_KNOWN


DECIDER_PLUGINS = Capability((0, 6, 0))
"""A plugin, and no longer a threshold, decides whether a request gets a prefill."""

DISAGG_HANDLER = Capability((0, 7, 0))
"""`disagg-profile-handler` and `disagg-headers-handler` take the place of the older two."""
COMBINED_ROLES = Capability((0, 7, 0))
"""The role filters let values such as `prefill-decode` through."""
PREFIX_DECIDER_IS_DEFAULT = Capability((0, 7, 0))
"""`pd-profile-handler` asks `prefix-based-pd-decider` unless it names another."""
REFUSES_METRIC_FLAGS = Capability((0, 7, 0))
"""The names of an engine's metrics stand in the config."""
REFUSES_HASH_BLOCK_SIZE = Capability((0, 7, 0))
PORT_IN_EVENT_TOPIC = Capability((0, 7, 0))
"""It knows the KV cache of a pod by address and port.

https://github.com/llm-d/llm-d-router/blob/v0.7.1/pkg/plugins/scorer/precise_prefix_cache.go#L496
"""

CORE_METRICS_EXTRACTOR = Capability((0, 8, 0))
"""`model-server-protocol-metrics` has this new name."""
ONLY_V1_POOLS = Capability((0, 8, 0))
"""It watches only v1 pools, whatever `--pool-group` says.

https://github.com/llm-d/llm-d-router/blob/v0.9.0/pkg/epp/controller/inferencepool_reconciler.go#L76
"""

LLM_D_API_VERSION = Capability((0, 9, 0))
"""A config may have the `apiVersion` of llm-d."""
HANDLER_WRITES_HEADERS = Capability((0, 9, 0))
"""The profile handler names the prefill pod itself, with no headers plugin."""
PREFIX_PRODUCER = Capability((0, 9, 0))
"""The parameters of `prefix-cache-scorer` belong to `approx-prefix-cache-producer`."""
TOKENIZER_SERVER = Capability((0, 9, 0))
"""Its plugins can ask a tokenizer over HTTP."""

DEPRECATES_HEADERS_PLUGIN = Capability((0, 10, 0))
NEEDS_TOKENIZER_SERVER = Capability((0, 10, 0))
"""The precise prefix scorer no longer works with a tokenizer beside it."""
REFUSES_SCRAPE_FLAGS = Capability((0, 10, 0))
"""How to scrape an engine stands in the config."""
MATCH_LENGTH = Capability((0, 10, 0))
"""`prefix-cache-scorer` can weigh the length of a match."""
STAGE_ORDER = Capability((0, 10, 0))
"""The handler has the parameter `stageOrder`."""
PLUGINS_IN_ANY_ORDER = Capability((0, 10, 0))
"""A plugin may be listed after one that names it."""
KNOWS_SOURCE_OF_EVENTS = Capability((0, 10, 0))
"""Where it subscribes to a pod's KV events, it does not read the pod from their topic.

https://github.com/llm-d/llm-d-router/blob/v0.10.0/pkg/kvevents/pool.go#L321
"""
DRAINS = Capability((0, 10, 0))
"""It keeps serving for `--drain-timeout` after SIGTERM, and lets open streams end.

https://github.com/llm-d/llm-d-router/blob/v0.10.0/cmd/epp/runner/runner.go#L286
"""
DROPS_HELD_REQUESTS = Capability((0, 10, 0))
"""A request that finds no pod has a time limit.

https://github.com/llm-d/llm-d-router/blob/v0.10.0/pkg/epp/flowcontrol/controller/config.go#L33
"""

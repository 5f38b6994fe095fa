"""The names of the picker's plugins, keys and flags that our code acts on. The tables hold all others."""

from pulumi_inference.facts.images import Version
from pulumi_inference.picker import capabilities
from pulumi_inference.picker.capabilities import Capability

OLD_API_VERSION = "inference.networking.x-k8s.io/v1alpha1"
API_VERSION = "llm-d.ai/v1alpha1"
FLOW_CONTROL = "flowControl"

DISAGG_HANDLER, PD_HANDLER = "disagg-profile-handler", "pd-profile-handler"
SINGLE_HANDLERS = ("single-profile-handler", "data-parallel-profile-handler")
HEADER_HANDLER = "header-profile-handler"
HANDLERS = (DISAGG_HANDLER, PD_HANDLER, HEADER_HANDLER, *SINGLE_HANDLERS)
HEADERS_PLUGIN, OLD_HEADERS_PLUGIN = "disagg-headers-handler", "prefill-header-handler"
HEADERS_PLUGINS = (HEADERS_PLUGIN, OLD_HEADERS_PLUGIN)
ALWAYS_DECIDER, PREFIX_DECIDER = "always-disagg-pd-decider", "prefix-based-pd-decider"
PRECISE_SCORER, TOKEN_PRODUCER = "precise-prefix-cache-scorer", "token-producer"
PREFIX_SCORER, PRECISE_PRODUCER = "prefix-cache-scorer", "precise-prefix-cache-producer"
PRODUCER_KEY = "prefixMatchInfoProducerName"
"""The parameter by which a plugin names its producer of prefix matches."""
METRICS_SOURCE = "metrics-data-source"
DEFAULT_PICKER = "max-score-picker"
"""The loader adds it to a config that declares none of `PICKERS`."""
PICKERS = (DEFAULT_PICKER, "random-picker", "weighted-random-picker")
LATENCY_PRODUCER = "predicted-latency-producer"
SELECTOR_FILTERS = ("by-label-selector", "label-selector-filter")

# The values of llm-d.ai/role that each filter lets through; None stands for a pod without the label.
ROLE_FILTERS: dict[str, tuple[str | None, ...]] = {
    "prefill-filter": ("prefill", "both", "prefill-decode", "encode-prefill", "encode-prefill-decode"),
    "decode-filter": ("decode", "both", "prefill-decode", "encode-prefill-decode", None),
    "encode-filter": ("encode", "encode-prefill", "encode-prefill-decode"),
}
ROLE_FILTERS_BEFORE_0_7: dict[str, tuple[str | None, ...]] = {
    "prefill-filter": ("prefill",),
    "decode-filter": ("decode", "both", None),
}

ROLE_PLUGINS = ("by-label", *SELECTOR_FILTERS, *HEADERS_PLUGINS, DISAGG_HANDLER, PD_HANDLER, PREFIX_DECIDER)
"""Their parameters decide which pods get which requests."""
# The first release of these types. The tables begin only with 0.7.
FIRST_RELEASES = {
    "data-parallel-profile-handler": Capability((0, 4, 0)),
    **dict.fromkeys((ALWAYS_DECIDER, PREFIX_DECIDER), capabilities.DECIDER_PLUGINS),
    **dict.fromkeys(
        (DISAGG_HANDLER, HEADERS_PLUGIN, "always-disagg-multimodal-decider", "encode-filter"),
        capabilities.DISAGG_HANDLER,
    ),
    "label-selector-filter": Capability((0, 9, 0)),
}
FLAT_HANDLER_PARAMETERS = frozenset(
    {"decodeProfile", "prefillProfile", "encodeProfile", "prefillDeciderPluginName"}
    | {"encodeDeciderPluginName", "deciderPluginName"}
)

# Flags that newer pickers refuse, and the parameter that took the place of each.
METRIC_FLAGS = {
    "total-queued-requests-metric": "queuedRequestsSpec",
    "total-running-requests-metric": "runningRequestsSpec",
    "kv-cache-usage-percentage-metric": "kvUsageSpec",
    "lora-info-metric": "loraSpec",
    "cache-info-metric": "cacheInfoSpec",
}
SCRAPE_SCHEME_FLAG = "model-server-metrics-scheme"
SCRAPE_FLAGS = {
    SCRAPE_SCHEME_FLAG: "scheme",
    "model-server-metrics-path": "path",
    "model-server-metrics-https-insecure-skip-verify": "insecureSkipVerify",
}

SHUTDOWN_SECONDS = 30
"""A picker that does not drain ends this long after SIGTERM, which is controller-runtime's default."""
HOLD_SECONDS = 60
"""How long a picker that drops held requests keeps one, unless its config has `HOLD_KEY`."""
HOLD_KEY = "defaultRequestTTL"


def headers_plugin(version: Version) -> str:
    """Returns this release's name for the plugin that names the prefill pod to the sidecar."""
    return HEADERS_PLUGIN if capabilities.DISAGG_HANDLER.is_in(version) else OLD_HEADERS_PLUGIN

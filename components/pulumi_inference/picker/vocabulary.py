"""The endpoint picker's plugins, by release."""

from pulumi_inference.facts.images import Version
from pulumi_inference.picker import capabilities
from pulumi_inference.picker.capabilities import Capability

OLD_API_VERSION = "inference.networking.x-k8s.io/v1alpha1"
API_VERSION = "llm-d.ai/v1alpha1"
TOP_LEVEL_KEYS = frozenset(
    {"apiVersion", "kind", "plugins", "schedulingProfiles", "featureGates", "dataLayer", "flowControl"}
    | {"requestHandler", "saturationDetector", "parser"}
)
FLOW_CONTROL = "flowControl"
FEATURE_GATES = {
    "dataLayer": Capability((0, 0, 0)),
    FLOW_CONTROL: Capability((0, 0, 0)),
    "haPopulateNonLeaderDatastore": Capability((0, 10, 0)),
}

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

# The first release of each plugin type. The list is complete for 0.9 and 0.10; a type under
# (0, 0, 0) exists in 0.9 and may be younger than an older picker.
_PLUGINS: dict[Version, str] = {
    (0, 0, 0): """
        active-request-scorer agent-identity anthropic-parser approx-prefix-cache-producer by-label
        by-label-selector concurrency-detector context-length-aware core-metrics-extractor decode-filter
        destination-endpoint-served-verifier edf-ordering-policy endpoint-notification-source
        fcfs-ordering-policy file-discovery global-strict-fairness-policy header-based-testing-filter
        inflight-load-producer k8s-notification-source kv-cache-utilization-scorer latency-scorer
        latency-slo-admitter load-aware-scorer lora-affinity-scorer max-score-picker metrics-data-source
        mm-embeddings-cache-producer mm-embeddings-cache-scorer models-data-extractor models-data-source
        no-hit-lru-scorer openai-parser passthrough-parser pd-profile-handler precise-prefix-cache-producer
        precise-prefix-cache-scorer predicted-latency-producer prefill-filter prefill-header-handler
        prefix-cache-affinity-filter prefix-cache-scorer probabilistic-admitter program-aware-fairness
        queue-scorer random-picker request-attribute-reporter round-robin-fairness-policy
        running-requests-size-scorer session-affinity-filter session-affinity-scorer session-id-producer
        single-profile-handler slo-deadline-ordering-policy slo-headroom-tier-filter
        static-usage-limit-policy token-load-scorer token-producer tokenizer utilization-detector
        vertexai-parser vllmgrpc-parser vllmhttp-parser weighted-random-picker""",
    (0, 4, 0): "data-parallel-profile-handler",
    (0, 6, 0): "always-disagg-pd-decider prefix-based-pd-decider",
    (0, 7, 0): "always-disagg-multimodal-decider disagg-headers-handler disagg-profile-handler encode-filter",
    (0, 9, 0): "label-selector-filter",
    (0, 10, 0): """
        burst-prefix-cache-producer dcgm-data-source dcgm-extractor disaggregatedset-rollout-screener
        endpoint-attribute-filter endpoint-attribute-scorer header-label-affinity-scorer
        header-profile-handler local-syncer multicluster-approx-prefix-cache-producer
        multicluster-file-discovery multicluster-kv-cache-utilization-scorer multicluster-metrics-data-source
        multicluster-metrics-extractor multicluster-prefix-cache-scorer multicluster-queue-scorer
        multicluster-session-affinity-filter p2p-source-producer priority-holdback-policy sglanghttp-parser
        soft-reflective-ceiling-policy topology-affinity-filter topology-affinity-scorer topology-extractor
        utilization-filter""",
}
PLUGINS = {plugin: Capability(since) for since, plugins in _PLUGINS.items() for plugin in plugins.split()}

FLAT_HANDLER_PARAMETERS = frozenset(
    {"decodeProfile", "prefillProfile", "encodeProfile", "prefillDeciderPluginName"}
    | {"encodeDeciderPluginName", "deciderPluginName"}
)
# From 0.9 any other parameter is fatal. Only the plugins that decide roles are listed.
PARAMETERS: dict[str, frozenset[str]] = {
    "by-label": frozenset({"label", "validValues", "allowsNoLabel"}),
    **dict.fromkeys(SELECTOR_FILTERS, frozenset({"matchLabels", "matchExpressions"})),
    **dict.fromkeys(HEADERS_PLUGINS, frozenset({"prefillProfile", "encodeProfile"})),
    DISAGG_HANDLER: FLAT_HANDLER_PARAMETERS | {"profiles", "deciders", "stageOrder"},
    PD_HANDLER: frozenset(
        {"decodeProfile", "prefillProfile", "prefixPluginType", "prefixPluginName", "primaryPort"}
        | {"deciderPluginName"}
    ),
    PREFIX_DECIDER: frozenset({"nonCachedTokens", "promptTokens"}),
}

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

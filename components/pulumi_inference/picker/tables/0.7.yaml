# What picker and sidecar v0.7.1 accept.
# releases.py explains the sections, and shapes.py the notation of types.
# The settings that belong to the library llm-d-kv-cache are left open.

# https://github.com/kubernetes-sigs/gateway-api-inference-extension/tree/v1.4.0/pkg/epp/config/loader
traits:
  dataGateNeedsSources: true

# https://github.com/kubernetes-sigs/gateway-api-inference-extension/tree/v1.4.0/apix/config/v1alpha1
config:
  apiVersion: string
  data: {sources: [{extractors: [{pluginRef: string}], pluginRef: string}]}
  featureGates: [string]
  flowControl:
    defaultPriorityBand: {fairnessPolicyRef: string, maxBytes: int, orderingPolicyRef: string, priority: int}
    defaultRequestTTL: duration
    maxBytes: int
    priorityBands: [{fairnessPolicyRef: string, maxBytes: int, orderingPolicyRef: string, priority: int}]
  kind: string
  plugins: [{name: string, parameters: any, type: string}]
  saturationDetector:
    kvCacheUtilThreshold: float
    metricsStalenessThreshold: duration
    queueDepthThreshold: int
  schedulingProfiles: [{name: string, plugins: [{pluginRef: string, weight: float}]}]

# https://github.com/kubernetes-sigs/gateway-api-inference-extension/tree/v1.4.0/cmd/epp/runner
gates:
  dataLayer: true
  flowControl: true
  prepareDataPlugins: true

# https://github.com/kubernetes-sigs/gateway-api-inference-extension/tree/v1.4.0/pkg/epp/framework/plugins
# https://github.com/llm-d/llm-d-router/tree/v0.7.1/pkg/plugins
plugins:
  active-request-scorer:
    is: [scorer]
    parameters: {idleThreshold: int, maxBusyScore: float, requestTimeout: string}
  always-disagg-multimodal-decider: {is: [decider]}
  always-disagg-pd-decider: {is: [decider]}
  by-label: {is: [filter], parameters: {allowsNoLabel: bool, label: string, validValues: [string]}}
  by-label-selector:
    is: [filter]
    parameters:
      matchExpressions: [{key: string, operator: In|NotIn|Exists|DoesNotExist, values: [string]}]
      matchLabels: {"*": string}
    required: ["matchExpressions[].key", "matchExpressions[].operator"]
  context-length-aware: {is: [filter, scorer], parameters: {enableFiltering: bool, label: string}}
  data-parallel-profile-handler: {is: [handler], parameters: {primaryPort: int >=0 <=65535}}
  decode-filter: {is: [filter]}
  destination-endpoint-served-verifier: {}
  disagg-headers-handler: {parameters: {encodeProfile: string, prefillProfile: string}}
  disagg-profile-handler:
    is: [handler]
    parameters:
      deciderPluginName: string
      deciders: {encode: string, prefill: string}
      decodeProfile: string
      encodeDeciderPluginName: string
      encodeProfile: string
      prefillDeciderPluginName: string
      prefillProfile: string
      profiles: {decode: string, encode: string, prefill: string}
    names:
      deciderPluginName: decider
      prefillDeciderPluginName: decider
      encodeDeciderPluginName: decider
      deciders.prefill: decider
      deciders.encode: decider
  edf-ordering-policy: {is: [ordering]}
  encode-filter: {is: [filter]}
  fcfs-ordering-policy: {is: [ordering], implicit: true}
  global-strict-fairness-policy: {is: [fairness], implicit: true}
  header-based-testing-filter: {is: [filter]}
  k8s-notification-source:
    is: [source]
    parameters: {group: string, kind: string, version: string}
    required: [version, kind]
  kv-cache-utilization-scorer: {is: [scorer]}
  load-aware-scorer: {is: [scorer], parameters: {threshold: int}}
  lora-affinity-scorer: {is: [scorer]}
  max-score-picker: {is: [picker], parameters: {maxNumOfEndpoints: int}}
  metrics-data-source:
    is: [source]
    parameters: {insecureSkipVerify: bool, path: string, scheme: http|https}
  model-server-protocol-metrics:
    is: [extractor]
    parameters:
      defaultEngine: string
      engineConfigs:
        - cacheInfoSpec: string
          kvUsageSpec: string
          loraSpec: string
          name: string
          queuedRequestsSpec: string
          runningRequestsSpec: string
      engineLabelKey: string
    required: ["engineConfigs[].name"]
  model-server-protocol-models: {is: [extractor]}
  models-data-source: {is: [source], parameters: {insecureSkipVerify: bool, path: string, scheme: http|https}}
  no-hit-lru-scorer:
    is: [scorer]
    parameters: {lruSize: int, prefixPluginName: string, prefixPluginType: string}
  pd-profile-handler:
    is: [handler]
    parameters:
      deciderPluginName: string
      decodeProfile: string
      prefillProfile: string
      prefixPluginName: string
      prefixPluginType: string
      primaryPort: int >=0 <=65535
    names: {deciderPluginName: decider}
  precise-prefix-cache-scorer:
    is: [scorer]
    parameters:
      indexerConfig: {"*": any}
      kvEventsConfig: {"*": any}
      speculativeIndexing: bool
      speculativeTTL: string
      tokenProcessorConfig: {"*": any}
    required: [indexerConfig.tokenizersPoolConfig.modelName]
  predicted-latency-scorer:
    is: [scorer]
    parameters:
      affinityGateTau: float >=0 <=1
      affinityGateTauGlobal: float >=0 <=1
      compositeKVWeight: float >=0
      compositePrefixWeight: float >=0
      compositeQueueWeight: float >=0
      contextTTL: int
      endpointRoleLabel: string
      epsilonExploreNeg: float >=0 <=1
      epsilonExploreSticky: float >=0 <=1
      headroomSelectionStrategy: string
      headroomTPOTWeight: float >=0
      headroomTTFTWeight: float >=0
      maxSampledTokens: int >=0
      negHeadroomTPOTWeight: float >=0
      negHeadroomTTFTWeight: float >=0
      samplingMean: float >0
      selectionMode: string
      sloBufferFactor: float >0
      streamingMode: bool
  prefill-filter: {is: [filter]}
  prefill-header-handler: {parameters: {encodeProfile: string, prefillProfile: string}}
  prefix-based-pd-decider: {is: [decider], parameters: {nonCachedTokens: int >=0}}
  prefix-cache-scorer:
    is: [scorer]
    parameters:
      autoTune: bool
      blockSize: int
      blockSizeTokens: int
      lruCapacityPerServer: int
      maxPrefixBlocksToMatch: int
  queue-scorer: {is: [scorer]}
  random-picker: {is: [picker], parameters: {maxNumOfEndpoints: int}}
  request-attribute-reporter:
    parameters:
      attributes: [{condition: string, expression: string, key: {name: string, namespace: string}}]
    required: [attributes, "attributes[].key.name", "attributes[].expression"]
  round-robin-fairness-policy: {is: [fairness]}
  running-requests-size-scorer: {is: [scorer]}
  session-affinity-scorer: {is: [scorer]}
  single-profile-handler: {is: [handler]}
  tokenizer:
    is: [scorer]
    parameters: {modelName: string, udsTokenizerConfig: {"*": any}}
    required: [modelName]
  weighted-random-picker: {is: [picker], parameters: {maxNumOfEndpoints: int}}

# https://github.com/kubernetes-sigs/gateway-api-inference-extension/tree/v1.4.0/pkg/epp/framework/plugins/datalayer/extractor/metrics/factories.go
engines:
  vllm: true
  sglang: true

# https://github.com/kubernetes-sigs/gateway-api-inference-extension/tree/v1.4.0/pkg/epp/server/options.go
flags:
  cert-path: string
  config-file: string
  config-text: string
  disable-endpoint-subset-filter: bool
  enable-cert-reload: bool
  enable-pprof: bool
  endpoint-selector: string
  endpoint-target-ports: ints
  grpc-health-port: int
  grpc-port: int
  ha-enable-leader-election: bool
  health-checking: bool
  metrics-endpoint-auth: bool
  metrics-port: int
  metrics-staleness-threshold: duration
  model-server-metrics-https-insecure-skip-verify: bool
  model-server-metrics-path: string
  model-server-metrics-port: int
  model-server-metrics-scheme: http|https
  pool-group: inference.networking.k8s.io|inference.networking.x-k8s.io
  pool-name: string
  pool-namespace: string
  refresh-metrics-interval: duration
  refresh-prometheus-metrics-interval: duration
  secure-serving: bool
  tracing: bool
  v: int
  zap-devel: bool
  zap-encoder: json|console
  zap-log-level: level
  zap-stacktrace-level: info|error|panic
  zap-time-encoding: epoch|millis|nanos|iso8601|rfc3339|rfc3339nano

# https://github.com/llm-d/llm-d-router/tree/v0.7.1/pkg/sidecar/proxy/options.go
sidecarFlags:
  cert-path: string
  connector: string
  data-parallel-size: int
  decoder-tls-insecure-skip-verify: bool
  decoder-use-tls: bool
  ec-connector: string
  enable-prefiller-sampling: bool
  enable-ssrf-protection: bool
  enable-tls: string
  inference-pool: string
  inference-pool-name: string
  inference-pool-namespace: string
  kv-connector: string
  pool-group: string
  port: string
  prefiller-tls-insecure-skip-verify: bool
  prefiller-use-tls: bool
  secure-proxy: bool
  tls-insecure-skip-verify: string
  vllm-port: string
  zap-devel: bool
  zap-encoder: json|console
  zap-log-level: level
  zap-stacktrace-level: info|error|panic
  zap-time-encoding: epoch|millis|nanos|iso8601|rfc3339|rfc3339nano

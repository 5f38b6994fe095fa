# What picker and sidecar v0.8.0 accept, as changes to 0.7. `null` removes an entry.
# releases.py explains the sections, and shapes.py the notation of types.
# The settings that belong to the library llm-d-kv-cache are left open.

# https://github.com/kubernetes-sigs/gateway-api-inference-extension/tree/v1.5.0/pkg/epp/config/loader
traits:
  dataGateNeedsSources: null

# https://github.com/kubernetes-sigs/gateway-api-inference-extension/tree/v1.5.0/apix/config/v1alpha1
config:
  dataLayer: {sources: [{extractors: [{pluginRef: string}], pluginRef: string}]}
  flowControl:
    defaultPriorityBand:
      fairnessPolicyRef: string
      maxBytes: quantity
      maxRequests: quantity
      orderingPolicyRef: string
      priority: int
    defaultRequestTTL: duration
    maxBytes: quantity
    maxRequests: quantity
    priorityBands:
      - fairnessPolicyRef: string
        maxBytes: quantity
        maxRequests: quantity
        orderingPolicyRef: string
        priority: int
    usageLimitPolicyPluginRef: string
  parser: {pluginRef: string}
  saturationDetector: {pluginRef: string}
  data: null

# https://github.com/kubernetes-sigs/gateway-api-inference-extension/tree/v1.5.0/cmd/epp/runner
gates:
  enableLegacyMetrics: true
  prepareDataPlugins: null

# https://github.com/kubernetes-sigs/gateway-api-inference-extension/tree/v1.5.0/pkg/epp/framework/plugins
# https://github.com/llm-d/llm-d-router/tree/v0.8.0/pkg/epp/framework/plugins
plugins:
  approx-prefix-cache-producer:
    parameters:
      autoTune: bool
      blockSize: int
      blockSizeTokens: int
      lruCapacityPerServer: int
      maxPrefixBlocksToMatch: int
      maxPrefixTokensToMatch: int >=0
  concurrency-detector:
    is: [detector, filter]
    parameters:
      concurrencyMode: requests|tokens
      headroom: float >=0
      maxConcurrency: int >0
      maxTokenConcurrency: int >0
  core-metrics-extractor:
    is: [extractor]
    implicit: true
    parameters:
      defaultEngine: string
      engineConfigs:
        - cacheBlockSizeLabelName: string
          cacheBlockSizeSpec: string
          cacheInfoSpec: string
          cacheNumBlocksLabelName: string
          cacheNumBlocksSpec: string
          kvUsageSpec: string
          loraSpec: string
          name: string
          queuedRequestsSpec: string
          runningRequestsSpec: string
      engineLabelKey: string
    required: ["engineConfigs[].name"]
  endpoint-notification-source: {is: [source]}
  inflight-load-producer: {is: [extractor]}
  latency-scorer:
    is: [scorer]
    parameters:
      compositeKVWeight: float
      compositePrefixWeight: float
      compositeQueueWeight: float
      headroomSelectionStrategy: string
      tpotWeight: float
      ttftWeight: float
  latency-slo-admitter: {parameters: {}}
  metrics-data-source:
    is: [source]
    implicit: true
    parameters: {insecureSkipVerify: bool, path: string, scheme: http|https}
  openai-parser: {is: [parser], implicit: true}
  passthrough-parser: {is: [parser]}
  precise-prefix-cache-scorer:
    is: [extractor, scorer]
    parameters:
      indexerConfig: {"*": any}
      kvEventsConfig: {"*": any}
      speculativeIndexing: bool
      speculativeTTL: string
      tokenProcessorConfig: {"*": any}
  predicted-latency-producer:
    parameters:
      contextTTL: int
      endpointRoleLabel: string
      maxDecodeTokenSamplesForPrediction: int >=0
      predictInPrepareData: bool
      samplingMean: float >0
      sloBufferFactor: float >0
      streamingMode: bool
  predicted-latency-scorer:
    is: [scorer]
    parameters:
      affinityGateTau: float
      affinityGateTauGlobal: float
      affinityMaxTTFTPenaltyMs: float
      compositeKVWeight: float
      compositePrefixWeight: float
      compositeQueueWeight: float
      contextTTL: int
      endpointRoleLabel: string
      epsilonExploreNeg: float
      epsilonExploreSticky: float
      headroomSelectionStrategy: string
      headroomTPOTWeight: float
      headroomTTFTWeight: float
      maxSampledTokens: int >=0
      negHeadroomTPOTWeight: float
      negHeadroomTTFTWeight: float
      samplingMean: float >0
      selectionMode: string
      sloBufferFactor: float >0
      streamingMode: bool
  prefix-cache-affinity-filter:
    is: [filter]
    parameters:
      affinityThreshold: float <=1
      explorationProbability: float >=0 <=1
      maxTTFTPenaltyMs: float >=0
  prefix-cache-scorer: {is: [scorer]}
  slo-deadline-ordering-policy: {is: [ordering]}
  slo-headroom-tier-filter: {is: [filter], parameters: {epsilonExploreNeg: float >=0 <=1}}
  static-usage-limit-policy: {is: [limit], implicit: true, parameters: {threshold: float}}
  token-load-scorer: {is: [scorer], parameters: {queueThresholdTokens: int}}
  utilization-detector:
    is: [detector, filter]
    implicit: true
    parameters:
      headroom: float >=0
      kvCacheUtilThreshold: float >0 <=1
      metricsStalenessThreshold: duration
      queueDepthThreshold: int >0
  vllmgrpc-parser: {is: [parser]}
  model-server-protocol-metrics: null

# https://github.com/kubernetes-sigs/gateway-api-inference-extension/tree/v1.5.0/pkg/epp/framework/plugins/datalayer/extractor/metrics/factories.go
engines:
  trtllm-serve: true
  triton-tensorrt-llm: true

# https://github.com/kubernetes-sigs/gateway-api-inference-extension/tree/v1.5.0/pkg/epp/server/options.go
flags:
  pool-group: string

# https://github.com/llm-d/llm-d-router/tree/v0.8.0/pkg/sidecar/proxy/options.go
sidecarFlags:
  max-idle-conns-per-host: int

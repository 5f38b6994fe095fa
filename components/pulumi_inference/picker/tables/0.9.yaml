# What picker and sidecar v0.9.0 accept, as changes to 0.8. `null` removes an entry.
# releases.py explains the sections, and shapes.py the notation of types.

# https://github.com/llm-d/llm-d-router/tree/v0.9.0/pkg/epp/config/loader
traits:
  strictParameters: true

# https://github.com/llm-d/llm-d-router/tree/v0.9.0/apix/config/v1alpha1
config:
  dataLayer:
    discovery: {pluginRef: string}
    injectDefaults: bool
    sources: [{extractors: [{pluginRef: string}], pluginRef: string}]
  flowControl:
    defaultNegativePriorityBand:
      fairnessPolicyRef: string
      maxBytes: quantity
      maxRequests: quantity
      orderingPolicyRef: string
      priority: int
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
    saturationDetector: {pluginRef: string}
    usageLimitPolicyPluginRef: string
  requestHandler: {parsers: [{pluginRef: string}]}

# https://github.com/llm-d/llm-d-router/tree/v0.9.0/cmd/epp/runner
gates:
  enableLegacyMetrics: null

# https://github.com/llm-d/llm-d-router/tree/v0.9.0/pkg/epp/framework/plugins
plugins:
  active-request-scorer:
    is: [scorer]
    parameters:
      idleThreshold: int
      inFlightLoadProducerName: string
      maxBusyScore: float
      requestTimeout: string
    names: {inFlightLoadProducerName: load-producer}
  agent-identity: {parameters: {additionalSessionHeaders: [string]}}
  anthropic-parser: {is: [parser], implicit: true}
  approx-prefix-cache-producer:
    is: [prefix-producer]
    implicit: true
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
      inFlightLoadProducerName: string
      maxConcurrency: int >0
      maxTokenConcurrency: int >0
    names: {inFlightLoadProducerName: load-producer}
  core-metrics-extractor:
    implicit: true
    parameters:
      defaultEngine: string
      engineConfigs:
        - cacheBlockSizeLabelName: string
          cacheBlockSizeSpec: string
          cacheInfoSpec: string
          cacheNumBlocksLabelName: string
          cacheNumBlocksSpec: string
          customMetrics: [{attributeKey: string, metricSpec: string}]
          kvUsageSpec: string
          loraSpec: string
          name: string
          queuedRequestsSpec: string
          runningRequestsSpec: string
      engineLabelKey: string
    required: ["engineConfigs[].name"]
  file-discovery: {is: [discovery], parameters: {path: string, watchFile: bool}, required: [path]}
  inflight-load-producer:
    is: [load-producer]
    implicit: true
    parameters: {addEstimatedOutputTokens: bool, prefixMatchInfoProducerName: string}
  label-selector-filter:
    is: [filter]
    parameters:
      matchExpressions: [{key: string, operator: In|NotIn|Exists|DoesNotExist, values: [string]}]
      matchLabels: {"*": string}
    required: ["matchExpressions[].key", "matchExpressions[].operator"]
  latency-scorer:
    is: [scorer]
    parameters:
      compositeKVWeight: float
      compositePrefixWeight: float
      compositeQueueWeight: float
      headroomSelectionStrategy: string
      latencyPredictionInfoProducerName: string
      prefixMatchInfoProducerName: string
      tpotWeight: float
      ttftWeight: float
    names: {prefixMatchInfoProducerName: prefix-producer, latencyPredictionInfoProducerName: latency-producer}
  latency-slo-admitter:
    parameters: {latencyPredictionInfoProducerName: string}
    names: {latencyPredictionInfoProducerName: latency-producer}
  mm-embeddings-cache-producer:
    is: [embeddings-producer]
    implicit: true
    parameters: {cacheSizeInMBPerServer: int}
  mm-embeddings-cache-scorer:
    is: [scorer]
    parameters: {producerName: string}
    names: {producerName: embeddings-producer}
  models-data-extractor: {}
  no-hit-lru-scorer:
    is: [scorer]
    parameters:
      lruSize: int
      prefixMatchInfoProducerName: string
      prefixPluginName: string
      prefixPluginType: string
    names: {prefixMatchInfoProducerName: prefix-producer}
  passthrough-parser: {is: [parser], implicit: true}
  pd-profile-handler:
    is: [handler]
    parameters:
      deciderPluginName: string
      decodeProfile: string
      prefillProfile: string
      prefixMatchInfoProducerName: string
      prefixPluginName: string
      prefixPluginType: string
      primaryPort: int >=0 <=65535
    names: {deciderPluginName: decider, prefixMatchInfoProducerName: prefix-producer}
  precise-prefix-cache-producer:
    is: [prefix-producer]
    parameters:
      indexerConfig:
        KVBlockScorerConfig: {ScoringStrategy: string, backendConfigs: [{name: string, weight: float}]}
        kvBlockIndexConfig:
          costAwareMemoryConfig: {size: string}
          enableMetrics: bool
          inMemoryConfig: {podCacheSize: int, size: int}
          metricsLoggingInterval: int
          redisConfig: {address: string, backendType: string, enableRDMA: bool}
          valkeyConfig: {address: string, backendType: string, enableRDMA: bool}
        kvCacheBackendConfigs: [{name: string, weight: float}]
        tokenizersPoolConfig:
          modelName: string
          uds: {modelTokenizerMap: {"*": string}, socketFile: string, useTCP: bool}
          workersCount: int
      kvEventsConfig:
        concurrency: int
        discoverPods: bool
        engineType: string
        podDiscoveryConfig: {podLabelSelector: string, podNamespace: string, socketPort: int}
        topicFilter: string
        zmqEndpoint: string
      speculativeIndexing: bool
      speculativeTTL: string
      tokenProcessorConfig: {blockSize: int, blockSizeTokens: int, hashSeed: string}
  precise-prefix-cache-scorer:
    is: [scorer, prefix-producer]
    parameters:
      indexerConfig:
        KVBlockScorerConfig: {ScoringStrategy: string, backendConfigs: [{name: string, weight: float}]}
        kvBlockIndexConfig:
          costAwareMemoryConfig: {size: string}
          enableMetrics: bool
          inMemoryConfig: {podCacheSize: int, size: int}
          metricsLoggingInterval: int
          redisConfig: {address: string, backendType: string, enableRDMA: bool}
          valkeyConfig: {address: string, backendType: string, enableRDMA: bool}
        kvCacheBackendConfigs: [{name: string, weight: float}]
        tokenizersPoolConfig:
          modelName: string
          uds: {modelTokenizerMap: {"*": string}, socketFile: string, useTCP: bool}
          workersCount: int
      kvEventsConfig:
        concurrency: int
        discoverPods: bool
        engineType: string
        podDiscoveryConfig: {podLabelSelector: string, podNamespace: string, socketPort: int}
        topicFilter: string
        zmqEndpoint: string
      speculativeIndexing: bool
      speculativeTTL: string
      tokenProcessorConfig: {blockSize: int, blockSizeTokens: int, hashSeed: string}
  predicted-latency-producer:
    is: [latency-producer]
    implicit: true
    parameters:
      contextTTL: int
      endpointRoleLabel: string
      maxDecodeTokenSamplesForPrediction: int >=0
      predictInProduce: bool
      prefixMatchInfoProducerName: string
      samplingMean: float >0
      sloBufferFactor: float >0
      streamingMode: bool
    names: {prefixMatchInfoProducerName: prefix-producer}
  prefix-cache-affinity-filter:
    is: [filter]
    parameters:
      affinityThreshold: float <=1
      explorationProbability: float >=0 <=1
      inFlightLoadProducerName: string
      latencyPredictionInfoProducerName: string
      maxTTFTPenaltyMs: float >=0
      peakPrefillThroughput: float >=0
      prefixMatchInfoProducerName: string
      ttftSource: latencyPredictor|prefillThroughput
    names: {prefixMatchInfoProducerName: prefix-producer}
  prefix-cache-scorer:
    is: [scorer]
    parameters: {prefixMatchInfoProducerName: string}
    names: {prefixMatchInfoProducerName: prefix-producer}
  probabilistic-admitter:
    parameters: {k: float >0, kvCacheUtilThreshold: float >0, power: float >0, queueDepthThreshold: int >0}
  program-aware-fairness:
    is: [fairness]
    parameters:
      evictionSweepSeconds: float >0
      evictionTtlSeconds: float >=0
      lasDecayFactor: float >0 <=1
      lasHalfLifeSeconds: float >=0
      lasWeightHeadWait: float >=0
      lasWeightService: float >=0
      strategy: las|
  session-affinity-filter: {is: [filter], parameters: {headerName: string, profileName: string}}
  session-affinity-scorer: {is: [scorer], parameters: {headerName: string, profileName: string}}
  session-id-producer: {parameters: {cookieName: string, headerName: string}}
  slo-headroom-tier-filter:
    is: [filter]
    parameters: {epsilonExploreNeg: float >=0 <=1, latencyPredictionInfoProducerName: string}
    names: {latencyPredictionInfoProducerName: latency-producer}
  token-load-scorer:
    is: [scorer]
    parameters: {inFlightLoadProducerName: string, queueThresholdTokens: int}
    names: {inFlightLoadProducerName: load-producer}
  token-producer:
    parameters:
      estimate:
        image:
          defaultResolution: {height: int, width: int}
          dynamic: {factor: int}
          mode: dynamic|static
          static: {staticToken: int}
      modelName: string
      udsTokenizerConfig: {modelTokenizerMap: {"*": string}, socketFile: string, useTCP: bool}
      vllm: {mmTimeout: duration, timeout: duration, url: string}
  tokenizer:
    parameters:
      estimate:
        image:
          defaultResolution: {height: int, width: int}
          dynamic: {factor: int}
          mode: dynamic|static
          static: {staticToken: int}
      modelName: string
      udsTokenizerConfig: {modelTokenizerMap: {"*": string}, socketFile: string, useTCP: bool}
      vllm: {mmTimeout: duration, timeout: duration, url: string}
  vertexai-parser: {is: [parser], implicit: true}
  vllmgrpc-parser: {is: [parser], implicit: true}
  vllmhttp-parser: {is: [parser], implicit: true}
  model-server-protocol-models: null
  predicted-latency-scorer: null

# https://github.com/llm-d/llm-d-router/tree/v0.9.0/pkg/epp/framework/plugins/datalayer/extractor/metrics/factories.go
engines:
  triton: true

# https://github.com/llm-d/llm-d-router/tree/v0.9.0/pkg/epp/server/options.go
flags:
  enable-grpc-stream-metrics: bool
  grpc-max-recv-msg-size: size
  grpc-max-send-msg-size: size

# https://github.com/llm-d/llm-d-router/tree/v0.9.0/pkg/sidecar/proxy/options.go
sidecarFlags:
  configuration: string
  configuration-file: string
  decode-chunk-size: int
  mooncake-bootstrap-port: int
  moriio-decode-handshake-port: int
  moriio-decode-hosts: string
  moriio-decode-notify-port: int
  moriio-dp-size: int
  moriio-dp-size-local: int
  moriio-local-pod-ip: string
  moriio-parallel-dispatch: bool
  moriio-prefill-handshake-port: int
  moriio-prefill-notify-port: int
  moriio-remote-hosts: string
  moriio-tp-size: int
  moriio-write-mode: bool
  prefill-max-retries: int
  prefill-retry-backoff: duration
  tracing: bool
  inference-pool-name: null
  inference-pool-namespace: null

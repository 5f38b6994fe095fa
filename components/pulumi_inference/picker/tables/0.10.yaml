# What picker and sidecar v0.10.0 accept, as changes to 0.9. `null` removes an entry.
# releases.py explains the sections, and shapes.py the notation of types.

# https://github.com/llm-d/llm-d-router/tree/v0.10.0/pkg/epp/config/loader
traits:
  gatesTakeValues: true

# https://github.com/llm-d/llm-d-router/tree/v0.10.0/apix/config/v1alpha1
config:
  dataLayer:
    crossReplicaSyncInterval: duration
    crossReplicaSyncerPluginRef: string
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
    enableEviction: bool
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

# https://github.com/llm-d/llm-d-router/tree/v0.10.0/cmd/epp/runner
gates:
  haPopulateNonLeaderDatastore: true
  dataLayer: null

# https://github.com/llm-d/llm-d-router/tree/v0.10.0/pkg/epp/framework/plugins
plugins:
  agent-identity: {alpha: true, parameters: {additionalSessionHeaders: [string]}}
  burst-prefix-cache-producer:
    is: [prefix-producer]
    alpha: true
    parameters:
      balanceBy: requests|tokens
      blockSizeTokens: int >0
      maxBatchSize: int
      maxPerReplica: int
      maxPrefixTokensToMatch: int >=0
      minColocateBlocks: int >=0
      windowDurationMs: int >0
  concurrency-detector:
    is: [detector, filter]
    parameters:
      concurrencyMode: requests|tokens|hybrid
      headroom: float >=0
      inFlightLoadProducerName: string
      maxConcurrency: int >0
      maxTokenConcurrency: int >0
    names: {inFlightLoadProducerName: load-producer}
  dcgm-data-source:
    is: [source]
    alpha: true
    parameters:
      insecureSkipVerify: bool
      interval: duration
      path: string
      port: int
      scheme: http|https
      useNodeAddress: bool
  dcgm-extractor: {alpha: true}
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
      stageOrder: string
    names:
      deciderPluginName: decider
      prefillDeciderPluginName: decider
      encodeDeciderPluginName: decider
      deciders.prefill: decider
      deciders.encode: decider
  disaggregatedset-rollout-screener:
    alpha: true
    parameters:
      headerSelectors: [{headerName: string, labelKey: string, mode: strict|prefer, name: string}]
      revisionGating:
        mode: sum|max-role|disabled
        requireRoles: {values: [string]}
        revisionLabelKey: string
        roleLabelKey: string
      scope: {labelSelector: string}
    required: [scope.labelSelector, revisionGating.mode]
  endpoint-attribute-filter:
    is: [filter]
    alpha: true
    parameters:
      algorithm:
        threshold:
          operator: LessThan|LessThanOrEqual|GreaterThan|GreaterThanOrEqual|Equal|NotEqual
          value: float
        type: threshold|
      attribute: string
      fallbackOnEmpty: bool
      onMissing: Pass|Fail
    required: [attribute, algorithm.type, algorithm.threshold.operator]
  endpoint-attribute-scorer:
    is: [scorer]
    alpha: true
    parameters:
      algorithm:
        normalization: {adaptiveRange: {}, fixedRange: {max: float, min: float}}
        type: linear_lower_is_better|linear_higher_is_better
      attributeKey: string
    required: [attributeKey, algorithm.type]
  header-label-affinity-scorer:
    is: [scorer]
    alpha: true
    parameters: {headerName: string, labelKey: string}
    required: [headerName, labelKey]
  header-profile-handler:
    is: [handler]
    alpha: true
    parameters: {defaultProfile: string, headerName: string}
  inflight-load-producer:
    is: [load-producer]
    implicit: true
    parameters:
      addEstimatedOutputTokens: bool
      maxEstimatedOutputTokens: int >=0
      outputRatio: float >=0
      prefixMatchInfoProducerName: string
      syncCrossReplicaState: bool
  metrics-data-source:
    is: [source]
    implicit: true
    parameters:
      caCertPath: string
      clientCertPath: string
      clientKeyPath: string
      insecureSkipVerify: bool
      interval: duration
      path: string
      port: int >0 <=65535
      scheme: http|https
  models-data-source:
    is: [source]
    parameters:
      caCertPath: string
      clientCertPath: string
      clientKeyPath: string
      insecureSkipVerify: bool
      interval: duration
      path: string
      scheme: http|https
  multicluster-approx-prefix-cache-producer:
    is: [prefix-producer]
    alpha: true
    parameters:
      autoTune: bool
      blockSize: int
      blockSizeTokens: int
      lruCapacityPerServer: int
      maxPrefixBlocksToMatch: int
      maxPrefixTokensToMatch: int >=0
  multicluster-file-discovery:
    is: [discovery]
    alpha: true
    parameters: {path: string, watchFile: bool}
    required: [path]
  multicluster-kv-cache-utilization-scorer: {is: [scorer], alpha: true, needs: multicluster-metrics-extractor}
  multicluster-metrics-data-source:
    is: [source]
    alpha: true
    parameters:
      caCertPath: string
      clientCertPath: string
      clientKeyPath: string
      insecureSkipVerify: bool
      interval: duration
      path: string
      port: int >0 <=65535
      scheme: http|https
  multicluster-metrics-extractor:
    alpha: true
    parameters: {kvCacheUtilizationMetric: string, queueSizeMetric: string}
  multicluster-prefix-cache-scorer:
    is: [scorer]
    alpha: true
    parameters:
      matchLengthScaleTokens: int
      matchLengthWeight: float >=0 <=1
      prefixMatchInfoProducerName: string
    names: {prefixMatchInfoProducerName: prefix-producer}
  multicluster-queue-scorer: {is: [scorer], alpha: true, needs: multicluster-metrics-extractor}
  multicluster-session-affinity-filter:
    is: [filter]
    alpha: true
    parameters:
      encodedEndpointHeaderConfig: {header: string}
      profileName: string
      sessionIdConfig:
        evictionSweepSeconds: float
        evictionTtlSeconds: float
        sources: [{attribute: string, header: string}]
      strategy: encoded_endpoint_header|session_id
  p2p-source-producer:
    alpha: true
    parameters: {minCachedTokenDelta: int >0, prefillProfileName: string, prefixMatchInfoProducerName: string}
    names: {prefixMatchInfoProducerName: prefix-producer}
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
          redisConfig: {address: string}
        kvCacheBackendConfigs: [{name: string, weight: float}]
        tokenizersPoolConfig:
          modelName: string
          uds: {modelTokenizerMap: {"*": string}, socketFile: string, useTCP: bool}
          workersCount: int
      kvEventsConfig:
        concurrency: int
        discoverPods: bool
        engineType: string
        podDiscoveryConfig:
          podLabelSelector: string
          podNamespace: string
          replaySocketPort: int
          socketPort: int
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
          redisConfig: {address: string}
        kvCacheBackendConfigs: [{name: string, weight: float}]
        tokenizersPoolConfig:
          modelName: string
          uds: {modelTokenizerMap: {"*": string}, socketFile: string, useTCP: bool}
          workersCount: int
      kvEventsConfig:
        concurrency: int
        discoverPods: bool
        engineType: string
        podDiscoveryConfig:
          podLabelSelector: string
          podNamespace: string
          replaySocketPort: int
          socketPort: int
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
      encoderCacheMatchInfoProducerName: string
      endpointRoleLabel: string
      inFlightLoadProducerName: string
      maxDecodeTokenSamplesForPrediction: int
      predictInProduce: bool
      prefixMatchInfoProducerName: string
      samplingMean: float
      sloBufferFactor: float >0
      streamingMode: bool
      useEncoderCacheFeatures: bool
    names: {prefixMatchInfoProducerName: prefix-producer, inFlightLoadProducerName: load-producer}
  prefix-based-pd-decider: {is: [decider], parameters: {nonCachedTokens: int >=0, promptTokens: int >=0}}
  prefix-cache-scorer:
    is: [scorer]
    parameters:
      matchLengthScaleTokens: int
      matchLengthWeight: float >=0 <=1
      prefixMatchInfoProducerName: string
    names: {prefixMatchInfoProducerName: prefix-producer}
  priority-holdback-policy:
    is: [limit]
    alpha: true
    parameters: {domain: rank|value, maxCeiling: float >0 <=1, minCeiling: float >=0 <1, shape: linear|}
    required: [minCeiling]
  priority-then-time-eviction-order-policy: {alpha: true}
  session-affinity-filter:
    is: [filter]
    alpha: true
    parameters:
      encodedEndpointHeaderConfig: {header: string}
      profileName: string
      sessionIdConfig:
        evictionSweepSeconds: float
        evictionTtlSeconds: float
        sources: [{attribute: string, header: string}]
      strategy: encoded_endpoint_header|session_id
  session-affinity-scorer:
    is: [scorer]
    alpha: true
    parameters:
      encodedEndpointHeaderConfig: {header: string}
      profileName: string
      sessionIdConfig:
        evictionSweepSeconds: float
        evictionTtlSeconds: float
        sources: [{attribute: string, header: string}]
      strategy: encoded_endpoint_header|session_id
  sheddable-eviction-filter: {alpha: true}
  soft-reflective-ceiling-policy: {is: [limit], alpha: true, parameters: {}}
  token-load-scorer:
    is: [scorer]
    needs: inflight-load-producer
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
        video:
          defaultDuration: float
          defaultResolution: {height: int, width: int}
          frames:
            maxFrames: int
            minFrames: int
            mode: sampled|strided
            sampled: {sampleFPS: float, temporalPatchSize: int}
            strided: {defaultSourceFPS: float, frameStride: int}
          maxVideoTokens: int
          tokensPerFrame: {dynamic: {factor: int}, mode: dynamic|static, static: {numTokensPerFrame: int}}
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
        video:
          defaultDuration: float
          defaultResolution: {height: int, width: int}
          frames:
            maxFrames: int
            minFrames: int
            mode: sampled|strided
            sampled: {sampleFPS: float, temporalPatchSize: int}
            strided: {defaultSourceFPS: float, frameStride: int}
          maxVideoTokens: int
          tokensPerFrame: {dynamic: {factor: int}, mode: dynamic|static, static: {numTokensPerFrame: int}}
      modelName: string
      udsTokenizerConfig: {modelTokenizerMap: {"*": string}, socketFile: string, useTCP: bool}
      vllm: {mmTimeout: duration, timeout: duration, url: string}
  topology-affinity-filter:
    is: [filter]
    alpha: true
    parameters: {minAffinity: host|rack|zone|region, topologyProducerName: string}
  topology-affinity-scorer: {is: [scorer], alpha: true, parameters: {topologyProducerName: string}}
  topology-extractor:
    alpha: true
    parameters: {hostname: string, rack: string, region: string, zone: string}
  utilization-filter:
    is: [filter]
    alpha: true
    parameters:
      conditions:
        - maxValue: float >=0
          metric: active-requests|running-requests|waiting-queue|kv-cache-utilization
      fallbackOnEmpty: bool
      inFlightLoadProducerName: string
    required: [conditions, "conditions[].metric", "conditions[].maxValue"]

# https://github.com/llm-d/llm-d-router/tree/v0.10.0/pkg/epp/server/options.go
flags:
  allow-experimental-plugins: bool
  drain-timeout: duration
  emit-endpoint-scores: bool
  metrics-cert-dir: string
  metrics-client-ca-file: string
  tls-cipher-suites: ciphers
  tls-min-version: VersionTLS10|VersionTLS11|VersionTLS12|VersionTLS13
  model-server-metrics-https-insecure-skip-verify: null
  model-server-metrics-path: null
  model-server-metrics-port: null
  model-server-metrics-scheme: null

# https://github.com/llm-d/llm-d-router/tree/v0.10.0/pkg/sidecar/proxy/options.go
sidecarFlags:
  enable-p2p-pull: bool
  metrics-port: int
  model-server-port: string
  moriio-parallel-decode-wait-timeout: duration
  p2p-connector-port: int
  connector: null
  decoder-tls-insecure-skip-verify: null
  decoder-use-tls: null
  prefiller-tls-insecure-skip-verify: null
  prefiller-use-tls: null

config:
  kubernetes:context: staging
  inference:namespace: inference-staging
  inference:settings:
    createNamespace: true
    gangScheduling: {scheduler: kueue, queue: inference}
    prometheus:
      url: http://prometheus-operated.monitoring:9090
      podMonitors: true
    cluster:
      acceleratorMemory: 80Gi
      budget: {nvidia.com/gpu: 56}
    models:
      Qwen/Qwen3-32B: {configFile: models/qwen3-32b.json}
      deepseek-ai/DeepSeek-R1-0528: {configFile: models/deepseek-r1.json, weights: 642Gi}
  inference:services:
    - file: services/chat.yaml
      patch:
        spec:
          replicas: null
          scaling:
            minReplicas: 1
            maxReplicas: 2
            keda: {queueDepth: 5, idleReplicaCount: 0, cooldownPeriod: 1800}
    - file: services/deepseek.yaml
      patch:
        spec:
          replicas: null
          scaling:
            maxReplicas: 2
            keda: {kvCacheUsage: 0.8}

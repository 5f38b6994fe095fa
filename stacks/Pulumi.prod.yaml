config:
  kubernetes:context: prod
  inference:namespace: inference-prod
  inference:settings:
    createNamespace: true
    gangScheduling: {scheduler: kueue, queue: inference}
    prometheus:
      url: http://prometheus-operated.monitoring:9090
      podMonitors: true
    cluster:
      acceleratorMemory: 80Gi
      budget: {nvidia.com/gpu: 160}
    models:
      Qwen/Qwen3-32B: {configFile: models/qwen3-32b.json}
      deepseek-ai/DeepSeek-R1-0528: {configFile: models/deepseek-r1.json, weights: 642Gi}
  inference:services:
    - file: services/chat.yaml
      patch:
        spec:
          replicas: null
          scaling:
            minReplicas: 2
            maxReplicas: 12
            keda: {queueDepth: 5}
    - file: services/deepseek.yaml
      patch:
        spec:
          replicas: null
          scaling:
            minReplicas: 2
            maxReplicas: 5
            keda: {kvCacheUsage: 0.8}
          prefill:
            replicas: null
            scaling:
              minReplicas: 2
              maxReplicas: 3
              keda: {queueDepth: 4}

config:
  kubernetes:context: dev
  inference:namespace: inference-dev
  inference:settings:
    createNamespace: true
    cluster:
      acceleratorMemory: 80Gi
      budget: {nvidia.com/gpu: 4}
    models:
      Qwen/Qwen3-32B: {configFile: models/qwen3-32b.json}
  inference:services:
    - file: services/chat.yaml
      patch:
        spec: {replicas: 1}

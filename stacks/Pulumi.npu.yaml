# The chat service of the GPU stacks, on Ascend NPUs.
config:
  kubernetes:context: npu
  inference:namespace: inference-npu
  inference:settings:
    createNamespace: true
    cluster:
      acceleratorMemory: 64Gi
    models:
      Qwen/Qwen3-32B: {configFile: models/qwen3-32b.json}
  inference:services:
    - file: services/chat.yaml
      patch:
        spec:
          router: null
          template: null
          ascend:
            hardwareType: 800I_A3
            image: registry.example.com/mindie-motor:3.1.0-a3
            engineConfig: {max_model_len: 32768}

# The sandbox that `make up` starts.
config:
  kubernetes:context: sandbox
  inference:namespace: inference
  inference:settings:
    createNamespace: true
    cluster:
      nodePools:
        - name: gpu
          nodes: 16
          allocatable: {nvidia.com/gpu: 8, cpu: 192, memory: 2Ti}
          labels: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3}
        - name: npu
          nodes: 4
          allocatable: {huawei.com/Ascend910: 16, cpu: 192, memory: 2Ti}
          acceleratorMemory: 64Gi
    models:
      Qwen/Qwen3-32B: {configFile: models/qwen3-32b.json}
      deepseek-ai/DeepSeek-R1-0528: {configFile: models/deepseek-r1.json, weights: 642Gi}
  inference:services:
    - file: services/chat.yaml
    - file: services/deepseek.yaml
      patch:
        metadata:
          annotations:
            pulumi-inference/waive.no-gang-scheduling: The sandbox has neither Volcano nor Kueue.
    - file: services/motor/user_config.json

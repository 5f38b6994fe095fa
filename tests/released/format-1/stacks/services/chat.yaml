# One pod for each replica, with the model split over two GPUs.
apiVersion: serving.kserve.io/v1alpha2
kind: LLMInferenceService
metadata:
  name: chat
spec:
  model:
    uri: hf://Qwen/Qwen3-32B
    name: Qwen/Qwen3-32B
  replicas: 2
  parallelism:
    tensor: 2
  router:
    route: {}
    scheduler: {}
  template:
    containers:
      - name: main
        args: [--max-model-len=32768]
        resources:
          limits: {nvidia.com/gpu: 2, cpu: 16, memory: 128Gi}

# Prefill and decode apart. A replica of either is two nodes: 16 ranks with the experts spread over them.
apiVersion: serving.kserve.io/v1alpha2
kind: LLMInferenceService
metadata:
  name: deepseek
spec:
  model:
    uri: hf://deepseek-ai/DeepSeek-R1-0528
    name: deepseek-ai/DeepSeek-R1-0528
  router:
    route: {}
    scheduler: {}
  replicas: 1
  parallelism: &ranks
    data: 16
    dataLocal: 8
    expert: true
  template: &pod
    containers:
      - name: main
        args: [--max-model-len=32768]
        env:
          - {name: KSERVE_INFER_ROCE, value: "true"}
        resources:
          limits: {nvidia.com/gpu: 8, cpu: 96, memory: 1Ti}
  worker: *pod
  prefill:
    replicas: 1
    parallelism: *ranks
    template: *pod
    worker: *pod

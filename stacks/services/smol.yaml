# A model that is small enough for a CPU.
apiVersion: serving.kserve.io/v1alpha2
kind: LLMInferenceService
metadata:
  name: smol
  annotations:
    pulumi-inference/waive.accelerators-none: The sandbox runs vLLM on the CPU.
spec:
  model:
    uri: hf://HuggingFaceTB/SmolLM2-135M-Instruct
    name: smol
  router:
    route: {}
    scheduler: {}
  template:
    containers:
      - name: main
        args:
          - --dtype=float32
          - --enforce-eager
          - --max-model-len=1024
          - --max-num-batched-tokens=256
          - --max-num-seqs=4
          - --kv-cache-memory-bytes=200M

# Prefill and decode in pods of their own. The sandbox's stand-in for vLLM names both in its answer.
apiVersion: serving.kserve.io/v1alpha2
kind: LLMInferenceService
metadata:
  name: split
spec:
  model:
    uri: hf://sandbox/split
    name: split
  router:
    route: {}
    scheduler: {}
  template: &pod
    containers:
      - name: main
        image: sandbox.invalid/vllm-stand-in:v0.23.0
  prefill:
    template: *pod

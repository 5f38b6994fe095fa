# The sandbox that `make serve` starts. Its pods run.
config:
  kubernetes:context: sandbox
  inference:namespace: inference
  inference:settings:
    createNamespace: true
    # The releases that the sandbox compiles.
    images:
      picker: ghcr.io/llm-d/llm-d-inference-scheduler:v0.7.1
      sidecar: ghcr.io/llm-d/llm-d-routing-sidecar:v0.7.1
  inference:services:
    - file: services/smol.yaml
    - file: services/split.yaml
      patch:
        metadata:
          annotations:
            pulumi-inference/waive.sidecar-unguarded: The sandbox can build no sidecar newer than 0.7.1.

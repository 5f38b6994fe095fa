name: inference
description: LLM inference on Kubernetes
runtime:
  name: python
  options:
    virtualenv: .venv
stackConfigDir: stacks

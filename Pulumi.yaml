name: inference
description: LLM inference on Kubernetes
runtime:
  name: python
  options:
    virtualenv: .venv
stackConfigDir: stacks
options:
  # An interrupted update may have changed more than the state knows, and a revert must see that.
  refresh: always

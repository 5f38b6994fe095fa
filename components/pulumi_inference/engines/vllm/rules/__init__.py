"""The checks that are about vLLM's own flags and variables. They belong to the layer of the checks."""

from pulumi_inference.engines.vllm.rules import flags, hand_over, startup  # noqa: F401  Registers their checks.

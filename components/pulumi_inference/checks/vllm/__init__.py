"""The checks of vLLM's own flags and variables."""

from pulumi_inference.checks.vllm import flags, hand_over, startup  # noqa: F401  Registers their checks.

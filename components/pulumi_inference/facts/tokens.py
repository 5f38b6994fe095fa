"""Pulumi's type tokens. They are part of users' state, so they never change."""

from pulumi_inference.facts.kinds import Kind

PREFIX = "pulumi-inference:index:"
SERVICE = f"{PREFIX}LLMInferenceService"
SET = f"{PREFIX}InferServiceSet"
PATCH = "Patch"


def token_of(kind: Kind) -> str:
    return f"kubernetes:{kind.api_version if kind.group else f'core/{kind.api_version}'}:{kind.kind}"

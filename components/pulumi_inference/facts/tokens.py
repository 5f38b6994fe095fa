"""Pulumi's type tokens. They are part of users' state, so they never change."""

from pulumi_inference.facts.kinds import CLAIM, CONFIG_MAP, Kind

PREFIX = "pulumi-inference:index:"
SERVICE = f"{PREFIX}LLMInferenceService"
SET = f"{PREFIX}InferServiceSet"
PATCH = "Patch"


def token_of(kind: Kind) -> str:
    return f"kubernetes:{kind.api_version if kind.group else f'core/{kind.api_version}'}:{kind.kind}"


def tokens_of(kind: Kind) -> list[str]:
    """Returns the token of each resource that stands for one object.

    The provider replaces a ConfigMap whose data changes, but updates a patch in place. A claim outlasts its
    service, and only a patch takes one that exists.
    """
    token = token_of(kind)
    return {CONFIG_MAP: [token, token + PATCH], CLAIM: [token + PATCH]}.get(kind, [token])

"""Whether the instances of two configs can serve side by side, under one controller."""

from collections.abc import Iterator
from typing import Any

from pulumi_inference.ascend import motor
from pulumi_inference.ascend.motor import DEPLOY
from pulumi_inference.engines.vllm.motor import SHARED_WITH_OTHER_ROLES
from pulumi_inference.facts.untyped import dig, mapping

_HYBRID = motor.ENGINES["union"].instances


def _option(config: dict[str, Any], section: str, key: str) -> Any:
    options = mapping(config, section, "engine_config")
    return options.get(key, options.get(key.replace("_", "-")))


def _of_role(old: dict[str, Any], new: dict[str, Any], role: str) -> Iterator[str]:
    keys = motor.ENGINES[role]
    for key in (keys.pods, keys.npus):
        if dig(old, DEPLOY, key) != dig(new, DEPLOY, key):
            yield f"{DEPLOY}.{key} changes, so a new instance does not fit the place of an old one"
    reasons = {"served_model_name": "the coordinator would send requests to the wrong model"}
    if role != "union":
        reasons |= dict.fromkeys(SHARED_WITH_OTHER_ROLES, "old and new instances could not exchange KV cache")
    for key, reason in reasons.items():
        if _option(old, keys.section, key) != _option(new, keys.section, key):
            yield f"{keys.section}.engine_config.{key} changes, so {reason}"


def obstacles_to_mixing(old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    """Yields each reason against it. Both are a `user_config.json` as the pods get it."""
    if (_HYBRID in mapping(old, DEPLOY)) != (_HYBRID in mapping(new, DEPLOY)):
        yield "union takes the place of prefill and decode, or the reverse"
        return
    for role, keys in motor.ENGINES.items():
        if dig(old, DEPLOY, keys.instances) and dig(new, DEPLOY, keys.instances):
            yield from _of_role(old, new, role)
    for path in (
        *((motor.section_of(role), "api_config") for role in motor.CONTROL_ROLES),
        *((DEPLOY, "tls_config", f"{use}_tls_config", "enable_tls") for use in ("mgmt", "infer")),
    ):
        if (dig(old, *path) or None) != (dig(new, *path) or None):
            yield f"{'.'.join(path)} changes, so the old and the new pods could not reach each other"

"""What a set's pods read only at their start. A change to it needs new pods."""

import hashlib
import json
import re
from typing import Any

from pulumi_inference.ascend import motor
from pulumi_inference.ascend.loading.motor_set import MotorSet
from pulumi_inference.ascend.motor import DEPLOY, OPTIONS
from pulumi_inference.ascend.render import config_map
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.untyped import mapping

_REVISION_LENGTH = 6
NO_REVISION = "0" * _REVISION_LENGTH
"""Stands in a set's names while its revision is being found, and in a preview that cannot know it."""
# The other keys of motor_deploy_config reach the pods only through their templates.
_READ_BY_PODS = ("job_id", "hardware_type", "tls_config", "engine_topology")
_NOT_IN_PODS = ("version", "scaling_policy", OPTIONS)
_OPTIONS_NOT_IN_PODS: dict[str, Any] = {
    **dict.fromkeys(
        ("name", "keep_pods", "rollout_strategy", "drain_seconds", "wait", "protect", "waive"), True
    ),
    "roles": {"__all__": {"scaling_policy": True}},
}


def boot_digest(state: str) -> str:
    return hashlib.sha256(state.encode()).hexdigest()[:16]


def revision_of(state: str) -> str:
    return boot_digest(state)[:_REVISION_LENGTH]


def _plain(value: Any, key: str = "") -> Any:
    """Spells in one way what Motor reads as the same."""
    if isinstance(value, dict):
        spelt = {
            (name.replace("-", "_") if key == "engine_config" else name): item for name, item in value.items()
        }
        return {name: _plain(item, name) for name, item in spelt.items()}
    return int(value) if isinstance(value, float) and value.is_integer() else value


def meaning_of(config: dict[str, Any]) -> dict[str, Any]:
    """Returns what the pods themselves read of a config, in one spelling."""
    kept = {key: value for key, value in config.items() if key not in ("version", "scaling_policy")}
    kept[DEPLOY] = {key: value for key, value in mapping(config, DEPLOY).items() if key in _READ_BY_PODS}
    for section in (section for section in map(motor.section_of, motor.ROLES) if mapping(kept, section)):
        kept[section] = {key: value for key, value in kept[section].items() if key != "image_name"}
    return {key: _plain(value) for key, value in kept.items() if value != {}}


def written_for_pods(motor_set: MotorSet) -> dict[str, Any]:
    """Returns what the user wrote, without the parts that can change while the pods run."""
    config = {key: value for key, value in motor_set.raw_config.items() if key not in _NOT_IN_PODS}
    options = motor_set.config.pulumi_inference
    return {
        "config": _plain(config_map.without_live_keys(config)),
        "options": options.model_dump(by_alias=True, exclude_unset=True, exclude=_OPTIONS_NOT_IN_PODS),
        "env": motor_set.env,
        "scripts": motor_set.scripts,
    }


def boot_state(motor_set: MotorSet, roles: list[Manifest], common_labels: dict[str, str]) -> str:
    """Returns the state as text. The roles must have been rendered with `NO_REVISION`."""
    config = config_map.without_live_keys(config_map.config_for_pods(motor_set))
    # This variable repeats north_config.name, which Motor takes up while it runs.
    hooks = re.sub(r'(?m)^  export NORTH_PLATFORM=".*\n', "", config_map.hooks(motor_set))
    fixed = [{key: role[key] for key in role.keys() - {"replicas", "scalingPolicy"}} for role in roles]
    return json.dumps([meaning_of(config), hooks, motor_set.scripts, fixed, common_labels], sort_keys=True)

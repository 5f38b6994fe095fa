"""Tells in a few words how two pod templates differ."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pulumi_inference.engines import launcher
from pulumi_inference.engines.registry import DEFAULT_ENGINE
from pulumi_inference.facts import motor
from pulumi_inference.facts.untyped import mapping
from pulumi_inference.impact.preview import SECRET, UNKNOWN
from pulumi_inference.reading.merge import MERGE_KEYS
from pulumi_inference.render.ascend.config_map import CONFIG_KEY, HOOKS_KEY, without_live_keys

_LONGEST_VALUE = 48
_SENSITIVE = re.compile(r"(key|token|secret|passw\w*|credentials?)$", re.I)
_LEADING = re.compile(r"^(spec\.)?(containers\.main\.|containers\.|initContainers\.)?|^metadata\.")


def _shown(value: Any) -> str:
    text = "unset" if value is None else str(value).replace(UNKNOWN, "(known after up)")
    return text if len(text) <= _LONGEST_VALUE else f"…{text[-_LONGEST_VALUE:]}"


def change(name: str, old: Any, new: Any) -> str:
    """Values that may be credentials, or are too large to read, are left out."""
    is_plain = not any(
        isinstance(value, dict | list) or "\n" in str(value) or "{" in str(value) for value in (old, new)
    )
    is_private = (
        _SENSITIVE.search(name)
        or re.search(r"(^|\.)env\.", name)
        or re.search(r"://[^/ ]*@|\?", f"{old} {new}")
    )
    if is_plain and not is_private and SECRET not in (old, new):
        return f"{name} {_shown(old)} -> {_shown(new)}"
    return f"{name} {'added' if old is None else 'removed' if new is None else 'changed'}"


def _flag_changes(old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    try:
        before, after = (
            {
                name: " ".join(flag.values) or "on"
                for name, flag in DEFAULT_ENGINE.read(container).line.flags.items()
            }
            for container in (old, new)
        )
    except (TypeError, LookupError, AttributeError):
        return  # A secret hides a whole list.
    for name in dict.fromkeys((*after, *before)):
        if before.get(name) != after.get(name):
            yield change(name, before.get(name), after.get(name))


def _without_flags(container: dict[str, Any]) -> dict[str, Any]:
    command, env = container.get("command", []), container.get("env", [])
    return container | {
        "command": command[:4] if launcher.flags_in(command) is not None else None,
        "args": None,
        "env": [variable for variable in env if variable["name"] != DEFAULT_ENGINE.syntax.extra_variable],
    }


def _by_key(items: list[Any], field: str) -> dict[str, Any] | None:
    key = MERGE_KEYS.get(field, "name")
    is_keyed = all(isinstance(item, dict) and key in item for item in items)
    return {str(item[key]): item for item in items} if is_keyed else None


def differences(old: Any, new: Any, path: tuple[str, ...] = ()) -> Iterator[str]:
    if old == new:
        return
    name = _LEADING.sub("", ".".join(path).replace("metadata.", "", 1), count=1)
    if isinstance(old, list) and isinstance(new, list):
        keyed = _by_key(old, path[-1]), _by_key(new, path[-1])
        if keyed[0] is not None and keyed[1] is not None and keyed[0] != keyed[1]:
            old, new = keyed
    if path[-1:] in (("labels",), ("annotations",), ("limits",), ("requests",), ("nodeSelector",)):
        old, new = old or {}, new or {}
    if not (isinstance(old, dict) and isinstance(new, dict)):
        yield change(name, old, new)
        return
    if path[-2:-1] == ("containers",) and (flags := list(_flag_changes(old, new))):
        yield from flags
        old, new = _without_flags(old), _without_flags(new)
    for key in dict.fromkeys((*new, *old)):
        yield from differences(old.get(key), new.get(key), (*path, key))


def _motor_config(data: Any, role: str) -> dict[str, Any]:
    """What a role reads at its start, with its engine's options named as flags."""
    try:
        config = without_live_keys(mapping(json.loads(mapping(data).get(CONFIG_KEY, ""))))
    except (TypeError, ValueError):
        return {}
    sections = {name: mapping(config.pop(keys.section, None)) for name, keys in motor.ENGINES.items()}
    own = sections.get(role, {})
    flags = {key.replace("_", "-"): value for key, value in mapping(own.pop("engine_config", None)).items()}
    return config | own | flags


def motor_changes(old: Any, new: Any, role: str) -> Iterator[str]:
    """From the data of Motor's ConfigMap, before and after."""
    yield from differences(_motor_config(old, role), _motor_config(new, role))
    if mapping(old).get(HOOKS_KEY) != mapping(new).get(HOOKS_KEY):
        yield "env.json changed"

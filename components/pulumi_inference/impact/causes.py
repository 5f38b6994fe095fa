"""Tells in a few words how two pod templates differ."""

import itertools
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from pulumi_inference.ascend import motor
from pulumi_inference.ascend.render.boot_state import meaning_of
from pulumi_inference.ascend.render.config_map import CONFIG_KEY, HOOKS_KEY, without_live_keys
from pulumi_inference.engines import launcher
from pulumi_inference.engines.registry import ENGINES, engine_in
from pulumi_inference.facts import defaults, model_source
from pulumi_inference.facts.untyped import mapping
from pulumi_inference.impact import harmless
from pulumi_inference.impact.preview import SECRET, UNKNOWN
from pulumi_inference.reading.merge import MERGE_KEYS

_LONGEST_VALUE = 48
_LEADING = re.compile(r"^(spec\.)?(containers\.main\.|containers\.|initContainers\.)?|^metadata\.")
_FLAG_NAME = re.compile(r"[a-z][a-z0-9.-]{0,79}")
_EXTRA_VARIABLES = [engine.syntax.extra_variable for engine in ENGINES.values()]
_PICKER_CONFIG_FLAG = "config-text"
Path = tuple[str, ...]
IsHarmless = Callable[[str, Any], bool]


def _count_equal(olds: list[str], news: list[str]) -> int:
    """Returns how many parts are the same from the start."""
    return len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], zip(olds, news, strict=False))))


def _differing_parts(old: str, new: str) -> tuple[str, str]:
    """Cuts what two long names have in common at their start and at their end, at a `/`, `:` or `@`."""
    olds, news = (re.split(r"(?=[/:@])", text) for text in (old, new))
    start = _count_equal(olds, news)
    end = _count_equal(olds[start:][::-1], news[start:][::-1])
    first, second = (
        "".join(["…" if start else "", *parts[start : len(parts) - end], "…" if end else ""])
        for parts in (olds, news)
    )
    return first, second


def _values(old: Any, new: Any) -> str:
    texts = ["unset" if one is None else str(one).replace(UNKNOWN, "(known after up)") for one in (old, new)]
    if max(map(len, texts)) > _LONGEST_VALUE:
        texts = list(_differing_parts(*texts))
    return " -> ".join(text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…" for text in texts)


def change(name: str, old: Any, new: Any, is_harmless: IsHarmless) -> str:
    """Words one change, with its values only where both are known to be no credential."""
    is_plain = not any(isinstance(value, dict | list) or value == SECRET for value in (old, new))
    if is_plain and all(value is None or is_harmless(name, value) for value in (old, new)):
        return f"{name} {_values(old, new)}"
    return f"{name} {'added' if old is None else 'removed' if new is None else 'changed'}"


def count_change(name: str, old: int, new: int) -> str:
    return f"{name} {old} -> {new}"


def _flag_changes(old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    try:
        lines = [engine_in(container).read(container).line for container in (old, new)]
    except (TypeError, LookupError, AttributeError):
        return  # A secret hides a whole list.
    if (engines := [engine_in(container).name for container in (old, new)])[0] != engines[1]:
        yield f"engine {engines[0]} -> {engines[1]}"
        return
    before, after = (
        {name: " ".join(flag.values) or "on" for name, flag in line.flags.items()} for line in lines
    )
    # Another program's flag may share a name with one of the engine's, and mean something else.
    is_engine = all(line.starts_engine for line in lines)
    for name in dict.fromkeys((*after, *before)):
        if before.get(name) == after.get(name):
            continue
        if name == _PICKER_CONFIG_FLAG:
            yield "scheduler.config changed"
        elif _FLAG_NAME.fullmatch(name):
            yield change(
                name, before.get(name), after.get(name), lambda *flag: is_engine and harmless.as_flag(*flag)
            )
        else:
            # A value that starts with a dash reads as a flag.
            yield "args changed"


def _without_flags(container: dict[str, Any]) -> dict[str, Any]:
    command, env = container.get("command", []), container.get("env", [])
    return container | {
        "command": command[:4] if launcher.flags_in(command) is not None else None,
        "args": None,
        "env": [variable for variable in env if variable["name"] not in _EXTRA_VARIABLES],
    }


def _by_key(items: list[Any], field: str) -> dict[str, Any] | None:
    key = MERGE_KEYS.get(field, "name")
    is_keyed = all(isinstance(item, dict) and key in item for item in items)
    return {str(item[key]): item for item in items} if is_keyed else None


def _differences(old: Any, new: Any, is_harmless: IsHarmless, path: Path = ()) -> Iterator[tuple[Path, str]]:
    """Yields each field that differs, with the words for it."""
    if old == new:
        return
    name = _LEADING.sub("", ".".join(path).replace("metadata.", "", 1), count=1)
    if path[-1:] == ("initContainers",):
        old, new = old or [], new or []
    if isinstance(old, list) and isinstance(new, list):
        keyed = _by_key(old, path[-1]), _by_key(new, path[-1])
        if keyed[0] is not None and keyed[1] is not None and keyed[0] != keyed[1]:
            old, new = keyed
    if path[-1:] in (("labels",), ("annotations",), ("limits",), ("requests",), ("nodeSelector",)):
        old, new = old or {}, new or {}
    if not (isinstance(old, dict) and isinstance(new, dict)):
        yield path, change(name, old, new, is_harmless)
        return
    if path[-2:] == ("containers", defaults.MAIN) and (flags := list(_flag_changes(old, new))):
        yield from ((path, flag) for flag in flags)
        old, new = _without_flags(old), _without_flags(new)
    for key in dict.fromkeys((*new, *old)):
        yield from _differences(old.get(key), new.get(key), is_harmless, (*path, key))


def template_changes(old: Any, new: Any) -> Iterator[str]:
    """Yields what the user changed, from a pod template before and after."""
    uris = model_source.model_uri(old), model_source.model_uri(new)
    has_other_model = uris[0] != uris[1]
    has_other_adapters = model_source.adapter_uris(old) != model_source.adapter_uris(new)
    if has_other_model:
        yield change("model.uri", *uris, harmless.as_uri)
    if has_other_adapters:
        yield "model.lora.adapters changed"
    for path, words in _differences(old, new, harmless.in_pod_template):
        if not ((has_other_model or has_other_adapters) and model_source.follows_from_uris(path)):
            yield words


def _motor_config(data: Any, role: str) -> dict[str, Any]:
    """What a role reads at its start, with its engine's options named as flags."""
    try:
        config = meaning_of(without_live_keys(mapping(json.loads(mapping(data).get(CONFIG_KEY, "")))))
    except (TypeError, ValueError):
        return {}
    sections = {name: mapping(config.pop(keys.section, None)) for name, keys in motor.ENGINES.items()}
    own = sections.get(role, {})
    flags = {key.replace("_", "-"): value for key, value in mapping(own.pop("engine_config", None)).items()}
    return config | own | flags


def motor_changes(old: Any, new: Any, role: str) -> Iterator[str]:
    """From the data of Motor's ConfigMap, before and after."""
    configs = _motor_config(old, role), _motor_config(new, role)
    yield from (words for _, words in _differences(*configs, harmless.in_motor_config))
    if mapping(old).get(HOOKS_KEY) != mapping(new).get(HOOKS_KEY):
        yield "env.json changed"

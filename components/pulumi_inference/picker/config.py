"""Finds the config in a picker's pod spec."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from pulumi_inference.facts import kubelet
from pulumi_inference.facts.untyped import mappings
from pulumi_inference.reading import parsing

Config = dict[str, Any]
ReadConfigMap = Callable[[str], Mapping[str, str] | None]
_FLAG, _NO_VALUE = re.compile(r"--?([A-Za-z][-\w]*)(=|$)"), re.compile(r"--?([A-Za-z]|$)")
_SECONDS_OF = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_DURATION_PART = re.compile(r"([0-9]{1,12}(?:\.[0-9]{1,12})?)(ns|us|ms|s|m|h)")
_CAMEL_CASE = {"configText": "config-text", "configFile": "config-file"}


class UnreadableError(Exception):
    """Says why the config cannot be had."""


class MissingKeyError(UnreadableError):
    """The ConfigMap is known, and lacks the key. So the picker cannot read its config either."""


class GoFlag(NamedTuple):
    """A flag of a Go program, and the slice of the words that it takes up."""

    name: str
    value: str
    start: int
    stop: int


def go_flags(words: list[str]) -> Iterator[GoFlag]:
    """Yields the flags, which have one dash or two, and their value after `=` or as the next word."""
    for index, word in enumerate(words):
        if match := _FLAG.match(word):
            following = words[index + 1] if index + 1 < len(words) else "--"
            separate = not match[2] and not _NO_VALUE.match(following)
            value = following if separate else word[match.end() :]
            stop = index + 2 if separate else index + 1
            yield GoFlag(_CAMEL_CASE.get(match[1], match[1]), value, index, stop)


def flags_of(container: dict[str, Any]) -> dict[str, str]:
    """Returns the last value of each flag in a container's command and args."""
    return dict(_flags_in(*container.get("command", ()), *container.get("args", ())))


@lru_cache(maxsize=1024)
def _flags_in(*words: str) -> dict[str, str]:
    return {flag.name: kubelet.expanded(flag.value, {}) for flag in go_flags(list(words))}


def is_true(value: str) -> bool:
    """Reads a boolean flag as Go does. One without a value is true."""
    return value not in ("0", "f", "F", "false", "False", "FALSE")


def duration_seconds(text: str) -> float | None:
    """Reads a duration as Go does, such as `1h30m`. Returns None for any other text."""
    if text == "0":
        return 0
    if not re.fullmatch(f"({_DURATION_PART.pattern})+", text):
        return None
    return sum(float(number) * _SECONDS_OF[unit] for number, unit in _DURATION_PART.findall(text))


@lru_cache(maxsize=256)
def parse(text: str) -> Config:
    """Parses a config. The result is shared between callers, so it must not be changed."""
    documents, errors = parsing.parse(text)
    if errors:
        raise UnreadableError(f"the config is malformed: {errors[0]}")
    if not (documents and isinstance(documents[0], dict)):
        raise UnreadableError("the config is not a mapping")
    return documents[0]


def plugin_name(plugin: dict[str, Any]) -> str:
    """Returns the name by which a plugin is referred to: its own, or else its type."""
    return str(plugin.get("name") or plugin.get("type"))


def plugins_of(config: Config, *types: str) -> list[dict[str, Any]]:
    """Returns the declared plugins that have one of these types."""
    return [plugin for plugin in mappings(config.get("plugins")) if plugin.get("type") in types]


def _mounted_file(pod: dict[str, Any], container: dict[str, Any], file: str, read: ReadConfigMap) -> str:
    """Returns the text of a file that a container mounts from a ConfigMap."""
    path = PurePosixPath(file)
    mounts = [mount for mount in container.get("volumeMounts", ()) if path.is_relative_to(mount["mountPath"])]
    mount: dict[str, Any] = max(mounts, key=lambda mount: len(mount["mountPath"]), default={"name": None})
    config_maps = {volume["name"]: volume.get("configMap") for volume in pod.get("volumes", ())}
    volume = config_maps.get(mount["name"])
    if not (volume and volume.get("name")):
        raise UnreadableError(f"{file} comes from the image, or from a volume that is no ConfigMap")
    inside = str(mount.get("subPath", "") / path.relative_to(mount["mountPath"]))
    key = next((item["key"] for item in volume.get("items", ()) if item["path"] == inside), inside)
    data = read(volume["name"])
    if data is None:
        raise UnreadableError(f"the ConfigMap {volume['name']} is not stated in cluster.configMaps")
    if key not in data:
        raise MissingKeyError(f"the ConfigMap {volume['name']} has no key {key}")
    return data[key]


def config_text(pod: dict[str, Any], read: ReadConfigMap) -> str | None:
    """Returns the config that the picker's flags hold or name; None where they name none."""
    for container in pod.get("containers", ()):
        flags = flags_of(container)
        if "config-text" in flags:
            return flags["config-text"]
        if "config-file" in flags:
            return _mounted_file(pod, container, flags["config-file"], read)
    return None

"""The keys under `config` in a stack file or a project file, and typos in them."""

import re
from collections.abc import Iterator

from pulumi_inference.reading.errors import FieldPath, LocatedError, did_you_mean, nearest, wrong_type
from pulumi_inference.reading.files import Sourced

PROJECT = "inference"
NAMES = ("namespace", "settings", "services")
NAMESPACE, SETTINGS, SERVICES = OUR_KEYS = tuple(f"{PROJECT}:{name}" for name in NAMES)
CLUSTER_KEYS = ("kubernetes:kubeconfig", "kubernetes:context", "kubernetes:cluster")
_NEAR_MISS = 0.8
_PATH_PART = re.compile(r'\[([0-9]{1,9})\]|\["(.*?)"\]|([^.\[\]]+)')


def full_key(key: str, project: str) -> str:
    """Returns a key as `owner:name`. A bare key is the project's, and `a:config:b` an old form of `a:b`."""
    owner, _, name = key.replace(":config:", ":", 1).rpartition(":")
    return f"{owner or project}:{name}"


def split_path(key: str) -> tuple[str, FieldPath]:
    """Splits a project file's key, such as `inference:settings.images.vllm`, into a key and a path in it."""
    owner, _, name = key.rpartition(":")
    parts = [int(index) if index else quoted or plain for index, quoted, plain in _PATH_PART.findall(name)]
    return (f"{owner}:{parts[0]}", tuple(parts[1:])) if parts else (key, ())


def config_of(content: Sourced, problems: list[LocatedError]) -> Sourced:
    """Returns a file's `config` mapping, which may be empty."""
    for key in content.value:
        owner, _, name = full_key(key, "").rpartition(":")
        if nearest(owner or name, [PROJECT], 0.7) or nearest(name, NAMES, _NEAR_MISS):
            problems.append(content.problem("is not read outside `config`. Indent it", (key,)))
    config = content.at("config")
    if not isinstance(config.value, dict | None):
        problems.append(config.problem(wrong_type("a mapping", config.value)))
    return config if isinstance(config.value, dict) else config._replace(value={})


def misspelt_keys(stack: Sourced, shared: Sourced, project: str) -> Iterator[LocatedError]:
    """Yields the keys of both files that look meant for us and are not read. Others are left alone."""
    keys = [(stack, key, full_key(key, project)) for key in stack.value]
    keys += [(shared, key, split_path(full_key(key, project))[0]) for key in shared.value]
    stated = {full for _, _, full in keys}
    for config, key, full in keys:
        owner, _, name = full.rpartition(":")
        if owner == PROJECT:
            if name not in NAMES:
                yield config.problem(f"unknown key{did_you_mean(name, NAMES)}", (key,))
            continue
        meant = nearest(name, NAMES, _NEAR_MISS)
        is_misspelt = owner != project and nearest(owner, [PROJECT], _NEAR_MISS)
        is_related = PROJECT in owner.lower() or ":" not in key
        # Beside our own key, a similar one in the user's project is the user's.
        is_users_own = owner == project and f"{PROJECT}:{meant}" in stated
        if is_misspelt or (meant and is_related and not is_users_own):
            yield config.problem(f"is not read; did you mean '{PROJECT}:{meant or name}'?", (key,))


def repeated_keys(config: Sourced, project: str) -> Iterator[LocatedError]:
    """Yields the keys of ours that one file has in two spellings."""
    for wanted in OUR_KEYS:
        spellings = [key for key in config.value if full_key(key, project) == wanted]
        for key in spellings[1:]:
            message = f"is the same key as {spellings[0]}, and Pulumi takes only one. Join them"
            yield config.problem(message, (key,))

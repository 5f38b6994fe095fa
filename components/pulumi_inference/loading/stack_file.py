"""Reads `stacks/Pulumi.<stack>.yaml` as Pulumi does."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pulumi_inference.loading.adoptions import read_adoptions, records_folder
from pulumi_inference.loading.inputs import Inputs
from pulumi_inference.loading.lock import lock_path, read_lock
from pulumi_inference.reading import parsing
from pulumi_inference.reading.errors import LocatedError, did_you_mean, nearest, wrong_type
from pulumi_inference.reading.files import Source, Sourced, read_mapping, shown_name
from pulumi_inference.reading.placeholders import ENCRYPTED

PROJECT = "inference"
KEYS = ("namespace", "settings", "services")
_NEAR_MISS = 0.8


def stack_path(folder: Path, stack: str) -> Path:
    return folder / f"Pulumi.{stack.rpartition('/')[2]}.yaml"


def is_secure(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() == {"secure"}


def _split(key: str, project: str) -> tuple[str, str]:
    """Returns a key's owner and name. A bare key is the project's, and `a:config:b` an old form of `a:b`."""
    owner, _, name = key.replace(":config:", ":", 1).rpartition(":")
    return owner or project, name


def _keys_by_name(config: Sourced, project: str) -> dict[str, list[str]]:
    """Returns the keys under which the file states each of our three values."""
    return {name: [key for key in config.value if _split(key, project) == (PROJECT, name)] for name in KEYS}


def _misspelt_keys(config: Sourced, project: str) -> Iterator[LocatedError]:
    """Yields the keys that look meant for us and are not read. All others belong to someone else."""
    stated = _keys_by_name(config, project)
    for key in config.value:
        owner, name = _split(key, project)
        if owner == PROJECT:
            if name not in KEYS:
                yield config.problem(f"unknown key{did_you_mean(name, KEYS)}", (key,))
            continue
        meant = nearest(name, KEYS, _NEAR_MISS)
        is_misspelt = owner != project and nearest(owner, [PROJECT], _NEAR_MISS)
        is_related = PROJECT in owner.lower() or ":" not in key
        # Beside our own key, a similar one in the user's project is the user's.
        is_users_own = owner == project and meant and stated[meant]
        if is_misspelt or (meant and is_related and not is_users_own):
            yield config.problem(f"is not read; did you mean '{PROJECT}:{meant or name}'?", (key,))
    for first, *repeated in filter(None, stated.values()):
        for key in repeated:
            yield config.problem(f"is the same key as {first}, and Pulumi takes only one. Join them", (key,))


def read_config(file: Path, problems: list[LocatedError], project: str = PROJECT) -> Sourced:
    """Returns the `config` mapping of a stack file in the project of this name."""
    content = read_mapping(file, problems, parsing.AS_PULUMI)
    for key in content.value:
        owner, name = _split(key, "")
        if nearest(owner or name, [PROJECT], 0.7) or nearest(name, KEYS, _NEAR_MISS):
            problems.append(content.problem("is not read outside `config`. Indent it", (key,)))
    config = content.at("config")
    if not isinstance(config.value, dict | None):
        problems.append(config.problem(wrong_type("a mapping", config.value)))
    if not isinstance(config.value, dict):
        return Sourced({}, Source(shown_name(file)))
    problems += _misspelt_keys(config, project)
    return config


def _as_pulumi_passes(name: str, value: Any) -> Any:
    if name == "namespace":
        return str(value).lower() if isinstance(value, int) else value
    if isinstance(value, str):
        # `pulumi config set` stores structured values as JSON text.
        return next(iter(parsing.parse(value, json_only=True)[0]), value)
    return value


def stack_inputs(
    config: Sourced,
    folder: Path,
    problems: list[LocatedError],
    actual: Callable[[str, Any], Any],
    project: str = PROJECT,
) -> Inputs:
    """Returns the three keys. `actual` gives the value in force, from a key's name and the file's value."""
    values = {}
    for name, keys in _keys_by_name(config, project).items():
        stated = config.at(keys[0] if keys else f"{PROJECT}:{name}")
        if keys and stated.value in (None, ""):
            problems.append(stated.problem("has no value. Give it one, or remove the key"))
            values[name] = stated._replace(value=None)
        else:
            values[name] = stated._replace(value=actual(name, _as_pulumi_passes(name, stated.value)))
    services = values["services"]
    items = []
    if isinstance(services.value, list):
        items = [services.at(index) for index in range(len(services.value))]
    elif services.value is not None:
        problems.append(services.problem(wrong_type("a list", services.value)))
    elif not problems:
        # An absent key must not read as "no services": that would delete them all.
        problems.append(services.problem("is required; write [] for no services"))
    return Inputs(
        items, values["namespace"], values["settings"], folder, folder, problems, is_whole_stack=True
    )


def with_files_beside(inputs: Inputs, problems: list[LocatedError], stack: str, adopting: str) -> Inputs:
    """Adds what `adopt` and `lock` have left beside the stack file."""
    return inputs._replace(
        adoptions=read_adoptions(records_folder(inputs.folder, stack), adopting, problems),
        lock=read_lock(lock_path(inputs.folder, stack), problems),
    )


def project_name() -> str:
    """Returns the name of the project in the current folder."""
    return str(read_mapping(Path("Pulumi.yaml"), []).value.get("name", PROJECT))


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return ENCRYPTED if is_secure(value) else {key: _masked(item) for key, item in value.items()}
    return [_masked(item) for item in value] if isinstance(value, list) else value


def read_stack(folder: Path, stack: str, adopting: str = "") -> Inputs:
    """Reads a stack of the project in the current folder, without Pulumi. Encrypted values stay unknown."""
    project = project_name()
    problems: list[LocatedError] = []
    config = read_config(stack_path(folder, stack), problems, project)
    inputs = stack_inputs(config, folder, problems, lambda _, value: _masked(value), project)
    return with_files_beside(inputs, problems, stack, adopting)

"""A stack's config as Pulumi sees it: the stack file, over its ESC environments, over the project file.

https://github.com/pulumi/pulumi/blob/v3.125.0/sdk/go/common/workspace/config.go, mergeConfig
"""

import copy
import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pulumi_inference.loading import config_keys
from pulumi_inference.loading.adoptions import read_adoptions, records_folder
from pulumi_inference.loading.config_keys import CLUSTER_KEYS, NAMESPACE, OUR_KEYS, SERVICES, SETTINGS
from pulumi_inference.loading.inputs import Inputs
from pulumi_inference.loading.lock import lock_path, read_lock
from pulumi_inference.loading.project_file import Project
from pulumi_inference.reading import parsing
from pulumi_inference.reading.errors import FieldPath, LocatedError, wrong_type
from pulumi_inference.reading.files import Source, Sourced, read_mapping, shown_name
from pulumi_inference.reading.placeholders import ENCRYPTED

KEYS = (*OUR_KEYS, *CLUSTER_KEYS)
_DATE = re.compile(r"([0-9]{4})-0?([0-9]{1,2})-0?([0-9]{1,2})(?![0-9])")
_INTEGER_OR_BOOLEAN = re.compile(r"true|false|0|-?[1-9][0-9]{0,17}")


def is_secure(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() == {"secure"}


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return ENCRYPTED if is_secure(value) else {key: _masked(item) for key, item in value.items()}
    return [_masked(item) for item in value] if isinstance(value, list) else value


def _as_pulumi_passes(key: str, value: Any) -> Any:
    if value == "":
        return None
    if key not in (SETTINGS, SERVICES):
        return str(value).lower() if isinstance(value, int) else value
    if isinstance(value, str):
        # `pulumi config set` stores structured values as JSON text.
        return next(iter(parsing.parse(value, json_only=True)[0]), value)
    return value


def _is_same_date(in_file: Any, actual: Any) -> bool:
    """Tells whether Pulumi has read a bare date as a timestamp, which it then formats in its own way."""
    written, passed = _DATE.match(str(in_file)), _DATE.match(str(actual))
    return bool(written and passed and written.groups() == passed.groups())


def _reconciled(in_file: Any, actual: Any, as_secret: Callable[[Any], Any] | None) -> Any:
    """Adds to Pulumi's value what only the file still has: nulls, dates, and which values are secrets."""
    if is_secure(in_file):
        return as_secret(actual) if as_secret else in_file
    if isinstance(in_file, dict) and isinstance(actual, dict):
        nulls = {key: None for key, value in in_file.items() if value is None and not actual.get(key)}
        return {key: _reconciled(in_file.get(key), value, as_secret) for key, value in actual.items()} | nulls
    if isinstance(in_file, list) and isinstance(actual, list) and len(in_file) == len(actual):
        return [_reconciled(one, other, as_secret) for one, other in zip(in_file, actual, strict=True)]
    is_same = str(in_file).lower() == str(actual).lower()
    return in_file if is_same or _is_same_date(in_file, actual) else actual


def _insert(container: Any, path: FieldPath, value: Any) -> bool:
    """Sets a value unless it is there already, and returns whether it did. Raises LookupError."""
    part: Any = path[0]
    rest = path[1:]
    if not isinstance(container, list if isinstance(part, int) else dict):
        raise LookupError(part)
    is_new = part == len(container) if isinstance(container, list) else part not in container
    if is_new:
        item = value if not rest else [] if isinstance(rest[0], int) else {}
        if isinstance(container, list):
            container.append(item)
        else:
            container[part] = item
    # A YAML alias may share the item with another place.
    container[part] = copy.copy(container[part])
    return _insert(container[part], rest, value) if rest else is_new


@dataclass
class StackConfig:
    """The keys that we read, each with the place where it is written."""

    name: str
    project: Project
    file: Path
    folder: Path
    """What the stack's paths are relative to. It holds the lock file and the adoption records."""
    own: Sourced
    """The stack file's `config`."""
    environment: Sourced
    """The stack file's `environment`, which only Pulumi can open."""
    has_passphrase: bool
    problems: list[LocatedError]
    values: dict[str, Sourced] = field(default_factory=dict)

    def get(self, key: str) -> Sourced:
        """Returns a key's value. An absent one is None, and is located in the stack file."""
        return self.values.get(key) or self.own.at(key)._replace(value=None)

    def is_in_stack_file(self, key: str) -> bool:
        return key in self.values and self.values[key].source is self.own.source

    def reject_secret_from_environment(self, key: str) -> bool:
        """For a key that Pulumi calls secret: adds an error, and returns true, if the secret is ESC's."""
        value = self.get(key).value
        if is_rejected := bool(self.environment.value and _masked(value) == value):
            message = (
                f"puts a secret into {key}. Pulumi does not say which value it is, so it would be stored in "
                "clear. Refer to a Kubernetes Secret, or use `pulumi config set --secret --path`"
            )
            self.problems.append(self.environment.problem(message))
        return is_rejected

    def set_actual(self, key: str, text: str | None, as_secret: Callable[[Any], Any] | None = None) -> None:
        """Takes the text that Pulumi has for a key. `as_secret` wraps each value that the file encrypts."""
        stated, actual = self.get(key), _as_pulumi_passes(key, text)
        if self.environment.value and _reconciled(stated.value, actual, None) != stated.value:
            source = Source(f"{shown_name(self.file)} with its ESC environments")
            stated = Sourced(stated.value if self.is_in_stack_file(key) else None, source, 0, ("config", key))
        self.values[key] = stated._replace(value=_reconciled(stated.value, actual, as_secret))

    def inputs(self, adopting: str = "") -> Inputs:
        """Returns our three keys, with the lock file and the adoption records. Encrypted values are masked.

        :param adopting: The service that `adopt` is taking over.
        """
        problems = list(self.problems)
        namespace, settings, services = (
            self.get(key)._replace(value=_masked(self.get(key).value))
            for key in (NAMESPACE, SETTINGS, SERVICES)
        )
        items = []
        if isinstance(services.value, list):
            items = [services.at(index) for index in range(len(services.value))]
        elif services.value is not None:
            problems.append(services.problem(wrong_type("a list", services.value)))
        elif not problems:
            # An absent key must not read as "no services": that would delete them all.
            problems.append(services.problem("is required; write [] for no services"))
        adoptions = read_adoptions(records_folder(self.folder, self.name), adopting, problems)
        lock = read_lock(lock_path(self.folder, self.name), problems)
        return Inputs(
            items,
            namespace,
            settings,
            self.folder,
            self.folder,
            problems,
            is_whole_stack=True,
            adoptions=adoptions,
            lock=lock,
        )


def _add_project_path(config: StackConfig, key: str, path: FieldPath, entry: Sourced) -> None:
    """Sets one field of a key's value, unless the stack has it."""
    value = entry.value
    if isinstance(value, str) and _INTEGER_OR_BOOLEAN.fullmatch(value):
        value = json.loads(value)
    root = config.values.get(key) or config.project.config.at(key)
    holder = {key: root.value} if key in config.values else {}
    try:
        if _insert(holder, (key, *path), value):
            root.source.inserted[(*root.prefix, *path)] = entry
    except LookupError:
        config.problems.append(entry.problem(f"is a path that does not fit the value of {key}"))
    config.values[key] = root._replace(value=holder[key])


def read_config(project: Project, stack: str, file: Path, problems: list[LocatedError]) -> StackConfig:
    """Reads a stack file, which need not exist, and adds the project's values for the keys that it lacks."""
    content = Sourced({}, Source(shown_name(file)))
    if os.path.lexists(file):
        content = read_mapping(file, problems, parsing.AS_PULUMI)
    own = config_keys.config_of(content, problems)
    environment, has_passphrase = content.at("environment"), "encryptionsalt" in content.value
    config = StackConfig(stack, project, file, file.parent, own, environment, has_passphrase, problems)
    problems += config_keys.misspelt_keys(own, project.config, project.name)
    for one in (own, project.config):
        problems += config_keys.repeated_keys(one, project.name)
    for written, value in own.value.items():
        if (key := config_keys.full_key(written, project.name)) in KEYS and key not in config.values:
            if key in OUR_KEYS and value in (None, ""):
                problems.append(own.problem("has no value. Give it one, or remove the key", (written,)))
            config.values[key] = own.at(written)._replace(value=_as_pulumi_passes(key, value))
    for written in sorted(project.config.value):
        key, path = config_keys.split_path(config_keys.full_key(written, project.name))
        if key not in KEYS:
            continue
        entry = project.value_of(written, problems)
        if entry.value is not None and path:
            _add_project_path(config, key, path, entry)
        elif entry.value is not None:
            config.values.setdefault(key, entry._replace(value=_as_pulumi_passes(key, entry.value)))
    return config

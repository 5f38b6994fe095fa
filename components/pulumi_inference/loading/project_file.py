"""Reads `Pulumi.yaml`: where the stack files are, and the config that all stacks share.

https://github.com/pulumi/pulumi/blob/v3.125.0/sdk/go/common/workspace/project.go
https://github.com/pulumi/pulumi/blob/v3.125.0/sdk/go/common/workspace/paths.go
"""

import os
from pathlib import Path
from typing import NamedTuple

from pulumi_inference.loading.config_keys import PROJECT, config_of
from pulumi_inference.reading import parsing
from pulumi_inference.reading.errors import LocatedError, wrong_type
from pulumi_inference.reading.files import Source, Sourced, read_mapping

DEFAULT_FOLDER = Path("stacks")
"""Holds the stack files where there is no project file."""
_FILE_NAMES = ("Pulumi.json", "Pulumi.yaml", "Pulumi.yml")
_ATTRIBUTES = {"type", "items", "description", "secret", "default", "value"}


class Project(NamedTuple):
    """A Pulumi project."""

    name: str
    file: Path
    stack_folder: Path
    config: Sourced

    def stack_file(self, stack: str) -> Path:
        """A stack file has the project file's extension."""
        return self.stack_folder / f"Pulumi.{stack.rpartition('/')[2]}{self.file.suffix}"

    def value_of(self, key: str, problems: list[LocatedError]) -> Sourced:
        """Returns the value of a key of `config`, which is None for a mere declaration."""
        entry = self.config.at(key)
        if not isinstance(entry.value, dict):
            if entry.value is None:
                problems.append(entry.problem("has no value. Give it one, or remove the key"))
            return entry
        given = [name for name in ("value", "default") if entry.value.get(name) is not None]
        is_foreign = ":" in key and not key.startswith(f"{self.name}:")
        if entry.value.keys() - _ATTRIBUTES:
            problem = "in a project file, Pulumi takes a mapping only under `value`"
        elif len(given) == 2:
            problem = "has both `value` and `default`, and Pulumi takes only one"
        elif is_foreign and (given != ["value"] or "type" in entry.value):
            problem = f"is no key of the project {self.name}, so it needs `value`, and no `default` or `type`"
        else:
            return entry.at(given[0] if given else "value")
        problems.append(entry.problem(problem))
        return entry._replace(value=None)


def read_project(problems: list[LocatedError]) -> Project:
    """Reads the project in the current folder, or the nearest one above it."""
    folders = (Path(*[".."] * depth) for depth in range(len(Path.cwd().parts)))
    files = (folder / name for folder in folders for name in _FILE_NAMES)
    if not (file := next(filter(os.path.isfile, files), None)):
        return Project(PROJECT, Path("Pulumi.yaml"), DEFAULT_FOLDER, Sourced({}, Source("Pulumi.yaml")))
    content = read_mapping(file, problems, parsing.AS_PULUMI)
    if not (problems or content.value.get("name")):
        problems.append(content.problem("is required", ("name",)))
    folder = content.at("stackConfigDir")
    if isinstance(content.value.get("config"), str) and folder.value is None:
        # The older name of stackConfigDir.
        folder, content = content.at("config"), content._replace(value=content.value | {"config": None})
    if not isinstance(folder.value, str | None):
        problems.append(folder.problem(wrong_type("text", folder.value)))
    stack_folder = Path(os.path.normpath(f"{file.parent}/{folder.value or ''}"))
    return Project(str(content.value.get("name", PROJECT)), file, stack_folder, config_of(content, problems))

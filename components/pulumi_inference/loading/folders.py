"""Lists the files of a folder of services, and accounts for each one that is not read."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from pulumi_inference.reading.errors import InvalidInputError, LocatedError, some_of
from pulumi_inference.reading.files import read_text, shown_name

_SUFFIXES = (".yaml", ".yml", ".json")
# Prose and programs may quote a service without being one.
_QUOTING_SUFFIXES = (".md", ".rst", ".adoc", ".html", ".ipynb", ".py", ".sh")
_SIGN_OF_A_SERVICE = re.compile(r"""kind["']?: *["']?LLMInferenceService|motor_deploy_config["']? *:""")


@dataclass
class Listing:
    """What a folder holds, with all folders below it."""

    files: list[Path] = field(default_factory=list)
    """The YAML and JSON files."""
    others: list[Path] = field(default_factory=list)
    """Hidden files and folders, and files of other types."""
    problems: list[LocatedError] = field(default_factory=list)
    _visited: set[Path] = field(default_factory=set)

    def add_folder(self, folder: Path) -> None:
        # Links can lead to one folder twice, or in a circle.
        if folder.resolve() in self._visited:
            return
        self._visited.add(folder.resolve())
        try:
            for path in sorted(folder.iterdir()):
                self._add(path)
        except OSError as error:
            self._refuse(folder, f"cannot be read: {error.strerror}")

    def _add(self, path: Path) -> None:
        if path.name.startswith("."):
            self.others.append(path)
        elif path.is_dir():
            self.add_folder(path)
        elif not path.exists():
            self._refuse(path, f"is a link to {path.readlink()}, which does not exist")
        elif path.is_file() and path.suffix.lower() in _SUFFIXES:
            self.files.append(path)
        elif _holds_a_service(path):
            self._refuse(
                path,
                f"holds a service, but a folder reads only {', '.join(_SUFFIXES)}. "
                "Rename it, or start its name with a dot to leave it out",
            )
        else:
            self.others.append(path)

    def _refuse(self, path: Path, message: str) -> None:
        self.problems.append(LocatedError(shown_name(path), "", message))

    def passed_over(self, folder: Path) -> list[LocatedError]:
        """Returns one line that names what was not read, if there is anything."""
        names = [str(path.relative_to(folder)) for path in self.others]
        return [LocatedError(shown_name(folder), "", f"passed over {some_of(names, 20)}")] if names else []


def _holds_a_service(file: Path) -> bool:
    if not file.is_file() or file.suffix.lower() in _QUOTING_SUFFIXES:
        return False
    try:
        return _SIGN_OF_A_SERVICE.search(read_text(file)) is not None
    except InvalidInputError:
        return False

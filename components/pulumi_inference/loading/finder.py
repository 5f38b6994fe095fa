"""Finds the documents of a stack's items, in files and folders.

A service that goes unread leaves the plan, and an update then deletes it. So whatever looks like a service
and is not read as one is an error.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from pulumi_inference.ascend.motor import DEPLOY
from pulumi_inference.facts.untyped import dig
from pulumi_inference.loading.folders import Listing
from pulumi_inference.loading.kserve import Configs
from pulumi_inference.reading.errors import LocatedError, did_you_mean, nearest, shown, wrong_type
from pulumi_inference.reading.files import Sourced, read_documents, read_mapping, shown_name

SERVICE, CONFIG = "LLMInferenceService", "LLMInferenceServiceConfig"
_STORAGE_CONTAINER = "ClusterStorageContainer"
_KSERVE_GROUP = "serving.kserve.io"
# https://github.com/kserve/kserve/tree/v0.20.0/pkg/apis/serving
_OTHER_KSERVE_KINDS = (
    *("InferenceService", "InferenceGraph", "TrainedModel", "ServingRuntime", "ClusterServingRuntime"),
    *("LocalModelCache", "LocalModelNamespaceCache", "LocalModelNode", "LocalModelNodeGroup"),
)
_ENV_FILE = "env.json"
_NO_SERVICE = f"holds no service: no {SERVICE}, no {CONFIG} and no Motor config"
_ITEM_KEYS = {"file": str, "patch": dict, "env": dict, "document": dict}


class Entry(NamedTuple):
    """A service's document, with what its item in the stack adds."""

    document: Sourced
    patch: Sourced | None
    env: Sourced | None
    folder: Path


class _Place(NamedTuple):
    """Where a document was found."""

    folder: Path
    patch: Sourced | None = None
    env: Sourced | None = None
    in_file: bool = False
    in_folder: bool = False


def _objects_in(document: Sourced) -> list[Sourced]:
    """Returns the document itself, or the items of a list such as `kubectl get -o yaml` prints."""
    if str(dig(document.value, "kind")).endswith("List") and "items" in document.value:
        document = document.at("items")
    if not isinstance(document.value, list):
        return [] if document.value is None else [document]
    return [item for index in range(len(document.value)) for item in _objects_in(document.at(index))]


def _is_of_kserve(value: Any) -> bool:
    return str(dig(value, "apiVersion")).startswith(f"{_KSERVE_GROUP}/")


@dataclass
class Finder:
    """Collects the services and configs of a stack."""

    entries: list[Entry] = field(default_factory=list)
    configs: Configs = field(default_factory=Configs)
    storage_containers: list[Sourced] = field(default_factory=list)
    problems: list[LocatedError] = field(default_factory=list)
    notes: list[LocatedError] = field(default_factory=list)
    """The documents that are not deployed."""
    passed_over: list[LocatedError] = field(default_factory=list)
    """The files of folders that were not read."""
    _config_count: int = 0
    _files: dict[Path, list[Sourced]] = field(default_factory=dict)

    def add_item(self, item: Sourced, folder: Path) -> None:
        """Adds one item of `inference:services`. Its `file` is relative to the folder."""
        if not isinstance(item.value, dict):
            self.problems.append(item.problem(wrong_type("a document or {file: PATH}", item.value)))
        elif item.value.keys() & {"kind", "apiVersion", "spec", DEPLOY}:
            self._add_inline(item, _Place(folder))
        elif problems := _reference_problems(item):
            self.problems += problems
        else:
            self._add_reference(item, folder)

    def _add_reference(self, item: Sourced, folder: Path) -> None:
        patch, env = (item.at(key) if item.value.get(key) is not None else None for key in ("patch", "env"))
        services, failures = len(self.entries), len(self.problems)
        if "document" in item.value:
            self._add_inline(item.at("document"), _Place(folder, patch, env))
        else:
            self._add_path(folder / item.value["file"], _Place(folder, patch, env))
        if len(self.problems) == failures:
            new = self.entries[services:]
            if patch and patch.value and not new:
                self.problems.append(patch.problem("has no service to apply to"))
            if env and not any(DEPLOY in entry.document.value for entry in new):
                self.problems.append(env.problem("goes only with a Motor user_config.json"))

    def _add_inline(self, document: Sourced, place: _Place) -> None:
        if not (objects := _objects_in(document)):
            self.problems.append(document.problem(_NO_SERVICE))
        for one in objects:
            self._add_document(one, place)

    def _add_path(self, path: Path, place: _Place) -> None:
        """Adds a file or a folder that the user named. It must yield a service or a config."""
        before = self._counts()
        if path.is_dir():
            self._add_folder(path, place)
        elif _is_env_file(path):
            return
        else:
            self._add_file(path, place)
        if self._counts() == before:
            self.problems.append(LocatedError(shown_name(path), "", _NO_SERVICE))

    def _counts(self) -> tuple[int, int, int]:
        return len(self.entries), self._config_count, len(self.problems)

    def _add_folder(self, folder: Path, place: _Place) -> None:
        listing = Listing()
        listing.add_folder(folder)
        self.problems += listing.problems
        self.passed_over += listing.passed_over(folder)
        for file in listing.files:
            if file.name != _ENV_FILE:
                self._add_file(file, place._replace(in_folder=True))

    def _add_file(self, file: Path, place: _Place) -> None:
        failures = len(self.problems)
        if file not in self._files:
            documents = read_documents(file, self.problems)
            self._files[file] = [item for document in documents for item in _objects_in(document)]
        if not self._files[file] and len(self.problems) == failures:
            message = "holds no document, as after a failed export. To remove its services, remove the file"
            self.problems.append(LocatedError(shown_name(file), "", message))
        for document in self._files[file]:
            self._add_document(document, place._replace(folder=file.parent, in_file=True))

    def _add_document(self, document: Sourced, place: _Place) -> None:
        value, kind = document.value, dig(document.value, "kind")
        if isinstance(value, dict) and DEPLOY in value:
            env = place.env or (self._env_beside(document, place.folder) if place.in_file else None)
            self.entries.append(Entry(document, place.patch, env, place.folder))
        elif kind == SERVICE:
            self.entries.append(Entry(document, place.patch, None, place.folder))
        elif kind == CONFIG:
            self._config_count += 1
            self.problems += filter(None, [self.configs.add(document)])
        elif kind == _STORAGE_CONTAINER:
            self._config_count += 1
            self.storage_containers.append(document)
        elif not isinstance(kind, str):
            self._add_document_without_kind(document, place)
        elif kind not in _OTHER_KSERVE_KINDS and (_is_of_kserve(value) or nearest(kind, [SERVICE], 0.85)):
            meant = nearest(kind, (SERVICE, CONFIG)) or SERVICE
            self.problems.append(document.problem(f"unknown kind; did you mean {meant!r}?", ("kind",)))
        else:
            name = dig(value, "metadata", "name")
            self.notes.append(document.problem(f"{kind} {shown(name)} is not deployed: apply it yourself"))

    def _add_document_without_kind(self, document: Sourced, place: _Place) -> None:
        value = document.value
        message = f"is neither a Kubernetes object with a kind nor a Motor config with {DEPLOY}"
        if not isinstance(value, dict):
            self.problems.append(document.problem(message))
        elif misspelt := nearest(DEPLOY, value, cutoff=0.8):
            self.problems.append(document.problem(f"unknown key; did you mean {DEPLOY!r}?", (misspelt,)))
        else:
            is_part_of_motors = any(key.startswith("motor_engine_") and "config" in key for key in value)
            looks_like_ours = _is_of_kserve(value) or dig(value, "spec", "model") or is_part_of_motors
            # A folder may hold other mappings, such as a model's config.json.
            is_harmless = place.in_folder and not looks_like_ours
            (self.notes if is_harmless else self.problems).append(document.problem(message))

    def _env_beside(self, config: Sourced, folder: Path) -> Sourced | None:
        if (folder / _ENV_FILE).exists():
            return read_mapping(folder / _ENV_FILE, self.problems)
        self.notes.append(
            config.problem(f"has no {_ENV_FILE} beside it; Motor needs CANN_INSTALL_PATH from there")
        )
        return None


def _is_env_file(file: Path) -> bool:
    """Tells whether this is Motor's `env.json`, which is read together with the config beside it."""
    return file.name == _ENV_FILE and file.with_name("user_config.json").exists()


def _reference_problems(item: Sourced) -> list[LocatedError]:
    """Returns what is wrong with an item of the form `{file, patch}`."""
    problems = []
    for key, value in item.value.items():
        if key not in _ITEM_KEYS:
            problems.append(item.problem(f"unknown key{did_you_mean(key, _ITEM_KEYS)}", (key,)))
        elif key in ("file", "document") and value in (None, ""):
            problems.append(item.problem("has no value", (key,)))
        elif not isinstance(value, _ITEM_KEYS[key] | None):
            problems.append(item.problem(wrong_type("text" if key == "file" else "a mapping", value), (key,)))
    if not problems and ("file" in item.value) == ("document" in item.value):
        problems.append(item.problem("give a whole document, or exactly one of file and document"))
    return problems

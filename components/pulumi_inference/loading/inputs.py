"""Finds the services in files, folders and stack keys, and validates all of them together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from pulumi_inference.facts import labels, names
from pulumi_inference.facts.untyped import dig
from pulumi_inference.loading.kserve import Configs, load_kserve
from pulumi_inference.loading.motor import load_motor
from pulumi_inference.loading.services import Loaded, MotorService, Service, logical_name_clashes
from pulumi_inference.reading.errors import (
    FieldError,
    InvalidInputError,
    LocatedError,
    did_you_mean,
    nearest,
    shown,
    wrong_type,
)
from pulumi_inference.reading.files import Source, Sourced, read_documents, read_mapping, shown_name
from pulumi_inference.reading.merge import merge
from pulumi_inference.spec.ascend.user_config import DEPLOY, node_ports
from pulumi_inference.spec.base import validate
from pulumi_inference.spec.settings import Settings, settings_rules

SERVICE, CONFIG = "LLMInferenceService", "LLMInferenceServiceConfig"
_SUFFIXES = (".yaml", ".yml", ".json")
_ENV_FILE = "env.json"


@dataclass(frozen=True)
class Inputs:
    """The three stack keys, however they were given."""

    services: Sequence[Sourced]
    """Each a whole document, or `{file, patch}`."""
    namespace: Sourced
    settings: Sourced
    folder: Path = Path()
    """What `file` is relative to."""
    settings_folder: Path = Path()
    problems: Sequence[LocatedError] = ()
    """What went wrong while these were read."""


class _Entry(NamedTuple):
    """A service's document, with what its item in the stack adds."""

    document: Sourced
    patch: Sourced | None
    env: Sourced | None
    folder: Path


@dataclass
class _Finder:
    """Collects the documents of a stack's items."""

    entries: list[_Entry] = field(default_factory=list)
    configs: Configs = field(default_factory=Configs)
    problems: list[LocatedError] = field(default_factory=list)
    notes: list[LocatedError] = field(default_factory=list)
    _files: dict[Path, list[Sourced]] = field(default_factory=dict)

    def item(self, item: Sourced, folder: Path) -> None:
        if not isinstance(item.value, dict):
            self.problems.append(item.problem(wrong_type("a document or {file: PATH}", item.value)))
        elif item.value.keys() & {"kind", "apiVersion", "spec", DEPLOY}:
            self._document(item, None, None, folder)
        else:
            self._reference(item, folder)

    def _reference(self, item: Sourced, folder: Path) -> None:
        wanted = {"file": str, "patch": dict, "env": dict, "document": dict}
        problems = [
            item.problem(f"unknown key{did_you_mean(key, wanted)}", (key,))
            if key not in wanted
            else item.problem(wrong_type("text" if key == "file" else "a mapping", value), (key,))
            for key, value in item.value.items()
            if key not in wanted or not isinstance(value, wanted[key] | None)
        ]
        if not problems and ("file" in item.value) == ("document" in item.value):
            problems.append(item.problem("give a whole document, or exactly one of file and document"))
        self.problems += problems
        if problems:
            return
        patch, env = (item.at(key) if item.value.get(key) is not None else None for key in ("patch", "env"))
        services, failures = len(self.entries), len(self.problems)
        if "document" in item.value:
            self._document(item.at("document"), patch, env, folder)
        else:
            self._path(folder / (item.value["file"] or "\0"), patch, env)
        if len(self.problems) == failures:
            new = self.entries[services:]
            if patch and patch.value and not new:
                self.problems.append(patch.problem("has no service to apply to"))
            if env and not any(DEPLOY in entry.document.value for entry in new):
                self.problems.append(env.problem("goes only with a Motor user_config.json"))

    def _path(self, path: Path, patch: Sourced | None, env: Sourced | None) -> None:
        files = list(_files_in(path)) if path.is_dir() else [path]
        if not files:
            self.problems.append(LocatedError(shown_name(path), "", "holds no YAML or JSON file"))
        for file in files:
            before = len(self.problems)
            if file not in self._files:
                self._files[file] = read_documents(file, self.problems)
            if not self._files[file] and len(self.problems) == before:
                # Read as "no services", a file that a failed export left empty would delete them.
                empty = LocatedError(shown_name(file), "", "holds no document")
                (self.problems if file == path else self.notes).append(empty)
            for document in self._files[file]:
                if not (
                    file.name == _ENV_FILE and (len(files) > 1 or file.with_name("user_config.json").exists())
                ):
                    self._document(document, patch, env, file.parent, in_file=True, in_folder=file != path)

    def _document(
        self,
        document: Sourced,
        patch: Sourced | None,
        env: Sourced | None,
        folder: Path,
        *,
        in_file: bool = False,
        in_folder: bool = False,
    ) -> None:
        value = document.value
        kind, api_version = dig(value, "kind"), str(dig(value, "apiVersion"))
        items = dig(value, "items")
        if isinstance(value, list) or (str(kind).endswith("List") and isinstance(items, list)):
            listed = document if isinstance(value, list) else document.at("items")
            for index, item in enumerate(listed.value):
                if item is not None:
                    self._document(listed.at(index), patch, env, folder, in_file=in_file, in_folder=in_folder)
        elif isinstance(value, dict) and DEPLOY in value:
            if in_file and env is None:
                env = self._env_beside(document, folder)
            self.entries.append(_Entry(document, patch, env, folder))
        elif kind == SERVICE:
            self.entries.append(_Entry(document, patch, None, folder))
        elif kind == CONFIG:
            self.problems += filter(None, [self.configs.add(document)])
        elif not isinstance(kind, str):
            message = f"is neither a Kubernetes object with a kind nor a Motor config with {DEPLOY}"
            # A folder may hold anything, but not a service that has lost its kind.
            lenient = in_folder and not api_version.startswith(labels.KSERVE_PREFIX)
            (self.notes if lenient else self.problems).append(document.problem(message))
        elif (
            api_version.startswith(labels.KSERVE_PREFIX)
            and kind != "InferenceService"
            and (meant := nearest(kind, (SERVICE, CONFIG), cutoff=0.85))
        ):
            self.problems.append(document.problem(f"unknown kind; did you mean {meant!r}?", ("kind",)))
        else:
            name = dig(value, "metadata", "name")
            self.notes.append(document.problem(f"{kind} {shown(name)} is not deployed: apply it yourself"))

    def _env_beside(self, config: Sourced, folder: Path) -> Sourced | None:
        if (folder / _ENV_FILE).exists():
            return read_mapping(folder / _ENV_FILE, self.problems)
        self.notes.append(
            config.problem(f"has no {_ENV_FILE} beside it; Motor needs CANN_INSTALL_PATH from there")
        )
        return None


def _files_in(folder: Path) -> Iterator[Path]:
    for file in sorted(folder.rglob("*")):
        hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
        if file.suffix.lower() in _SUFFIXES and not hidden and file.is_file():
            yield file


def _load_settings(inputs: Inputs, problems: list[LocatedError]) -> Settings:
    stated = inputs.settings
    settings, field_errors = validate(
        Settings, merge({}, {} if stated.value is None else stated.value), settings_rules
    )
    problems += [stated.problem(field_error.message, field_error.path) for field_error in field_errors]
    settings = settings or Settings()
    models = dict(settings.models)
    for name, facts in models.items():
        if facts.config_file:
            stored = read_mapping(inputs.settings_folder / facts.config_file, problems).value
            models[name] = facts.model_copy(update={"config": stored | facts.config})
    return settings.model_copy(update={"models": models})


def _set_clashes(services: list[Service]) -> Iterator[LocatedError]:
    namespaces: dict[str, Service] = {}
    ports: dict[int, str] = {}
    for service in services:
        if not isinstance(service, MotorService):
            continue
        if (other := namespaces.setdefault(service.namespace, service)) is not service:
            message = f"the namespace already holds the set of {other.name!r}; Motor's names allow only one"
            yield service.locate(FieldError(service.motor.origin((DEPLOY, "job_id")), message))
        for path, port in node_ports(service.motor.config):
            owner = f"{path[2]} of {service.key}"
            if ports.setdefault(port, owner) != owner:
                message = f"the NodePort {port} is taken by {ports[port]}; set another, or the type ClusterIP"
                yield service.locate(FieldError(service.motor.origin(path), message))


def load(inputs: Inputs) -> Loaded:
    """Loads a stack's services. Raises InvalidInputError with every problem of every file."""
    finder = _Finder(problems=list(inputs.problems))
    problems = finder.problems
    settings = _load_settings(inputs, problems)
    namespace = "default" if inputs.namespace.value is None else inputs.namespace.value
    if not (isinstance(namespace, str) and names.DNS_LABEL.fullmatch(namespace)):
        problems.append(
            inputs.namespace.problem(f"{shown(namespace)} is not a namespace: up to 63 of a-z, 0-9 and -")
        )
        namespace = "default"
    for item in inputs.services:
        finder.item(item, inputs.folder)
    services: list[Service] = []
    service: Service
    for document, patch, env, folder in finder.entries:
        try:
            if DEPLOY in document.value:
                service = load_motor(document, patch, env, folder)
            else:
                service = load_kserve(document, patch, folder, finder.configs, namespace, settings)
            services.append(service if settings.wait else replace(service, waits=False))
        except InvalidInputError as error:
            problems += error.problems
    problems += _set_clashes(services)
    problems += logical_name_clashes(services)
    if problems:
        raise InvalidInputError(problems)
    unused = [
        config.problem("no service names this config in baseRefs") for config in finder.configs.unused()
    ]
    return Loaded(settings, services, finder.notes + unused)


def from_argument(value: Any, name: str) -> Sourced:
    """A value that stands in no file: an argument or an option."""
    return Sourced(value, Source(name))

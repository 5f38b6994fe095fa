"""Validates the settings and the services of a stack, all of them together.

Motor's models take time to define, so here and in `kserve.py` they are imported only for Ascend.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from pulumi_inference.ascend.motor import DEPLOY
from pulumi_inference.facts import names
from pulumi_inference.loading.adoptions import Adoption
from pulumi_inference.loading.finder import Finder
from pulumi_inference.loading.kserve import load_kserve
from pulumi_inference.loading.lock import LockFile
from pulumi_inference.loading.services import Loaded, MotorService, Service, logical_name_clashes
from pulumi_inference.loading.storage_containers import load_storage_containers, unused_storage_containers
from pulumi_inference.reading.errors import (
    InvalidInputError,
    LocatedError,
    shown,
)
from pulumi_inference.reading.files import Source, Sourced, read_mapping
from pulumi_inference.reading.merge import merge
from pulumi_inference.spec.base import validate
from pulumi_inference.spec.settings import Settings, settings_rules


class Inputs(NamedTuple):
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
    is_whole_stack: bool = False
    adoptions: Mapping[str, Adoption] = {}
    """By `namespace/name`."""
    lock: LockFile | None = None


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


def load(inputs: Inputs) -> Loaded:
    """Loads a stack's services. Raises InvalidInputError with every problem of every file."""
    finder = Finder(problems=list(inputs.problems))
    problems = finder.problems
    settings = _load_settings(inputs, problems)
    namespace = "default" if inputs.namespace.value is None else inputs.namespace.value
    if not (isinstance(namespace, str) and names.DNS_LABEL.fullmatch(namespace)):
        problems.append(
            inputs.namespace.problem(f"{shown(namespace)} is not a namespace: up to 63 of a-z, 0-9 and -")
        )
        namespace = "default"
    for item in inputs.services:
        finder.add_item(item, inputs.folder)
    found = load_storage_containers(finder.storage_containers, problems, finder.notes)
    storage_containers = [one.spec for one in found]
    locked = inputs.lock.models if inputs.lock else None
    services: list[Service] = []
    service: Service
    for document, patch, env, folder in finder.entries:
        try:
            if DEPLOY in document.value:
                from pulumi_inference.ascend.loading.files import load_motor

                service = load_motor(document, patch, env, folder)
            else:
                service = load_kserve(
                    document, patch, folder, finder.configs, namespace, settings, storage_containers
                )
            is_protected = settings.protect if service.is_protected is None else service.is_protected
            waits, adoption = service.waits and settings.wait, inputs.adoptions.get(service.key)
            service = replace(service, waits=waits, is_protected=is_protected, adoption=adoption, lock=locked)
            if isinstance(service, MotorService) and adoption and adoption.record.keep_pods:
                service = replace(service, motor=service.motor._replace(is_adopted=True))
            services.append(service)
        except InvalidInputError as error:
            problems += error.problems
    if any(isinstance(service, MotorService) for service in services):
        from pulumi_inference.ascend.loading.files import set_clashes

        problems += set_clashes(services)
    problems += logical_name_clashes(services)
    if problems:
        raise InvalidInputError(problems)
    unused = [
        config.problem("no service names this config in baseRefs") for config in finder.configs.unused()
    ]
    unused += unused_storage_containers(found, services)
    if inputs.lock:
        unused += inputs.lock.unused_entries({uri for service in services for uri in service.uris.values()})
    listed = {service.key for service in services}
    unused += [
        LocatedError(adoption.file, "", f"the stack has no service {key}. Delete this folder")
        for key, adoption in inputs.adoptions.items()
        if key not in listed
    ]
    return Loaded(
        settings,
        services,
        finder.notes + unused,
        finder.passed_over,
        locate_setting=inputs.settings.problem,
        settings_folder=inputs.settings_folder,
        is_whole_stack=inputs.is_whole_stack,
    )


def from_argument(value: Any, name: str) -> Sourced:
    """A value that stands in no file: an argument or an option."""
    return Sourced(value, Source(name))

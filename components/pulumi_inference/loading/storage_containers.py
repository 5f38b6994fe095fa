"""Loads the `ClusterStorageContainer` documents among a stack's files."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pulumi_inference.facts.untyped import dig, mapping
from pulumi_inference.loading.services import Service
from pulumi_inference.reading.errors import LocatedError, shown
from pulumi_inference.reading.files import Sourced
from pulumi_inference.spec.base import validate
from pulumi_inference.spec.storage_container import (
    StorageContainer,
    storage_container_for,
    storage_container_rules,
)


class Found(NamedTuple):
    """A valid ClusterStorageContainer, and where it stands."""

    spec: StorageContainer
    document: Sourced


def load_storage_containers(
    documents: Sequence[Sourced], problems: list[LocatedError], notes: list[LocatedError]
) -> list[Found]:
    """Returns those that can apply, by name, which is the order in which KServe tries them."""
    found = []
    for document in sorted(documents, key=lambda one: str(dig(one.value, "metadata", "name"))):
        if document.value.get("disabled") is True:
            continue
        written = mapping(document.value, "spec")
        spec, field_errors = validate(StorageContainer, written, storage_container_rules)
        problems += [document.problem(error.message, ("spec", *error.path)) for error in field_errors]
        if not spec or field_errors:
            continue
        if spec.workload_type != "initContainer":
            message = "has no effect: it is for KServe's cache on nodes. Ours is the setting storage.cache"
            notes.append(document.problem(message, ("spec", "workloadType")))
            continue
        if spec.container.get("args"):
            message = "has no effect: the downloader's arguments follow from the model's URIs"
            notes.append(document.problem(message, ("spec", "container", "args")))
        found.append(Found(spec, document))
    return found


def unused_storage_containers(found: list[Found], services: list[Service]) -> Iterator[LocatedError]:
    uris = {uri for service in services for uri in service.uris.values()}
    specs = [one.spec for one in found]
    chosen = {uri: storage_container_for(uri, specs) for uri in uris}
    for spec, document in found:
        name = f"ClusterStorageContainer {shown(dig(document.value, 'metadata', 'name'))}"
        if all(spec is not other for other in chosen.values()):
            yield document.problem(f"{name} is not applied: it is not the first to support any service's URI")

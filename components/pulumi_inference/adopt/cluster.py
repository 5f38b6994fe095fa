"""Reads and writes live objects by their manifests, whatever their kind."""

import time
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, TypeVar

from pulumi_inference.cluster.client import MERGE_PATCH, ApiError, Kube
from pulumi_inference.facts import kinds
from pulumi_inference.facts.kinds import Kind, Manifest

T = TypeVar("T")
_SECONDS_FOR_A_STEP = 120


class AdoptionError(Exception):
    """`adopt` cannot go on. The message says why."""


def wait_for(what: str, look: Callable[[], T | None], *, timeout_message: str = "") -> T:
    """Returns the first true value of `look`. Raises AdoptionError where none comes."""
    deadline = time.monotonic() + _SECONDS_FOR_A_STEP
    while not (value := look()):
        if time.monotonic() > deadline:
            raise AdoptionError(timeout_message or f"waited {_SECONDS_FOR_A_STEP} seconds for {what}")
        time.sleep(0.2)
    return value


def selector_text(selector: dict[str, str]) -> str:
    return ",".join(f"{key}={value}" for key, value in selector.items())


class Cluster:
    """Every method raises ClusterError, as those of `Kube` do."""

    def __init__(self, kube: Kube) -> None:
        self.kube = kube

    def _kinds_of(self, api_version: str) -> Iterator[Kind]:
        try:
            listed = self.kube.find(f"/{'apis' if '/' in api_version else 'api'}/{api_version}") or {}
        except ApiError:
            # An extension's own server may be down, as those for metrics often are.
            return
        for resource in listed.get("resources", ()):
            if "/" not in resource["name"] and {"list", "patch"} <= set(resource["verbs"]):
                yield Kind(api_version, resource["kind"], resource["name"], namespaced=resource["namespaced"])

    @cached_property
    def kinds(self) -> dict[tuple[str, str], Kind]:
        """All that the cluster serves, by group and kind: in our version, or else in its preferred one."""
        groups = self.kube.request("GET", "/apis")["groups"]
        versions = ["v1", *(group["preferredVersion"]["groupVersion"] for group in groups)]
        served = {(kind.group, kind.kind): kind for version in versions for kind in self._kinds_of(version)}
        offered = {"v1", *(version["groupVersion"] for group in groups for version in group["versions"])}
        ours = (kind for kind in kinds.KINDS.values() if kind.api_version in offered)
        return served | {(kind.group, kind.kind): kind for kind in ours}

    def place(self, manifest: Manifest) -> tuple[Kind, str, str]:
        """Returns kind, namespace and name, as `Kube` takes them."""
        group, kind, name = kinds.identity(manifest)
        known = kinds.KINDS.get((manifest["apiVersion"], kind)) or self.kinds[group, kind]
        return known, manifest["metadata"].get("namespace", ""), name

    def live(self, manifest: Manifest) -> Any:
        """Returns the object as it is now, or None. Of a Secret, only the metadata."""
        read = self.kube.get_metadata if manifest["kind"] == kinds.SECRET.kind else self.kube.get
        return read(*self.place(manifest))

    def patch(self, manifest: Manifest, patch: object, media: str = MERGE_PATCH) -> Any:
        """Returns None for an object that has gone."""
        try:
            return self.kube.patch(*self.place(manifest), patch, media=media)
        except ApiError as error:
            if error.status != 404:
                raise
            return None

    def delete(self, manifest: Manifest, **options: object) -> None:
        """Deletes this very object, and no later one of its name."""
        try:
            preconditions = {"uid": manifest["metadata"]["uid"]}
            self.kube.delete(*self.place(manifest), {"preconditions": preconditions, **options})
        except ApiError as error:
            if error.status not in (404, 409):
                raise


def retry_on_conflict(title: str, attempt: Callable[[], None]) -> None:
    """Repeats a write that names a resourceVersion until no other write comes in between."""

    def succeeds() -> bool:
        try:
            attempt()
        except ApiError as error:
            if error.status != 409:
                raise
            return False
        return True

    wait_for(title, succeeds, timeout_message=f"{title} kept changing for {_SECONDS_FOR_A_STEP} seconds")

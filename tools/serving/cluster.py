"""A live copy of the objects that the node and the gateway act on."""

import asyncio
import logging
import threading
import time
from collections.abc import AsyncIterator, Iterator
from typing import NamedTuple

from urllib3.exceptions import HTTPError

from pulumi_inference.cluster.client import Kube
from pulumi_inference.cluster.kinds import ENDPOINT_SLICE, POD
from pulumi_inference.facts import kinds
from pulumi_inference.facts.kinds import Kind, Manifest
from tools.watching import watch

WATCHED = (POD, kinds.SERVICE, ENDPOINT_SLICE, kinds.HTTP_ROUTE, kinds.POOL)


class Endpoint(NamedTuple):
    """One pod behind a Service."""

    address: str
    port: int
    is_ready: bool


def has_labels(manifest: Manifest, labels: dict[str, str]) -> bool:
    return labels.items() <= dict(manifest["metadata"].get("labels", {})).items()


class Objects:
    """Looks objects up, by kind."""

    def __init__(self, by_kind: dict[Kind, list[Manifest]]) -> None:
        self._by_kind = by_kind

    def items(self, kind: Kind, namespace: str = "") -> list[Manifest]:
        listed = self._by_kind.get(kind, [])
        return [item for item in listed if namespace in ("", item["metadata"]["namespace"])]

    def get(self, kind: Kind, namespace: str, name: str) -> Manifest | None:
        return next((f for f in self.items(kind, namespace) if f["metadata"]["name"] == name), None)

    def endpoint_slices(self, namespace: str, service: str) -> list[Manifest]:
        owner = {"kubernetes.io/service-name": service}
        return [part for part in self.items(ENDPOINT_SLICE, namespace) if has_labels(part, owner)]

    def endpoints(self, namespace: str, service: str, port: int) -> Iterator[Endpoint]:
        """Yields the pods behind one port of a Service, each with its target port."""
        manifest = self.get(kinds.SERVICE, namespace, service)
        ports = manifest["spec"].get("ports", []) if manifest else []
        names = [entry.get("name", "") for entry in ports if entry["port"] == port]
        for part in self.endpoint_slices(namespace, service):
            targets = [entry["port"] for entry in part.get("ports") or [] if entry["name"] in names]
            for endpoint in part.get("endpoints") or []:
                for target in targets:
                    yield Endpoint(endpoint["addresses"][0], target, endpoint["conditions"]["ready"])


class Cluster(Objects):
    """Keeps the objects current, with one watch for each kind."""

    def __init__(self, kube: Kube) -> None:
        super().__init__({})
        self.kube = kube
        self._subscribers: list[asyncio.Event] = []

    async def start_watching(self) -> None:
        """Returns when every kind has been listed."""
        for kind in WATCHED:
            threading.Thread(target=self._watch, args=(kind, asyncio.get_running_loop()), daemon=True).start()
        async for _ in self.changes():
            if len(self._by_kind) == len(WATCHED):
                return

    async def changes(self) -> AsyncIterator[None]:
        """Yields at once, and then whenever an object has changed since the last time."""
        changed = asyncio.Event()
        self._subscribers.append(changed)
        while True:
            yield
            await changed.wait()
            changed.clear()

    def _store(self, kind: Kind, objects: list[Manifest]) -> None:
        self._by_kind[kind] = objects
        for changed in self._subscribers:
            changed.set()

    def _watch(self, kind: Kind, loop: asyncio.AbstractEventLoop) -> None:
        while True:
            try:
                for objects in watch(self.kube, kind):
                    loop.call_soon_threadsafe(self._store, kind, objects)
            except (OSError, ValueError, HTTPError) as error:
                logging.warning("The watch of %s broke, and starts again: %s", kind.plural, error)
                time.sleep(1)

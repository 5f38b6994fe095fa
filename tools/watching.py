"""Waits for something to happen in the sandbox, and follows changes to its objects."""

import json
import time
from collections.abc import Callable, Iterator
from typing import TypeVar
from urllib.error import HTTPError

from pulumi_inference.cluster.client import ApiError, Kube, path_of
from pulumi_inference.facts import kinds
from pulumi_inference.facts.kinds import Kind, Manifest
from tools.installs import ToolError

T = TypeVar("T")


def wait_for(what: str, attempt: Callable[[], T | None], seconds: float = 180) -> T:
    """Repeats `attempt` until it gives something true. A server that is not up yet counts as false."""
    deadline = time.monotonic() + seconds
    last: object = None
    while time.monotonic() < deadline:
        try:
            if result := attempt():
                return result
        except OSError as error:
            last = error
            if isinstance(error, HTTPError):
                error.close()  # It holds the connection.
        time.sleep(0.2)
    raise ToolError(f"gave up waiting for {what} after {seconds:.0f} s" + (f": {last}" if last else ""))


def _events(kube: Kube, path: str, since: str, seconds: int) -> Iterator[Manifest]:
    for line in kube.open("GET", path, watch=1, resourceVersion=since, timeoutSeconds=seconds):
        event = json.loads(line)
        if event["type"] == "ERROR":
            raise ApiError(event["object"]["code"], event["object"]["message"])
        yield event


def current_version(kube: Kube) -> str:
    """Returns now, as a point from which `history` can start."""
    return str(kube.request("GET", path_of(kinds.NAMESPACE), limit=1)["metadata"]["resourceVersion"])


def history(kube: Kube, kind: Kind, namespace: str, since: str) -> list[Manifest]:
    """Returns every state that the objects have had, so no short-lived one is missed."""
    return [event["object"] for event in _events(kube, path_of(kind, namespace), since, seconds=1)]


def watch(kube: Kube, kind: Kind) -> Iterator[list[Manifest]]:
    """Yields all objects of the kind, now and after each change. It ends after 20 seconds."""
    listed = kube.request("GET", path_of(kind))
    objects = {manifest["metadata"]["uid"]: manifest for manifest in listed["items"]}
    yield list(objects.values())
    for event in _events(kube, path_of(kind), listed["metadata"]["resourceVersion"], seconds=20):
        manifest = event["object"]
        if event["type"] == "DELETED":
            del objects[manifest["metadata"]["uid"]]
        else:
            objects[manifest["metadata"]["uid"]] = manifest
        yield list(objects.values())

"""A small client for the sandbox's API server."""

import json
import ssl
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from pulumi_inference.facts.kinds import KINDS, Kind, Manifest
from tools.installs import ToolError

T = TypeVar("T")

POD = Kind("v1", "Pod", "pods")
ENDPOINT_SLICE = Kind("discovery.k8s.io/v1", "EndpointSlice", "endpointslices")
NODE = Kind("v1", "Node", "nodes", namespaced=False)
CRD = Kind(
    "apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions", namespaced=False
)


class ApiError(ToolError):
    """The API server refused a request."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"{status}: {message}")
        self.status = status


def wait_for(what: str, attempt: Callable[[], T | None], seconds: float = 90) -> T:
    """Repeats `attempt` until it gives something true. A server that is not up yet counts as false."""
    deadline = time.monotonic() + seconds
    last: object = None
    while time.monotonic() < deadline:
        try:
            if result := attempt():
                return result
        except (OSError, ApiError) as error:
            last = error
        time.sleep(0.2)
    raise ToolError(f"gave up waiting for {what} after {seconds:.0f} s" + (f": {last}" if last else ""))


def _kind_of(manifest: Manifest) -> Kind:
    api_version, kind = manifest["apiVersion"], manifest["kind"]
    guessed = Kind(api_version, kind, f"{kind.lower()}s", namespaced="namespace" in manifest["metadata"])
    return KINDS.get((api_version, kind), guessed)


def _path(kind: Kind, namespace: str = "", name: str = "") -> str:
    scope = f"/namespaces/{namespace}" if namespace and kind.namespaced else ""
    return f"/{'apis' if kind.group else 'api'}/{kind.api_version}{scope}/{kind.plural}/{name}".rstrip("/")


class Kube:
    """Sends requests to the sandbox's API server, as its administrator."""

    def __init__(self, server: str, token: str, certificate: Path) -> None:
        self._server, self._token = server, token
        self.port = urllib.parse.urlsplit(server).port
        context = ssl.create_default_context(cafile=certificate)
        self._opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
        )

    def _open(self, method: str, path: str, body: object = None, media: str = "application/json") -> Any:
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": media}
        data = None if body is None else json.dumps(body).encode()
        try:
            request = urllib.request.Request(self._server + path, data, headers, method=method)
            return self._opener.open(request, timeout=30)
        except urllib.error.HTTPError as error:
            raise ApiError(error.code, error.read().decode()) from None

    def request(self, method: str, path: str, body: object = None, media: str = "application/json") -> Any:
        with self._open(method, path, body, media) as response:
            text = response.read().decode()
        return json.loads(text) if text.startswith("{") and "watch=" not in path else text

    def version(self) -> str:
        """Now, as a point from which `history` can start."""
        return str(self.request("GET", "/api/v1/namespaces?limit=1")["metadata"]["resourceVersion"])

    def history(self, kind: Kind, namespace: str, since: str) -> list[Manifest]:
        """Every state that the objects have had, so no short-lived one is missed."""
        text = self.request(
            "GET", f"{_path(kind, namespace)}?watch=1&resourceVersion={since}&timeoutSeconds=1"
        )
        return [json.loads(line)["object"] for line in text.splitlines()]

    def watch(self, kind: Kind) -> Iterator[list[Manifest]]:
        """Yields all objects of the kind, now and after each change. It ends after 20 seconds."""
        listed = self.request("GET", _path(kind))
        objects = {manifest["metadata"]["uid"]: manifest for manifest in listed["items"]}
        yield list(objects.values())
        query = f"watch=1&resourceVersion={listed['metadata']['resourceVersion']}&timeoutSeconds=20"
        with self._open("GET", f"{_path(kind)}?{query}") as lines:
            for event in map(json.loads, lines):
                manifest = event["object"]
                if event["type"] == "ERROR":
                    raise ApiError(manifest["code"], manifest["message"])
                if event["type"] == "DELETED":
                    del objects[manifest["metadata"]["uid"]]
                else:
                    objects[manifest["metadata"]["uid"]] = manifest
                yield list(objects.values())

    def get(self, kind: Kind, namespace: str, name: str) -> Any:
        """The object, or None."""
        try:
            return self.request("GET", _path(kind, namespace, name))
        except ApiError as error:
            if error.status == 404:
                return None
            raise

    def items(self, kind: Kind, namespace: str = "") -> list[Manifest]:
        return list(self.request("GET", _path(kind, namespace))["items"])

    def create(self, manifest: Manifest, *, dry_run: bool = False) -> Any:
        path = _path(_kind_of(manifest), manifest["metadata"].get("namespace", ""))
        return self.request("POST", f"{path}?fieldValidation=Strict{'&dryRun=All' * dry_run}", manifest)

    def patch(self, kind: Kind, namespace: str, name: str, patch: Manifest, subresource: str = "") -> Any:
        path = f"{_path(kind, namespace, name)}/{subresource}".rstrip("/")
        return self.request("PATCH", f"{path}?fieldManager=outsider", patch, "application/merge-patch+json")

    def delete(self, kind: Kind, namespace: str, name: str, options: Manifest | None = None) -> None:
        self.request("DELETE", _path(kind, namespace, name), options)

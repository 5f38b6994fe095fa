"""Finds the pods behind a route's `backendRef`, and the picker that chooses among them."""

from typing import NamedTuple

from pulumi_inference.cluster.kinds import POD
from pulumi_inference.facts import kinds
from pulumi_inference.facts.kinds import Manifest
from tools.serving.cluster import Endpoint, Objects, has_labels


class Picker(NamedTuple):
    """The endpoint picker of a pool, as Envoy reaches it."""

    name: str
    endpoints: list[Endpoint]
    fails_open: bool
    serves_tls: bool


class Backend(NamedTuple):
    """A Service or an InferencePool that a route sends requests to."""

    name: str
    endpoints: list[Endpoint]
    picker: Picker | None = None


def _is_ready(pod: Manifest) -> bool:
    conditions = {entry["type"]: entry["status"] for entry in pod["status"].get("conditions", [])}
    return conditions.get("Ready") == "True" and "deletionTimestamp" not in pod["metadata"]


def tls_addresses(objects: Objects) -> set[str]:
    """Returns the pods that are probed over HTTPS. This stands in for a gateway's backend TLS policy."""
    return {
        pod["status"]["podIP"]
        for pod in objects.items(POD)
        for container in pod["spec"]["containers"]
        if container.get("readinessProbe", {}).get("httpGet", {}).get("scheme") == "HTTPS"
        and "podIP" in pod["status"]
    }


def _pool(objects: Objects, namespace: str, name: str, spec: Manifest) -> Backend:
    endpoints = [
        Endpoint(pod["status"]["podIP"], port["number"], _is_ready(pod))
        for pod in objects.items(POD, namespace)
        if has_labels(pod, spec["selector"]["matchLabels"]) and "podIP" in pod["status"]
        for port in spec["targetPorts"]
    ]
    reference = spec["endpointPickerRef"]
    pickers = list(objects.endpoints(namespace, reference["name"], reference["port"]["number"]))
    addresses = [endpoint.address for endpoint in pickers]
    pods = [pod for pod in objects.items(POD, namespace) if pod["status"].get("podIP") in addresses]
    picker = Picker(
        f"picker_{namespace}_{name}",
        pickers,
        fails_open=reference.get("failureMode") == "FailOpen",
        # A real gateway is told so by a policy of its own.
        serves_tls="--secure-serving=false" not in str([pod["spec"]["containers"] for pod in pods]),
    )
    return Backend(f"pool_{namespace}_{name}", endpoints, picker)


def find_backend(objects: Objects, route_namespace: str, reference: Manifest) -> Backend | None:
    """Returns None if it does not exist, or is neither a Service nor a v1 InferencePool."""
    namespace, name = reference.get("namespace", route_namespace), reference["name"]
    group_and_kind = (reference.get("group", ""), reference.get("kind", "Service"))
    if group_and_kind == ("", "Service") and objects.get(kinds.SERVICE, namespace, name):
        port = reference["port"]
        return Backend(f"service_{namespace}_{name}_{port}", list(objects.endpoints(namespace, name, port)))
    if group_and_kind == (kinds.POOL.group, kinds.POOL.kind) and (
        pool := objects.get(kinds.POOL, namespace, name)
    ):
        return _pool(objects, namespace, name, pool["spec"])
    return None

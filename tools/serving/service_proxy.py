"""A stand-in for kube-proxy: passes TCP connections to a cluster IP on to one of its ready pods."""

import asyncio
import random
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from pulumi_inference.facts import kinds
from tools.serving.cluster import Cluster
from tools.serving.network import API_SERVICE_ADDRESS
from tools.serving.relay import Connection, relay_to


class _ServicePort(NamedTuple):
    """One port of a Service's cluster IP."""

    namespace: str
    name: str
    address: str
    port: int


def _service_ports(cluster: Cluster) -> Iterator[_ServicePort]:
    for service in cluster.items(kinds.SERVICE):
        metadata, address = service["metadata"], service["spec"].get("clusterIP", "None")
        if address not in ("None", API_SERVICE_ADDRESS):
            for port in service["spec"]["ports"]:
                if port["protocol"] == "TCP":
                    yield _ServicePort(metadata["namespace"], metadata["name"], address, port["port"])


async def _connect(cluster: Cluster, service: _ServicePort) -> Connection:
    endpoints = cluster.endpoints(service.namespace, service.name, service.port)
    ready = [endpoint for endpoint in endpoints if endpoint.is_ready]
    if not ready:
        raise ConnectionRefusedError(f"{service.name} has no ready pod")
    chosen = random.choice(ready)
    return await asyncio.open_connection(chosen.address, chosen.port)


async def run(cluster: Cluster) -> None:
    servers: dict[_ServicePort, asyncio.Server] = {}
    async for _ in cluster.changes():
        wanted = set(_service_ports(cluster))
        for service in servers.keys() - wanted:
            servers.pop(service).close()
        for service in wanted - servers.keys():
            handler = relay_to(partial(_connect, cluster, service))
            servers[service] = await asyncio.start_server(handler, service.address, service.port)

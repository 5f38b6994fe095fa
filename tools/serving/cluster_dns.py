"""Answers for the cluster's DNS names, and for no others.

The names are those of https://kubernetes.io/docs/concepts/services-networking/dns-pod-service/.
"""

import asyncio
from collections import defaultdict
from typing import Any, cast

import dns.message
import dns.rcode
import dns.rdatatype
import dns.rrset

from pulumi_inference.facts import kinds
from tools.serving import images
from tools.serving.cluster import Objects
from tools.serving.network import NODE_ADDRESS

DOMAIN = "cluster.local"


def resolv_conf(namespace: str) -> str:
    search = f"{namespace}.svc.{DOMAIN} svc.{DOMAIN} {DOMAIN}"
    return f"nameserver {NODE_ADDRESS}\nsearch {search}\noptions ndots:5\n"


def records(objects: Objects) -> dict[str, list[str]]:
    """Returns the addresses of every name."""
    addresses: dict[str, list[str]] = defaultdict(list, {images.HUB_HOST: [NODE_ADDRESS]})
    for service in objects.items(kinds.SERVICE):
        namespace, name = service["metadata"]["namespace"], service["metadata"]["name"]
        full_name = f"{name}.{namespace}.svc.{DOMAIN}"
        if (address := service["spec"].get("clusterIP", "None")) != "None":
            addresses[full_name].append(address)
            continue
        for part in objects.endpoint_slices(namespace, name):
            for endpoint in part.get("endpoints") or []:
                if endpoint["conditions"]["ready"]:
                    addresses[full_name] += endpoint["addresses"]
                    if hostname := endpoint.get("hostname"):
                        addresses[f"{hostname}.{full_name}"] += endpoint["addresses"]
    return dict(addresses)


class _Server(asyncio.DatagramProtocol):
    """Answers DNS queries over UDP."""

    def __init__(self, objects: Objects) -> None:
        self._objects = objects

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.DatagramTransport, transport)

    def datagram_received(self, data: bytes, client: Any) -> None:
        query = dns.message.from_wire(data)
        question, response = query.question[0], dns.message.make_response(query, recursion_available=True)
        addresses = records(self._objects).get(question.name.to_text(omit_final_dot=True).lower())
        if not addresses:
            response.set_rcode(dns.rcode.NXDOMAIN)
        elif question.rdtype == dns.rdatatype.A:
            response.answer.append(dns.rrset.from_text_list(question.name, 0, "IN", "A", addresses))
        self._transport.sendto(response.to_wire(), client)


async def start(objects: Objects) -> None:
    await asyncio.get_running_loop().create_datagram_endpoint(lambda: _Server(objects), (NODE_ADDRESS, 53))

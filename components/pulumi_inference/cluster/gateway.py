"""The address at which clients reach a service."""

from typing import NamedTuple
from urllib.parse import urlsplit

from pulumi_inference.facts import kinds
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.untyped import dig, mappings
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.spec.settings import Settings

_USUAL_PORTS = {"http": 80, "https": 443}


class Entrance(NamedTuple):
    """Where a service's route attaches to a Gateway."""

    namespace: str
    name: str
    listener: str
    """Empty for any."""
    hostnames: tuple[str, ...]
    """Those that the route demands."""


def entrances_of(rendered: Rendered) -> list[Entrance]:
    """Returns none for a service without a route of ours."""
    return [
        Entrance(
            parent.get("namespace", rendered.namespace),
            parent["name"],
            parent.get("sectionName", ""),
            tuple(route["spec"].get("hostnames", ())),
        )
        for route in rendered.of_kind(kinds.HTTP_ROUTE)[:1]
        for parent in route["spec"]["parentRefs"]
        if parent.get("kind", "Gateway") == "Gateway"
    ]


def listeners_of(gateway: Manifest, entrance: Entrance) -> list[Manifest]:
    """Returns the listeners that a route can attach to, those with TLS first."""
    listeners = [
        listener
        for listener in mappings(dig(gateway, "spec", "listeners"))
        if listener["protocol"].lower() in _USUAL_PORTS and entrance.listener in ("", listener["name"])
    ]
    return sorted(listeners, key=lambda listener: listener["protocol"] != "HTTPS")


def _plain_host(*hostnames: str) -> str:
    return next((name for name in hostnames if name and not name.startswith("*")), "")


def stated_url(entrance: Entrance, settings: Settings) -> str:
    """Returns the setting `gateway.url` for a route of that Gateway, and nothing for another."""
    gateway = settings.gateway
    return (
        (gateway.url or "")
        if (entrance.namespace, entrance.name) == (gateway.namespace, gateway.name)
        else ""
    )


def stated_origin(entrance: Entrance, settings: Settings) -> str:
    stated = stated_url(entrance, settings)
    return stated and with_host_of(entrance, stated)


def with_host_of(entrance: Entrance, gateway_url: str) -> str:
    """Returns a gateway's URL with the host name that the route demands."""
    url, host = urlsplit(gateway_url.rstrip("/")), _plain_host(*entrance.hostnames)
    if host and url.hostname not in entrance.hostnames:
        url = url._replace(netloc=f"{host}:{url.port}" if url.port else host)
    return url.geturl()


def origin_at(gateway: Manifest | None, entrance: Entrance) -> str:
    """Returns scheme, host and port from a live Gateway. Empty while it has no address."""
    if not gateway or not (listeners := listeners_of(gateway, entrance)):
        return ""
    listener, addresses = listeners[0], mappings(dig(gateway, "status", "addresses"))
    host = _plain_host(
        *entrance.hostnames, listener.get("hostname", ""), *(one["value"] for one in addresses)
    )
    scheme = listener["protocol"].lower()
    port = "" if listener["port"] == _USUAL_PORTS[scheme] else f":{listener['port']}"
    return f"{scheme}://{f'[{host}]' if ':' in host else host}{port}" if host else ""


def client_url(rendered: Rendered, origin: str) -> str:
    """Returns what stands before `/v1`. Without a route it is the address within the cluster."""
    return origin + rendered.client_paths[0] if rendered.client_paths else rendered.endpoint

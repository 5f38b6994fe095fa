"""Reads ServiceAccounts, ConfigMaps and a Gateway's address, unless the settings state them."""

import asyncio
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from functools import cache
from typing import Any

import pulumi

from pulumi_inference.cluster import gateway
from pulumi_inference.cluster.address import ClusterAddress, ClusterError
from pulumi_inference.cluster.kinds import GATEWAY
from pulumi_inference.facts import kinds, tokens
from pulumi_inference.render.rendered import Lookup, Rendered
from pulumi_inference.resources import connection, sdk
from pulumi_inference.resources.objects import KubernetesObject, from_engine
from pulumi_inference.resources.placeholders import OutputPlaceholders
from pulumi_inference.spec.settings import Settings

_KEYS = {kinds.SERVICE_ACCOUNT: ("metadata", "imagePullSecrets", "secrets"), kinds.CONFIG_MAP: ("data",)}
SETTLE_SECONDS = ContextVar("settle_seconds", default=1)
"""The pause before a read. Kubernetes makes a new namespace's account a moment later, and no read retries."""


def _with_children(resources: Iterable[pulumi.Resource]) -> Iterator[pulumi.Resource]:
    for resource in resources:
        yield resource
        if isinstance(resource, pulumi.ComponentResource):
            yield from _with_children(sdk.children_of(resource))


async def _once_made(resource: pulumi.CustomResource) -> pulumi.Output[str]:
    """Returns an Output that is unknown in a preview which would create the resource."""
    if not sdk.is_only_a_reference(resource):
        return resource.id
    return (await from_engine(resource)).id if pulumi.runtime.is_dry_run() else resource.urn


async def look_up(
    lookup: Lookup,
    name: str,
    parent: pulumi.Resource,
    depends_on: list[Any],
    placeholders: OutputPlaceholders,
) -> dict[str, Any] | None:
    """Reads one object through the engine.

    Returns None in a preview where the object may not exist yet: reading a missing one fails the run.
    """
    listed = [await item.future() if isinstance(item, pulumi.Output) else item for item in depends_on]
    after: list[pulumi.Resource] = list(filter(None, listed))
    place = f"{lookup.namespace}/{lookup.name}"
    sources = [source for output in placeholders.outputs_in(place) for source in await output.resources()]
    needed = _with_children([*after, *sources])
    made = [await _once_made(resource) for resource in needed if isinstance(resource, pulumi.CustomResource)]
    resolved = pulumi.Output.all(placeholders.text(place), *made).apply(lambda values: values[0])
    if not await resolved.is_known():
        return None
    if (made or after) and not pulumi.runtime.is_dry_run():
        await asyncio.sleep(SETTLE_SECONDS.get())
    keys = _KEYS[lookup.kind]
    opts = pulumi.ResourceOptions(id=await resolved.future(), parent=parent, depends_on=after, protect=False)
    live = KubernetesObject(tokens.token_of(lookup.kind), name, dict.fromkeys(keys), opts)
    await live.urn.future()
    return {key: await live.output(key).future() for key in keys}


@cache
def _gateway(address: ClusterAddress, namespace: str, name: str) -> asyncio.Future[Any]:
    """Reads a Gateway once for all services. The engine's read would fail the run where it is missing."""

    async def read() -> Any:
        try:
            return await connection.ask(address, lambda kube: kube.get(GATEWAY, namespace, name))
        except ClusterError:
            return None

    return asyncio.ensure_future(read())


async def _origin(entrance: gateway.Entrance, stated: str, owner: pulumi.Resource) -> str:
    if stated:
        return gateway.with_host_of(entrance, stated)
    if not (address := await connection.address_for(owner)):
        return ""
    origin = gateway.origin_at(await _gateway(address, entrance.namespace, entrance.name), entrance)
    if not origin and not pulumi.runtime.is_dry_run():
        pulumi.log.info(
            f"the Gateway {entrance.name} has no address, so url is a path. Set gateway.url", owner
        )
    return origin


async def client_url(
    rendered: Rendered, settings: Settings, owner: pulumi.Resource, placeholders: OutputPlaceholders
) -> pulumi.Input[str]:
    """Returns a service's URL. Where the Gateway's address is neither stated nor found, it is only a path."""
    if not (entrances := gateway.entrances_of(rendered)):
        return placeholders.text(gateway.client_url(rendered, ""))
    entrance, stated = entrances[0], gateway.stated_url(entrances[0], settings)
    facts = [stated, *entrance[:3], list(entrance.hostnames), gateway.client_url(rendered, "")]

    async def url(known: list[Any]) -> str:
        stated, namespace, name, listener, hostnames, path = known
        entrance = gateway.Entrance(namespace, name, listener, tuple(hostnames))
        return await _origin(entrance, stated, owner) + str(path)

    return (
        pulumi.Output.from_input(placeholders.resolve(facts)).apply(url)
        if placeholders.outputs
        else await url(facts)
    )

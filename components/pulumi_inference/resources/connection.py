"""The program's own connection to the cluster that Pulumi's provider deploys to."""

import asyncio
import atexit
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

import pulumi

from pulumi_inference.cluster.address import ClusterAddress
from pulumi_inference.facts import kinds, tokens
from pulumi_inference.resources import sdk
from pulumi_inference.resources.objects import from_engine

if TYPE_CHECKING:
    from pulumi_inference.cluster.client import Kube

T = TypeVar("T")
_RENDER_ONLY = "render_yaml_to_directory"


@cache
def _threads() -> ThreadPoolExecutor:
    # Pulumi's own threads may all be waiting for the provider.
    return ThreadPoolExecutor(4, "cluster")


@cache
def _connect(address: ClusterAddress) -> "Kube":
    from pulumi_inference.cluster.client import Kube  # Slow to import, and a preview seldom needs it.

    kube = Kube(address)
    atexit.register(kube.close)
    return kube


async def _from_state(provider: pulumi.Resource) -> pulumi.Output[dict[str, Any]]:
    """Asks the engine for the arguments of a provider that a program in another language has made."""
    keys = {key: key for key in ClusterAddress._fields} | {_RENDER_ONLY: "renderYamlToDirectory"}
    known = await from_engine(provider, *keys.values())
    return pulumi.Output.all(**{key: getattr(known, name) for key, name in keys.items()})


async def address_for(owner: pulumi.Resource) -> ClusterAddress | None:
    """Returns the cluster of a component's provider. None where there is none, or it is not known yet."""
    if sdk.is_mocked():
        return None
    provider = owner.get_provider(tokens.token_of(kinds.DEPLOYMENT))
    if provider is None:
        config = {key: pulumi.runtime.get_config(f"kubernetes:{key}") or "" for key in ClusterAddress._fields}
        return (
            None
            if pulumi.runtime.get_config("kubernetes:renderYamlToDirectory")
            else ClusterAddress(**config)
        )
    if sdk.is_only_a_reference(provider):
        stated = await _from_state(provider)
    else:
        keys = (*ClusterAddress._fields, _RENDER_ONLY)
        stated = pulumi.Output.all(**{key: getattr(provider, key, None) for key in keys})
    values = await stated.future()
    if not (await stated.is_known() and values) or values.pop(_RENDER_ONLY):
        return None
    return ClusterAddress(**{key: value or "" for key, value in values.items()})


def provider_upserts() -> bool:
    """Tells whether the default provider may take over an object that exists."""
    return "true" in (
        pulumi.Config("kubernetes").get("upsertExistingObjects"),
        os.environ.get("PULUMI_K8S_UPSERT_EXISTING_OBJECTS"),
    )


async def ask(address: ClusterAddress, question: Callable[["Kube"], T]) -> T:
    """Runs `question` beside the program. Raises ClusterError."""
    return await asyncio.get_running_loop().run_in_executor(_threads(), lambda: question(_connect(address)))

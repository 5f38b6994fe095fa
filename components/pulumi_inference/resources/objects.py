"""Registers one Kubernetes object."""

from functools import cache
from importlib.metadata import version
from typing import Any

import pulumi

from pulumi_inference.resources.sdk import ResourceWithReadiness


@cache
def _provider_version() -> str:
    return version("pulumi-kubernetes")


class KubernetesObject(ResourceWithReadiness):
    """One Kubernetes object. Its manifest is sent unchanged.

    The provider's own classes take twice as long, and rename keys.
    """

    metadata: pulumi.Output[dict[str, Any]]
    """As the cluster holds it, with Kubernetes' own keys."""

    def __init__(
        self, token: str, name: str, properties: dict[str, Any], opts: pulumi.ResourceOptions
    ) -> None:
        opts.version = _provider_version()
        super().__init__(token, name, properties, opts)

    def output(self, key: str) -> pulumi.Output[Any]:
        """Returns a top-level field of the manifest, such as `spec`, as the cluster holds it."""
        value: pulumi.Output[Any] = getattr(self, key)
        return value

    @property
    def name(self) -> pulumi.Output[str]:
        """Its name in the cluster."""
        return self.metadata.apply(lambda metadata: str(metadata["name"]))


async def from_engine(reference: pulumi.Resource, *keys: str) -> pulumi.CustomResource:
    """Returns a resource that another process has registered, with its id and these outputs."""
    urn = str(await reference.urn.future())
    types, name = urn.split("::", 3)[2:]
    return pulumi.CustomResource(
        types.rpartition("$")[2], name, dict.fromkeys(keys), pulumi.ResourceOptions(urn=urn)
    )

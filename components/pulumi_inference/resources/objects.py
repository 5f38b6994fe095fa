"""Registers one Kubernetes object."""

from collections.abc import Awaitable
from functools import cache
from importlib.metadata import version
from typing import Any

import pulumi


@cache
def _provider_version() -> str:
    return version("pulumi-kubernetes")


class KubernetesObject(pulumi.CustomResource):
    """One Kubernetes object. Its manifest is sent unchanged.

    The provider's own classes take twice as long, and rename keys.
    """

    metadata: pulumi.Output[dict[str, Any]]
    """As the cluster holds it, with Kubernetes' own keys."""

    def __init__(
        self, token: str, name: str, properties: dict[str, Any], opts: pulumi.ResourceOptions
    ) -> None:
        opts.version = _provider_version()
        self._is_ready: pulumi.Output[None] | None = None
        super().__init__(token, name, properties, opts)

    @property
    def urn(self) -> pulumi.Output[str]:
        """Whatever depends on a resource waits for its URN, so a workload's comes only after its rollout."""
        urn = super().urn
        return (
            urn
            if self._is_ready is None
            else pulumi.Output.all(urn, self._is_ready).apply(lambda both: both[0])
        )

    def output(self, key: str) -> pulumi.Output[Any]:
        """Returns a top-level field of the manifest, such as `spec`, as the cluster holds it."""
        value: pulumi.Output[Any] = getattr(self, key)
        return value

    @property
    def name(self) -> pulumi.Output[str]:
        """Its name in the cluster."""
        return self.metadata.apply(lambda metadata: str(metadata["name"]))


def hold_dependents(resource: KubernetesObject, until: Awaitable[None]) -> None:
    """Keeps all that depends on the resource waiting. The program does not end before `until` either."""
    ready: Any = until
    resource._is_ready = pulumi.Output.from_input(ready)


async def from_engine(reference: pulumi.Resource, *keys: str) -> pulumi.CustomResource:
    """Returns a resource that another process has registered, with its id and these outputs."""
    urn = str(await reference.urn.future())
    types, name = urn.split("::", 3)[2:]
    return pulumi.CustomResource(
        types.rpartition("$")[2], name, dict.fromkeys(keys), pulumi.ResourceOptions(urn=urn)
    )

"""Registers one Kubernetes object."""

from functools import cache
from importlib.metadata import version
from typing import Any

import pulumi


@cache
def _provider_version() -> str:
    return version("pulumi-kubernetes")


class KubernetesObject(pulumi.CustomResource):
    """Sends a manifest unchanged. The typed classes take twice as long, and rename keys."""

    def __init__(
        self, token: str, name: str, properties: dict[str, Any], opts: pulumi.ResourceOptions
    ) -> None:
        opts.version = _provider_version()
        super().__init__(token, name, properties, opts)

    def output(self, key: str) -> pulumi.Output[Any]:
        found: pulumi.Output[Any] = self.__dict__[key]
        return found

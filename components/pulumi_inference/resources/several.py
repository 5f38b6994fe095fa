"""Deploys several services that are checked together."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pulumi

from pulumi_inference.ascend.resources.component import InferServiceSet
from pulumi_inference.loading.inputs import Inputs, from_argument
from pulumi_inference.loading.services import KServeService, Service
from pulumi_inference.resources.component import File
from pulumi_inference.resources.registrar import ServiceRegistrar
from pulumi_inference.resources.service import LLMInferenceService

if TYPE_CHECKING:
    from pulumi_inference.args import SettingsArgs


def deploy_inputs(
    inputs: Inputs, prefix: str = "", opts: pulumi.ResourceOptions | None = None
) -> dict[str, LLMInferenceService | InferServiceSet]:
    """Returns the components by their logical names, without `prefix`."""

    def name_of(service: Service) -> str:
        return prefix + service.logical_name

    registrar = ServiceRegistrar(inputs, name_of, opts, prefix)
    components: dict[str, LLMInferenceService | InferServiceSet] = {}
    for service in registrar.plan.loaded.services:
        component_class = LLMInferenceService if isinstance(service, KServeService) else InferServiceSet
        name = name_of(service)
        components[service.logical_name] = component_class(name, opts=opts, _registrar=registrar)
    registrar.finish()
    return components


def deploy(
    resource_name: str,
    services: Sequence[Mapping[str, Any] | File],
    *,
    namespace: pulumi.Input[str] | None = None,
    settings: SettingsArgs | None = None,
    opts: pulumi.ResourceOptions | None = None,
) -> dict[str, LLMInferenceService | InferServiceSet]:
    """Deploys several services that are checked together, and can share a route group.

    `services` is as the stack key `inference:services`, and may hold paths too. The components come
    back by `namespace/name`, or by name where the namespace is an Output.
    """
    listed = from_argument(
        [item if isinstance(item, Mapping) else {"file": item} for item in services], resource_name
    )
    items = [listed.at(index) for index in range(len(services))]
    return deploy_inputs(
        Inputs(items, from_argument(namespace, "namespace"), from_argument(settings, "settings")),
        f"{resource_name}/",
        opts,
    )

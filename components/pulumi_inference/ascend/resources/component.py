"""The component of a MindIE Motor deployment."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pulumi

from pulumi_inference.facts import tokens
from pulumi_inference.loading.inputs import from_argument
from pulumi_inference.resources.component import File, ServiceComponent, plan_one_service, require_one_of
from pulumi_inference.resources.parts import SetChildren
from pulumi_inference.resources.registrar import ServiceRegistrar

if TYPE_CHECKING:
    from pulumi_inference.args import SettingsArgs


class InferServiceSet(ServiceComponent, SetChildren):
    """A MindIE Motor deployment on Ascend NPUs: the InferServiceSet, its ConfigMap and its rights.

    :param resource_name: The name in Pulumi's state.
    :param user_config: The content of `user_config.json`. Give this or `file`.
    :param file: A `user_config.json`. Its `env.json` is found beside it.
    :param env: The content of `env.json`.
    :param patch: Merged over the config; None removes a key.
    :param settings: As the stack key `inference:settings`.
    """

    def __init__(
        self,
        resource_name: str,
        *,
        user_config: Mapping[str, Any] | None = None,
        file: File | None = None,
        env: Mapping[str, Any] | None = None,
        patch: Mapping[str, Any] | None = None,
        settings: SettingsArgs | None = None,
        opts: pulumi.ResourceOptions | None = None,
        _registrar: ServiceRegistrar | None = None,
    ) -> None:
        # `deploy` plans its services together, and passes the registrar that holds this one.
        registrar = _registrar
        if registrar is None:
            require_one_of(resource_name, user_config=user_config, file=file)
            source: dict[str, Any] = {"document": user_config} if file is None else {"file": file}
            item = from_argument(source | {"patch": patch, "env": env}, resource_name)
            registrar = plan_one_service(tokens.SET, resource_name, [item], None, settings, opts)
        super().__init__(tokens.SET, resource_name, registrar, opts)
        if _registrar is None:
            registrar.finish()

"""The components that programs use."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pulumi

from pulumi_inference.plan import detected_roles
from pulumi_inference.resources.children import POD_OWNERS, Children
from pulumi_inference.resources.update import Update, token_of
from pulumi_inference.spec.load import SERVICE, Inputs, given
from pulumi_inference.spec.loaded import Service
from pulumi_inference.spec.placeholders import is_pending
from pulumi_inference.spec.sources import Written

if TYPE_CHECKING:
    from pulumi_inference.args import MetadataArgs, SettingsArgs, SpecArgs

File = str | os.PathLike[str]


class _Component(pulumi.ComponentResource):
    endpoint: pulumi.Output[str]
    """The address within the cluster. Whatever uses it is created after the model has loaded."""
    url_path: pulumi.Output[str]
    """The service's path at the gateway; empty without a route."""
    model_names: pulumi.Output[list[str]]
    """The names under which clients can ask for the model and its adapters."""
    child_names: pulumi.Output[list[str]]
    """Every child, as Kind/name."""
    roles: pulumi.Output[dict[str, str]]
    """By workload: prefill, decode, both or unknown, as detected from the picker's config."""

    def _create(
        self,
        name: str,
        items: list[Written],
        namespace: Any,
        settings: Any,
        opts: pulumi.ResourceOptions | None,
    ) -> None:
        update = Update(
            Inputs(items, given(namespace, "namespace"), given(settings, "settings")), lambda _: name, opts
        )
        services = [rendered.service for rendered in update.plan.services]
        if len(services) != 1:
            raise pulumi.RunError(
                f"{name}: needs one service, but found {len(services)}; deploy() takes several"
            )
        if isinstance(self, InferServiceSet) == bool(services[0].document):
            raise pulumi.RunError(f"{name}: this input goes with {_class_of(services[0]).__name__}")
        pulumi.ComponentResource.__init__(self, token_of(services[0]), name, None, opts)
        self._finish(update.register([self], is_one_component=True)[0], update)

    def _finish(self, children: Children, update: Update) -> None:
        rendered, resolve = children.rendered, update.pending.resolve
        names = [
            f"{child.manifest['kind']}/{child.manifest['metadata']['name']}" for child in rendered.children
        ]
        # A URN is known in a preview and carries the dependency.
        ready = [resource.urn for resource in children.of_kind(*POD_OWNERS)]
        self.endpoint = pulumi.Output.all(resolve(rendered.endpoint), *ready).apply(lambda values: values[0])
        self.url_path = pulumi.Output.from_input(resolve(rendered.url_path))
        self.model_names = _whole(resolve(rendered.model_names), update)
        self.child_names = _whole(resolve(names), update)
        self.roles = _whole(detected_roles(rendered), update)
        if children.looks_up_config:
            self.roles = pulumi.Output.from_input(children.final_roles())


def _whole(value: Any, update: Update) -> pulumi.Output[Any]:
    """`from_input` makes an Output of every item, which plain data does not need."""
    return (
        pulumi.Output.from_input(value)
        if update.pending.outputs
        else pulumi.Output.from_input("").apply(lambda _: value)
    )


def _one_of(name: str, **sources: Any) -> None:
    if sum(source is not None for source in sources.values()) != 1:
        raise pulumi.RunError(f"{name}: give exactly one of {', '.join(sources)}")


class LLMInferenceService(_Component):
    """A KServe `LLMInferenceService`, as its children: workloads, router and autoscalers.

    :param resource_name: The name in Pulumi's state, and the service's unless `metadata` has one.
    :param spec: KServe's `spec`. Give this, `document` or `file`.
    :param metadata: Goes with `spec`: name, labels and annotations.
    :param document: A whole document.
    :param file: A YAML or JSON file with one service, and perhaps its configs.
    :param patch: Merged over the document; None removes a key.
    :param configs: The `LLMInferenceServiceConfig` documents, or files, that `baseRefs` names.
    :param namespace: For a document that names none. Default: default.
    :param settings: As the stack key `inference:settings`.
    """

    def __init__(
        self,
        resource_name: str,
        *,
        spec: SpecArgs | None = None,
        metadata: MetadataArgs | None = None,
        document: Mapping[str, Any] | None = None,
        file: File | None = None,
        patch: Mapping[str, Any] | None = None,
        configs: Sequence[Mapping[str, Any] | File] = (),
        namespace: pulumi.Input[str] | None = None,
        settings: SettingsArgs | None = None,
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        _one_of(resource_name, spec=spec, document=document, file=file)
        if spec is not None:
            header = {"apiVersion": "serving.kserve.io/v1alpha2", "kind": SERVICE}
            document = header | {"metadata": {"name": resource_name, **(metadata or {})}, "spec": spec}
        elif metadata is not None:
            raise pulumi.RunError(
                f"{resource_name}: metadata goes with spec; change a document's through patch"
            )
        source = {"document": document} if file is None else {"file": file}
        item = document if file is None and patch is None else source | {"patch": patch}
        items = [item, *(config if isinstance(config, Mapping) else {"file": config} for config in configs)]
        self._create(
            resource_name, [given(found, resource_name) for found in items], namespace, settings, opts
        )


class InferServiceSet(_Component):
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
    ) -> None:
        _one_of(resource_name, user_config=user_config, file=file)
        source: dict[str, Any] = {"document": user_config} if file is None else {"file": file}
        self._create(
            resource_name, [given(source | {"patch": patch, "env": env}, resource_name)], None, settings, opts
        )


def _class_of(service: Service) -> type[LLMInferenceService | InferServiceSet]:
    return LLMInferenceService if service.document else InferServiceSet


def deploy_inputs(
    inputs: Inputs, prefix: str = "", opts: pulumi.ResourceOptions | None = None
) -> dict[str, LLMInferenceService | InferServiceSet]:
    def name_of(service: Service) -> str:
        # Motor's objects have fixed names, so a renamed set has to stay the same resources.
        name = service.name if service.document else "motor"
        return prefix + (name if is_pending(service.namespace) else f"{service.namespace}/{name}")

    update = Update(inputs, name_of, opts, prefix)
    components = {}
    for rendered in update.plan.services:
        service = rendered.service
        component = components[name_of(service).removeprefix(prefix)] = object.__new__(_class_of(service))
        pulumi.ComponentResource.__init__(component, token_of(service), name_of(service), None, opts)
    for component, children in zip(components.values(), update.register([*components.values()]), strict=True):
        component._finish(children, update)
    return components


def deploy(
    resource_name: str,
    services: Sequence[Mapping[str, Any] | File],
    *,
    namespace: pulumi.Input[str] | None = None,
    settings: SettingsArgs | None = None,
    opts: pulumi.ResourceOptions | None = None,
) -> dict[str, LLMInferenceService | InferServiceSet]:
    """Several services that are checked together, and can share a route group.

    `services` is as the stack key `inference:services`, and may hold paths too. The components come
    back by `namespace/name`, or by name where the namespace is an Output.
    """
    listed = given(
        [item if isinstance(item, Mapping) else {"file": item} for item in services], resource_name
    )
    items = [listed.at(index) for index in range(len(services))]
    return deploy_inputs(
        Inputs(items, given(namespace, "namespace"), given(settings, "settings")), f"{resource_name}/", opts
    )

"""What `LLMInferenceService` and `InferServiceSet` have in common: their outputs, and how they register."""

import os
from collections.abc import Awaitable, Callable
from typing import Any

import pulumi

from pulumi_inference.facts import kinds, tokens
from pulumi_inference.loading.inputs import Inputs, from_argument
from pulumi_inference.picker.discovery import RoleDiscovery, discover_roles
from pulumi_inference.reading.files import Sourced
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.resources import lookups
from pulumi_inference.resources.children import ChildRegistrar
from pulumi_inference.resources.parts import Parent
from pulumi_inference.resources.registrar import ServiceRegistrar, token_of

File = str | os.PathLike[str]


class ServiceComponent(Parent):
    """The component of one service."""

    endpoint: pulumi.Output[str]
    """The address within the cluster. Whatever uses it is created after the model has loaded."""
    url: pulumi.Output[str]
    """What clients put before `/v1`: through the gateway, the picker and a route group's weights."""
    url_path: pulumi.Output[str]
    """The service's path at the gateway; empty without a route."""
    model_names: pulumi.Output[list[str]]
    """The names under which clients can ask for the model and its adapters."""
    child_names: pulumi.Output[list[str]]
    """Every child, as Kind/name."""
    roles: pulumi.Output[dict[str, str]]
    """By workload: prefill, decode, both or unknown, as detected from the picker's config."""

    def __init__(
        self, token: str, name: str, registrar: ServiceRegistrar, opts: pulumi.ResourceOptions | None
    ) -> None:
        """Registers the registrar's next service."""
        if registrar.next_service.is_protected:
            opts = pulumi.ResourceOptions.merge(opts, pulumi.ResourceOptions(protect=True))
        if registrar.preflight:
            # Every child waits for its parent.
            opts = pulumi.ResourceOptions.merge(opts, pulumi.ResourceOptions(depends_on=registrar.preflight))
        super().__init__(token, name, opts)
        children = registrar.add(self)
        rendered, resolve = children.rendered, children.placeholders.resolve
        self._parts = children.parents
        # A URN is known in a preview and carries the dependency.
        ready = [resource.urn for resource in children.awaited]
        self.endpoint = pulumi.Output.all(resolve(rendered.endpoint), *ready).apply(lambda values: values[0])
        url: Any = lookups.client_url(rendered, registrar.plan.loaded.settings, self, children.placeholders)
        self.url = pulumi.Output.all(url, *ready).apply(lambda values: values[0])
        self.url_path = _output(rendered.url_path, children)
        self.model_names = _output(rendered.model_names, children)
        self.child_names = _output(_child_names(rendered), children)
        self.roles = _output(_detected_roles(rendered), children)
        reads_config = any(lookup.kind is kinds.CONFIG_MAP for lookup in rendered.lookups)
        if children.after_lookups and (reads_config or rendered.set_with_revisions):
            # The picker's config decides roles and tokenizer. A look-up can change the set's revision.
            self.roles = _after(children.after_lookups, _detected_roles, children)
            self.child_names = _after(children.after_lookups, _child_names, children)
        self.register_outputs(outputs_of(self))


def outputs_of(component: ServiceComponent) -> dict[str, pulumi.Output[Any]]:
    """Returns a service's outputs under the keys that the state and the stack's export have."""
    return {
        "endpoint": component.endpoint,
        "url": component.url,
        "urlPath": component.url_path,
        "modelNames": component.model_names,
        "childNames": component.child_names,
        "roles": component.roles,
    }


def _detected_roles(rendered: Rendered) -> dict[str, str]:
    """By workload name: the role that a reader of the picker's config would give it."""
    config = rendered.picker.config if rendered.picker else None
    discovery = RoleDiscovery() if config is None else discover_roles(config=config)
    workloads = [server.manifest for server in rendered.servers if "kind" in server.manifest]
    return {workload["metadata"]["name"]: discovery.role_of(workload) for workload in workloads}


def _child_names(rendered: Rendered) -> list[str]:
    return [f"{child.manifest['kind']}/{child.manifest['metadata']['name']}" for child in rendered.children]


def _after(
    after_lookups: Awaitable[Rendered], read: Callable[[Rendered], Any], children: ChildRegistrar
) -> pulumi.Output[Any]:
    """Returns what `read` makes of the service once the look-ups have ended."""

    async def value() -> pulumi.Output[Any]:
        return _output(read(await after_lookups), children)

    return pulumi.Output.from_input(value())


def _output(value: Any, children: ChildRegistrar) -> pulumi.Output[Any]:
    if children.placeholders.outputs:
        return pulumi.Output.from_input(children.placeholders.resolve(value))
    # `from_input` makes an Output of every item, which plain data does not need.
    return pulumi.Output.from_input("").apply(lambda _: value)


def require_one_of(name: str, **sources: Any) -> None:
    if sum(source is not None for source in sources.values()) != 1:
        raise pulumi.RunError(f"{name}: give exactly one of {', '.join(sources)}")


def plan_one_service(
    token: str,
    name: str,
    items: list[Sourced],
    namespace: Any,
    settings: Any,
    opts: pulumi.ResourceOptions | None,
) -> ServiceRegistrar:
    """Plans the input of a component that stands alone. It must hold one service, of the type `token`."""
    inputs = Inputs(items, from_argument(namespace, "namespace"), from_argument(settings, "settings"))
    registrar = ServiceRegistrar(inputs, lambda _: name, opts)
    services = registrar.plan.loaded.services
    if len(services) != 1:
        raise pulumi.RunError(f"{name}: needs one service, but found {len(services)}; deploy() takes several")
    if (fitting := token_of(services[0])) != token:
        raise pulumi.RunError(f"{name}: this input goes with {fitting.removeprefix(tokens.PREFIX)}")
    return registrar

"""Every use of what Pulumi's Python SDK keeps private. A test notices when any of it moves."""

from collections.abc import Awaitable
from typing import Any

import pulumi
from pulumi import _types
from pulumi.resource import DependencyProviderResource, DependencyResource
from pulumi.runtime import rpc, settings
from pulumi.runtime.proto import resource_pb2_grpc


def children_of(component: pulumi.ComponentResource) -> list[pulumi.Resource]:
    return list(component._childResources)


def resource_with_urn(urn: pulumi.Output[str]) -> pulumi.Resource:
    """Returns a resource to attach a message to, without registering anything."""
    resource = DependencyResource("")
    resource.__dict__["urn"] = urn
    return resource


def is_only_a_reference(resource: pulumi.Resource) -> bool:
    """Tells whether a resource came from another process, and so lacks its outputs."""
    return isinstance(resource, DependencyResource | DependencyProviderResource)


def without_args_class(value: Any) -> Any:
    """Turns a provider's typed arguments, such as `ContainerArgs`, into a dict. Other values stay."""
    return _types.input_type_to_dict(value) if _types.is_input_type(type(value)) else value


def is_serialized_secret(fields: dict[str, Any]) -> bool:
    return fields.get(rpc._special_sig_key) == rpc._special_secret_sig


def forget_last_program() -> None:
    """Clears what the SDK remembers of an earlier program in this process."""
    settings.SETTINGS.rpc_manager.clear()
    settings.SETTINGS.outputs.clear()
    settings.set_root_resource(None)  # type: ignore[arg-type]


async def serialized_exports() -> dict[str, Any]:
    """Returns what the running program has exported, as the engine would get it."""
    exports = getattr(settings.get_root_resource(), "outputs", {})
    return dict(await rpc.serialize_properties(exports, {}))


async def end_program() -> None:
    """Waits for every registration and Output, and stops the server that runs transforms."""
    await pulumi.runtime.stack.wait_for_rpcs()
    await settings._shutdown_callbacks()  # type: ignore[no-untyped-call]


def is_mocked() -> bool:
    """Tells whether the program runs without Pulumi's engine, and so must leave every cluster alone.

    It recognises the real engine, so whatever else the SDK may hold counts as a mock.
    """
    monitor = settings.get_monitor()
    if isinstance(monitor, resource_pb2_grpc.ResourceMonitorStub):
        return False
    if not hasattr(monitor, "mocks"):
        pulumi.log.warn(
            "this release of Pulumi's SDK is unknown to pulumi-inference, which takes the run for a mocked "
            "test and does not wait for rollouts. Upgrade pulumi-inference"
        )
    return True


class ResourceWithReadiness(pulumi.CustomResource):
    """A resource that can keep its dependents waiting, since the SDK awaits the `urn` of each dependency."""

    _is_ready: pulumi.Output[None] | None = None

    @property
    def urn(self) -> pulumi.Output[str]:
        """Resolves only when the resource is ready: for a workload, after its rollout."""
        urn = super().urn
        if self._is_ready is None:
            return urn
        return pulumi.Output.all(urn, self._is_ready).apply(lambda both: both[0])


def hold_dependents(resource: ResourceWithReadiness, until: Awaitable[None]) -> None:
    """Keeps all that depends on the resource waiting. The program does not end before `until` either."""
    ready: Any = until
    resource._is_ready = pulumi.Output.from_input(ready)

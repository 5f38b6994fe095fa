"""Registers a set that has revisions: the new one first, and then the Services that move over to it.

Pulumi deletes the old revision when the update ends, since the program no longer names it.
"""

import asyncio
import json
from collections.abc import Awaitable, Iterable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import pulumi

from pulumi_inference.ascend import motor
from pulumi_inference.ascend.render.boot_state import NO_REVISION, revision_of
from pulumi_inference.ascend.render.config_map import CONFIG_KEY
from pulumi_inference.ascend.render.mixing import obstacles_to_mixing
from pulumi_inference.cluster.address import ClusterError
from pulumi_inference.facts import kinds, labels
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.untyped import dig
from pulumi_inference.render.rendered import Child, Rendered, RenderedSet
from pulumi_inference.resources import connection
from pulumi_inference.resources.children import ChildRegistrar
from pulumi_inference.resources.objects import KubernetesObject
from pulumi_inference.resources.sdk import hold_dependents

# An engine registers anew when a heartbeat meets a controller that does not know it.
_SECONDS_TO_REGISTER = 5


def _with_revision(rendered: Rendered, revision: str) -> Rendered:
    old = rendered.of_kind(kinds.INFER_SERVICE_SET)[0]["metadata"]["name"]
    new = old[: -len(revision)] + revision
    children = [
        child._replace(
            suffix=child.suffix.replace(old, new),
            manifest=json.loads(json.dumps(child.manifest).replace(old, new)),
        )
        for child in rendered.children
    ]
    return replace(rendered, children=children)


def _set_of(rendered: Rendered) -> RenderedSet:
    assert rendered.ascend
    return rendered.ascend


def _later(awaitable: Awaitable[Any]) -> pulumi.Output[Any]:
    return pulumi.Output.from_input(awaitable)


class RevisionRegistrar(ChildRegistrar):
    """The revision is part of logical names. Where an Output or a look-up decides it, those come later."""

    def __init__(self, *arguments: Any, shared_prefix: str) -> None:
        """`shared_prefix` starts the logical names that several services of one call can have in turn."""
        super().__init__(*arguments)
        self._shared_prefix = shared_prefix
        if self.after_lookups or self.placeholders.outputs_in(_set_of(self.rendered).boot_state):
            self.after_lookups = asyncio.ensure_future(self._with_known_revision(self.after_lookups))

    @property
    def awaited(self) -> list[KubernetesObject]:
        return self.of_kind(kinds.SERVICE)

    def register(self, children: Iterable[Child], after: Iterable[pulumi.Resource] = ()) -> None:
        others = [child for child in children if not child.is_of_revision]
        services = [child for child in others if child.manifest["kind"] == kinds.SERVICE.kind]
        super().register((child for child in others if child not in services), after)
        one_set = (
            _later(self._register_later()) if self.after_lookups else self._register_revision(self.rendered)
        )
        self._register_services(services, one_set)

    def register_additions(self, final: Rendered) -> None:
        """A look-up adds no child to a set."""

    def _logical_name(self, child: Child) -> str:
        return self._shared_prefix + child.suffix if child.is_shared else super()._logical_name(child)

    async def _with_known_revision(self, after_lookups: Awaitable[Rendered] | None) -> Rendered:
        rendered = await after_lookups if after_lookups else self.rendered
        state = await pulumi.Output.from_input(self.placeholders.text(_set_of(rendered).boot_state)).future()
        return _with_revision(rendered, revision_of(state) if state else NO_REVISION)

    async def _final(self) -> Rendered:
        return await self.after_lookups if self.after_lookups else self.rendered

    async def _register_later(self) -> KubernetesObject:
        return self._register_revision(await self._final())

    def _register_revision(self, rendered: Rendered) -> KubernetesObject:
        """Registers the ConfigMap and the set, and returns the set."""
        (account,) = self.of_kind(kinds.SERVICE_ACCOUNT)
        is_allowed = [self._joins_predecessor.apply(lambda _: account)] if self._is_stepwise else []
        return [self._register(child, [*is_allowed]) for child in rendered.children if child.is_of_revision][
            -1
        ]

    @property
    def _is_stepwise(self) -> bool:
        return self.rendered.replaces_set_by(motor.Rollout.ONE_AT_A_TIME)

    @cached_property
    def _joins_predecessor(self) -> pulumi.Output[bool]:
        """Whether the new instances start under the controller of an older set. Fails where they cannot."""
        return _later(self._ask_about_predecessor())

    async def _ask_about_predecessor(self) -> bool:
        rendered, address = await self._final(), await connection.address_for(self.owner)
        namespace = await pulumi.Output.from_input(self.placeholders.text(rendered.namespace)).future()
        if not (address and namespace):
            return False
        from pulumi_inference.ascend.cluster.succession import config_of_serving_predecessor

        own = rendered.of_kind(kinds.INFER_SERVICE_SET)[0]
        try:
            old = await connection.ask(
                address, partial(config_of_serving_predecessor, namespace=namespace, own=own)
            )
        except ClusterError as error:
            message = f"{rendered.service.key}: cannot tell whether OneAtATime can carry this change: {error}"
            if not pulumi.runtime.is_dry_run():
                raise pulumi.RunError(message) from None
            pulumi.log.warn(message, self.owner)
            return False
        new = json.loads(rendered.of_kind(kinds.CONFIG_MAP)[0]["data"][CONFIG_KEY])
        if old and (reasons := list(obstacles_to_mixing(old, new))):
            raise pulumi.RunError(
                f"{rendered.service.key}: OneAtATime cannot carry this change, so its set stays as it is:\n"
                + "".join(f"  - {reason}\n" for reason in reasons)
                + "For this update, set rolloutStrategy: BlueGreen, which needs spare NPUs, or Recreate, "
                "which is an outage."
            )
        return old is not None

    def _register_services(self, services: list[Child], one_set: Any) -> None:
        by_name = {child.manifest["metadata"]["name"]: child for child in services}
        controllers = by_name.pop(motor.service_name(motor.CONTROLLER_SERVICE, _set_of(self.rendered).name))
        before_controller = one_set
        if self._is_stepwise:
            # The engines dial this address. Without an old controller, they need it to become ready.
            (account,) = self.of_kind(kinds.SERVICE_ACCOUNT)
            before_controller = self._joins_predecessor.apply(lambda joins: one_set if joins else account)
        to_controller = self._register_stable(controllers, [before_controller], pauses=self._is_stepwise)
        after = [one_set, to_controller]
        stable = {
            name: self._register_stable(child, after)
            for name, child in by_name.items()
            if not child.is_shared
        }
        stable[controllers.manifest["metadata"]["name"]] = to_controller
        for child in (child for child in services if child.is_shared):
            name = child.manifest["metadata"]["annotations"][labels.NODE_PORT_OF]
            # The operator's Service of that name may hold the port until we take it over. A preview would
            # refuse the port as taken, but skips an object with an unknown value.
            late_name = stable[name].id.apply(partial(lambda known, _: known, name))
            self._register(child, [one_set, stable[name]], {labels.NODE_PORT_OF: late_name})

    def _register_stable(self, child: Child, after: list[Any], *, pauses: bool = False) -> KubernetesObject:
        resource = self._register(child, [*after])
        if not pulumi.runtime.is_dry_run():
            hold_dependents(resource, self._settle(resource, pauses=pauses))
        return resource

    async def _settle(self, service: KubernetesObject, *, pauses: bool) -> None:
        metadata: Manifest = await service.metadata.future() or {}
        if dig(metadata, "ownerReferences") and (address := await connection.address_for(self.owner)):
            from pulumi_inference.ascend.cluster.succession import take_from_operator

            take = partial(take_from_operator, namespace=metadata["namespace"], name=metadata["name"])
            try:
                await connection.ask(address, take)
            except ClusterError as error:
                raise pulumi.RunError(
                    f"cannot take the Service {metadata['name']} from its old set: {error}"
                ) from None
        if pauses and await self._joins_predecessor.future():
            await asyncio.sleep(_SECONDS_TO_REGISTER)

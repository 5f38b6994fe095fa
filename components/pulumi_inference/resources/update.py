"""One call's services, from input to registered resources. Nothing is registered until all have passed."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from dataclasses import replace
from typing import Any

import pulumi

from pulumi_inference.facts import kinds, tokens
from pulumi_inference.plan import Plan, make_plan
from pulumi_inference.render.rendered import Lookup, Rendered
from pulumi_inference.render.service import group_of
from pulumi_inference.resources import lookups
from pulumi_inference.resources.children import POD_OWNERS, Children
from pulumi_inference.resources.findings import report
from pulumi_inference.resources.forecast import forecast
from pulumi_inference.resources.objects import KubernetesObject
from pulumi_inference.resources.pending import Pending
from pulumi_inference.spec.load import Inputs, load
from pulumi_inference.spec.loaded import Service
from pulumi_inference.spec.problems import InvalidInputError


def token_of(service: Service) -> str:
    return tokens.SERVICE if service.document else tokens.SET


def _as_list(depends_on: Any) -> list[Any]:
    if isinstance(depends_on, pulumi.Output):
        raise pulumi.RunError("depends_on must be a list here; its items may be Outputs")
    return [depends_on] if isinstance(depends_on, pulumi.Resource) else list(depends_on or ())


def _keep_alive(work: Coroutine[Any, Any, Any]) -> None:
    """The program does not end before an Output has resolved, and fails if that does."""
    pulumi.Output.from_input(work)


class Update:
    def __init__(
        self,
        inputs: Inputs,
        name_of: Callable[[Service], str],
        opts: pulumi.ResourceOptions | None,
        prefix: str = "",
    ) -> None:
        self._prefix = prefix
        self.pending, self._name_of, self._opts = Pending(), name_of, opts or pulumi.ResourceOptions()
        self._after = _as_list(self._opts.depends_on)
        take = self.pending.take
        inputs = replace(
            inputs,
            services=[take(item) for item in inputs.services],
            namespace=take(inputs.namespace, as_key="namespace"),
            settings=take(inputs.settings),
        )
        try:
            if self.pending.problems:
                raise InvalidInputError([*inputs.problems, *self.pending.problems])
            self.plan = make_plan(load(inputs))
        except InvalidInputError as error:
            raise pulumi.RunError(f"invalid input, so nothing was changed:\n{error}") from None
        if self.plan.errors:
            report(self.plan, self._urn_of)

    def _urn_of(self, service: Service) -> pulumi.Output[str]:
        return pulumi.create_urn(self._name_of(service), token_of(service), self._opts.parent)

    def _namespaces(
        self, owners: list[pulumi.ComponentResource], is_one_component: bool
    ) -> dict[str, pulumi.Resource]:
        made: dict[str, pulumi.Resource] = {}
        for manifest in self.plan.new_namespaces:
            namespace = manifest["metadata"]["name"]
            name = (
                self._name_of(self.plan.services[0].service) if is_one_component else self._prefix + namespace
            )
            opts = pulumi.ResourceOptions(
                parent=owners[0] if is_one_component else self._opts.parent,
                provider=owners[0].get_provider(tokens.token_of(kinds.NAMESPACE)),
                transforms=None if is_one_component else self._opts.transforms,
                depends_on=self._after,
                retain_on_delete=True,
            )
            # A patch creates the namespace or shares it, even one that a destroy has left behind.
            token = tokens.token_of(kinds.NAMESPACE) + tokens.PATCH
            made[namespace] = KubernetesObject(token, name, self.pending.resolve(manifest), opts)
        return made

    async def _look_up(self, stack: list[Children], after: dict[str, list[Any]]) -> Plan:
        async def ask(lookup: Lookup, index: int) -> dict[str, Any] | None:
            asker = stack[index]
            name = f"{asker.name} reads {lookup.name}"
            return await lookups.look_up(lookup, name, asker.owner, after[lookup.namespace], self.pending)

        plan = await lookups.with_look_ups(self.plan, ask)
        report(plan, self._urn_of)
        if plan is not self.plan:
            for children, rendered in zip(stack, plan.services, strict=True):
                children.register_additions(rendered)
        return plan

    def register(
        self, owners: list[pulumi.ComponentResource], *, is_one_component: bool = False
    ) -> list[Children]:
        """`owners` holds the component of each service of the plan."""
        services = self.plan.services
        made = self._namespaces(owners, is_one_component)
        after = {
            r.service.namespace: [*self._after, *filter(None, [made.get(r.service.namespace)])]
            for r in services
        }
        stack: list[Children] = []
        final = (
            asyncio.ensure_future(self._look_up(stack, after)) if any(r.lookups for r in services) else None
        )

        async def final_of(index: int) -> Rendered:
            assert final
            return (await final).services[index]

        for index, (owner, rendered) in enumerate(zip(owners, services, strict=True)):
            later = asyncio.ensure_future(final_of(index)) if final and rendered.children else None
            stack.append(
                Children(
                    owner,
                    self._name_of(rendered.service),
                    rendered,
                    after[rendered.service.namespace],
                    self.pending,
                    later,
                )
            )
        if not final:
            report(self.plan, self._urn_of)
        _register_children(stack)
        _keep_alive(forecast(stack, final))
        return stack


def _register_children(stack: Iterable[Children]) -> None:
    """A group's routes come last and wait for all its members, so none gets its weight before it is ready."""
    groups: dict[tuple[str, ...], list[Children]] = {}
    for children in stack:
        group, found = group_of(children.rendered.service), children.rendered.children
        children.register(
            child for child in found if not (group and child.manifest["kind"] == kinds.HTTP_ROUTE.kind)
        )
        if group:
            groups.setdefault(group, []).append(children)
    for members in groups.values():
        ready = [
            found
            for member in members
            for found in member.of_kind(*POD_OWNERS, kinds.SERVICE, kinds.POOL, kinds.OLD_POOL)
        ]
        for member in members:
            member.register(
                (c for c in member.rendered.children if c.manifest["kind"] == kinds.HTTP_ROUTE.kind), ready
            )

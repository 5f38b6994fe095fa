"""One call's services, from input to registered resources. Nothing is registered until all have passed."""

import asyncio
from collections.abc import Callable
from functools import cached_property
from typing import Any

import pulumi

from pulumi_inference.ascend.resources.revisions import RevisionRegistrar
from pulumi_inference.cluster.answers import with_look_ups
from pulumi_inference.facts import kinds, tokens
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.loading.inputs import Inputs, load
from pulumi_inference.loading.services import KServeService, RouteGroup, Service
from pulumi_inference.plan import Plan, make_plan
from pulumi_inference.reading.errors import InvalidInputError
from pulumi_inference.render.rendered import Child, Lookup, Rendered
from pulumi_inference.resources import lookups, preflight
from pulumi_inference.resources.children import POD_OWNERS, ChildRegistrar
from pulumi_inference.resources.diagnostics import report
from pulumi_inference.resources.late_checks import with_late_findings
from pulumi_inference.resources.objects import KubernetesObject
from pulumi_inference.resources.parts import Parent
from pulumi_inference.resources.placeholders import OutputPlaceholders
from pulumi_inference.resources.preview_warnings import warn_from_answers


def token_of(service: Service) -> str:
    return tokens.SERVICE if isinstance(service, KServeService) else tokens.SET


def _as_list(depends_on: Any) -> list[Any]:
    if isinstance(depends_on, pulumi.Output):
        raise pulumi.RunError("depends_on must be a list here; its items may be Outputs")
    return [depends_on] if isinstance(depends_on, pulumi.Resource) else list(depends_on or ())


def _is_group_route(child: Child, service: Service) -> bool:
    return child.manifest["kind"] == kinds.HTTP_ROUTE.kind and service.route_group is not None


async def _after_lookups(final_plan: asyncio.Future[Plan], index: int) -> Rendered:
    return (await final_plan).services[index]


class ServiceRegistrar:
    """Plans the services of one call, and registers what they share.

    The component of each service of `plan` calls `add`, in that order. The caller then calls `finish`.
    """

    def __init__(
        self,
        inputs: Inputs,
        name_of: Callable[[Service], str],
        opts: pulumi.ResourceOptions | None,
        namespace_prefix: str | None = None,
    ) -> None:
        """Raises RunError for invalid input and for failed checks.

        :param name_of: Gives the logical name of a service.
        :param namespace_prefix: Starts the logical name of a namespace that stands beside its services.
            Without it, a namespace is the child of its only service.
        """
        self.name_of, self._namespace_prefix = name_of, namespace_prefix
        self._opts = opts or pulumi.ResourceOptions()
        self._depends_on = _as_list(self._opts.depends_on)
        self._placeholders = OutputPlaceholders()
        self._added: list[ChildRegistrar] = []
        self._needed_in: dict[str, list[Any]] = {}
        """By namespace: what must exist before anything in it is made or read."""
        self._downloads_in: dict[str, dict[str, KubernetesObject]] = {}
        self._inputs = inputs
        try:
            self.plan = self._make_plan()
        except InvalidInputError as error:
            raise pulumi.RunError(f"invalid input, so nothing was changed:\n{error}") from None
        if self.plan.errors:
            report(self.plan, self._urn_of)

    @cached_property
    def preflight(self) -> list[pulumi.Output[Any]]:
        """What every component and namespace depends on. It starts only when the program's code has run."""
        if not preflight.is_needed(self.plan):
            return []
        passed: Any = preflight.stop_before_losses(self._added, self.plan)
        return [pulumi.Output.from_input(passed)]

    @property
    def next_service(self) -> Service:
        """The one that `add` will register."""
        return self.plan.services[len(self._added)].service

    def add(self, owner: Parent) -> ChildRegistrar:
        """Registers the children of the next service, all but the routes that it shares with others."""
        index = len(self._added)
        rendered = self.plan.services[index]
        service = rendered.service
        if service.namespace not in self._needed_in:
            self._needed_in[service.namespace] = [*self._depends_on, *self._new_namespace(service, owner)]
        after_lookups = None
        if (final_plan := self._final_plan) and rendered.children:
            after_lookups = asyncio.ensure_future(_after_lookups(final_plan, index))
        depends_on = self._needed_in[service.namespace]
        name, prefix = self.name_of(service), self._namespace_prefix
        downloads = self._downloads_in.setdefault(service.namespace, {})
        arguments = (owner, name, rendered, depends_on, self._placeholders, after_lookups, downloads)
        children = (
            RevisionRegistrar(*arguments, shared_prefix=f"{name}-" if prefix is None else prefix)
            if rendered.set_with_revisions
            else ChildRegistrar(*arguments)
        )
        children.register(child for child in rendered.children if not _is_group_route(child, service))
        self._added.append(children)
        return children

    def finish(self) -> None:
        """Registers the shared routes, and shows the findings."""
        self._register_group_routes()
        for children in self._added:
            children.complete_parts()
        if not self._final_plan:
            report(self.plan, self._urn_of)
        # The program does not end before an Output has resolved.
        warnings: Any = warn_from_answers(self._added, self._final_plan)
        pulumi.Output.from_input(warnings)

    def _make_plan(self) -> Plan:
        take, inputs = self._placeholders.take, self._inputs
        plain = inputs._replace(
            services=[take(item) for item in inputs.services],
            namespace=take(inputs.namespace, as_key="namespace"),
            settings=take(inputs.settings),
        )
        if self._placeholders.problems:
            raise InvalidInputError([*inputs.problems, *self._placeholders.problems])
        return make_plan(load(plain))

    def _urn_of(self, service: Service) -> pulumi.Output[str]:
        return pulumi.create_urn(self.name_of(service), token_of(service), self._opts.parent)

    @cached_property
    def _new_namespaces(self) -> dict[str, Manifest]:
        return {manifest["metadata"]["name"]: manifest for manifest in self.plan.new_namespaces}

    def _new_namespace(self, service: Service, owner: Parent) -> list[pulumi.Resource]:
        """Registers the service's namespace, if we are to make it."""
        if not (manifest := self._new_namespaces.get(service.namespace)):
            return []
        token = tokens.token_of(kinds.NAMESPACE)
        opts = pulumi.ResourceOptions(
            provider=owner.get_provider(token),
            depends_on=[*self._depends_on, *self.preflight],
            retain_on_delete=True,
        )
        if self._namespace_prefix is None:
            name, opts.parent = self.name_of(service), owner
        else:
            name = self._namespace_prefix + service.namespace
            opts.parent, opts.transforms = self._opts.parent, self._opts.transforms
        # A patch creates the namespace or shares it, even one that a destroy has left behind.
        return [KubernetesObject(token + tokens.PATCH, name, self._placeholders.resolve(manifest), opts)]

    @cached_property
    def _final_plan(self) -> asyncio.Future[Plan] | None:
        """The plan after all look-ups and Outputs, if any. It starts only when the program's code has run."""
        has_questions = self._placeholders.outputs or any(one.lookups for one in self.plan.services)
        return asyncio.ensure_future(self._look_up()) if has_questions else None

    async def _look_up(self) -> Plan:
        answers: dict[Lookup, dict[str, Any] | None] = {}

        async def ask(lookup: Lookup, index: int) -> dict[str, Any] | None:
            asker, depends_on = self._added[index], self._needed_in[lookup.namespace]
            name = f"{asker.name} reads {lookup.name}"
            answers[lookup] = await lookups.look_up(lookup, name, asker.owner, depends_on, self._placeholders)
            return answers[lookup]

        async def recall(lookup: Lookup, _: int) -> dict[str, Any] | None:
            return answers.get(lookup)

        judged = plan = await with_look_ups(self.plan, ask)
        if self._placeholders.outputs:
            are_all_known = await self._placeholders.learn_values()
            judged = await with_late_findings(
                plan, lambda: with_look_ups(self._make_plan(), recall), are_all_known=are_all_known
            )
        report(judged, self._urn_of, has_namespaces=bool(self._new_namespaces))
        if plan is not self.plan:
            for children, rendered in zip(self._added, plan.services, strict=True):
                children.register_additions(rendered)
        return plan

    def _register_group_routes(self) -> None:
        """A group's routes wait for all its members, so that none gets its weight before it is ready."""
        groups: dict[RouteGroup, list[ChildRegistrar]] = {}
        for children in self._added:
            if group := children.rendered.service.route_group:
                groups.setdefault(group, []).append(children)
        backend_kinds = (*POD_OWNERS, kinds.SERVICE, kinds.POOL, kinds.OLD_POOL)
        for members in groups.values():
            backends = [resource for member in members for resource in member.of_kind(*backend_kinds)]
            for member in members:
                service, children_of_member = member.rendered.service, member.rendered.children
                member.register(
                    (child for child in children_of_member if _is_group_route(child, service)), backends
                )

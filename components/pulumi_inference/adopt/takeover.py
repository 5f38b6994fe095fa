"""One adoption before its first step: what runs, what the stack would make of it, and what is in the way."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pulumi_inference.adopt import obstacles
from pulumi_inference.adopt.cluster import Cluster
from pulumi_inference.adopt.found import Found
from pulumi_inference.adopt.keeping import kept_pods
from pulumi_inference.adopt.record import Record
from pulumi_inference.ascend import adopt as motor
from pulumi_inference.cluster.answers import with_look_ups
from pulumi_inference.cluster.client import OWN_MANAGER, ApiError
from pulumi_inference.cluster.managers import is_managed_by_pulumi, managers_of
from pulumi_inference.facts import kinds, labels
from pulumi_inference.facts.kinds import Manifest, title
from pulumi_inference.facts.untyped import dig
from pulumi_inference.loading.adoptions import Adoption
from pulumi_inference.loading.inputs import Inputs, load
from pulumi_inference.plan import Plan, make_plan
from pulumi_inference.render.rendered import Lookup, Rendered
from pulumi_inference.spec.adoption import KeptPods

# Other platforms add these to a service of KServe's, and their users rely on them.
_NOT_KSERVES = (
    kinds.POD_MONITOR,
    kinds.PROMETHEUS_RULE,
    kinds.DISRUPTION_BUDGET,
    kinds.CONFIG_MAP,
    kinds.CERTIFICATE,
    kinds.CLAIM,
)


def _plan_with_look_ups(cluster: Cluster, inputs: Inputs) -> Plan:
    """Plans as the Pulumi program will."""

    async def look_up(lookup: Lookup, _: int) -> Any:
        return cluster.kube.get(*lookup)

    return asyncio.run(with_look_ups(make_plan(load(inputs)), look_up))


@dataclass
class Takeover:
    """Reading any of its properties changes nothing."""

    cluster: Cluster
    key: str
    """The service's `namespace/name`."""
    found: Found
    inputs: Inputs
    """The stack, with the service among its own."""
    record: Record

    def _service_in(self, plan: Plan) -> Rendered:
        return next(rendered for rendered in plan.services if rendered.service.key == self.key)

    def _plan_with(self, adoption: Adoption | None) -> Plan:
        adoptions = {key: other for key, other in self.inputs.adoptions.items() if key != self.key}
        adoptions |= {self.key: adoption} if adoption else {}
        return _plan_with_look_ups(self.cluster, self.inputs._replace(adoptions=adoptions))

    @cached_property
    def _ordinary_plan(self) -> Plan:
        # A set keeps Motor's own shape for as long as its pods are kept.
        nothing = KeptPods.model_construct(keep_pods=True, workloads=[], children=[])
        return self._plan_with(
            None if self.found.parent else Adoption(nothing, self.record.folder, is_running=True)
        )

    @property
    def described(self) -> Rendered:
        """The service as we would make it anew."""
        return self._service_in(self._ordinary_plan)

    @cached_property
    def kept(self) -> KeptPods:
        return kept_pods(self.found, self.described, self._ordinary_plan.loaded)

    @cached_property
    def plan(self) -> Plan:
        return self._plan_with(Adoption(self.kept, self.record.folder, is_running=True))

    @property
    def adopted(self) -> Rendered:
        """The service with the pods that run."""
        return self._service_in(self.plan)

    @property
    def leftovers(self) -> list[Manifest]:
        """The children that nothing needs any more. Those of a kind that we never make are not among them."""
        ours = set(map(kinds.identity, self.adopted.manifests))
        known = self.found.of_kind(*(kind for kind in kinds.KINDS.values() if kind not in _NOT_KSERVES))
        return [child for child in known if kinds.identity(child) not in ours]

    def _refused_by_cluster(self) -> Iterator[str]:
        for ours in self.adopted.manifests:
            live = None if self.found.like(ours) else self.cluster.live(ours)
            if live and not (OWN_MANAGER in managers_of(live) or is_managed_by_pulumi(live)):
                yield f"{title(ours)} exists, and is not the service's. Delete or rename it"
            try:
                self._try_out(ours)
            except ApiError as error:
                yield f"the cluster refuses our {title(ours)}: {error}"

    def _try_out(self, ours: Manifest) -> None:
        if ours["kind"] == kinds.DEPLOYMENT.kind:
            # Its selector differs, so it can only be tried under another name.
            metadata = ours["metadata"] | {"name": f"{ours['metadata']['name']}-adopted"}
            self.cluster.kube.create(ours | {"metadata": metadata}, dry_run=True)
        elif ours["kind"] != kinds.SECRET.kind or self.found.like(ours):
            self.cluster.kube.apply(ours, dry_run=True)

    def _owned_by_a_stack(self) -> Iterator[str]:
        for one_set in self.found.of_kind(kinds.INFER_SERVICE_SET):
            if is_managed_by_pulumi(one_set) or dig(one_set, "metadata", "annotations", labels.BOOT_DIGEST):
                yield f"{title(one_set)} belongs to a Pulumi stack already"

    @cached_property
    def obstacles(self) -> list[str]:
        """Each reason to change nothing."""
        found, described = self.found, self.described
        if found.parent:
            reasons = list(
                obstacles.obstacles(found, found.parent, described, self._ordinary_plan.loaded.settings)
            )
        else:
            reasons = [*self._owned_by_a_stack(), *motor.obstacles(found, described)]
        reasons += [f"a check of the stack fails: {error}" for error in self.plan.errors]
        return reasons or list(self._refused_by_cluster())

"""What a preview does to each role of each service."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from pulumi_inference.ascend import impact as sets
from pulumi_inference.ascend.motor import Rollout
from pulumi_inference.facts import kinds, labels, workloads
from pulumi_inference.facts.kinds import Trait
from pulumi_inference.facts.untyped import mapping
from pulumi_inference.impact import causes, hazards
from pulumi_inference.impact.preview import SECRET, Preview, Step
from pulumi_inference.impact.units import State, Unit, workload_units

_SET_IS_DOWN = "the whole set is deleted, then made anew"
_ROLLING_PATHS = re.compile(r"spec\.(template|leaderWorkerTemplate|networkConfig)\b")


class Accelerators(NamedTuple):
    """What a role holds before the update, at its worst moment, and afterwards."""

    before: int
    peak: int
    after: int


@dataclass(frozen=True)
class RoleImpact:
    """What the update does to the pods of one role."""

    unit: Unit
    change: str
    """untouched, scaled, rolled, replaced, created or removed."""
    causes: list[str]
    restarts: int
    """Pods that run now and will be gone."""
    least: int
    """Replicas that serve at the worst moment."""
    accelerators: Accelerators | None
    outage: str = ""
    warning: str = ""

    @property
    def replicas(self) -> tuple[int, int]:
        before, after = (state.replicas if state else 0 for state in (self.unit.before, self.unit.after))
        return before, after


@dataclass(frozen=True)
class ServiceImpact:
    """What the update does to one service."""

    name: str
    steps: list[Step]
    roles: list[RoleImpact]

    @property
    def is_changed(self) -> bool:
        return any(step.operation != "same" for step in self.steps)

    def _is_replaced(self, kind: kinds.Kind) -> bool:
        return any(step.kind == kind.kind and step.operation == "replace" for step in self.steps)

    @property
    def _is_removed(self) -> bool:
        return {role.change for role in self.roles if role.unit.serves} == {"removed"}

    @property
    def _leaves_group_quietly(self) -> bool:
        return self._is_removed and hazards.had_no_weight(self.steps)

    @property
    def warnings(self) -> list[str]:
        """What may go wrong, though the count of ready replicas does not fall for it."""
        units = [role.unit for role in self.roles]
        own = [f"{role.unit.role.capitalize()} {role.warning}" for role in self.roles if role.warning]
        refusals = (warning for unit in units for warning in hazards.refused_by_kueue(unit))
        is_set = any(step.kind == kinds.INFER_SERVICE_SET.kind for step in self.steps)
        if self._leaves_group_quietly:
            own.append("It is removed. Its weight was 0, so only requests to its own path fail.")
        return [
            *dict.fromkeys(refusals),
            *(sets.succession_warnings(units) if is_set else hazards.mixed_releases(units)),
            *hazards.unpaired_requests(units),
            *own,
        ]

    @property
    def outages(self) -> list[str]:
        """Each reason why requests will fail."""
        if self._is_removed:
            had_pods = any(role.restarts for role in self.roles if role.unit.serves)
            return (
                ["the service is stopped or removed"] if had_pods and not self._leaves_group_quietly else []
            )
        if self._is_replaced(kinds.INFER_SERVICE_SET) or any(
            role.outage == _SET_IS_DOWN for role in self.roles
        ):
            return [_SET_IS_DOWN]
        outages = [f"{role.unit.role} {role.outage}" for role in self.roles if role.outage]
        outages += sets.lost_addresses(self.steps)
        for step in self.steps:
            if step.operation == "replace" and kinds.has_trait(step.kind, Trait.CARRIES_REQUESTS):
                outages.append(f"the {step.kind} is replaced")
        if {step.operation for step in self.steps if step.kind == kinds.HTTP_ROUTE.kind} == {"delete"}:
            outages.append("its route is removed")
        return outages


@dataclass(frozen=True)
class Impact:
    """What the update does to a stack."""

    preview: Preview
    services: list[ServiceImpact]
    """Outages first, then by the pods that restart."""

    @property
    def outages(self) -> list[tuple[str, str]]:
        return [(service.name, outage) for service in self.services for outage in service.outages]


def _changes_pods(step: Step) -> bool:
    """Tells by the provider's own diff, which also sees into secrets."""
    return any(map(_ROLLING_PATHS.match, step.changed or ()))


def _template_causes(before: State, after: State, step: Step) -> list[str]:
    reasons = []
    if before.size != after.size:
        reasons.append(causes.count_change("group size", before.size, after.size))
    for (old, _), (new, _) in zip(before.templates, after.templates, strict=False):
        reasons += causes.template_changes(old, new)
    if not reasons and SECRET in str((before.manifest, after.manifest)) and _changes_pods(step):
        return ["a secret value"]
    return list(dict.fromkeys(reasons))


def _replacement_causes(before: State, after: State, step: Step, steps: list[Step]) -> list[str]:
    if before.manifest.get("kind") != after.manifest.get("kind"):
        return [f"kind {before.manifest.get('kind')} -> {after.manifest.get('kind')}"]
    own = _template_causes(before, after, step)
    if step.kind != kinds.INFER_SERVICE_SET.kind:
        return own or step.replaced_for
    for other in steps:
        if other.kind == kinds.CONFIG_MAP.kind:
            old, new = mapping(other.old, "data"), mapping(other.new, "data")
            own += causes.motor_changes(old, new, str(after.manifest.get("name")))
    return own or ["with the set"]


def _accelerators(unit: Unit, *mixes: tuple[int, int]) -> Accelerators | None:
    """Counts a unit's accelerators. `mixes` holds the old and new replicas that exist together on the way."""
    old, new = (state.accelerators if state else 0 for state in (unit.before, unit.after))
    if old is None or new is None:
        return None
    before, after = (
        each * state.replicas if state else 0 for each, state in ((old, unit.before), (new, unit.after))
    )
    return Accelerators(
        before, max(before, after, *(old * olds + new * news for olds, news in mixes), 0), after
    )


def _rolled(unit: Unit, before: State, after: State, why: list[str]) -> RoleImpact:
    count = after.replicas
    down, extra = workloads.rollout_limits(after.manifest, count)
    least = min(before.replicas, count - down)
    mixes = [
        (olds, min(count, count + extra - olds))
        for olds in range(min(before.replicas, count + extra) + 1)[-2048:]
    ]
    outage = warning = ""
    if before.replicas and not least:
        outage = "restarts its only replica" if before.replicas == 1 else "restarts all its replicas at once"
    elif before.replicas == count == 1 and after.accelerators != 0:
        warning = "keeps its only replica until a new one is ready, which needs spare accelerators."
    return RoleImpact(unit, "rolled", why, before.pods, least, _accelerators(unit, *mixes), outage, warning)


def _ready_when_awaited(after: State) -> int:
    """Returns how many replicas of a new workload are sure to be ready when the update goes on."""
    annotations = mapping(after.manifest, "metadata", "annotations")
    return 0 if annotations.get(labels.SKIP_AWAIT) == "true" else after.replicas


def _replaced(unit: Unit, before: State, after: State, step: Step, steps: list[Step]) -> RoleImpact:
    if step.operation == "create":
        # A workload of another kind or name is made before the old one goes.
        least = min(before.replicas, _ready_when_awaited(after))
        peak = _accelerators(unit, (before.replicas, after.replicas))
        has_fewer = least < before.replicas
        outage = (
            f"is replaced, and starts again with {least} of {before.replicas} replicas" if has_fewer else ""
        )
    else:
        least, peak, outage = 0, _accelerators(unit), "is deleted, then made anew"
    why = _replacement_causes(before, after, step, steps)
    return RoleImpact(unit, "replaced", why, before.pods, least, peak, outage if before.pods else "")


def _succeeded(unit: Unit, before: State, after: State, step: Step, steps: list[Step]) -> RoleImpact:
    """Assesses a role whose set is replaced by another."""
    predecessor, strategy = unit.predecessor, sets.strategy_of(step)
    assert predecessor
    comparable = replace(before, manifest=sets.as_successor(before.manifest, predecessor, step))
    old, new = sets.config_data(steps, predecessor, is_old=True), sets.config_data(steps, step, is_old=False)
    why = [*_template_causes(comparable, after, step), *causes.motor_changes(old, new, unit.role)] or [
        "with the set"
    ]
    if sets.is_renamed(unit):
        strategy = Rollout.BLUE_GREEN if _ready_when_awaited(State(step.manifest, 1)) else Rollout.RECREATE
    if strategy is Rollout.RECREATE:
        return RoleImpact(unit, "replaced", why, before.pods, 0, _accelerators(unit), _SET_IS_DOWN)
    if strategy is Rollout.ONE_AT_A_TIME and unit.serves:
        return RoleImpact(
            unit,
            "rolled",
            why,
            before.pods,
            min(before.replicas, max(after.replicas - 1, 1)),
            _accelerators(unit),
        )
    peak = _accelerators(unit, (before.replicas, after.replicas))
    warning = (
        ""
        if unit.is_live or not after.manifest
        else f"starts again with {after.replicas} instances, whatever its autoscaler has now."
    )
    return RoleImpact(
        unit, "replaced", why, before.pods, min(before.replicas, after.replicas), peak, "", warning
    )


def _scaled(unit: Unit, before: State, after: State) -> RoleImpact:
    if before.replicas == after.replicas:
        return RoleImpact(unit, "untouched", [], 0, before.replicas, _accelerators(unit))
    least = min(before.replicas, after.replicas)
    # Decode answers without prefill.
    outage = "is scaled to zero" if not after.replicas and unit.role != "prefill" else ""
    why = [causes.count_change("replicas", before.replicas, after.replicas)]
    return RoleImpact(
        unit, "scaled", why, (before.replicas - least) * before.size, least, _accelerators(unit), outage
    )


def _assess(unit: Unit, steps: list[Step]) -> RoleImpact:
    before, after, step = unit.before, unit.after, unit.step
    assert step
    if not before:
        return RoleImpact(unit, "created", [], 0, 0, _accelerators(unit))
    if not after:
        return RoleImpact(unit, "removed", [], before.pods, 0, _accelerators(unit))
    if unit.predecessor:
        return _succeeded(unit, before, after, step, steps)
    if step.operation in ("replace", "create"):
        return _replaced(unit, before, after, step, steps)
    scaled = _scaled(unit, before, after)
    if step.operation != "update" or step.kind == kinds.INFER_SERVICE_SET.kind or not after.replicas:
        return scaled
    if mapping(after.manifest, "spec"):
        if why := _template_causes(before, after, step):
            return _rolled(unit, before, after, why + scaled.causes)
    elif _changes_pods(step):
        return RoleImpact(
            unit, "rolled", ["a secret value"], before.pods, 0, None, "rolls, and a secret hides how"
        )
    return scaled


def assess(preview: Preview) -> Impact:
    services = [
        ServiceImpact(
            name, steps, [_assess(unit, steps) for unit in (*workload_units(steps), *sets.set_units(steps))]
        )
        for name, steps in sorted(sets.with_predecessors(preview.services).items())
    ]
    return Impact(
        preview,
        sorted(
            services, key=lambda service: (not service.outages, -sum(role.restarts for role in service.roles))
        ),
    )

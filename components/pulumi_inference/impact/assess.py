"""What a preview does to each role of each service."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from pulumi_inference.facts import kinds, workloads
from pulumi_inference.facts.kinds import Trait
from pulumi_inference.facts.untyped import mapping
from pulumi_inference.impact import causes
from pulumi_inference.impact.preview import SECRET, Preview, Step
from pulumi_inference.impact.units import State, Unit, units_of

_ROLLING_PATHS = re.compile(r"spec\.(template|leaderWorkerTemplate|networkConfig)\b")


class Accelerators(NamedTuple):
    before: int
    peak: int
    after: int


@dataclass(frozen=True)
class RoleImpact:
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

    @property
    def replicas(self) -> tuple[int, int]:
        before, after = (state.replicas if state else 0 for state in (self.unit.before, self.unit.after))
        return before, after


@dataclass(frozen=True)
class ServiceImpact:
    name: str
    steps: list[Step]
    roles: list[RoleImpact]

    @property
    def is_changed(self) -> bool:
        return any(step.operation != "same" for step in self.steps)

    @property
    def outages(self) -> list[str]:
        serving = [role for role in self.roles if role.unit.serves]
        if serving and all(role.change == "removed" for role in serving):
            return ["the service is stopped or removed"] * any(role.restarts for role in serving)
        if any(s.kind == kinds.INFER_SERVICE_SET.kind and s.operation == "replace" for s in self.steps):
            return ["the whole set is deleted, then made anew"]
        lost = [
            s
            for s in self.steps
            if kinds.has_trait(s.kind, Trait.CARRIES_REQUESTS) and s.operation == "replace"
        ]
        routes = [step for step in self.steps if step.kind == kinds.HTTP_ROUTE.kind]
        return [
            *(f"{role.unit.role} {role.outage}" for role in self.roles if role.outage),
            *(f"the {step.kind} is replaced" for step in lost),
            *["its route is removed"] * (bool(routes) and all(step.operation == "delete" for step in routes)),
        ]


@dataclass(frozen=True)
class Impact:
    preview: Preview
    services: list[ServiceImpact]
    """Outages first, then by the pods that restart."""

    @property
    def outages(self) -> list[tuple[str, str]]:
        return [(service.name, outage) for service in self.services for outage in service.outages]


def _template_causes(before: State, after: State, step: Step) -> list[str]:
    found = [causes.change("group size", before.size, after.size)] * (before.size != after.size)
    for (old, _), (new, _) in zip(before.templates, after.templates, strict=False):
        found += causes.differences(old, new)
    if not found and SECRET in str((before.manifest, after.manifest)):
        found = ["a secret value"] * any(map(_ROLLING_PATHS.match, step.changed or ()))
    return list(dict.fromkeys(found))


def _replacement_causes(before: State, after: State, step: Step, steps: list[Step]) -> list[str]:
    if before.manifest.get("kind") != after.manifest.get("kind"):
        return [causes.change("kind", before.manifest.get("kind"), after.manifest.get("kind"))]
    own = _template_causes(before, after, step)
    if step.kind != kinds.INFER_SERVICE_SET.kind:
        return own or step.replaced_for
    data = (
        [mapping(m).get("data") for m in (s.old, s.new)] for s in steps if s.kind == kinds.CONFIG_MAP.kind
    )
    config = [
        cause
        for old, new in data
        for cause in causes.motor_changes(old, new, str(after.manifest.get("name")))
    ]
    return own + config or ["with the set"]


def _accelerators(unit: Unit, *mixes: tuple[int, int]) -> Accelerators | None:
    """`mixes` holds the old and new replicas that exist together on the way."""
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
    outage = ""
    if before.replicas and not least:
        outage = "restarts its only replica" if before.replicas == 1 else "restarts all its replicas at once"
    elif before.replicas == count == 1:
        outage = "rolls its only replica, which stays up only if spare accelerators let the new one start"
    return RoleImpact(
        unit, "rolled", why, before.replicas * before.size, least, _accelerators(unit, *mixes), outage
    )


def _assess(unit: Unit, steps: list[Step]) -> RoleImpact:
    before, after, step = unit.before, unit.after, unit.step
    assert step
    if not before:
        return RoleImpact(unit, "created", [], 0, 0, _accelerators(unit))
    pods = before.replicas * before.size
    if not after:
        return RoleImpact(unit, "removed", [], pods, 0, _accelerators(unit))
    if step.operation in ("replace", "create"):
        # A workload of another kind or name is made before the old one goes.
        overlaps = step.operation == "create"
        least = min(before.replicas, after.replicas) * overlaps
        outage = (
            f"is replaced, and starts again with {after.replicas} of {before.replicas} replicas"
            if overlaps
            else "is deleted, then made anew"
        )
        peak = _accelerators(unit, (before.replicas * overlaps, after.replicas))
        return RoleImpact(
            unit,
            "replaced",
            _replacement_causes(before, after, step, steps),
            pods,
            least,
            peak,
            outage * bool(pods),
        )
    scaled = [causes.change("replicas", before.replicas, after.replicas)] * (
        before.replicas != after.replicas
    )
    is_rolled = step.operation == "update" and step.kind != kinds.INFER_SERVICE_SET.kind and after.replicas
    if (
        is_rolled
        and isinstance(after.manifest.get("spec"), dict)
        and (why := _template_causes(before, after, step))
    ):
        return _rolled(unit, before, after, why + scaled)
    if (
        is_rolled
        and not mapping(after.manifest.get("spec"))
        and any(map(_ROLLING_PATHS.match, step.changed or ()))
    ):
        return RoleImpact(unit, "rolled", ["a secret value"], pods, 0, None, "rolls, and a secret hides how")
    least = min(before.replicas, after.replicas)
    outage = "is scaled to zero" * (bool(scaled) and not after.replicas and unit.role != "prefill")
    gone = (before.replicas - least) * before.size
    return RoleImpact(
        unit, "scaled" if scaled else "untouched", scaled, gone, least, _accelerators(unit), outage
    )


def assess(preview: Preview) -> Impact:
    services = [
        ServiceImpact(name, steps, [_assess(unit, steps) for unit in units_of(steps)])
        for name, steps in sorted(preview.services.items())
    ]
    return Impact(
        preview, sorted(services, key=lambda s: (not s.outages, -sum(role.restarts for role in s.roles)))
    )

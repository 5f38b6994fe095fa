"""Finds in a service's steps each thing that runs pods: a workload or a picker."""

from dataclasses import dataclass
from typing import Any

from pulumi_inference.facts import accelerators, kinds, labels, workloads
from pulumi_inference.facts.kinds import Manifest, Trait
from pulumi_inference.facts.untyped import dig, mapping, mappings
from pulumi_inference.impact.preview import Step


@dataclass(frozen=True)
class State:
    """A unit before or after the update. A secret can hide any part, so each has a fallback."""

    manifest: Manifest
    replicas: int
    claim_size: int = 0
    """How many devices the service's own ResourceClaimTemplate gives each pod."""

    @property
    def templates(self) -> list[tuple[Any, int]]:
        try:
            return workloads.pod_templates(self.manifest)
        except (TypeError, LookupError, AttributeError, ValueError):
            return []

    @property
    def size(self) -> int:
        return sum(count for _, count in self.templates) or 1

    @property
    def pods(self) -> int:
        return self.replicas * self.size

    @property
    def accelerators(self) -> int | None:
        """Of one replica; None where a secret or a claim of the user's own hides them."""
        total = 0
        try:
            for template, pods in workloads.pod_templates(self.manifest):
                for container in template["spec"]["containers"]:
                    held = accelerators.held_by(container, (), self.claim_size)
                    if held is None:
                        return None
                    total += held * pods
        except (TypeError, LookupError, AttributeError, ValueError):
            return None
        return total


@dataclass
class Unit:
    """Pods that change together: a workload, a picker, or a role of a set."""

    role: str
    before: State | None = None
    after: State | None = None
    step: Step | None = None
    """Of the object that holds the unit afterwards, else of the one that held it."""
    serves: bool = True
    """False for what stands beside the model servers, such as the picker."""
    is_live: bool = True
    """False where the count is only the declared one."""
    predecessor: Step | None = None
    """Of the set that serves now, where the address moves to another."""


def count_of(*candidates: Any) -> int:
    return next((int(value) for value in candidates if isinstance(value, int | float)), 1)


def _scalers(steps: list[Step], workload: str) -> list[Step]:
    """Returns the steps of the autoscalers that act on a workload, before or after the update."""
    return [
        step
        for step in steps
        if kinds.has_trait(step.kind, Trait.SCALES_WORKLOAD)
        and any(
            dig(manifest, "spec", "scaleTargetRef", "name") == workload for manifest in (step.old, step.new)
        )
    ]


def _within_bounds(count: int, scalers: list[Step]) -> int:
    for spec in (mapping(step.new.get("spec")) for step in scalers if step.new and step.operation != "same"):
        if not (count == 0 and spec.get("idleReplicaCount") == 0):
            count = max(count, count_of(spec.get("minReplicas"), spec.get("minReplicaCount")))
        count = min(count, count_of(spec.get("maxReplicas"), spec.get("maxReplicaCount"), count))
    return count


def _role_of(step: Step, has_prefill: bool) -> str:
    side = str(dig(step.manifest, "metadata", "labels", labels.SIDE) or step.name)
    return "decode" if side == "main" and has_prefill else side


def _claim_size(claim_template: Manifest | None) -> int:
    requests = mappings(dig(claim_template, "spec", "spec", "devices", "requests"))
    return sum(count_of(dig(request, "exactly", "count")) for request in requests)


def _claim_sizes(steps: list[Step]) -> tuple[int, int]:
    """Returns the devices in the service's own claim, before and after the update."""
    claims = [step for step in steps if step.kind == kinds.CLAIM_TEMPLATE.kind]
    return sum(_claim_size(step.old) for step in claims), sum(_claim_size(step.new) for step in claims)


def workload_units(steps: list[Step]) -> list[Unit]:
    owners = [step for step in steps if step.kind in (kind.kind for kind in kinds.WORKLOADS)]
    has_prefill = any(_role_of(step, False) == "prefill" for step in owners)
    old_claim_size, new_claim_size = _claim_sizes(steps)
    units: dict[str, Unit] = {}
    for step in sorted(owners, key=lambda step: step.old is None):
        role = _role_of(step, has_prefill)
        unit = units.setdefault(role, Unit(role, serves=role not in ("picker", "tokenizer")))
        live = count_of(
            dig(step.live, "spec", "replicas"),
            dig(step.live, "status", "replicas"),
            dig(step.old, "spec", "replicas"),
        )
        if step.old is not None:
            unit.before = State(step.old, live, old_claim_size)
            unit.step = unit.step or step
        if step.new is not None:
            scalers = _scalers(steps, step.name)
            declared = count_of(dig(step.new, "spec", "replicas"), live)
            keeps = step.operation == "same" or (step.keeps_count and step.operation == "update")
            if step.keeps_count and step.operation == "create" and unit.before:
                # The update carries the count over from the workload of the other kind.
                declared = max(declared, unit.before.replicas)
            replicas = _within_bounds(live if keeps else declared, scalers)
            unit.after = State(step.new, replicas, new_claim_size)
            unit.step = step
    return sorted(units.values(), key=lambda unit: (not unit.serves, unit.role != "prefill", unit.role))

"""InferServiceSets in a preview: their roles, and how one set takes the place of another."""

import json
from collections.abc import Iterator
from typing import Any

from pulumi_inference.ascend import motor
from pulumi_inference.ascend.motor import Rollout
from pulumi_inference.facts import kinds, labels
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.untyped import dig, mapping, mappings
from pulumi_inference.impact.preview import Step
from pulumi_inference.impact.units import State, Unit, count_of


def _of_kind(steps: list[Step], kind: kinds.Kind) -> list[Step]:
    return [step for step in steps if step.kind == kind.kind]


def _annotation(manifest: Manifest | None, key: str) -> Any:
    return dig(manifest, "metadata", "annotations", key)


def _service_of(one_set: Step) -> str:
    return str(dig(one_set.manifest, "metadata", "labels", labels.SERVICE) or one_set.name)


def _roles(one_set: Manifest | None) -> dict[str, Manifest]:
    return {str(role.get("name")): role for role in mappings(dig(one_set, "spec", "template", "roles"))}


def _serving(steps: list[Step]) -> Step | None:
    """Returns the set to which the address leads now."""
    existing = [step for step in _of_kind(steps, kinds.INFER_SERVICE_SET) if step.old is not None]
    addresses = (step for step in _of_kind(steps, kinds.SERVICE) if step.name.startswith(motor.INFER_SERVICE))
    selected = {dig(step.old, "spec", "selector", "app") for step in addresses}
    return min(
        existing,
        key=lambda step: (
            f"mindie-motor-coordinator-{step.name}" not in selected,
            bool(_annotation(step.old, labels.ROLLOUT)),
        ),
        default=None,
    )


def _units(old: Step | None, new: Step | None, prefix: str = "") -> Iterator[Unit]:
    step, predecessor = new or old, old if new and old is not new else None
    manifests = old.old if old else None, new.new if new else None
    before, after = map(_roles, manifests)
    if not (before or after):
        # A secret hides the roles.
        states = (None if manifest is None else State({}, 1) for manifest in manifests)
        yield Unit(f"{prefix}all roles", next(states), next(states), step, not prefix, False, predecessor)
    for name in dict.fromkeys((*after, *before)):
        was, will_be = (
            State(role, count_of(role.get("replicas"))) if role and role.get("replicas") else None
            for role in (before.get(name), after.get(name))
        )
        if was or will_be:
            serves, is_live = (
                name in motor.ENGINES and not prefix,
                "scalingPolicy" not in before.get(name, ()),
            )
            yield Unit(prefix + name, was, will_be, step, serves, is_live, predecessor)


def set_units(steps: list[Step]) -> Iterator[Unit]:
    """Yields the roles of the set that serves, and of those that an earlier update has left unfinished."""
    sets = _of_kind(steps, kinds.INFER_SERVICE_SET)
    serving, wanted = _serving(steps), next((step for step in sets if step.new is not None), None)
    if sets:
        yield from _units(serving, wanted)
    for step in (step for step in sets if step is not serving and step is not wanted):
        yield from _units(step, None, "unfinished ")


def strategy_of(one_set: Step) -> Rollout:
    """An update that does not wait leaves no instance serving, whatever its strategy."""
    stated = _annotation(one_set.new, labels.ROLLOUT)
    is_awaited = stated in list(Rollout) and _annotation(one_set.new, labels.SKIP_AWAIT) != "true"
    return Rollout(stated) if is_awaited else Rollout.RECREATE


def is_renamed(unit: Unit) -> bool:
    """A renamed set starts beside the old one, whatever its strategy."""
    return bool(unit.predecessor and unit.step and _service_of(unit.predecessor) != _service_of(unit.step))


def as_successor(value: Any, old: Step, new: Step) -> Any:
    """Puts the new set's name in place of the old one's, so that the two can be compared."""
    return json.loads(json.dumps(value).replace(old.name, new.name))


def config_data(steps: list[Step], one_set: Step, *, is_old: bool) -> dict[str, Any]:
    """Returns the data of a set's ConfigMap."""
    candidates = [
        (step.name, mapping(step.old if is_old else step.new, "data"))
        for step in _of_kind(steps, kinds.CONFIG_MAP)
    ]
    with_data = sorted(
        (one for one in candidates if one[1]),
        key=lambda one: (not one[0].endswith(one_set.name), len(one[0])),
    )
    return with_data[0][1] if with_data else {}


def _follows(new: list[Step], old: list[Step]) -> bool:
    """Tells whether a new component has the name or a NodePort of a set whose own component goes."""
    for gone in _of_kind(old, kinds.INFER_SERVICE_SET):
        for made in (step for step in _of_kind(new, kinds.INFER_SERVICE_SET) if step.new is not None):
            passed_on = {
                dig(step.old, "metadata", "labels", labels.SERVICE) for step in _of_kind(new, kinds.SERVICE)
            }
            namespaces = {str(dig(step.manifest, "metadata", "namespace")) for step in (gone, made)}
            if len(namespaces) == 1 and _service_of(gone) in (_service_of(made), *passed_on):
                return True
    return False


def with_predecessors(services: dict[str, list[Step]]) -> dict[str, list[Step]]:
    """Makes one service of a set that goes, and the one that takes its place under another component."""
    joined = dict(services)
    for name, steps in services.items():
        if all(step.operation == "delete" for step in steps):
            successors = (
                other for other, theirs in joined.items() if other != name and _follows(theirs, steps)
            )
            if successor := next(successors, None):
                joined[successor] = [*joined[successor], *joined.pop(name)]
    return joined


def lost_addresses(steps: list[Step]) -> Iterator[str]:
    """Yields an outage for each address of the coordinator that ends."""
    services = _of_kind(steps, kinds.SERVICE)
    for step in (step for step in services if step.operation == "delete"):
        if step.name.startswith(motor.INFER_SERVICE):
            yield f"the Service {step.name} is removed, so its clients must move to the new address"
        elif str(_annotation(step.old, labels.NODE_PORT_OF)).startswith(motor.INFER_SERVICE):
            yield f"the NodePort {step.name.rpartition('-')[2]} is closed"


def succession_warnings(units: list[Unit]) -> Iterator[str]:
    """Yields what the move to another set costs beside its pods."""
    unit = next((unit for unit in units if unit.predecessor), None)
    if not (unit and unit.predecessor and unit.step):
        return
    if not _annotation(unit.predecessor.old, labels.ROLLOUT):
        yield (
            "Its Services pass from the operator to us, with their names and addresses. A NodePort refuses "
            "new connections for about a second, and the old coordinator cuts the streams that it still has. "
            "Run this update with PULUMI_K8S_UPSERT_EXISTING_OBJECTS=true."
        )
    if strategy_of(unit.step) is Rollout.ONE_AT_A_TIME and not is_renamed(unit):
        yield "At the end the instances move to a new controller. Requests may be refused for some seconds."

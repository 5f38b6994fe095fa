"""How one revision of a set takes the place of the others. Each write does nothing the second time."""

import json

from pulumi_inference.ascend import motor
from pulumi_inference.ascend.cluster import sets
from pulumi_inference.ascend.cluster.sets import Instance
from pulumi_inference.ascend.motor import Rollout
from pulumi_inference.ascend.render.config_map import CONFIG_KEY
from pulumi_inference.cluster import hand_over
from pulumi_inference.cluster.causes import causes_of
from pulumi_inference.cluster.client import Kube
from pulumi_inference.cluster.conditions import is_true
from pulumi_inference.cluster.kinds import POD
from pulumi_inference.cluster.waiting import FaultTimer, Report, report_on_set
from pulumi_inference.facts import kinds, labels
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.untyped import dig, mapping
from pulumi_inference.render.rendered import RenderedSet


def _predecessors(kube: Kube, namespace: str, own: Manifest) -> list[Manifest]:
    """Returns the service's other sets, the one that serves first."""
    set_name = own["metadata"]["labels"][labels.SERVICE]
    others = [
        one
        for one in sets.sets_of(kube, namespace, set_name)
        if one["metadata"]["name"] != own["metadata"]["name"] and "deletionTimestamp" not in one["metadata"]
    ]
    return sorted(others, key=lambda one: not sets.is_behind(kube, one, set_name, motor.INFER_SERVICE))


def config_of_serving_predecessor(kube: Kube, namespace: str, own: Manifest) -> Manifest | None:
    """Returns the `user_config.json` of another set whose controller is ready to take the new instances."""
    for other in _predecessors(kube, namespace, own):
        is_ready = any(one.is_ready for one in sets.instances_of(kube, other)["controller"])
        set_name = own["metadata"]["labels"][labels.SERVICE]
        if is_ready and sets.is_behind(kube, other, set_name, motor.CONTROLLER_SERVICE):
            volumes = sets.roles_of(other)["controller"]["spec"]["template"]["spec"]["volumes"]
            name = next(one["configMap"]["name"] for one in volumes if one["name"] == motor.CONFIG_MAP)
            return mapping(
                json.loads(dig(kube.get(kinds.CONFIG_MAP, namespace, name), "data", CONFIG_KEY) or "{}")
            )
    return None


def take_from_operator(kube: Kube, namespace: str, name: str) -> None:
    """Keeps a Service that the operator once made from being deleted with its set."""
    metadata = mapping(kube.get(kinds.SERVICE, namespace, name), "metadata")
    if metadata.get("ownerReferences"):
        own = [
            one for one in metadata["managedFields"] if one["manager"].startswith(labels.PROVIDERS_MANAGER)
        ]
        theirs = dict.fromkeys(
            key for key in mapping(metadata, "labels") if key.startswith(motor.OPERATOR_PREFIX)
        )
        changes = {"ownerReferences": None, "managedFields": own, "labels": theirs}
        kube.patch(kinds.SERVICE, namespace, name, {"metadata": changes})


def _write_counts(kube: Kube, one_set: Manifest, roles: list[Manifest], *, is_shrunk: bool) -> None:
    metadata = one_set["metadata"]
    annotations = {labels.SHRUNK: "true" if is_shrunk else None}
    patch = {"metadata": {"annotations": annotations}, "spec": {"template": {"roles": roles}}}
    kube.patch(kinds.INFER_SERVICE_SET, metadata["namespace"], metadata["name"], patch)


def count_that_keeps(kube: Kube, instances: list[Instance], needed: int) -> tuple[int, int]:
    """Returns the least count that leaves `needed` instances ready, and how many of them it does leave.

    The operator removes the highest numbers. A faulty instance counts as ready, or it would block its cure.
    """
    count = kept = 0
    for one in instances:
        causes = (cause for pod in one.pods for cause in causes_of(kube, pod))
        if kept < needed and (one.is_ready or (one.is_scheduled and any(cause.is_fault for cause in causes))):
            count, kept = one.number + 1, kept + 1
    return count, kept


class SetFollower:
    """Follows a new revision until it is ready, and makes room for it as its strategy says."""

    def __init__(self, manifest: Manifest, rendered_set: RenderedSet, *, waits: bool) -> None:
        self._manifest, self._set, self._waits = manifest, rendered_set, waits
        self._fault_timer = FaultTimer()

    def look(self, kube: Kube, live: Manifest) -> Report:
        """Says how far a set is that Pulumi is still busy with. It changes nothing."""
        if not live.get("status"):
            return Report(
                False, f"no operator has reported on it. Is {kinds.INFER_SERVICE_SET.provided_by} running?"
            )
        return report_on_set(kube, live)

    def advance(self, kube: Kube, live: Manifest) -> Report:
        """Takes the next step for a set that Pulumi has applied."""
        hand_over.turn_create_into_apply(kube, live)
        if labels.SHRUNK in live["metadata"]["annotations"]:
            self._grow_back(kube, live)
            return Report(False, "takes back the instances that it had given up")
        if not self._waits:
            return Report(True)
        instances = sets.instances_of(kube, live)
        is_room_coming = self._make_room(kube, live, instances)
        report, status = report_on_set(kube, live), mapping(live, "status")
        is_observed = status.get("observedGeneration") == live["metadata"]["generation"]
        is_confirmed = is_observed and (is_true(status, "Ready") or not self._set.can_become_ready)
        # Without the right to list pods, only the operator can tell.
        is_done = is_confirmed and (
            report.is_done or (is_true(status, "Ready") and not any(instances.values()))
        )
        causes = tuple(one for one in report.causes if not (is_room_coming and one.reason == "Unschedulable"))
        return Report(is_done, report.progress, causes, self._fault_timer.overdue(causes))

    def _grow_back(self, kube: Kube, live: Manifest) -> None:
        """After a revert. Without a refresh, Pulumi does not see that the counts have changed."""
        stated = sets.roles_of(self._manifest)
        roles = [
            role
            | {key: stated[name][key] for key in ("replicas", "scalingPolicy") if key in stated.get(name, ())}
            for name, role in sets.roles_of(live).items()
        ]
        _write_counts(kube, live, roles, is_shrunk=False)

    def _is_in_use(self, kube: Kube, other: Manifest) -> bool:
        """A set that an earlier update has left unfinished is not, and only holds NPUs."""
        addresses = (motor.INFER_SERVICE, motor.CONTROLLER_SERVICE)
        if any(sets.is_behind(kube, other, self._set.name, address) for address in addresses):
            return True
        instances = sets.instances_of(kube, other)
        has_ready_engine = any(one.is_ready for role in motor.ENGINES for one in instances.get(role, ()))
        return has_ready_engine and sets.rollout_of(other) == Rollout.ONE_AT_A_TIME

    def _make_room(self, kube: Kube, live: Manifest, instances: dict[str, list[Instance]]) -> bool:
        """Returns whether NPUs are about to be freed."""
        namespace, strategy, in_use = live["metadata"]["namespace"], self._set.strategy, []
        for other in _predecessors(kube, namespace, self._manifest):
            if strategy is not Rollout.RECREATE and self._is_in_use(kube, other):
                in_use.append(other)
                continue
            # Pulumi deletes it only when an update succeeds.
            kube.delete(kinds.INFER_SERVICE_SET, namespace, other["metadata"]["name"])
        pods = kube.items_if_allowed(
            POD, namespace, labelSelector=f"{motor.OPERATOR_PREFIX}inferservice-name"
        )
        is_leaving = any("deletionTimestamp" in pod["metadata"] for pod in pods)
        if strategy is not Rollout.ONE_AT_A_TIME or not in_use:
            return is_leaving
        # An image on which the new controller and coordinator do not start costs no instance.
        if not all(any(one.is_ready for one in instances[role]) for role in motor.CONTROL_ROLES):
            return True
        return self._shrink(kube, live, instances, in_use) or is_leaving

    def _shrink(
        self, kube: Kube, live: Manifest, instances: dict[str, list[Instance]], others: list[Manifest]
    ) -> bool:
        """Leaves each role one instance short of its count. Returns whether an old instance is leaving."""
        needed = {
            name: role["replicas"] - 1 - sum(one.is_ready for one in instances[name])
            for name, role in sets.roles_of(live).items()
        }
        is_leaving = False
        for other in others:
            theirs, roles = sets.instances_of(kube, other), sets.roles_of(other)
            shrunk = dict(roles)
            for name in motor.ENGINES.keys() & roles.keys():
                role = roles[name]
                staying = [
                    one for one in theirs[name] if one.number < role["replicas"] or "scalingPolicy" in role
                ]
                count, kept = count_that_keeps(kube, staying, needed[name])
                if kept < needed[name] and "scalingPolicy" not in role:
                    # It has none to spare, so those that are still starting stay too.
                    count = role["replicas"]
                needed[name] -= kept
                shrunk[name] = {key: value for key, value in role.items() if key != "scalingPolicy"} | {
                    "replicas": count
                }
                is_leaving |= any(one.number >= count and one.is_scheduled for one in theirs[name])
            if shrunk != roles:
                _write_counts(kube, other, list(shrunk.values()), is_shrunk=True)
        return is_leaving

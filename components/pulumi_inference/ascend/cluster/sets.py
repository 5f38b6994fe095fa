"""The InferServiceSets of one service as they run: their instances, and which of them serves."""

from typing import NamedTuple

from pulumi_inference.ascend import motor
from pulumi_inference.cluster.client import Kube
from pulumi_inference.cluster.conditions import is_true
from pulumi_inference.cluster.kinds import POD
from pulumi_inference.facts import kinds, labels
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.untyped import dig, mapping


class Instance(NamedTuple):
    """The pods of one workload that the operator has made."""

    number: int
    pods: list[Manifest]
    is_ready: bool

    @property
    def is_scheduled(self) -> bool:
        return any(pod["spec"].get("nodeName") for pod in self.pods)


def roles_of(one_set: Manifest) -> dict[str, Manifest]:
    return {role["name"]: role for role in one_set["spec"]["template"]["roles"]}


def rollout_of(one_set: Manifest) -> str:
    return str(dig(one_set, "metadata", "annotations", labels.ROLLOUT) or "")


def _is_ready(pod: Manifest) -> bool:
    return is_true(pod["status"], "Ready") and "deletionTimestamp" not in pod["metadata"]


def instances_of(kube: Kube, one_set: Manifest) -> dict[str, list[Instance]]:
    """Returns the instances of each role in their order, by the labels that the operator gives the pods."""
    metadata, prefix = one_set["metadata"], motor.OPERATOR_PREFIX
    selector = f"{prefix}inferservice-name={metadata['name']}-0"
    pods: dict[tuple[str, int], list[Manifest]] = {}
    for pod in kube.items_if_allowed(POD, metadata["namespace"], labelSelector=selector):
        own = pod["metadata"]["labels"]
        place = own.get(f"{prefix}instanceset-name", ""), int(own.get(f"{prefix}instanceset-index", 0))
        pods.setdefault(place, []).append(pod)
    instances = {}
    for name, role in roles_of(one_set).items():
        # An engine needs all its pods. Of a controller and its standby, one is ready.
        needed = role["spec"].get("replicas", 1) if name in motor.ENGINES else 1
        instances[name] = [
            Instance(number, pods[name, number], sum(map(_is_ready, pods[name, number])) >= needed)
            for number in sorted(number for owner, number in pods if owner == name)
        ]
    return instances


def sets_of(kube: Kube, namespace: str, set_name: str) -> list[Manifest]:
    """Returns each revision of a set, and the set with that fixed name. The oldest is first."""

    def has_the_name(metadata: Manifest) -> bool:
        has_fixed_name = metadata["name"] == set_name and labels.BOOT_DIGEST in mapping(
            metadata, "annotations"
        )
        return has_fixed_name or dig(metadata, "labels", labels.SERVICE) == set_name

    sets = (one for one in kube.items(kinds.INFER_SERVICE_SET, namespace) if has_the_name(one["metadata"]))
    return sorted(sets, key=lambda one: one["metadata"]["creationTimestamp"])


def is_behind(kube: Kube, one_set: Manifest, set_name: str, address: str) -> bool:
    """Tells whether one of our stable Services, named as in `motor.SERVICES`, leads to this set."""
    stable = kube.get(kinds.SERVICE, one_set["metadata"]["namespace"], motor.service_name(address, set_name))
    role = roles_of(one_set)[motor.SERVICES[address].role]
    return bool(dig(stable, "spec", "selector") == role["spec"]["selector"]["matchLabels"])

"""Whether an update may go ahead where a set with a fixed name runs, or where the user says that one does."""

from collections.abc import Iterator

from pulumi_inference.ascend import motor
from pulumi_inference.ascend.cluster import sets
from pulumi_inference.ascend.render.adopted import ADOPTED_DIGEST
from pulumi_inference.ascend.render.config_map import CONFIG_KEY, keys_that_need_new_pods
from pulumi_inference.cluster.client import Kube
from pulumi_inference.cluster.managers import is_managed_by_pulumi
from pulumi_inference.facts import kinds, labels
from pulumi_inference.facts.kinds import Manifest, title
from pulumi_inference.facts.untyped import mapping
from pulumi_inference.loading.services import MotorService
from pulumi_inference.reading.errors import dotted, some_of

UPSERT_VARIABLE = "PULUMI_K8S_UPSERT_EXISTING_OBJECTS"


def _option(service: MotorService, key: str) -> str:
    """Returns the field path under which the user writes one of the set's options."""
    return dotted(service.motor.origin((motor.OPTIONS, key)))


def _annotations(one_set: Manifest) -> dict[str, str]:
    return mapping(one_set, "metadata", "annotations")


def _live_sets(kube: Kube, service: MotorService, namespace: str) -> list[Manifest]:
    found = sets.sets_of(kube, namespace, service.motor.name)
    return [one for one in found if "deletionTimestamp" not in one["metadata"]]


def obstacles_to_replacing(
    kube: Kube, service: MotorService, namespace: str, *, upserts: bool
) -> Iterator[str]:
    """Yields why a set with revisions cannot take the place of one with a fixed name.

    :param upserts: Whether the provider may take over an object that exists.
    """
    fixed = next((one for one in _live_sets(kube, service, namespace) if not sets.rollout_of(one)), None)
    if not fixed:
        return
    annotations = _annotations(fixed)
    was_kept = labels.KEEPS_PODS in annotations or annotations.get(labels.BOOT_DIGEST) == ADOPTED_DIGEST
    if not (was_kept or service.motor.config.pulumi_inference.rollout_strategy):
        yield (
            f"{title(fixed)} has a fixed name, and this update would replace it with all its pods. To keep "
            f"them, set {_option(service, 'keepPods')}: true. To replace them, state "
            f"{_option(service, 'rolloutStrategy')} and follow docs/ascend.md"
        )
        return
    address = kube.get(kinds.SERVICE, namespace, motor.service_name(motor.INFER_SERVICE, service.motor.name))
    if address and not (upserts or is_managed_by_pulumi(address)):
        yield (
            f"the Services of {title(fixed)} are to pass from the operator to us, and Pulumi's provider "
            f"takes over an object only on request. Run this preview and update with {UPSERT_VARIABLE}=true"
        )


def obstacles_to_keeping(
    kube: Kube, service: MotorService, namespace: str, config_map: Manifest | None, digest: str | None
) -> Iterator[str]:
    """Yields why `keepPods` would drop a change of the user's, or would not keep what runs.

    :param config_map: The set's ConfigMap as we would apply it. It and the digest are None while unknown.
    :param digest: Of what the user has written for the pods.
    """
    option = _option(service, "keepPods")
    for live in _live_sets(kube, service, namespace):
        changed = ""
        if sets.rollout_of(live):
            yield f"{option} is only for a set with a fixed name, and would delete {title(live)}. Remove it"
        elif labels.KEEPS_PODS in _annotations(live):
            changed = "this change" if digest not in (None, _annotations(live)[labels.BOOT_DIGEST]) else ""
        elif config_map:
            running = mapping(kube.get(kinds.CONFIG_MAP, namespace, config_map["metadata"]["name"]), "data")
            keys = keys_that_need_new_pods(running, config_map["data"]) if CONFIG_KEY in running else []
            changed = f"the change of {some_of(keys)}" if keys else ""
        if changed:
            yield (
                f"{changed} would not reach the pods that {option} keeps in {title(live)}. Revert it, or "
                f"replace {option} with a rolloutStrategy and follow docs/ascend.md"
            )

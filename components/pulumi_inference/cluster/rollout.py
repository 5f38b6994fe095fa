"""How far the rollout of a Deployment or a LeaderWorkerSet is, and what blocks it."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from pulumi_inference.cluster.causes import (
    CRASHES_BEFORE_GIVING_UP,
    Cause,
    causes_of,
    events_of,
    joined,
    time_of,
)
from pulumi_inference.cluster.client import Kube
from pulumi_inference.cluster.conditions import condition, is_false, is_true
from pulumi_inference.cluster.kinds import POD, REPLICA_SET, STATEFUL_SET
from pulumi_inference.facts import kinds, labels
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.untyped import dig, mapping

DEPLOYMENT_REVISION = "deployment.kubernetes.io/revision"
GROUP_REVISION = f"{labels.LWS_PREFIX}/template-revision-hash"
_SECONDS_FOR_A_REFUSAL = 300
_RECENT = timedelta(minutes=10)
_REFUSED = "fix what it names: a quota, an admission rule or an account."


class Progress(NamedTuple):
    """The counts of a workload's replicas. A replica is a pod, or a whole group."""

    wanted: int
    existing: int
    updated: int
    ready: int
    is_observed: bool
    """Whether the controller has seen the last change. Until then the other counts are stale."""

    @classmethod
    def of(cls, workload: Manifest) -> "Progress":
        status, generation = mapping(workload, "status"), workload["metadata"]["generation"]
        counts = (status.get(key, 0) for key in ("replicas", "updatedReplicas", "readyReplicas"))
        return cls._make(
            (workload["spec"]["replicas"], *counts, status.get("observedGeneration", 0) >= generation)
        )

    @property
    def has_old_replicas(self) -> bool:
        return self.existing > self.updated

    def is_complete(self, needed: int) -> bool:
        """Tells whether only new replicas are left, and `needed` of them, or all, are ready."""
        return self.is_observed and not self.has_old_replicas and self.ready >= min(needed, self.wanted)

    def __str__(self) -> str:
        rollout = f", {self.updated} of {self.existing} up to date" if self.has_old_replicas else ""
        return f"{self.ready} of {self.wanted} ready{rollout}"


class Diagnosis(NamedTuple):
    """What the pods of a workload say."""

    causes: list[Cause]
    """Only those of the newest revision have `give_up_seconds`: a rollout is about to remove the others."""
    new_pods: dict[str, str]
    """The UIDs of the newest revision's pods, by name."""


def _selector(workload: Manifest) -> str:
    own = workload["metadata"]["labels"]
    return ",".join(f"{key}={own[key]}" for key in (labels.SERVICE, labels.SIDE))


def _newest_revision(kube: Kube, workload: Manifest, leaders: Manifest) -> tuple[str, str | None]:
    """Returns the label that holds a pod's revision, and its newest value."""
    if workload["kind"] == kinds.LWS.kind:
        return GROUP_REVISION, dig(leaders, "metadata", "labels", GROUP_REVISION)
    metadata, key = workload["metadata"], "pod-template-hash"
    revision = dig(metadata, "annotations", DEPLOYMENT_REVISION)
    for replica_set in kube.items_if_allowed(
        REPLICA_SET, metadata["namespace"], labelSelector=_selector(workload)
    ):
        if dig(replica_set, "metadata", "annotations", DEPLOYMENT_REVISION) == revision:
            return key, replica_set["metadata"]["labels"][key]
    return key, None


def _of_deployment(deployment: Manifest) -> Iterator[Cause]:
    status = deployment.get("status")
    if is_true(status, "ReplicaFailure"):
        failure = condition(status, "ReplicaFailure")
        yield Cause(failure["reason"], failure["message"], _REFUSED, give_up_seconds=_SECONDS_FOR_A_REFUSAL)
    if is_false(status, "Progressing"):
        late = condition(status, "Progressing")
        yield Cause(
            late["reason"], late["message"], "fix what keeps its pods from becoming ready, or roll back."
        )
    if deployment["spec"].get("paused"):
        yield Cause("DeploymentPaused", "someone has paused its rollout", "run kubectl rollout resume.")


def _recent_events(kube: Kube, manifest: Manifest, reason: str) -> list[Manifest]:
    events = (event for event in events_of(kube, manifest) if event.get("reason") == reason)
    since = datetime.now(UTC) - _RECENT
    return [event for event in events if datetime.fromisoformat(time_of(event)) > since]


def _of_groups(kube: Kube, workload: Manifest, leaders: Manifest) -> Iterator[Cause]:
    lacks_leaders = leaders and leaders["status"].get("replicas", 0) < leaders["spec"]["replicas"]
    if lacks_leaders and (refusals := _recent_events(kube, leaders, "FailedCreate")):
        event = refusals[0]
        yield Cause(event["reason"], event["message"], _REFUSED, give_up_seconds=_SECONDS_FOR_A_REFUSAL)
    # https://github.com/kubernetes-sigs/lws/blob/v0.10.0/pkg/controllers/pod_controller.go
    if recreations := _recent_events(kube, workload, "RecreateGroup"):
        event = recreations[0]
        # Kubernetes counts a repetition within one event, or writes another.
        group = event["message"].split()[-1]
        alike = [other for other in recreations if other["message"].split()[-1] == group]
        count = dig(event, "series", "count") or event.get("count") or 1
        is_repeated = count > 1 or len(alike) >= CRASHES_BEFORE_GIVING_UP
        step = "follow that pod's log: a group starts again whenever one of its containers ends."
        yield Cause(event["reason"], event["message"], step if is_repeated else "")


def diagnose(kube: Kube, workload: Manifest) -> Diagnosis:
    """Asks the pods of a live workload why it is not ready."""
    namespace, name = workload["metadata"]["namespace"], workload["metadata"]["name"]
    is_group, leaders = workload["kind"] == kinds.LWS.kind, {}
    if is_group:
        leaders = next(
            iter(kube.items_if_allowed(STATEFUL_SET, namespace, fieldSelector=f"metadata.name={name}")), {}
        )
    key, newest = _newest_revision(kube, workload, leaders)
    # While a workload changes its kind, the pods of the other kind have the same labels but this one.
    pods = kube.items_if_allowed(POD, namespace, labelSelector=f"{_selector(workload)},{key}")
    causes, of_old_pods, new_pods = [], [], {}
    for pod in pods:
        if pod["metadata"]["labels"][key] == newest:
            new_pods[pod["metadata"]["name"]] = pod["metadata"]["uid"]
            causes += causes_of(kube, pod)
        elif "deletionTimestamp" not in pod["metadata"]:
            # An old pod on its way out explains nothing: a worker crashes once its leader has gone.
            of_old_pods += [replace(cause, give_up_seconds=None) for cause in causes_of(kube, pod)]
    # Where old and new pods have the same fault, the first one's log is shown.
    causes += of_old_pods
    causes += _of_groups(kube, workload, leaders) if is_group else _of_deployment(workload)
    return Diagnosis(joined(causes), new_pods)

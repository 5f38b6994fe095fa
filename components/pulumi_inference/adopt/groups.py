"""Adds our labels to the pods of a LeaderWorkerSet, and to its templates, without a rollout.

Any change to a template is a new revision. So a partition holds the rollout back while the running pods
are labelled as that revision's, which they are in all but those labels:
https://github.com/kubernetes-sigs/lws/blob/v0.10.0/pkg/controllers/leaderworkerset_controller.go
"""

from pulumi_inference.adopt.cluster import Cluster, wait_for
from pulumi_inference.adopt.keeping import own_labels
from pulumi_inference.cluster.kinds import POD, STATEFUL_SET
from pulumi_inference.cluster.rollout import GROUP_REVISION, Progress
from pulumi_inference.facts import labels, workloads
from pulumi_inference.facts.kinds import Manifest, title
from pulumi_inference.facts.untyped import dig

_STATEFUL_SET_REVISION = "controller-revision-hash"


def _partition(workload: Manifest) -> int:
    return int(dig(workload, "spec", "rolloutStrategy", "rollingUpdateConfiguration", "partition") or 0)


def _with_partition(partition: int) -> Manifest:
    limits = {"partition": partition, "maxSurge": 0, "maxUnavailable": 1}
    return {"rolloutStrategy": {"rollingUpdateConfiguration": limits}}


def _leaders(cluster: Cluster, ours: Manifest) -> Manifest | None:
    """Returns the leaders' StatefulSet once both controllers have seen the new template."""
    leaders = cluster.kube.get(STATEFUL_SET, ours["metadata"]["namespace"], ours["metadata"]["name"])
    has_our_labels = dig(leaders, "spec", "template", "metadata", "labels", labels.SERVICE)
    return leaders if has_our_labels and Progress.of(leaders).is_observed else None


def _relabel(cluster: Cluster, ours: Manifest) -> bool:
    """Returns whether both controllers now take every group for up to date."""
    if not (leaders := _leaders(cluster, ours)):
        return False
    namespace, selector = (
        ours["metadata"]["namespace"],
        f"{labels.LWS_PREFIX}/name={ours['metadata']['name']}",
    )
    revision = {GROUP_REVISION: leaders["metadata"]["labels"][GROUP_REVISION]}
    of_leader, of_worker = (own_labels(template) | revision for template, _ in workloads.pod_templates(ours))
    of_leader[_STATEFUL_SET_REVISION] = leaders["status"]["updateRevision"]
    for one in (
        *cluster.kube.items(STATEFUL_SET, namespace, labelSelector=selector),
        *cluster.kube.items(POD, namespace, labelSelector=selector),
    ):
        now = one["metadata"]["labels"]
        is_leader = now.get(f"{labels.LWS_PREFIX}/worker-index") == "0"
        wanted = revision if one["kind"] == STATEFUL_SET.kind else of_leader if is_leader else of_worker
        if not workloads.selects(wanted, now):
            cluster.patch(one, {"metadata": {"labels": wanted}})
    return (
        not any(Progress.of(one).has_old_replicas for one in (leaders, cluster.live(ours)))
        and Progress.of(cluster.live(ours)).is_observed
    )


def take_over(cluster: Cluster, ours: Manifest) -> None:
    """`ours` has the templates of the running LeaderWorkerSet, with our labels added."""
    live = cluster.live(ours)
    if not dig(live, "spec", "leaderWorkerTemplate", "workerTemplate", "metadata", "labels", labels.SERVICE):
        group = {"leaderWorkerTemplate": ours["spec"]["leaderWorkerTemplate"]}
        live = cluster.patch(ours, {"spec": group | _with_partition(live["spec"]["replicas"])})
    if _partition(live):
        wait_for(f"{title(ours)} to count the running pods as up to date", lambda: _relabel(cluster, ours))
        cluster.patch(ours, {"spec": _with_partition(0)})

"""Gives a Deployment our selector. A selector cannot change, so it is made again around its pods."""

from pulumi_inference.adopt.cluster import AdoptionError, Cluster, selector_text, wait_for
from pulumi_inference.adopt.keeping import own_labels
from pulumi_inference.cluster.kinds import POD, REPLICA_SET
from pulumi_inference.cluster.rollout import DEPLOYMENT_REVISION, Progress
from pulumi_inference.facts.kinds import Manifest, title
from pulumi_inference.facts.untyped import dig


def _label_pods(cluster: Cluster, replica_set: Manifest, added: dict[str, str]) -> None:
    """The template comes first, so that a pod that is made meanwhile has the labels too."""
    labelled = {"metadata": {"labels": added}}
    cluster.patch(replica_set, labelled | {"spec": {"template": labelled}})
    selector = selector_text(replica_set["spec"]["selector"]["matchLabels"])
    for pod in cluster.kube.items(POD, replica_set["metadata"]["namespace"], labelSelector=selector):
        cluster.patch(pod, labelled)


def _create_around_pods(cluster: Cluster, running: Manifest, ours: Manifest) -> None:
    selector = selector_text(running["spec"]["selector"]["matchLabels"])
    listed = cluster.kube.items(REPLICA_SET, running["metadata"]["namespace"], labelSelector=selector)
    orphans = sorted(
        (one for one in listed if not one["metadata"].get("ownerReferences")),
        key=lambda one: int(dig(one, "metadata", "annotations", DEPLOYMENT_REVISION) or 0),
    )
    if not orphans or any(one["spec"]["replicas"] for one in orphans[:-1]):
        raise AdoptionError(
            f"{title(running)} has not exactly one ReplicaSet with pods. Finish its rollout by hand"
        )
    for history in orphans[:-1]:
        cluster.delete(history)
    _label_pods(cluster, orphans[-1], own_labels(ours["spec"]["template"]))
    # Paused, it cannot start a rollout if its template should differ after all.
    spec = ours["spec"] | {"replicas": orphans[-1]["spec"]["replicas"], "paused": True}
    cluster.kube.create(ours | {"spec": spec})


def take_over(cluster: Cluster, running: Manifest, ours: Manifest) -> None:
    """`ours` has the template of `running`, with our labels added."""

    def is_still_theirs() -> bool:
        return bool(dig(cluster.live(running), "metadata", "uid") == running["metadata"]["uid"])

    def has_its_pods() -> bool:
        progress = Progress.of(cluster.live(ours))
        return progress.is_observed and progress.updated >= progress.wanted

    cluster.delete(running, propagationPolicy="Orphan")
    wait_for(f"{title(running)} to orphan its pods", lambda: not is_still_theirs())
    if not cluster.live(ours):
        _create_around_pods(cluster, running, ours)
    if cluster.live(ours)["spec"].get("paused"):
        wait_for(f"{title(ours)} to adopt the running pods", has_its_pods)
        cluster.patch(ours, {"spec": {"paused": None}})

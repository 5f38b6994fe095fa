"""When an update gives up on a rollout. The clock is the test's."""

from datetime import UTC, datetime

import pytest

from pulumi_inference.cluster.rollout import diagnose
from pulumi_inference.cluster.waiting import Follower
from tests.cluster.support import OF_MAIN, Cluster, crashed, event, live_pod, running, waiting
from tests.support import TWO_PODS, plan, service

REVISION = {"deployment.kubernetes.io/revision": "2"}
NEW_REPLICA_SET = {
    "kind": "ReplicaSet",
    "metadata": {"annotations": REVISION, "labels": OF_MAIN | {"pod-template-hash": "new"}},
}


def following(clock):
    """Returns a follower, and the half-updated Deployment that it looks at."""
    server = plan(service()).services[0].main
    status = {"observedGeneration": 1, "replicas": 2, "updatedReplicas": 1, "readyReplicas": 1}
    metadata = server.manifest["metadata"] | {"generation": 1, "annotations": REVISION}
    live = server.manifest | {"metadata": metadata, "status": status}
    return Follower(server.manifest, server, waits=True, clock=clock), live


def gives_up_after(*pods):
    """Shows each pod in turn, one every 10 seconds, for an hour. Returns the seconds, or None."""
    follower, live = following(clock=lambda: seconds)
    for seconds in range(0, 3600, 10):
        report = follower.advance(Cluster(NEW_REPLICA_SET, pods[seconds // 10 % len(pods)]), live)
        assert not report.is_done
        if report.fatal_cause:
            return seconds
    return None


@pytest.mark.parametrize(
    ("pod", "seconds"),
    [
        (live_pod(crashed(restarts=3)), 0),
        (live_pod(waiting("ErrImagePull", "manifest unknown")), 20),
        (live_pod(waiting("ErrImagePull", "i/o timeout")), 300),
        (live_pod(unschedulable="0/1 nodes are available"), 600),
        (live_pod(crashed(restarts=2)), None),
        (live_pod(running("storage-initializer")), None),
        # The rollout is the cure for this one.
        (live_pod(crashed(restarts=9), revision="old"), None),
    ],
)
def test_the_time_to_give_up_follows_the_cause(pod, seconds):
    assert gives_up_after(pod) == seconds


def test_a_pull_that_keeps_failing_counts_as_one_fault_and_one_that_mends_starts_anew():
    failed, backing_off = (live_pod(waiting(reason)) for reason in ("ErrImagePull", "ImagePullBackOff"))
    assert gives_up_after(failed, backing_off) == 300
    assert gives_up_after(failed, live_pod(running())) is None


def test_a_pod_that_keeps_being_made_anew_is_not_blamed_on_the_crash_of_an_old_one():
    follower, live = following(clock=lambda: 0)
    old = live_pod(crashed(message="my leader is gone"), revision="old")
    for life, container in enumerate([crashed(message="no such device"), running(), running(), running()]):
        new = live_pod(container)
        new["metadata"]["uid"] = str(life)
        report = follower.advance(Cluster(NEW_REPLICA_SET, old, new), live)
        assert bool(report.fatal_cause) == (life == 3)
    assert report.fatal_cause.last_lines == ("no such device",)


@pytest.mark.parametrize(("times", "is_fault"), [(1, False), (2, False), (3, True)])
def test_a_group_that_is_recreated_again_and_again_is_at_fault(times, is_fault):
    manifest = plan(service(**TWO_PODS)).services[0].main.manifest
    live = manifest | {"metadata": manifest["metadata"] | {"uid": "1"}}
    recreated = event("RecreateGroup", "group 1", uid="1") | {"eventTime": datetime.now(UTC).isoformat()}
    (cause,) = diagnose(Cluster(*[recreated] * times), live).causes
    assert cause.is_fault == is_fault

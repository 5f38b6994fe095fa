"""Waking from zero: the real picker holds the request, and real Prometheus answers our queries."""

import pytest

from pulumi_inference.cluster.kinds import POD
from pulumi_inference.facts import kinds
from tests.serving.project import stand_in, stand_in_pod
from tests.support import direct
from tools.serving.keda import stand_in as keda_stand_in
from tools.serving.prometheus import start_prometheus
from tools.watching import wait_for

TO_ZERO = direct(1, 2, queueDepth=5, idleReplicaCount=0)


@pytest.fixture(scope="module")
def prometheus(add_ons):
    add_ons.start_module(keda_stand_in.__name__, str(add_ons.sandbox.folder))
    return start_prometheus(add_ons)


@pytest.fixture(scope="module")
def asleep(shared_project, prometheus):
    # Decode is the slower to load. A prefill pod that is ready alone makes the picker refuse what it holds.
    slow_pod = stand_in_pod(env={"STAND_IN_LOAD_SECONDS": "10"})
    prefill = {"template": stand_in_pod(), "scaling": TO_ZERO}
    shared_project.up(
        stand_in("plain", scaling=TO_ZERO),
        stand_in("split", scaling=TO_ZERO, template=slow_pod, prefill=prefill),
        prometheus={"url": prometheus, "podMonitors": True},
    )
    workloads = ("plain-kserve", "split-kserve", "split-kserve-prefill")
    wait_for(
        "the idle workloads to go to zero",
        lambda: not any(shared_project.count(kinds.DEPLOYMENT, name) for name in workloads),
    )
    shared_project.kill_all(
        lambda: [name for name in shared_project.names(POD) if "router-scheduler" not in name]
    )
    return shared_project


def test_a_request_wakes_a_service_and_is_answered(asleep):
    assert asleep.pod_names("plain") == []
    answer = asleep.ask("plain")
    assert [answer.served_by["pod"]] == asleep.pod_names("plain")


def test_a_request_wakes_decode_and_is_answered_and_prefill_follows(asleep):
    assert asleep.pod_names("split") == []
    assert asleep.pod_names("split", "prefill") == []
    answer = asleep.ask("split")
    assert [answer.served_by["pod"]] == asleep.pod_names("split")
    asleep.wait_until_prefilling("split")

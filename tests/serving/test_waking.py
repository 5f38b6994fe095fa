"""Waking from zero: the real picker holds the request, and real Prometheus answers our queries."""

import os
import signal
import subprocess
import sys

import pytest

from pulumi_inference.facts import kinds
from pulumi_inference.live.kinds import POD
from tests.serving.project import stand_in, stand_in_pod
from tests.support import ROOT, direct
from tools import toolchain
from tools.installs import conda
from tools.serving import keda_stand_in
from tools.watching import wait_for

TO_ZERO = direct(1, 2, queueDepth=5, idleReplicaCount=0)


@pytest.fixture(scope="module")
def scaler(sandbox):
    # The pods' network cannot download it.
    conda(toolchain.TEST_TOOLS)
    command = sandbox.in_pod_network(sys.executable, "-m", keda_stand_in.__name__, str(sandbox.folder))
    with (sandbox.folder / "keda-stand-in.log").open("w") as log:
        process = subprocess.Popen(command, cwd=ROOT, stderr=log, start_new_session=True)
    yield
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@pytest.fixture(scope="module")
def asleep(shared_project, scaler):
    # Decode is the slower to load. A prefill pod that is ready alone makes the picker refuse what it holds.
    slow_pod = stand_in_pod(env={"STAND_IN_LOAD_SECONDS": "10"})
    prefill = {"template": stand_in_pod(), "scaling": TO_ZERO}
    shared_project.up(
        stand_in("plain", scaling=TO_ZERO),
        stand_in("split", scaling=TO_ZERO, template=slow_pod, prefill=prefill),
        prometheus={"url": keda_stand_in.PROMETHEUS_URL, "podMonitors": True},
    )
    workloads = ("plain-kserve", "split-kserve", "split-kserve-prefill")
    wait_for(
        "the idle workloads to go to zero",
        lambda: not any(shared_project.count(kinds.DEPLOYMENT, name) for name in workloads),
        seconds=180,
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

"""From a pod's status to its cause. tests/e2e and tests/serving meet the states that a sandbox can have."""

import pytest

from pulumi_inference.cluster.causes import causes_of, joined
from tests.cluster.support import Cluster, crashed, event, live_pod, running, waiting

NO_GPU = "0/3 nodes are available: 3 Insufficient nvidia.com/gpu."


def cause_of(pod, *events, **cluster):
    (only,) = causes_of(Cluster(*events, **cluster), pod)
    return only


@pytest.mark.parametrize(
    ("container", "reason", "step"),
    [
        (crashed(reason="OOMKilled", exitCode=137), "OOMKilled", "raise the memory limit of main"),
        (crashed(), "CrashLoopBackOff", "fix the error in this log"),
        (crashed(name="storage-initializer"), "CrashLoopBackOff", "check model.uri"),
        (waiting("ImagePullBackOff"), "ImagePullBackOff", "check the image's name"),
        (waiting("CreateContainerConfigError"), "CreateContainerConfigError", "create what it names"),
    ],
)
def test_a_fault_has_kubernetes_word_and_a_next_step(container, reason, step):
    cause = cause_of(live_pod(container))
    assert cause.reason == reason
    assert cause.lines()[-1].startswith(f"  Next: {step}")


@pytest.mark.parametrize(
    ("container", "reason"),
    [
        (running("storage-initializer"), "Downloading"),
        (running(started=False), "Starting"),
        (waiting("ContainerCreating"), "ContainerCreating"),
    ],
)
def test_a_pod_that_only_needs_time_has_no_fault(container, reason):
    cause = cause_of(live_pod(container))
    assert (cause.reason, cause.is_fault, cause.give_up_seconds) == (reason, False, None)


def test_a_volume_that_cannot_be_mounted_is_named_by_its_event():
    cause = cause_of(live_pod(waiting("ContainerCreating")), event("FailedMount", 'secret "tls" not found'))
    assert cause.lines()[0] == 'FailedMount (llm-new): secret "tls" not found'


def test_a_crash_shows_its_last_lines_from_the_status_or_else_from_the_log():
    assert cause_of(live_pod(crashed(message="a\nb")), log="other").last_lines == ("a", "b")
    log = "\n".join(map(str, range(30)))
    assert cause_of(live_pod(crashed()), log=log).last_lines == tuple(map(str, range(20, 30)))
    assert cause_of(live_pod(crashed())).last_lines == ()


def test_a_log_can_neither_move_the_cursor_nor_show_a_password():
    text = "\n".join(cause_of(live_pod(crashed()), log="\x1b[2J https://me:hunter2@host/").lines())
    assert "\x1b" not in text
    assert "hunter2" not in text


def test_the_schedulers_words_lose_only_the_part_about_preemption():
    cause = cause_of(live_pod(unschedulable=f"{NO_GPU} preemption: 0/3 nodes are available"))
    assert cause.message == NO_GPU
    assert "rolloutStrategy.maxUnavailable" in cause.next_step


def test_an_update_waits_for_a_node_that_is_coming_and_for_a_queue():
    assert cause_of(live_pod(unschedulable=NO_GPU)).give_up_seconds == 600
    assert cause_of(live_pod(unschedulable=NO_GPU), event("TriggeredScaleUp")).give_up_seconds is None
    assert cause_of(live_pod(unschedulable=NO_GPU, schedulerName="volcano")).give_up_seconds is None


def test_pods_with_one_cause_share_a_line_and_faults_come_first():
    pods = [live_pod(running()), *(live_pod(crashed(), revision=name) for name in "ab")]
    causes = joined(cause for pod in pods for cause in causes_of(Cluster(), pod))
    assert [(cause.reason, cause.pods) for cause in causes] == [
        ("CrashLoopBackOff", ("llm-a", "llm-b")),
        ("Starting", ("llm-new",)),
    ]

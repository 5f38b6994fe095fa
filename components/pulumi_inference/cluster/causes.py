"""Why a pod is not ready: in Kubernetes' words, with the next step. `status` and an update both say these."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from pulumi_inference.ascend.motor import OPERATOR_PREFIX
from pulumi_inference.cluster.address import ClusterError
from pulumi_inference.cluster.client import Kube, path_of
from pulumi_inference.cluster.conditions import condition, is_false, is_true
from pulumi_inference.cluster.kinds import EVENT, POD
from pulumi_inference.facts import defaults, labels
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.untyped import dig, mapping, mappings
from pulumi_inference.reading.errors import printable, some_of, without_credentials

CRASHES_BEFORE_GIVING_UP = 3
_LAST_LINES = 10
_SECONDS_FOR_A_NODE = 600
# Another resource of the same update may still bring a Secret, a claim or a registry's right.
_SECONDS_FOR_A_MISSING_PART = 300
_SECONDS_FOR_A_MISSING_IMAGE = 20
_PULL_FAILURES = ("ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName")
_NO_SUCH_IMAGE = re.compile(r"not found|manifest unknown|does not exist|not present|invalid reference", re.I)
# The cluster autoscaler and Karpenter say so when they add a node for a pod.
_NODE_IS_COMING = ("TriggeredScaleUp", "Nominated")


@dataclass(frozen=True)
class Cause:
    """One reason why something is not as it should be."""

    reason: str
    """One word: Kubernetes' own, where it has one."""
    message: str
    next_step: str = ""
    """Empty where nothing is wrong, and the pod only needs time."""
    pods: tuple[str, ...] = ()
    last_lines: tuple[str, ...] = ()
    """Of the log of a container that ended."""
    give_up_seconds: int | None = None
    """The seconds after which an update gives up on it. None where the error may be temporary."""

    @property
    def is_fault(self) -> bool:
        return bool(self.next_step)

    def lines(self) -> list[str]:
        """Returns it as text. What the cluster or a container wrote cannot start a line of its own."""
        pods = f" ({some_of(self.pods, 3)})" if self.pods else ""
        lines = [f"{self.reason}{pods}: {self.message}", *(f"  | {line}" for line in self.last_lines)]
        return [*map(printable, lines), *([f"  Next: {self.next_step}"] if self.is_fault else [])]


def joined(causes: Iterable[Cause]) -> list[Cause]:
    """Makes one cause of those that several pods have, and puts the faults first."""
    by_text: dict[tuple[str, str], Cause] = {}
    for cause in causes:
        if earlier := by_text.get((cause.reason, cause.message)):
            give_up_seconds = min(
                (one.give_up_seconds for one in (earlier, cause) if one.give_up_seconds is not None),
                default=None,
            )
            cause = replace(earlier, pods=(*earlier.pods, *cause.pods), give_up_seconds=give_up_seconds)
        by_text[cause.reason, cause.message] = cause
    return sorted(by_text.values(), key=lambda cause: not cause.is_fault)


def events_of(kube: Kube, manifest: Manifest) -> list[Manifest]:
    """Returns an object's events, the newest first."""
    metadata = manifest["metadata"]
    events = kube.items_if_allowed(
        EVENT, metadata["namespace"], fieldSelector=f"involvedObject.uid={metadata['uid']}"
    )
    return sorted(events, key=time_of, reverse=True)


def time_of(event: Manifest) -> str:
    """Returns when an event last happened. The two APIs that write events use different fields."""
    times = (dig(event, "series", "lastObservedTime"), event.get("lastTimestamp"), event.get("eventTime"))
    return str(next(filter(None, times), event["metadata"]["creationTimestamp"]))


def _unscheduled(kube: Kube, pod: Manifest) -> Cause:
    scheduling = condition(pod["status"], "PodScheduled")
    if scheduling.get("reason") != "Unschedulable":
        return Cause(
            scheduling.get("reason", "Pending"), scheduling.get("message", "waits for its scheduler")
        )
    # What follows only says that evicting other pods would not help.
    message = re.split(r" (no new claims to deallocate, )?preemption:", scheduling.get("message", ""))[0]
    if "were unschedulable" in message:
        step = "uncordon a node, or add one."
    elif "Insufficient" in message and any(
        key.startswith(OPERATOR_PREFIX) for key in mapping(pod, "metadata", "labels")
    ):
        step = "free or add nodes. A change can do without spare ones: set rolloutStrategy: OneAtATime."
    elif "Insufficient" in message:
        step = "free or add nodes. A rollout can do without spare ones: set rolloutStrategy.maxUnavailable."
    else:
        step = "compare the pod's nodeSelector, tolerations and claims with the nodes."
    is_node_coming = any(event.get("reason") in _NODE_IS_COMING for event in events_of(kube, pod))
    is_queued = pod["spec"].get("schedulerName", "default-scheduler") != "default-scheduler"
    return Cause(
        "Unschedulable",
        message,
        step,
        give_up_seconds=None if is_node_coming or is_queued else _SECONDS_FOR_A_NODE,
    )


def _last_lines(kube: Kube, pod: Manifest, container: Manifest, ended: Manifest) -> tuple[str, ...]:
    text = ended.get("message", "")
    if not text:
        path = path_of(POD, pod["metadata"]["namespace"], pod["metadata"]["name"], "log")
        is_earlier = "terminated" not in container["state"]
        # The node may be gone, or the reader may lack the right.
        with suppress(ClusterError):
            text = kube.text(
                "GET", path, container=container["name"], previous=is_earlier, tailLines=_LAST_LINES
            )
    return tuple(without_credentials(line)[:400] for line in text.strip().splitlines()[-_LAST_LINES:])


def _crash(kube: Kube, pod: Manifest, container: Manifest) -> Cause | None:
    ended = mapping(container, "state", "terminated") or mapping(container, "lastState", "terminated")
    restarts, name = container.get("restartCount", 0), container["name"]
    if not (ended.get("exitCode") or (ended and restarts and "terminated" not in container["state"])):
        return None
    reason, message = "CrashLoopBackOff", f"{name} ended with exit code {ended['exitCode']}"
    step = "fix the error in this log, or roll back to the last version that worked."
    if ended.get("reason") == "OOMKilled":
        reason, message = "OOMKilled", f"{name} was killed for using too much memory"
        step = f"raise the memory limit of {name}. /dev/shm and an offloaded KV cache count towards it."
    elif name == defaults.DOWNLOADER:
        step = "check model.uri, and the token or the credentials for it."
    give_up_seconds = 0 if restarts >= CRASHES_BEFORE_GIVING_UP else None
    return Cause(
        reason,
        message,
        step,
        last_lines=_last_lines(kube, pod, container, ended),
        give_up_seconds=give_up_seconds,
    )


def _cannot_start(container: Manifest) -> Cause | None:
    waiting = mapping(container, "state", "waiting")
    reason, message = waiting.get("reason", ""), waiting.get("message", "")
    if reason in _PULL_FAILURES:
        is_missing = reason == "InvalidImageName" or _NO_SUCH_IMAGE.search(message)
        give_up_seconds = _SECONDS_FOR_A_MISSING_IMAGE if is_missing else _SECONDS_FOR_A_MISSING_PART
        return Cause(
            reason,
            message,
            "check the image's name and tag, and the pull secret.",
            give_up_seconds=give_up_seconds,
        )
    if reason in ("CreateContainerConfigError", "CreateContainerError", "RunContainerError"):
        step = "create what it names, or change the pod's template."
        return Cause(reason, message, step, give_up_seconds=_SECONDS_FOR_A_MISSING_PART)
    return None


def _starting(kube: Kube, pod: Manifest, containers: list[Manifest]) -> Cause:
    """Says what a pod without a fault in its containers is busy with."""
    running = [container["name"] for container in containers if "running" in container["state"]]
    if defaults.DOWNLOADER in running:
        return Cause("Downloading", "is still downloading the model")
    if defaults.WAITER in running:
        return Cause("WaitingForWeights", "waits for the Job that downloads the model into the cache")
    if running:
        unready = ", ".join(container["name"] for container in containers if container["name"] in running)
        if all(container.get("started") for container in containers):
            warnings = (event for event in events_of(kube, pod) if event.get("reason") == "Unhealthy")
            if warning := next(warnings, None):
                return Cause("NotReady", f"{unready} runs, and is not ready: {warning['message']}")
        return Cause("Starting", f"{unready} runs, and is not ready yet: a model takes time to load")
    newest = next(iter(events_of(kube, pod)), {})
    if newest.get("type") == "Warning" and newest["reason"] != "FailedScheduling":
        step = "create what it names, or change the pod's template."
        return Cause(newest["reason"], newest["message"], step, give_up_seconds=_SECONDS_FOR_A_MISSING_PART)
    return Cause("ContainerCreating", newest.get("message", "waits for its node"))


def _causes(kube: Kube, pod: Manifest) -> Iterator[Cause]:
    status = pod["status"]
    containers = [*mappings(status.get("initContainerStatuses")), *mappings(status.get("containerStatuses"))]
    if "deletionTimestamp" in pod["metadata"]:
        # A group is deleted as soon as one of its containers restarts, so only then does its crash show.
        if f"{labels.LWS_PREFIX}/name" in pod["metadata"].get("labels", {}):
            restarted = (
                container for container in containers if mapping(container, "lastState", "terminated")
            )
            yield from filter(None, (_crash(kube, pod, container) for container in restarted))
    elif status.get("phase") == "Failed":
        yield Cause(status.get("reason", "Failed"), status.get("message", "has ended"))
    elif not is_true(status, "PodScheduled") and (is_false(status, "PodScheduled") or not containers):
        yield _unscheduled(kube, pod)
    elif not is_true(status, "Ready"):
        unready = [container for container in containers if not container.get("ready")]
        faults = [_cannot_start(container) or _crash(kube, pod, container) for container in unready]
        yield from list(filter(None, faults)) or [_starting(kube, pod, unready)]


def causes_of(kube: Kube, pod: Manifest) -> list[Cause]:
    """Returns nothing for a pod that is ready."""
    return [replace(cause, pods=(pod["metadata"]["name"],)) for cause in _causes(kube, pod)]

"""Follows one workload through an update: what to say, when it is done, and when to give up."""

import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from pulumi_inference.cluster import downloads, hand_over
from pulumi_inference.cluster.causes import CRASHES_BEFORE_GIVING_UP, Cause, joined
from pulumi_inference.cluster.client import Kube
from pulumi_inference.cluster.conditions import is_true
from pulumi_inference.cluster.health import State, roles_of_set
from pulumi_inference.cluster.kinds import POD
from pulumi_inference.cluster.rollout import Progress, diagnose
from pulumi_inference.facts import kinds, labels, names, workloads
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.untyped import dig
from pulumi_inference.render.model_server import ModelServer
from pulumi_inference.render.rendered import Rendered


class Report(NamedTuple):
    """What one look at a workload has shown."""

    is_done: bool
    progress: str = ""
    causes: tuple[Cause, ...] = ()
    fatal_cause: Cause | None = None
    """A fault that has lasted for longer than its `give_up_seconds`."""


class FaultTimer:
    """Remembers since when each fault has lasted."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._faulty_since: dict[str, float] = {}

    def overdue(self, causes: Iterable[Cause]) -> Cause | None:
        """Returns one of the present causes that has lasted for longer than its `give_up_seconds`."""
        now = self._clock()
        # The kubelet's words for one failing pull change with each attempt, so time counts by the next step.
        by_step = {cause.next_step: cause for cause in causes if cause.give_up_seconds is not None}
        self._faulty_since = {step: self._faulty_since.get(step, now) for step in by_step}
        return next(
            (
                one
                for step, one in by_step.items()
                if now - self._faulty_since[step] >= (one.give_up_seconds or 0)
            ),
            None,
        )


def report_on_set(kube: Kube, live: Manifest) -> Report:
    """Says how far each role is. It is done when the pods show all instances ready."""
    roles = list(roles_of_set(kube, live))
    return Report(
        all(role.state is State.HEALTHY for role in roles),
        "; ".join(f"{role.role} {role.summary}" for role in roles),
        tuple(joined(cause for role in roles for cause in role.causes)),
    )


class DownloadFollower:
    """Looks at the Job that fills the cache, again and again."""

    def __init__(self, rendered: Rendered) -> None:
        self._rendered, self._fault_timer = rendered, FaultTimer()

    def look(self, kube: Kube, live: Manifest) -> Report:
        if downloads.is_downloaded(live):
            return Report(True)
        causes = downloads.causes_of_delay(kube, live)
        return Report(False, "downloads the model", tuple(causes), self._fault_timer.overdue(causes))

    def advance(self, kube: Kube, live: Manifest) -> Report:
        """Even a service that is not waited for keeps its running pods until the new model is there."""
        if self._rendered.service.waits or self._has_running_pods(kube, live["metadata"]["namespace"]):
            return self.look(kube, live)
        return Report(True)

    def _has_running_pods(self, kube: Kube, namespace: str) -> bool:
        name = (self._rendered.ascend or self._rendered).name
        selector = f"{labels.SERVICE}={name},{labels.SIDE}!={labels.DOWNLOAD}"
        pods = kube.items_if_allowed(POD, namespace, labelSelector=selector)
        return any(is_true(pod["status"], "Ready") for pod in pods)


class Follower:
    """Looks at one workload again and again, and remembers what only shows over time."""

    def __init__(
        self,
        manifest: Manifest,
        server: ModelServer | None,
        *,
        waits: bool,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._manifest, self._server, self._waits = manifest, server, waits
        self._slot = (
            names.PREFILL_SLOT if server and server.name == names.PREFILL_SLOT.name else names.MAIN_SLOT
        )
        self._carried_over: int | None = None
        self._had_autoscaler = False
        self._fault_timer = FaultTimer(clock)
        self._lives: dict[str, set[str]] = {}
        """By name: the UIDs that a pod has had. A group's pods are made anew where others would restart."""
        self._last_crash: Cause | None = None

    def look(self, kube: Kube, live: Manifest) -> Report:
        """Says how far a workload is that Pulumi is still busy with. It changes nothing."""
        if live["kind"] == kinds.INFER_SERVICE_SET.kind:
            return report_on_set(kube, live)
        return Report(False, str(Progress.of(live)), tuple(diagnose(kube, live).causes))

    def advance(self, kube: Kube, live: Manifest) -> Report:
        """Takes the next step for a workload that Pulumi has applied."""
        hand_over.turn_create_into_apply(kube, live)
        progress = Progress.of(live)
        if self._carry_count_over(kube, live):
            return Report(False, f"takes over the count of {self._carried_over} from the workload before it")
        if self._waits and not progress.is_complete(self._needed(live)):
            return self._diagnosed(kube, live, progress)
        if self._settle_stated_count(kube, live):
            return Report(False, f"{progress}; deleting its old autoscaler, to set the stated count")
        return Report(True)

    def _needed(self, live: Manifest) -> int:
        """Returns how many replicas must be ready. An autoscaler may ask for more than the cluster has."""
        server = self._server
        if server and server.scaling:
            return max(0 if server.sleeps else server.lowest, self._carried_over or 0)
        if server and server.count_is_stated:
            return server.lowest
        return 1 if workloads.elects_a_leader(self._manifest) else int(live["spec"]["replicas"])

    def _carry_count_over(self, kube: Kube, live: Manifest) -> bool:
        server = self._server
        if self._carried_over is not None or not server or server.count_is_stated:
            return False
        count = hand_over.count_of_predecessor(kube, live, self._slot)
        count = min(count, server.highest) if server.scaling else count
        is_raised: bool = count > live["spec"]["replicas"]
        if is_raised:
            hand_over.scale(kube, live, count)
        self._carried_over = count
        return is_raised

    def _settle_stated_count(self, kube: Kube, live: Manifest) -> bool:
        server = self._server
        # An update with --target may have left this workload as it was.
        if not (
            server
            and server.count_is_stated
            and dig(live, "metadata", "annotations", labels.REPLICAS) == "stated"
        ):
            return False
        if hand_over.remove_old_autoscaler(kube, live, self._slot):
            self._had_autoscaler = True
            return True
        if not self._had_autoscaler:
            return False
        self._had_autoscaler = False
        hand_over.scale(kube, live, server.lowest)
        return True

    def _diagnosed(self, kube: Kube, live: Manifest, progress: Progress) -> Report:
        if not progress.is_observed:
            return Report(False, "its controller has not seen the change yet")
        causes, new_pods = diagnose(kube, live)
        fatal_cause = self._fault_timer.overdue(causes) or self._recreated_too_often(causes, new_pods)
        return Report(False, str(progress), tuple(causes), fatal_cause)

    def _recreated_too_often(self, causes: list[Cause], new_pods: dict[str, str]) -> Cause | None:
        for name, uid in new_pods.items():
            self._lives.setdefault(name, set()).add(uid)
        crashes = (cause for cause in causes if cause.last_lines and new_pods.keys() & cause.pods)
        self._last_crash = next(crashes, self._last_crash)
        # A crash shows only for a moment before its group is deleted, so its log is worth a few more.
        most_lives = CRASHES_BEFORE_GIVING_UP * (1 if self._last_crash else 3)
        if all(len(uids) <= most_lives for uids in self._lives.values()):
            return None
        return self._last_crash or next((cause for cause in causes if cause.is_fault), None)

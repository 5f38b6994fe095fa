"""One container's life: start, probes, restarts and the graceful stop.

It follows https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle/.
"""

import asyncio
import contextlib
import signal
import time
from collections.abc import AsyncIterator
from typing import Protocol

from pulumi_inference.facts.kinds import Manifest
from tools.serving.kubelet import probes
from tools.serving.kubelet.errors import CannotStartError
from tools.serving.kubelet.status import ContainerStatus, now

_RETRY_SECONDS = 2
_FORGET_CRASHES_AFTER_SECONDS = 600
_LEAST_SECONDS_AFTER_SIGTERM = 2


class ContainerHost(Protocol):
    """What a container needs of its pod."""

    grace_seconds: int

    async def start_process(self, container: Manifest) -> probes.Target: ...
    def last_lines(self, container: Manifest) -> str: ...
    def status_changed(self) -> None: ...
    def warn(self, reason: str, message: str) -> None: ...


def back_off_seconds(earlier_crashes: int) -> int:
    return min(10 << (earlier_crashes - 1), 300) if earlier_crashes else 0


def should_restart(policy: str, exit_code: int) -> bool:
    return policy == "Always" or (policy == "OnFailure" and exit_code != 0)


class Container:
    """Runs one container of a pod: starts, probes, restarts and stops it."""

    def __init__(self, pod: ContainerHost, spec: Manifest, restart_policy: str) -> None:
        self.status = ContainerStatus(spec)
        self._pod, self._spec = pod, spec
        self._restart_policy = spec.get("restartPolicy", restart_policy)
        self._stop_requested = asyncio.Event()
        self._stop_deadline = 0.0
        self._life: asyncio.Task[None] | None = None
        self._target: probes.Target | None = None
        self.has_started = asyncio.Event()

    def start(self) -> asyncio.Task[None]:
        """Returns a task that ends when the container has ended for good."""
        self._life = asyncio.create_task(self._keep_running())
        return self._life

    async def stop(self, deadline: float) -> None:
        self._stop_deadline = deadline
        self._stop_requested.set()
        if self._life:
            await self._life
        self.status.is_finished = True

    def kill(self) -> None:
        """Ends the container now and for good, also in the middle of its preStop."""
        self._stop_requested.set()
        if self._target:
            self._target.process.send_signal(signal.SIGKILL)

    async def _keep_running(self) -> None:
        crashes = 0
        while not self._stop_requested.is_set():
            try:
                target = self._target = await self._pod.start_process(self._spec)
            except CannotStartError as error:
                await self._wait(_RETRY_SECONDS, error.reason, str(error))
                continue
            started = time.monotonic()
            exit_code = await self._run_once(target)
            if self._stop_requested.is_set() or not should_restart(self._restart_policy, exit_code):
                break
            if time.monotonic() - started > _FORGET_CRASHES_AFTER_SECONDS:
                crashes = 0
            self.status.last_state = self.status.state
            seconds = back_off_seconds(crashes)
            await self._wait(seconds, "CrashLoopBackOff", f"back-off {seconds}s restarting failed container")
            crashes += 1
        self.status.is_finished = True
        self._pod.status_changed()

    async def _wait(self, seconds: int, reason: str, message: str) -> None:
        self.status.state = {"waiting": {"reason": reason, "message": message}}
        self._pod.status_changed()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._stop_requested.wait(), seconds)

    async def _run_once(self, target: probes.Target) -> int:
        started_at = now()
        if self.status.last_state:
            self.status.restart_count += 1
        self.status.state = {"running": {"startedAt": started_at}}
        self._pod.status_changed()
        async with asyncio.TaskGroup() as group:
            watchers = [
                group.create_task(self._probe(target)),
                group.create_task(self._terminate_on_request(target)),
            ]
            exit_code = await target.process.wait()
            for watcher in watchers:
                watcher.cancel()
        reason = "Error" if exit_code else "Completed"
        ended = {"exitCode": exit_code, "reason": reason, "startedAt": started_at, "finishedAt": now()}
        if exit_code and self._spec.get("terminationMessagePolicy") == "FallbackToLogsOnError":
            ended["message"] = self._pod.last_lines(self._spec)
        self.status.state = {"terminated": ended}
        self.status.is_started = self.status.is_ready = False
        return exit_code

    def _verdicts(self, name: str, target: probes.Target) -> AsyncIterator[bool]:
        def report(failure: str) -> None:
            self._pod.warn("Unhealthy", f"{name} of {self._spec['name']} failed: {failure}")

        return probes.verdicts(self._spec[name], target, report)

    async def _probe(self, target: probes.Target) -> None:
        if "startupProbe" in self._spec and not await anext(self._verdicts("startupProbe", target)):
            await self._terminate_unhealthy(target)
            return
        self.status.is_started = True
        self.status.is_ready = "readinessProbe" not in self._spec
        self.has_started.set()
        self._pod.status_changed()
        await asyncio.gather(self._probe_readiness(target), self._probe_liveness(target))

    async def _probe_readiness(self, target: probes.Target) -> None:
        if "readinessProbe" in self._spec:
            async for is_ready in self._verdicts("readinessProbe", target):
                self.status.is_ready = is_ready
                self._pod.status_changed()

    async def _probe_liveness(self, target: probes.Target) -> None:
        if "livenessProbe" in self._spec:
            async for is_alive in self._verdicts("livenessProbe", target):
                if not is_alive:
                    await self._terminate_unhealthy(target)

    async def _terminate_unhealthy(self, target: probes.Target) -> None:
        # A container that is draining may fail its probes, and keeps its grace period.
        if not self._stop_requested.is_set():
            await self._terminate(target, time.monotonic() + self._pod.grace_seconds)

    async def _terminate_on_request(self, target: probes.Target) -> None:
        await self._stop_requested.wait()
        await self._terminate(target, self._stop_deadline)

    async def _terminate(self, target: probes.Target, deadline: float) -> None:
        """Runs preStop, sends SIGTERM, and SIGKILL at the deadline. The process's end cancels this."""
        hook = self._spec.get("lifecycle", {}).get("preStop")
        if hook and (failure := await probes.failure_of(hook, target, deadline - time.monotonic())):
            self._pod.warn("FailedPreStopHook", f"preStop of {self._spec['name']} failed: {failure}")
        target.process.send_signal(signal.SIGTERM)
        await asyncio.sleep(max(deadline - time.monotonic(), _LEAST_SECONDS_AFTER_SIGTERM))
        target.process.send_signal(signal.SIGKILL)

"""A pod's status, from the states of its containers."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from pulumi_inference.facts.kinds import Manifest


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass
class ContainerStatus:
    """One entry of a pod's `containerStatuses`."""

    spec: Manifest
    state: Manifest = field(default_factory=lambda: {"waiting": {"reason": "PodInitializing"}})
    last_state: Manifest = field(default_factory=dict)
    restart_count: int = 0
    is_started: bool = False
    """It runs, and has passed its startup probe."""
    is_ready: bool = False
    is_finished: bool = False
    """It has ended, and will not be restarted."""

    @property
    def is_sidecar(self) -> bool:
        return self.spec.get("restartPolicy") == "Always"

    @property
    def has_succeeded(self) -> bool:
        return self.is_finished and self.state.get("terminated", {}).get("exitCode") == 0

    def manifest(self) -> Manifest:
        return {
            "name": self.spec["name"],
            "image": self.spec["image"],
            "imageID": "",
            "state": self.state,
            "lastState": self.last_state,
            "restartCount": self.restart_count,
            "started": self.is_started,
            "ready": self.is_ready,
        }


def phase(init: list[ContainerStatus], main: list[ContainerStatus]) -> str:
    if all(status.is_finished for status in (*init, *main)):
        return "Succeeded" if all(status.has_succeeded for status in main) else "Failed"
    has_run = ("waiting" not in status.state or status.last_state for status in main)
    return "Running" if all(has_run) else "Pending"


def conditions(
    init: list[ContainerStatus], main: list[ContainerStatus], is_initialized: bool, earlier: list[Manifest]
) -> list[Manifest]:
    """Returns the kubelet's conditions. One that has not changed since `earlier` keeps its time."""
    serving = [*(status for status in init if status.is_sidecar), *main]
    unready = [status.spec["name"] for status in serving if not status.is_ready]
    readiness = {"status": "True", "reason": "", "message": ""}
    if unready:
        message = f"containers with unready status: [{' '.join(unready)}]"
        readiness = {"status": "False", "reason": "ContainersNotReady", "message": message}
    current = [
        {"type": "Initialized", "status": str(is_initialized)},
        {"type": "ContainersReady", **readiness},
        {"type": "Ready", **readiness},
    ]
    since = {(entry["type"], entry["status"]): entry["lastTransitionTime"] for entry in earlier}
    return [
        entry | {"lastTransitionTime": since.get((entry["type"], entry["status"]), now())}
        for entry in current
    ]

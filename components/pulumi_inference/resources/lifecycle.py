"""How Pulumi treats each child: what it waits for, which fields it leaves alone, and when it replaces."""

import math
from dataclasses import dataclass, field
from typing import Any

import pulumi

from pulumi_inference.ascend.motor import Rollout
from pulumi_inference.facts import defaults, kinds, labels, workloads
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.render.model_server import ModelServer
from pulumi_inference.render.rendered import ParentComponent, Rendered

_SKIP = {labels.SKIP_AWAIT: "true"}
_FORCE = {labels.PATCH_FORCE: "true"}
# The provider's own wait cannot be cut short, so `RolloutWait` does the rest of it.
_UNTIL_OBSERVED = {labels.WAIT_FOR: labels.CONTROLLER_HAS_SEEN_IT}
_SET_SECONDS, _SECONDS_FOR_THE_OPERATOR = 3600, 300
_ASSUMED_LIVE_COUNT = 4
_NOT_NEEDED_BY_REQUESTS = (kinds.DISRUPTION_BUDGET, kinds.POD_MONITOR, kinds.PROMETHEUS_RULE)


@dataclass
class Lifecycle:
    """What we tell Pulumi and its provider about one child."""

    annotations: dict[str, str] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    """Arguments of ResourceOptions."""


def set_seconds(rendered: Rendered) -> int:
    """Returns how long a set may take to become ready."""
    is_stepwise = rendered.rollout is Rollout.ONE_AT_A_TIME
    return _SET_SECONDS * (max(server.highest for server in rendered.servers) if is_stepwise else 1)


def update_seconds(server: ModelServer | None) -> int:
    """Returns how long a rollout may take: one start for each batch of replicas."""
    if server is None:
        return defaults.PULL_SECONDS + defaults.STARTUP_SECONDS
    is_unstated = not (server.count_is_stated or server.scaling)
    replicas = max(1, _ASSUMED_LIVE_COUNT if is_unstated else server.highest)
    batches = math.ceil(replicas / sum(workloads.rollout_limits(server.manifest, replicas)))
    return defaults.start_seconds(server.leader.main) * batches


def _timeouts(server: ModelServer) -> pulumi.CustomTimeouts:
    start = defaults.start_seconds(server.leader.main)
    drain = defaults.STARTUP_SECONDS + server.leader.grace_seconds
    # Go cannot parse a duration of centuries.
    create, update, delete = (f"{min(seconds, 10**8)}s" for seconds in (start, update_seconds(server), drain))
    return pulumi.CustomTimeouts(create=create, update=update, delete=delete)


def _of_pod_owner(manifest: Manifest, rendered: Rendered) -> Lifecycle:
    wait = _UNTIL_OBSERVED if rendered.service.waits else _SKIP
    # An existing workload keeps its manager: a new one could not remove the fields of the old.
    ignored = [f'metadata.annotations["{labels.FIELD_MANAGER}"]']
    if manifest["metadata"].get("annotations", {}).get(labels.REPLICAS) == "live":
        # Leaving the field out would not do: Kubernetes resets it to 1 when its last owner lets go.
        ignored.insert(0, "spec.replicas")
    # Force takes a stated count back from whoever scaled last. It leaves an ignored count alone.
    annotations = _FORCE | wait | {labels.FIELD_MANAGER: labels.PROVIDERS_MANAGER}
    lifecycle = Lifecycle(annotations, {"ignore_changes": ignored})
    if server := rendered.server_of(manifest):
        lifecycle.options["custom_timeouts"] = _timeouts(server)
    if manifest["kind"] == kinds.LWS.kind:
        lifecycle.options["replace_on_changes"] = ["spec.leaderWorkerTemplate.subGroupPolicy"]
        # The provider asks for this only where the replacement is its own idea.
        lifecycle.options["delete_before_replace"] = True
    return lifecycle


def _of_set(rendered: Rendered) -> Lifecycle:
    """Replaces a set for any change to its pods, since the operator never updates a running workload."""
    waits = rendered.service.waits and rendered.can_become_ready
    fixed = [f"spec.template.roles[*].{key}" for key in ("spec", "services", "metadata")]
    options = {
        "replace_on_changes": [*fixed, f'metadata.annotations["{labels.BOOT_DIGEST}"]'],
        "delete_before_replace": True,
        "custom_timeouts": pulumi.CustomTimeouts(create=f"{_SET_SECONDS}s", update=f"{_SET_SECONDS}s"),
    }
    return Lifecycle({labels.WAIT_FOR: "condition=Ready"} if waits else dict(_SKIP), options)


def _of_revision(rendered: Rendered) -> Lifecycle:
    """Other pods give a set another name, and `SetFollower` does the waiting."""
    drain = max(pod.grace_seconds for pod in rendered.pods) + _SECONDS_FOR_THE_OPERATOR
    create, delete = f"{_SECONDS_FOR_THE_OPERATOR}s", f"{drain}s"
    wait = _UNTIL_OBSERVED if rendered.service.waits else _SKIP
    return Lifecycle(
        _FORCE | wait, {"custom_timeouts": pulumi.CustomTimeouts(create=create, update=create, delete=delete)}
    )


def _of_service(manifest: Manifest, rendered: Rendered) -> Lifecycle:
    """Skips the wait, which would last until every model has loaded."""
    if not rendered.rollout:
        return Lifecycle(dict(_SKIP))
    # Force takes the selector from the operator. Two Services cannot have one NodePort.
    holds_port = labels.NODE_PORT_OF in manifest["metadata"].get("annotations", {})
    return Lifecycle(_SKIP | _FORCE, {"delete_before_replace": True} if holds_port else {})


def protection_of_part(part: ParentComponent, rendered: Rendered) -> bool | None:
    """Returns None to inherit. An autoscaler comes and goes in ordinary changes, and requests need none."""
    return False if rendered.service.is_protected and part.component == "Autoscaler" else None


def lifecycle_of(manifest: Manifest, rendered: Rendered) -> Lifecycle:
    kind = kinds.kind_of(manifest)
    if rendered.service.is_protected and kind in _NOT_NEEDED_BY_REQUESTS:
        return Lifecycle(options={"protect": False})
    if kind in kinds.WORKLOADS:
        return _of_pod_owner(manifest, rendered)
    if kind is kinds.INFER_SERVICE_SET:
        return _of_revision(rendered) if rendered.rollout else _of_set(rendered)
    if kind is kinds.JOB:
        # Kubernetes cannot change a Job's pod, and `DownloadFollower` does the waiting.
        # The old Job must be gone before its successor of the same name is made.
        options = {"replace_on_changes": ["spec"], "delete_before_replace": True, "protect": False}
        return Lifecycle({labels.WAIT_FOR: labels.IT_EXISTS}, options)
    if kind is kinds.CLAIM and manifest["metadata"]["name"] == defaults.CACHE_CLAIM:
        # It passes from service to service, and other stacks may describe it too.
        return Lifecycle(_SKIP | _FORCE, {"retain_on_delete": True, "protect": False})
    if kind is kinds.CLAIM:
        # It holds users' data, and may be bound only by its first pod.
        return Lifecycle(dict(_SKIP), {"retain_on_delete": True})
    if kind is kinds.SECRET:
        # Each run makes a new key, and only the first is ever used.
        return Lifecycle(options={"ignore_changes": ["data"]})
    return _of_service(manifest, rendered) if kind is kinds.SERVICE else Lifecycle()

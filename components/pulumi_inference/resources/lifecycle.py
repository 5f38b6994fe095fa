"""How Pulumi treats each child: what it waits for, which fields it leaves alone, and when it replaces."""

import math
from dataclasses import dataclass, field
from typing import Any

import pulumi

from pulumi_inference.facts import defaults, kinds, labels, workloads
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.render.model_server import ModelServer
from pulumi_inference.render.rendered import Rendered

_SKIP = {labels.SKIP_AWAIT: "true"}
_ONE_IS_READY = {labels.WAIT_FOR: labels.ONE_IS_READY}
_SET_SECONDS = 3600
_ASSUMED_LIVE_COUNT = 4


@dataclass
class Lifecycle:
    """What we tell Pulumi and its provider about one child."""

    annotations: dict[str, str] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    """Arguments of ResourceOptions."""


def _timeouts(server: ModelServer) -> pulumi.CustomTimeouts:
    start = defaults.start_seconds(server.leader.main)
    is_unstated = not (server.count_is_stated or server.scaling)
    replicas = max(1, _ASSUMED_LIVE_COUNT if is_unstated else server.highest)
    batches = math.ceil(replicas / sum(workloads.rollout_limits(server.manifest, replicas)))
    drain = defaults.STARTUP_SECONDS + server.leader.grace_seconds
    # Go cannot parse a duration of centuries.
    create, update, delete = (f"{min(seconds, 10**8)}s" for seconds in (start, start * batches, drain))
    return pulumi.CustomTimeouts(create=create, update=update, delete=delete)


def _wait(manifest: Manifest, server: ModelServer | None) -> dict[str, str]:
    """Returns the annotation that tells the provider what to wait for; none for its own rule."""
    if server is None:
        # Of several pickers only the leader is ever ready.
        return _ONE_IS_READY if manifest["spec"]["replicas"] > 1 else {}
    if scaling := server.scaling:
        # The autoscaler may ask for more than the cluster can give, or for none.
        return _SKIP if scaling.to_zero else _ONE_IS_READY
    return {labels.WAIT_FOR: "condition=Available"} if server.asks_for_workers else {}


def _of_pod_owner(manifest: Manifest, rendered: Rendered) -> Lifecycle:
    server = next((server for server in rendered.servers if server.manifest is manifest), None)
    wait = _wait(manifest, server) if rendered.service.waits else _SKIP
    # Force takes a stated count back from whoever scaled last. It leaves an ignored count alone.
    lifecycle = Lifecycle({"pulumi.com/patchForce": "true"} | wait)
    if manifest["metadata"].get("annotations", {}).get(labels.REPLICAS) == "live":
        # Leaving the field out would not do: Kubernetes resets it to 1 when its last owner lets go.
        lifecycle.options["ignore_changes"] = ["spec.replicas"]
    if server:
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


def lifecycle_of(manifest: Manifest, rendered: Rendered) -> Lifecycle:
    kind = kinds.kind_of(manifest)
    if kind in kinds.WORKLOADS:
        return _of_pod_owner(manifest, rendered)
    if kind is kinds.INFER_SERVICE_SET:
        return _of_set(rendered)
    if kind is kinds.SECRET:
        # Each run makes a new key, and only the first is ever used.
        return Lifecycle(options={"ignore_changes": ["data"]})
    # A Service's wait would last until every model has loaded.
    return Lifecycle(dict(_SKIP)) if kind is kinds.SERVICE else Lifecycle()

"""How Pulumi treats each child: what it waits for, which fields it leaves alone, and when it replaces."""

import math
from dataclasses import dataclass, field
from typing import Any

import pulumi

from pulumi_inference.facts import defaults, kinds, labels, workloads
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.render.ascend.addresses import CONTROL_ROLES
from pulumi_inference.render.rendered import Rendered, RenderedWorkload

_SKIP = {"pulumi.com/skipAwait": "true"}
_WAIT_FOR = "pulumi.com/waitFor"
_ONE_IS_READY = {_WAIT_FOR: "jsonpath={.status.readyReplicas}"}
_SET_SECONDS = 3600
_ASSUMED_LIVE_COUNT = 4


@dataclass
class Behaviour:
    annotations: dict[str, str] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    """Arguments of ResourceOptions."""


def _timeouts(workload: RenderedWorkload) -> pulumi.CustomTimeouts:
    start = defaults.start_seconds(workload.pods[0].main)
    is_unstated = workload.spec.replicas is None and not workload.spec.scaling
    replicas = max(1, _ASSUMED_LIVE_COUNT if is_unstated else workload.highest)
    batches = math.ceil(replicas / sum(workloads.rollout_limits(workload.manifest, replicas)))
    drain = defaults.STARTUP_SECONDS + workload.pods[0].spec["terminationGracePeriodSeconds"]
    # Go cannot parse a duration of centuries.
    create, update, delete = (f"{min(seconds, 10**8)}s" for seconds in (start, start * batches, drain))
    return pulumi.CustomTimeouts(create=create, update=update, delete=delete)


def _wait(manifest: Manifest, workload: RenderedWorkload | None) -> dict[str, str]:
    if workload is None:
        # Of several pickers only the leader is ever ready.
        return _ONE_IS_READY if manifest["spec"]["replicas"] > 1 else {}
    if scaling := workload.spec.scaling:
        # The autoscaler may ask for more than the cluster can give, or for none.
        return _SKIP if scaling.to_zero else _ONE_IS_READY
    return {_WAIT_FOR: "condition=Available"} if workload.layout.multi_node else {}


def _of_pod_owner(manifest: Manifest, rendered: Rendered) -> Behaviour:
    workload = next((found for found in rendered.workloads if found.manifest is manifest), None)
    wait = _wait(manifest, workload) if rendered.service.waits else _SKIP
    # Force takes a stated count back from whoever scaled last. It leaves an ignored count alone.
    behaviour = Behaviour({"pulumi.com/patchForce": "true"} | wait)
    if manifest["metadata"].get("annotations", {}).get(labels.REPLICAS) == "live":
        # Leaving the field out would not do: Kubernetes resets it to 1 when its last owner lets go.
        behaviour.options["ignore_changes"] = ["spec.replicas"]
    if workload:
        behaviour.options["custom_timeouts"] = _timeouts(workload)
    if manifest["kind"] == kinds.LWS.kind:
        behaviour.options["replace_on_changes"] = ["spec.leaderWorkerTemplate.subGroupPolicy"]
        # The provider asks for this only where the replacement is its own idea.
        behaviour.options["delete_before_replace"] = True
    return behaviour


def _of_set(rendered: Rendered) -> Behaviour:
    """The operator never updates a running workload, so an update would only pretend."""
    assert rendered.service.motor
    # A standby is never ready, and so neither is its set.
    waits = rendered.service.waits and not any(map(rendered.service.motor.config.has_standby, CONTROL_ROLES))
    fixed = [f"spec.template.roles[*].{key}" for key in ("spec", "services", "metadata")]
    options = {
        "replace_on_changes": [*fixed, f'metadata.annotations["{labels.BOOT_DIGEST}"]'],
        "delete_before_replace": True,
        "custom_timeouts": pulumi.CustomTimeouts(create=f"{_SET_SECONDS}s", update=f"{_SET_SECONDS}s"),
    }
    return Behaviour({_WAIT_FOR: "condition=Ready"} if waits else dict(_SKIP), options)


def behaviour_of(manifest: Manifest, rendered: Rendered) -> Behaviour:
    kind = kinds.kind_of(manifest)
    if kind in (kinds.DEPLOYMENT, kinds.LWS):
        return _of_pod_owner(manifest, rendered)
    if kind is kinds.INFER_SERVICE_SET:
        return _of_set(rendered)
    if kind is kinds.SECRET:
        # Each run makes a new key, and only the first is ever used.
        return Behaviour(options={"ignore_changes": ["data"]})
    # A Service's wait would last until every model has loaded.
    return Behaviour(dict(_SKIP)) if kind is kinds.SERVICE else Behaviour()

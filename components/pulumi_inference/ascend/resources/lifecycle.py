"""What Pulumi waits for in an InferServiceSet and its Services, and which fields it leaves alone."""

from typing import Any

import pulumi

from pulumi_inference.ascend.motor import Rollout
from pulumi_inference.facts import labels
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.resources.options import FORCE, SKIP_WAIT, UNTIL_OBSERVED, Lifecycle

_SET_SECONDS, _SECONDS_FOR_THE_OPERATOR = 3600, 300
_FIELDS_OF_RUNNING_PODS = [f"spec.template.roles[*].{key}" for key in ("spec", "services", "metadata")]


def set_seconds(rendered: Rendered) -> int:
    """Returns how long a set may take to become ready."""
    is_stepwise = rendered.replaces_set_by(Rollout.ONE_AT_A_TIME)
    return _SET_SECONDS * (max(server.highest for server in rendered.servers) if is_stepwise else 1)


def _with_fixed_name(manifest: Manifest, *, waits: bool) -> Lifecycle:
    timeout = f"{_SET_SECONDS}s"
    options: dict[str, Any] = {"custom_timeouts": pulumi.CustomTimeouts(create=timeout, update=timeout)}
    if labels.KEEPS_PODS in manifest["metadata"]["annotations"]:
        # Pulumi's state holds the pods that run, with their secrets still encrypted.
        options["ignore_changes"] = list(_FIELDS_OF_RUNNING_PODS)
    else:
        # The operator never updates a running workload, so an edit of the adoption record needs a new set.
        options |= {"replace_on_changes": list(_FIELDS_OF_RUNNING_PODS), "delete_before_replace": True}
    return Lifecycle({labels.WAIT_FOR: "condition=Ready"} if waits else dict(SKIP_WAIT), options)


def of_set(manifest: Manifest, rendered: Rendered) -> Lifecycle:
    """A set with revisions is never replaced: other pods give it another name. `SetFollower` waits for it."""
    waits = rendered.service.waits
    if rendered.ascend and rendered.ascend.has_fixed_name:
        return _with_fixed_name(manifest, waits=waits and rendered.ascend.can_become_ready)
    drain = max(pod.grace_seconds for pod in rendered.pods) + _SECONDS_FOR_THE_OPERATOR
    create, delete = f"{_SECONDS_FOR_THE_OPERATOR}s", f"{drain}s"
    timeouts = pulumi.CustomTimeouts(create=create, update=create, delete=delete)
    return Lifecycle(FORCE | (UNTIL_OBSERVED if waits else SKIP_WAIT), {"custom_timeouts": timeouts})


def of_stable_service(manifest: Manifest) -> Lifecycle:
    """Force takes the selector from the operator. Two Services cannot have one NodePort."""
    holds_port = labels.NODE_PORT_OF in manifest["metadata"].get("annotations", {})
    return Lifecycle(SKIP_WAIT | FORCE, {"delete_before_replace": True} if holds_port else {})

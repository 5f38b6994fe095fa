"""How Pulumi treats each child: what it waits for, which fields it leaves alone, and when it replaces."""

import math

import pulumi

from pulumi_inference.ascend.resources import lifecycle as ascend
from pulumi_inference.facts import defaults, kinds, labels, workloads
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.render.model_server import ModelServer
from pulumi_inference.render.rendered import ParentComponent, Rendered
from pulumi_inference.resources.options import FORCE, SKIP_WAIT, UNTIL_OBSERVED, Lifecycle

_ASSUMED_LIVE_COUNT = 4
_NOT_NEEDED_BY_REQUESTS = (kinds.DISRUPTION_BUDGET, kinds.POD_MONITOR, kinds.PROMETHEUS_RULE)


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
    wait = UNTIL_OBSERVED if rendered.service.waits else SKIP_WAIT
    # An existing workload keeps its manager: a new one could not remove the fields of the old.
    ignored = [f'metadata.annotations["{labels.FIELD_MANAGER}"]']
    if manifest["metadata"].get("annotations", {}).get(labels.REPLICAS) == "live":
        # Leaving the field out would not do: Kubernetes resets it to 1 when it has no field manager left.
        ignored.insert(0, "spec.replicas")
    # Force takes a stated count back from whoever scaled last. It leaves an ignored count alone.
    annotations = FORCE | wait | {labels.FIELD_MANAGER: labels.PROVIDERS_MANAGER}
    lifecycle = Lifecycle(annotations, {"ignore_changes": ignored})
    if server := rendered.server_of(manifest):
        lifecycle.options["custom_timeouts"] = _timeouts(server)
    if manifest["kind"] == kinds.LWS.kind:
        lifecycle.options["replace_on_changes"] = ["spec.leaderWorkerTemplate.subGroupPolicy"]
        # The provider asks for this only where the replacement is its own idea.
        lifecycle.options["delete_before_replace"] = True
    return lifecycle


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
        return ascend.of_set(manifest, rendered)
    if kind is kinds.JOB:
        # Kubernetes cannot change a Job's pod, and `DownloadFollower` does the waiting.
        # The old Job must be gone before its successor of the same name is made.
        options = {"replace_on_changes": ["spec"], "delete_before_replace": True, "protect": False}
        return Lifecycle({labels.WAIT_FOR: labels.IT_EXISTS}, options)
    if kind is kinds.CLAIM and manifest["metadata"]["name"] == defaults.CACHE_CLAIM:
        # It passes from service to service, and other stacks may describe it too.
        return Lifecycle(SKIP_WAIT | FORCE, {"retain_on_delete": True, "protect": False})
    if kind is kinds.CLAIM:
        # It holds users' data, and may be bound only by its first pod.
        return Lifecycle(dict(SKIP_WAIT), {"retain_on_delete": True})
    if kind is kinds.SECRET:
        # Each run makes a new key, and only the first is ever used.
        return Lifecycle(options={"ignore_changes": ["data"]})
    if kind is kinds.SERVICE:
        # Its wait would last until every model has loaded.
        return ascend.of_stable_service(manifest) if rendered.ascend else Lifecycle(dict(SKIP_WAIT))
    return Lifecycle()

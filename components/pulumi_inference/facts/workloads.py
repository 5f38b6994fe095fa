"""How Kubernetes reads a Deployment, a LeaderWorkerSet or a role of an InferServiceSet."""

import math
import re
from collections.abc import Collection
from typing import Any

from pulumi_inference.facts import accelerators, kinds, labels
from pulumi_inference.facts.kinds import Manifest

LEADER_ELECTION = "ha-enable-leader-election"
_ELECTION = re.compile(rf"--?{LEADER_ELECTION}(=(1|t|T|true|True|TRUE))?")


def pod_templates(workload: Manifest) -> list[tuple[Manifest, int]]:
    """Returns each template, the leader's first, with how many pods one replica has of it."""
    spec = workload["spec"]
    if group := spec.get("leaderWorkerTemplate"):
        worker = group["workerTemplate"]
        return [(group.get("leaderTemplate", worker), 1), (worker, int(group.get("size", 1)) - 1)]
    is_role = "workload" in workload
    return [(spec["template"], int(spec["replicas"]) if is_role else 1)]


def pod_labels(workload: Manifest, template: Manifest, *, is_worker: bool) -> dict[str, str]:
    """Returns a template's labels, and those that LeaderWorkerSet adds to its pods."""
    own: dict[str, str] = template.get("metadata", {}).get("labels", {})
    if workload.get("kind") != kinds.LWS.kind:
        return own
    added = {"name": workload["metadata"]["name"], "worker-index": str(int(is_worker))}
    return own | {f"{labels.LWS_PREFIX}/{key}": value for key, value in added.items()}


def selects(selector: dict[str, str], pod_labels: dict[str, str]) -> bool:
    return selector.items() <= pod_labels.items()


def accelerators_of(workload: Manifest, named: Collection[str] = ()) -> dict[str, int]:
    """Returns the accelerators of one replica, by resource name."""
    held: dict[str, int] = {}
    for template, pods in pod_templates(workload):
        for container in template["spec"]["containers"]:
            resource, count = accelerators.requested(container, named)
            if count * pods:
                held[resource] = held.get(resource, 0) + count * pods
    return held


def rollout_counts(unavailable: int | str, surge: int | str, replicas: int) -> tuple[int, int]:
    """Turns percentages into counts as Kubernetes does: down for what is missing, up for what is extra."""
    return (
        int(unavailable[:-1]) * replicas // 100 if isinstance(unavailable, str) else int(unavailable),
        math.ceil(int(surge[:-1]) * replicas / 100) if isinstance(surge, str) else int(surge),
    )


def with_default_limits(kind: kinds.Kind, stated: dict[str, Any]) -> dict[str, Any]:
    """Returns `maxUnavailable` and `maxSurge`, with the kind's default for one that is not stated."""
    if not (default := kind.default_rollout):
        return stated
    return {"maxUnavailable": default.max_unavailable, "maxSurge": default.max_surge} | stated


def rollout_limits(workload: Manifest, replicas: int) -> tuple[int, int]:
    """Returns how many replicas are down, and how many extra, at the worst moment of a rollout."""
    spec, kind_name = workload["spec"], workload.get("kind")
    if kind_name == kinds.LWS.kind:
        stated = spec.get("rolloutStrategy", {}).get("rollingUpdateConfiguration", {})
        limits = with_default_limits(kinds.LWS, stated)
    elif kind_name == kinds.DEPLOYMENT.kind and spec.get("strategy", {}).get("type") != "Recreate":
        limits = with_default_limits(kinds.DEPLOYMENT, spec.get("strategy", {}).get("rollingUpdate", {}))
    else:
        return replicas, 0
    down, extra = rollout_counts(limits["maxUnavailable"], limits["maxSurge"], replicas)
    return min(down if down or extra else 1, replicas), min(extra, replicas)


def elects_a_leader(workload: Manifest) -> bool:
    """Tells whether only one replica is ever ready, as among pickers that elect a leader."""
    containers = (one for template, _ in pod_templates(workload) for one in template["spec"]["containers"])
    words = (
        word for container in containers for key in ("command", "args") for word in container.get(key, ())
    )
    return any(_ELECTION.fullmatch(word) for word in words)

"""The cluster's accelerators: whether the stack's replicas find room, and which node pools there are."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pulumi_inference.ascend.motor import Rollout
from pulumi_inference.checks.nodes import accelerator_in, requests_of
from pulumi_inference.cluster.client import Kube
from pulumi_inference.cluster.conditions import is_true
from pulumi_inference.cluster.doctor.verdict import Verdict, error, fine, warning
from pulumi_inference.cluster.kinds import NODE, POD
from pulumi_inference.facts import accelerators, labels, quantities, workloads
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.untyped import mapping, mappings
from pulumi_inference.plan import Plan
from pulumi_inference.render.model_server import ModelServer
from pulumi_inference.render.rendered import Rendered

_POOL_LABELS = (
    "cloud.google.com/gke-nodepool",
    "eks.amazonaws.com/nodegroup",
    "kubernetes.azure.com/agentpool",
    "karpenter.sh/nodepool",
)
# In MiB: https://github.com/NVIDIA/k8s-device-plugin/blob/v0.17.0/docs/gpu-feature-discovery/README.md
_MEMORY_LABEL = "nvidia.com/gpu.memory"


@dataclass
class _Room:
    """What a node has left, by resource."""

    node: Manifest
    free: Counter[str]


def _allocatable(node: Manifest) -> dict[str, int]:
    stated = mapping(node, "status", "allocatable")
    return {name: int(quantities.parse(amount)) for name, amount in stated.items()}


def _is_of_stack(pod: Manifest, plan: Plan) -> bool:
    own = mapping(pod, "metadata", "labels")
    name = own.get(labels.SERVICE) or own.get("infer.huawei.com/inferservice-name", "").removesuffix("-0")
    return any((one.namespace, one.name) == (pod["metadata"]["namespace"], name) for one in plan.services)


def _rooms(kube: Kube, nodes: list[Manifest], plan: Plan) -> list[_Room]:
    """Leaves out the stack's own pods, since its replicas are about to be counted."""
    usable = (
        node for node in nodes if is_true(node["status"], "Ready") and not node["spec"].get("unschedulable")
    )
    rooms = {node["metadata"]["name"]: _Room(node, Counter(_allocatable(node))) for node in usable}
    for pod in kube.items(POD, fieldSelector="status.phase!=Succeeded,status.phase!=Failed"):
        if (room := rooms.get(pod["spec"].get("nodeName"))) and not _is_of_stack(pod, plan):
            room.free.subtract({name: int(amount) for name, amount in requests_of(pod["spec"]).items()})
    return list(rooms.values())


def _tolerates(pod: Manifest, taint: Manifest, resource: str) -> bool:
    # Clusters add the toleration for a taint that is named after a resource which the pod requests.
    if taint["effect"] == "PreferNoSchedule" or taint["key"] == resource:
        return True
    return any(
        one.get("key", taint["key"]) == taint["key"]
        and one.get("effect", taint["effect"]) == taint["effect"]
        and (one.get("operator") == "Exists" or one.get("value") == taint.get("value"))
        for one in mappings(pod.get("tolerations"))
    )


def _may_run_on(pod: Manifest, node: Manifest, resource: str) -> bool:
    is_selected = workloads.selects(pod.get("nodeSelector", {}), mapping(node, "metadata", "labels"))
    return is_selected and all(_tolerates(pod, taint, resource) for taint in node["spec"].get("taints", ()))


def _place_replica(server: ModelServer, resource: str, rooms: list[_Room]) -> bool:
    """Takes the accelerators of one replica from the fullest nodes that hold its pods, if all find one."""
    taken: list[tuple[_Room, int]] = []
    for pod in (template for template in server.pods for _ in range(template.count)):
        count = int(requests_of(pod.spec).get(resource, 0))
        fitting = [
            one for one in rooms if one.free[resource] >= count and _may_run_on(pod.spec, one.node, resource)
        ]
        if not fitting:
            for room, amount in taken:
                room.free[resource] += amount
            return False
        room = min(fitting, key=lambda one: one.free[resource])
        room.free[resource] -= count
        taken.append((room, count))
    return True


def _of_resource(resource: str, servers: dict[ModelServer, str], rooms: list[_Room]) -> Iterator[Verdict]:
    free, verdicts = sum(max(room.free[resource], 0) for room in rooms), []
    for server in sorted(servers, key=lambda server: -(server.leader.accelerators or 0)):
        placed = next(
            (n for n in range(server.lowest) if not _place_replica(server, resource, rooms)), server.lowest
        )
        if placed < server.lowest:
            verdicts.append(
                error(
                    f"only {placed} of the {server.lowest} replicas of {servers[server]} find free "
                    f"{resource} on nodes that they select and tolerate. Add nodes, unless an autoscaler will"
                )
            )
    left = sum(max(room.free[resource], 0) for room in rooms)
    yield from verdicts or [fine(f"{resource}: {free} are free for this stack, and it needs {free - left}")]
    for server in () if verdicts else servers:
        must_surge = server.lowest and workloads.rollout_limits(server.manifest, server.lowest)[0] == 0
        if must_surge and not _place_replica(
            server, resource, [_Room(one.node, one.free.copy()) for one in rooms]
        ):
            yield warning(
                f"a rollout of {servers[server]} needs room for one more replica, and there is none. "
                "Set rolloutStrategy.maxUnavailable"
            )


def _of_second_set(rendered: Rendered, resource: str, rooms: list[_Room]) -> Iterator[Verdict]:
    left = [_Room(one.node, one.free.copy()) for one in rooms]
    instances = (server for server in rendered.servers for _ in range(server.manifest["replicas"]))
    if not all(_place_replica(server, resource, left) for server in instances):
        yield warning(
            f"a change to {rendered.service.key} needs room for a second set, and there is none. "
            "Set rolloutStrategy: OneAtATime"
        )


def examine_accelerators(kube: Kube, plan: Plan) -> Iterator[Verdict]:
    by_resource: dict[str, dict[ModelServer, str]] = {}
    for rendered in plan.services:
        for server in rendered.servers:
            if resource := accelerator_in(server.leader.spec, plan.loaded.settings):
                by_resource.setdefault(resource, {})[server] = f"{rendered.service.key} ({server.name})"
    nodes = kube.items(NODE)
    rooms = _rooms(kube, nodes, plan)
    for resource, servers in by_resource.items():
        if any(_allocatable(node).get(resource) for node in nodes):
            yield from _of_resource(resource, servers, rooms)
            for rendered in plan.services:
                if rendered.replaces_set_by(Rollout.BLUE_GREEN) and rendered.main in servers:
                    yield from _of_second_set(rendered, resource, rooms)
        else:
            yield error(f"no node offers {resource}. Install its device plugin, or add such nodes")


def _pool(nodes: list[Manifest], shared_labels: dict[str, str], offered: dict[str, int]) -> dict[str, Any]:
    own = mapping(nodes[0], "metadata", "labels")
    names = (*map(own.get, (*_POOL_LABELS, *accelerators.PRODUCT_LABELS)), *offered, "cpu")
    cpu, memory = (min(_allocatable(node).get(name, 0) for node in nodes) for name in ("cpu", "memory"))
    pool = {
        "name": next(filter(None, names)).rpartition("/")[2].lower(),
        "nodes": len(nodes),
        "allocatable": {**offered, "cpu": cpu, "memory": f"{memory // quantities.GIB}Gi"},
        "labels": shared_labels,
        "acceleratorMemory": f"{own[_MEMORY_LABEL]}Mi" if own.get(_MEMORY_LABEL, "").isdecimal() else None,
    }
    return {key: value for key, value in pool.items() if value}


def node_pools(kube: Kube, plan: Plan) -> list[dict[str, Any]]:
    """Returns the setting `cluster.nodePools`. Nodes of one pool have the same accelerators and labels."""
    selected = {key for one in plan.services for pod in one.pods for key in pod.spec.get("nodeSelector", {})}
    telling = sorted({*selected, *accelerators.PRODUCT_LABELS, *_POOL_LABELS})
    alike: dict[tuple[Any, ...], list[Manifest]] = {}
    for node in kube.items(NODE):
        own, allocatable = mapping(node, "metadata", "labels"), _allocatable(node)
        names = accelerators.among(allocatable, plan.loaded.settings.cluster.accelerator_resources)
        offered = tuple((name, allocatable[name]) for name in names if allocatable[name])
        alike.setdefault((tuple((key, own[key]) for key in telling if key in own), offered), []).append(node)
    pools, seen = (
        [_pool(nodes, dict(key[0]), dict(key[1])) for key, nodes in sorted(alike.items())],
        Counter[str](),
    )
    for pool in pools:
        seen[pool["name"]] += 1
        if (number := seen[pool["name"]]) > 1:
            pool["name"] += f"-{number}"
    return pools

"""The stack against the cluster's stated node pools and budget."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from pulumi_inference.ascend.motor import Rollout
from pulumi_inference.checks import nodes
from pulumi_inference.checks.api import Unchecked, Violation, check
from pulumi_inference.checks.facts import NO_BUDGET, NO_NODE_POOLS, NO_VALUE_OF_OUTPUT
from pulumi_inference.checks.stack import Stack
from pulumi_inference.facts import labels, quantities, workloads
from pulumi_inference.render.model_server import ModelServer
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.spec.settings import Cluster


class _Taker(NamedTuple):
    """A model server, and the accelerators that it holds at its maximum scale."""

    accelerators: int
    server: ModelServer


@dataclass
class _Totals:
    """The accelerators of the whole stack, by resource name."""

    available: dict[str, int]
    lowest: Counter[str] = field(default_factory=Counter)
    highest: Counter[str] = field(default_factory=Counter)
    largest: dict[str, _Taker] = field(default_factory=dict)
    """Who takes the most, and so gets the finding about the whole stack."""
    is_shared: bool = False
    """Whether other stacks count too."""


def _available(cluster: Cluster) -> dict[str, int]:
    """Returns what the pools offer, cut down to the budget."""
    offered: Counter[str] = Counter()
    for pool in cluster.node_pools:
        for name, amount in pool.allocatable.items():
            offered[name] += int(quantities.parse(amount)) * pool.nodes
    return offered | {name: min(budget, offered.get(name, budget)) for name, budget in cluster.budget.items()}


def _shares_accelerators(own: Cluster, other: Cluster) -> bool:
    """A stack that states other limits has been given a share of its own."""
    return other.budget in ({}, own.budget) and other.node_pools in ([], own.node_pools)


def _totals(stack: Stack) -> _Totals:
    cluster = stack.settings.cluster
    totals = _Totals(_available(cluster))
    if not totals.available:
        return totals
    sharing = (other for other in stack.neighbours if _shares_accelerators(cluster, other.settings.cluster))
    others = {server for other in sharing for rendered in other.services for server in rendered.servers}
    totals.is_shared = bool(others)
    for server in (*others, *(server for rendered in stack.services for server in rendered.servers)):
        for name, count in workloads.accelerators_of(server.manifest, cluster.accelerator_resources).items():
            at_most, largest = count * server.highest, totals.largest.get(name)
            totals.lowest[name] += count * server.lowest
            totals.highest[name] += at_most
            is_candidate = name in totals.available and server not in others
            if is_candidate and at_most > (largest.accelerators if largest else 0):
                totals.largest[name] = _Taker(at_most, server)
    return totals


@check("node-fit", "error")
def node_fit(rendered: Rendered, stack: Stack) -> Iterator[Violation | Unchecked]:
    """A pod with accelerators fits no stated node, or a workload's pods outnumber the places for them."""
    if not (pools := stack.settings.cluster.node_pools):
        yield NO_NODE_POOLS
        return
    for server in rendered.servers:
        is_uniform = len({str(nodes.requests_of(pod.spec)) for pod in server.pods}) == 1
        for pod in server.pods:
            if not (resource := nodes.accelerator_in(pod.spec, stack.settings)):
                continue
            if nodes.has_pending_selector(pod.spec):
                yield NO_VALUE_OF_OUTPUT
            fits = [nodes.fit(pod.spec, pool, resource) for pool in nodes.selected_pools(pod.spec, pools)]
            wanted = server.lowest * (server.pods_per_replica if is_uniform else pod.count)
            if not any(fit.pods_per_node for fit in fits):
                reasons = "; ".join(f"{fit.pool.name} has too little {fit.scarcest}" for fit in fits)
                reason = reasons or "its nodeSelector matches no pool"
                message = (
                    f"the pod fits no node ({reason}) and stays Pending. Ask for less, or for other nodes"
                )
                yield Violation(server.paths.resources, message)
            elif wanted > (places := sum(fit.pool.nodes * fit.pods_per_node for fit in fits)):
                message = (
                    f"needs {wanted} such pods, and the nodes hold {places}. Lower the count, or add nodes"
                )
                yield Violation(server.paths.replicas, message)


@check("over-budget", "error")
def over_budget(rendered: Rendered, stack: Stack) -> Iterator[Violation | Unchecked]:
    """The stack needs more accelerators than the budget or the pools have.

    At its maximum scale alone, a warning.
    """
    totals = stack.index(_totals)
    if not totals.available:
        yield NO_BUDGET
    for name, (_, server) in totals.largest.items():
        available = totals.available[name]
        if server in rendered.servers and totals.highest[name] > available:
            is_always = totals.lowest[name] > available
            scale, needed = (
                ("minimum", totals.lowest[name]) if is_always else ("maximum", totals.highest[name])
            )
            message = (
                f"at its {scale} scale the stack{', with its neighbours,' if totals.is_shared else ''} "
                f"needs {needed} {name} and has {available}, "
                f"so pods stay Pending. Free {needed - available}; this workload takes the most"
            )
            yield Violation(server.paths.replicas, message, uncertain=not is_always)


def _stuck_rollout(server: ModelServer, resource: str, per_replica: int, totals: _Totals) -> Violation | None:
    """Returns a violation where the stack leaves no room for one more replica."""
    for scale, replicas, used in (
        ("minimum", server.lowest, totals.lowest),
        ("maximum", server.highest, totals.highest),
    ):
        spare = totals.available[resource] - used[resource]
        may_be_down, _ = workloads.rollout_limits(server.manifest, replicas)
        if replicas and not may_be_down and 0 <= spare < per_replica:
            cost = "an outage" if replicas == 1 else f"1 of {replicas} replicas"
            message = (
                f"a rollout needs {per_replica} spare {resource}, and at its {scale} scale the stack leaves "
                f"{spare}, so the next change hangs. Set maxUnavailable: 1 and maxSurge: 0, "
                f"which costs {cost} meanwhile"
            )
            return Violation(server.at("rolloutStrategy"), message, uncertain=scale == "maximum")
    return None


def _stuck_sets(rendered: Rendered, totals: _Totals) -> Iterator[Violation]:
    """Yields a violation where the stack leaves no room for a second set."""
    needed: Counter[str] = Counter()
    for server in rendered.servers:
        held = workloads.accelerators_of(server.manifest)
        needed.update({name: count * server.manifest["replicas"] for name, count in held.items()})
    for resource in sorted(needed.keys() & totals.available.keys()):
        for scale, used in (("minimum", totals.lowest), ("maximum", totals.highest)):
            if 0 <= (spare := totals.available[resource] - used[resource]) < needed[resource]:
                message = (
                    f"a new set beside the old one needs {needed[resource]} spare {resource}, and at "
                    f"its {scale} scale the stack leaves {spare}, so the next change hangs. Set "
                    "rolloutStrategy: OneAtATime, which costs one instance of each role meanwhile, "
                    "or Recreate, which is an outage"
                )
                yield Violation(rendered.main.paths.replicas, message, uncertain=scale == "maximum")
                break


@check("rollout-stuck", "error")
def rollout_stuck(rendered: Rendered, stack: Stack) -> Iterator[Violation | Unchecked]:
    """A rollout starts new pods before it stops old ones, and no accelerators are spare for them."""
    totals = stack.index(_totals)
    if not totals.available:
        yield NO_BUDGET
        return
    if rendered.replaces_set_by(Rollout.BLUE_GREEN):
        yield from _stuck_sets(rendered, totals)
    for server in rendered.servers:
        held = workloads.accelerators_of(server.manifest, stack.settings.cluster.accelerator_resources)
        for resource, count in held.items():
            if resource in totals.available and (stuck := _stuck_rollout(server, resource, count, totals)):
                yield stuck


@check("no-gang-scheduling", "warning")
def no_gang_scheduling(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """Several multi-node groups are scheduled pod by pod."""
    loose = [
        server
        for server in rendered.servers
        if server.pods_per_replica > 1
        and labels.KUEUE_QUEUE not in server.manifest["metadata"]["labels"]
        and server.leader.spec.get("schedulerName", "default-scheduler") == "default-scheduler"
    ]
    if (groups := sum(server.highest for server in loose)) > 1:
        message = (
            f"when accelerators run short, each of {groups} groups may get some of its pods, "
            "and then none serves. Set gangScheduling in the settings"
        )
        yield Violation(loose[0].at("worker"), message)

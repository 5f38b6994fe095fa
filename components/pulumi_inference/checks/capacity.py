"""The stack against the cluster's stated node pools and budget."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from pulumi_inference.checks import nodes
from pulumi_inference.checks.ascend import running_engines
from pulumi_inference.checks.registry import Hit, check
from pulumi_inference.checks.stack import Stack
from pulumi_inference.facts import labels, quantities, workloads
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.spec.problems import FieldPath, Problem, Remark


class _Demand(NamedTuple):
    manifest: Manifest
    lowest: int
    highest: int
    field: FieldPath | Problem


def _demands(rendered: Rendered) -> Iterator[_Demand]:
    for workload in rendered.workloads:
        count = (*workload.side.path, "scaling" if workload.spec.scaling else "replicas")
        yield _Demand(workload.manifest, workload.lowest, workload.highest, count)
    for motor_set, engine, role in running_engines(rendered):
        bounds = role.get("scalingPolicy", {}).get("spec")
        lowest, highest = (
            (bounds.get("minReplicas", 1), bounds["maxReplicas"]) if bounds else (engine.instances,) * 2
        )
        yield _Demand(
            role,
            lowest,
            highest,
            motor_set.locate(Remark(("motor_deploy_config", engine.keys.instances), "")),
        )


@dataclass
class _Totals:
    """Accelerators by resource name."""

    available: dict[str, int]
    lowest: Counter[str] = field(default_factory=Counter)
    highest: Counter[str] = field(default_factory=Counter)
    largest: dict[str, tuple[int, Rendered, _Demand]] = field(default_factory=dict)
    """Who takes the most, and so gets the finding about the whole stack."""


def _totals(stack: Stack) -> _Totals:
    cluster = stack.settings.cluster
    offered: Counter[str] = Counter()
    for pool in cluster.node_pools:
        offered.update(
            {name: int(quantities.parse(amount)) * pool.nodes for name, amount in pool.allocatable.items()}
        )
    totals = _Totals(
        offered | {name: min(most, offered.get(name, most)) for name, most in cluster.budget.items()}
    )
    for rendered in stack.services if totals.available else ():
        for demand in _demands(rendered):
            for name, count in workloads.accelerators_of(
                demand.manifest, cluster.accelerator_resources
            ).items():
                totals.lowest[name] += count * demand.lowest
                totals.highest[name] += count * demand.highest
                if name in totals.available and count * demand.highest > totals.largest.get(name, (0,))[0]:
                    totals.largest[name] = (count * demand.highest, rendered, demand)
    return totals


@check("node-fit", "error")
def node_fit(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """A pod with accelerators fits no stated node, or a workload's pods outnumber the places for them."""
    pools = stack.settings.cluster.node_pools
    for demand in _demands(rendered) if pools else ():
        templates = [
            (template["spec"], count) for template, count in workloads.pod_templates(demand.manifest) if count
        ]
        is_uniform = len({str(nodes.requests_of(pod)) for pod, _ in templates}) == 1
        at = demand.field if isinstance(demand.field, Problem) else (*demand.field[:-1], "template")
        for pod, count in templates:
            if not (resource := nodes.accelerator_in(pod, stack.settings)):
                continue
            fits = [
                (pool, *nodes.pods_per_node(pod, pool, resource)) for pool in nodes.selected_pools(pod, pools)
            ]
            wanted = demand.lowest * (sum(count for _, count in templates) if is_uniform else count)
            if not any(each for _, each, _ in fits):
                reasons = "; ".join(f"{pool.name} has too little {name}" for pool, _, name in fits)
                reason = reasons or "its nodeSelector matches no pool"
                yield Hit(
                    at, f"the pod fits no node ({reason}) and stays Pending. Ask for less, or for other nodes"
                )
            elif wanted > (places := sum(pool.nodes * each for pool, each, _ in fits)):
                yield Hit(
                    demand.field,
                    f"needs {wanted} such pods, and the nodes hold {places}. Lower the count, or add nodes",
                )


@check("over-budget", "error")
def over_budget(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """The stack needs more accelerators than the budget or the pools have.

    At its maximum scale alone, a warning.
    """
    totals = stack.index(_totals)
    for name, (_, owner, demand) in totals.largest.items():
        available, at_least = totals.available[name], totals.lowest[name] > totals.available[name]
        if owner is rendered and totals.highest[name] > available:
            scale, needed = (
                ("minimum", totals.lowest[name]) if at_least else ("maximum", totals.highest[name])
            )
            message = (
                f"at its {scale} scale the stack needs {needed} {name} and has {available}, "
                "so pods stay Pending. "
                f"Free {needed - available}; this workload takes the most"
            )
            yield Hit(demand.field, message, doubt=not at_least)


@check("rollout-stuck", "error")
def rollout_stuck(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """A rollout starts new pods before it stops old ones, and no accelerators are spare for them."""
    totals = stack.index(_totals)
    for workload in rendered.workloads if totals.available else ():
        held = workloads.accelerators_of(workload.manifest, stack.settings.cluster.accelerator_resources)
        for name in held.keys() & totals.available.keys():
            for scale, replicas, used in (
                ("minimum", workload.lowest, totals.lowest),
                ("maximum", workload.highest, totals.highest),
            ):
                spare = totals.available[name] - used[name]
                if (
                    replicas
                    and workloads.rollout_limits(workload.manifest, replicas)[0] == 0
                    and 0 <= spare < held[name]
                ):
                    cost = "an outage" if replicas == 1 else f"1 of {replicas} replicas"
                    message = (
                        f"a rollout needs {held[name]} spare {name}, "
                        f"and at its {scale} scale the stack leaves {spare}, "
                        "so the next change hangs. Set maxUnavailable: 1 and maxSurge: 0, "
                        f"which costs {cost} meanwhile"
                    )
                    yield Hit((*workload.side.path, "rolloutStrategy"), message, doubt=scale == "maximum")
                    break


@check("no-gang-scheduling", "warning")
def no_gang_scheduling(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """Several multi-node groups are scheduled pod by pod."""
    loose = [
        workload
        for workload in rendered.workloads
        if workload.layout.size > 1
        and labels.KUEUE_QUEUE not in workload.manifest["metadata"]["labels"]
        and workload.pods[0].spec.get("schedulerName", "default-scheduler") == "default-scheduler"
    ]
    if (groups := sum(workload.highest for workload in loose)) > 1:
        message = (
            f"when accelerators run short, each of {groups} groups may get some of its pods, "
            "and then none serves. "
            "Set gangScheduling in the settings"
        )
        yield Hit((*loose[0].side.path, "worker"), message)

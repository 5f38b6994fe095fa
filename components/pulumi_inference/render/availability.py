"""Keeps the replicas of one workload from going down together: a disruption budget, and their spread."""

from pulumi_inference.facts import kinds, labels
from pulumi_inference.facts.kinds import Kind
from pulumi_inference.render.context import KServeContext
from pulumi_inference.render.pods.parts import Fields
from pulumi_inference.render.rendered import ParentComponent
from pulumi_inference.spec.availability import Availability
from pulumi_inference.spec.service import Workload


def _chosen(ctx: KServeContext, workload: Workload) -> Availability:
    of_stack = ctx.settings.availability
    return workload.availability.over(of_stack) if workload.availability else of_stack


def spread(ctx: KServeContext, workload: Workload, side: str, kind: Kind) -> Fields:
    """Returns the fields of a pod spec that make replicas avoid each other. None of them is a demand."""
    chosen = _chosen(ctx, workload).spread
    if chosen is None:
        chosen = ["node", "zone"]
    fields: Fields = {}
    if "node" in chosen:
        constraint: Fields = {
            "topologyKey": labels.NODE,
            "maxSkew": 1,
            "whenUnsatisfiable": "ScheduleAnyway",
            "labelSelector": {"matchLabels": ctx.selector(side)},
        }
        if kind is kinds.DEPLOYMENT:
            # New pods spread among themselves, wherever the old ones that they replace are.
            constraint["matchLabelKeys"] = ["pod-template-hash"]
        fields["topologySpreadConstraints"] = [constraint]
    if "zone" in chosen:
        # A second constraint would switch the first off on nodes that have no zone:
        # https://kubernetes.io/docs/concepts/scheduling-eviction/topology-spread-constraints/#implicit-conventions
        term = {"topologyKey": labels.ZONE, "labelSelector": {"matchLabels": ctx.selector(side)}}
        preferred = {
            "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 50, "podAffinityTerm": term}]
        }
        fields["affinity"] = {"podAntiAffinity": preferred}
    return fields


def has_disruption_budget(ctx: KServeContext, workload: Workload) -> bool:
    return _chosen(ctx, workload).disruption_budget is not False


def add_disruption_budget(
    ctx: KServeContext, workload: Workload, parent: ParentComponent, suffix: str, side: str
) -> None:
    """Adds a PodDisruptionBudget over all pods of a side, workers too.

    A group goes down with any of its pods, so each pod that may be evicted stands for one whole group.
    """
    spec = {
        "selector": {"matchLabels": {labels.SERVICE: ctx.name, labels.SIDE: side}},
        # Unlike minAvailable, this lets a drain go on at any count.
        "maxUnavailable": _chosen(ctx, workload).max_disrupted or 1,
        "unhealthyPodEvictionPolicy": "AlwaysAllow",
    }
    ctx.add(parent, kinds.DISRUPTION_BUDGET, suffix, ctx.base_labels(), {"spec": spec})

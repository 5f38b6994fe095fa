"""What the real scheduler and the real eviction API make of our spread and our disruption budgets."""

import pytest

from pulumi_inference.cluster.client import ApiError, path_of
from pulumi_inference.cluster.kinds import NODE, POD
from pulumi_inference.facts import kinds, labels
from tests.e2e.project import cordoned
from tests.support import TWO_PODS, group, pod, service
from tools.watching import wait_for


def evict(project, name):
    """As a drain does."""
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
    return project.kube.request("POST", path_of(POD, project.namespace, name, "eviction"), eviction)


def test_replicas_spread_over_nodes_and_zones_and_still_fit_one_node(project, kube):
    def nodes():
        return [one["spec"]["nodeName"] for one in kube.items(POD, project.namespace)]

    project.up(service(replicas=4, template=pod(1)))
    assert len(set(nodes())) == 4
    assert len({kube.get(NODE, "", name)["metadata"]["labels"][labels.ZONE] for name in nodes()}) == 2
    project.up(service(replicas=4, template=pod(1) | {"nodeSelector": {labels.NODE: "gpu-0"}}))
    project.settle()
    assert nodes() == ["gpu-0"] * 4


@pytest.mark.parametrize("layout", [{"template": pod(1)}, group(1, **TWO_PODS["parallelism"])])
def test_a_drain_takes_one_replica_at_a_time_and_is_never_blocked_for_ever(project, kube, layout):
    def budget_counts_healthy(count):
        (budget,) = kube.items(kinds.DISRUPTION_BUDGET, project.namespace)
        return budget["status"]["currentHealthy"] == count

    project.up(service(replicas=2, **layout))
    # With groups, these are the worker of one and the worker of the other.
    names = project.names(POD)
    first, second = names[len(names) // 2 - 1], names[-1]
    wait_for("the budget to count every pod", lambda: budget_counts_healthy(len(names)))
    with cordoned(kube):
        evict(project, first)
        if "worker" in layout:
            # The sandbox's pods have no grace period. Until the evicted worker's leader has gone too, the
            # budget would find no pod of that worker's StatefulSet, and expect one pod too few.
            wait_for("the budget to miss one replica", lambda: budget_counts_healthy(len(names) // 2))
        with pytest.raises(ApiError, match="disruption budget"):
            evict(project, second)
    wait_for("the second eviction", lambda: evict(project, second))
    project.settle()

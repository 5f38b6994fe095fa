"""What we ask for. tests/e2e/test_drains.py shows what Kubernetes makes of it."""

import pytest

from tests.support import PROMETHEUS, ROUTER, hpa, render, service


def budgets(*documents, **settings):
    found = render(*documents, settings=PROMETHEUS | settings).all("PodDisruptionBudget")
    return {
        one["spec"]["selector"]["matchLabels"]["pulumi-inference/side"]: one["spec"]["maxUnavailable"]
        for one in found
    }


def test_each_side_that_can_have_several_replicas_gets_a_budget():
    split = service(router=ROUTER, replicas=2, prefill={"scaling": hpa()})
    assert budgets(split) == {"main": 1, "prefill": 1, "picker": 1}
    assert budgets(service(replicas=1, router=ROUTER)) == {}


def test_a_workload_overrides_the_stack():
    wide = service(replicas=8, availability={"maxDisrupted": 3}, prefill={"replicas": 2})
    assert budgets(wide, availability={"maxDisrupted": 2}) == {"main": 3, "prefill": 2}
    assert budgets(service(replicas=2), availability={"disruptionBudget": False}) == {}
    insists = service(replicas=2, availability={"disruptionBudget": True})
    assert budgets(insists, availability={"disruptionBudget": False}) == {"main": 1}


@pytest.mark.parametrize(
    ("settings", "fields"),
    [
        ({}, {"topologySpreadConstraints", "affinity"}),
        ({"availability": {"spread": ["node"]}}, {"topologySpreadConstraints"}),
        ({"availability": {"spread": []}}, set()),
    ],
)
def test_the_spread_can_be_changed_or_switched_off(settings, fields):
    pod = render(service(replicas=2), settings=settings).pod()
    assert pod.keys() & {"topologySpreadConstraints", "affinity"} == fields

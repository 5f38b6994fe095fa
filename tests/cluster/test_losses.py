"""What an update would take away unasked. tests/e2e/test_upgrade.py shows that it then stops."""

import copy

import pytest

from pulumi_inference.cluster import losses
from pulumi_inference.facts import labels
from tests.cluster.support import Cluster
from tests.support import PROMETHEUS, ROUTER, direct, hpa, keda, plan, render, service

WITH_CRD = PROMETHEUS | {"wva": {"discovery": "crd"}}


@pytest.mark.parametrize(
    ("spec", "settings", "is_asked"),
    [
        ({"scaling": hpa()}, {}, True),
        ({"prefill": {"scaling": keda()}}, {}, True),
        ({"scaling": hpa()}, {"wva": {"discovery": "annotations"}}, False),
        ({"scaling": hpa()}, {"wva": {"discovery": "crd"}}, False),
        ({"scaling": direct(queueDepth=5)}, {}, False),
    ],
)
def test_the_cluster_is_asked_for_variants_only_where_nobody_has_chosen(spec, settings, is_asked):
    planned = plan(service(**spec), settings=PROMETHEUS | settings)
    assert losses.may_lose_variants(planned.services[0], planned.loaded.settings) == is_asked


def test_each_variant_of_the_service_is_named_and_none_of_another():
    document = service(scaling=hpa(), prefill={"scaling": hpa()})
    cluster = Cluster(*render(document, service("other", scaling=hpa()), settings=WITH_CRD))
    reasons = losses.lost_variants(cluster, plan(document).services[0], "demo")
    assert [reason.split()[1] for reason in reasons] == ["llm-kserve-va", "llm-kserve-prefill-va"]


@pytest.mark.parametrize(("count", "owner", "reasons"), [(3, "live", 1), (2, "live", 0), (3, "stated", 0)])
def test_our_two_pickers_never_take_the_place_of_more_that_someone_has_scaled_to(count, owner, reasons):
    picker = losses.picker_with_our_count(plan(service(replicas=2, prefill={}, router=ROUTER)).services[0])
    live = copy.deepcopy(picker)
    live["spec"]["replicas"], live["metadata"]["annotations"][labels.REPLICAS] = count, owner
    assert len(list(losses.lost_pickers(Cluster(live), picker, "demo"))) == reasons


@pytest.mark.parametrize(
    "spec", [{"router": ROUTER}, {"prefill": {}, "router": {"scheduler": {"replicas": 2}}}]
)
def test_a_count_that_is_not_ours_needs_no_question(spec):
    assert losses.picker_with_our_count(plan(service(replicas=2, **spec)).services[0]) is None

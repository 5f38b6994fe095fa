"""What Pulumi is told about replacing a workload, and what a preview says of one that is made anew."""

import pytest

from pulumi_inference import testing
from tests.support import TWO_PODS, findings, hpa, mocked, service


def test_a_leader_worker_set_is_deleted_before_its_replacement():
    assert mocked(service(**TWO_PODS)).one("LeaderWorkerSet").delete_before_replace
    assert not mocked(service()).one("Deployment").delete_before_replace


@pytest.fixture
def only_the_workload_is_new(monkeypatch):
    """A preview knows the id of each object that exists already."""
    new_resource = testing._Cluster.new_resource

    def with_ids(self, args):
        id, outputs = new_resource(self, args)
        return (id if args.typ.endswith(":LeaderWorkerSet") else id or args.name), outputs

    monkeypatch.setattr(testing._Cluster, "new_resource", with_ids)


def lost_counts(document):
    return [warning for warning in mocked(document, preview=True).warnings if "[count-lost]" in warning]


@pytest.mark.usefixtures("only_the_workload_is_new")
@pytest.mark.parametrize(("count", "field"), [({}, "replicas"), ({"scaling": hpa()}, "scaling.minReplicas")])
def test_a_preview_warns_that_a_live_count_is_lost(count, field):
    (warning,) = lost_counts(service(**TWO_PODS, **count))
    assert f"Set {field} to that count" in warning


@pytest.mark.usefixtures("only_the_workload_is_new")
def test_a_stated_count_is_not_lost():
    assert lost_counts(service(**TWO_PODS, replicas=2)) == []


def test_a_new_service_has_no_count_to_lose():
    assert lost_counts(service(**TWO_PODS)) == []


@pytest.mark.usefixtures("only_the_workload_is_new")
def test_a_lost_count_can_be_waived():
    waiver = {"pulumi-inference/waive.count-lost": "It starts at night."}
    assert lost_counts(service(annotations=waiver, **TWO_PODS)) == []


@pytest.mark.parametrize("id", ["count-lost", "kind-missing"])
def test_a_previews_own_warnings_are_known_to_the_waivers(id):
    assert findings("bad-waiver", service(annotations={f"pulumi-inference/waive.{id}": "Known."})) == []

from pulumi_inference.facts import workloads
from tests.support import PROMETHEUS, ROUTER, TWO_PODS, hpa, motor, render, service

MONITORED = {"prometheus": PROMETHEUS["prometheus"] | {"podMonitors": True, "alerts": True}}
SETTINGS = MONITORED | {"tls": {"selfSigned": True}}


def test_they_reach_every_child_and_every_pod_and_nothing_else():
    documents = (service(router=ROUTER, scaling=hpa(), prefill={"scaling": hpa(), **TWO_PODS}), motor())
    labelled = render(*documents, settings=SETTINGS | {"commonLabels": {"team": "search"}})
    owners = [*labelled.all("Deployment"), *labelled.all("LeaderWorkerSet"), *labelled.roles().values()]
    templates = [template for owner in owners for template, _ in workloads.pod_templates(owner)]
    assert len(templates) > 6
    for holder in (*labelled, *templates):
        assert holder["metadata"]["labels"].pop("team") == "search"
    # So no selector holds the label.
    assert "search" not in str(labelled)


def test_a_services_own_label_wins():
    objects = render(service(labels={"team": "ads"}), settings={"commonLabels": {"team": "search"}})
    assert objects.templates()[0]["metadata"]["labels"]["team"] == "ads"

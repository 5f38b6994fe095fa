"""Which monitors and alerts a service gets. tests/serving/test_monitoring.py has Prometheus judge them."""

import pytest

from tests.support import PROMETHEUS, ROUTER, direct, motor, plan, pod, render, service

SPLIT = service(router=ROUTER, prefill={})


def test_monitors_cover_a_service_without_an_autoscaler():
    settings = {"prometheus": {"podMonitors": True}}
    assert len(render(SPLIT, settings=settings).all("PodMonitor")) == 3
    assert render(SPLIT).all("PodMonitor") == []


def test_each_side_has_the_alerts_that_apply_to_it():
    prometheus = {"alerts": True, "podMonitorLabels": {"release": "main"}}
    rule = render(SPLIT, settings={"prometheus": prometheus}).one("PrometheusRule")
    by_side = {}
    for alert in rule["spec"]["groups"][0]["rules"]:
        by_side.setdefault(alert["labels"]["side"], set()).add(alert["alert"].removeprefix("Inference"))
    assert by_side["picker"] == {"NoReadyReplica", "RolloutStuck"}
    assert by_side["prefill"] == by_side["picker"] | {"Errors", "QueueAtMaximumScale"}
    assert by_side["main"] == by_side["prefill"] | {"SlowFirstToken"}
    assert rule["metadata"]["labels"]["release"] == "main"


@pytest.mark.parametrize(
    ("scaling", "delay"), [(None, "120s"), (direct(queueDepth=5, idleReplicaCount=0), "5200s")]
)
def test_a_waking_service_may_lack_a_ready_replica_for_as_long_as_its_model_may_load(scaling, delay):
    document = service(router=ROUTER, scaling=scaling, template=pod(startupProbe={"failureThreshold": 400}))
    settings = {"prometheus": PROMETHEUS["prometheus"] | {"alerts": True}}
    rules = render(document, settings=settings).one("PrometheusRule")["spec"]["groups"][0]["rules"]
    of_main = {rule["alert"]: rule["for"] for rule in rules if rule["labels"]["side"] == "main"}
    assert of_main["InferenceNoReadyReplica"] == delay


def test_a_set_says_that_it_gets_no_alerts():
    planned = plan(motor(), settings={"prometheus": {"alerts": True}})
    assert "alerts" in str([*planned.notices, *planned.findings])

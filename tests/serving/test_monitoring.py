"""Real Prometheus and kube-state-metrics judge our PodMonitors, alerts and dashboard."""

import json
import re
import string
from concurrent.futures import ThreadPoolExecutor

import pytest

from pulumi_inference.facts import kinds
from tests.e2e.project import cordoned
from tests.serving.project import prefill_decode, stand_in, stand_in_pod
from tests.support import ROOT
from tools.serving.prometheus import query, start_prometheus
from tools.watching import wait_for

DASHBOARD = json.loads((ROOT / "docs" / "grafana-dashboard.json").read_text())
NOWHERE = {"nodeSelector": {"no-such": "node"}}


def documents():
    # One request at a time, and two seconds for each token.
    narrow = stand_in_pod(args=["--max-num-seqs=1"], env={"STAND_IN_TOKEN_SECONDS": "2"})
    group = {"parallelism": {"data": 2, "dataLocal": 1}, "worker": stand_in_pod()}
    flags = ["--data-parallel-size-local=2", "--data-parallel-multi-port-external-lb"]
    ranks = {"parallelism": {"data": 2, "dataLocal": 2}, "template": stand_in_pod(2, args=flags)}
    return [
        prefill_decode("calm", prefill={"template": stand_in_pod(), **group}),
        stand_in("busy", template=narrow, router={"route": {}}),
        stand_in("wide", replicas=2, **group, router=None),
        stand_in("ranks", **ranks, router=None),
    ]


@pytest.fixture(scope="module")
def prometheus(add_ons):
    return start_prometheus(add_ons, with_kube_state_metrics=True)


@pytest.fixture(scope="module")
def monitored(shared_project, prometheus):
    settings = {"podMonitors": True, "alerts": True, "slowFirstTokenSeconds": 1}
    shared_project.up(*documents(), prometheus=settings)
    shared_project.wait_until_prefilling("calm")
    shared_project.wait_until_serving("busy")
    return shared_project


def firing(prometheus, project, service):
    series = query(
        prometheus, f'ALERTS{{alertstate="firing",namespace="{project.namespace}",service="{service}"}}'
    )
    return {one["metric"]["alertname"] for one in series}


def wait_for_alerts(prometheus, project, service, *names, meanwhile=lambda: None):
    def fire():
        meanwhile()
        return set(names) <= firing(prometheus, project, service)

    wait_for(f"{names} of {service}", fire, seconds=240)


def test_every_engine_and_picker_is_scraped(monitored, prometheus):
    def scraped():
        series = query(prometheus, f'up{{namespace="{monitored.namespace}"}} == 1')
        return sorted(one["metric"]["pod"] for one in series)

    pods = [
        pod["name"] for pod in monitored.pods().values() if pod["labels"]["pulumi-inference/pod"] == "server"
    ]
    # The pod with a port for each rank is scraped on both.
    expected = sorted([*pods, *monitored.pod_names("ranks")])
    assert len(expected) == 8
    wait_for(f"the scrapes of {expected}", lambda: scraped() == expected)


def test_every_query_of_the_dashboard_shows_a_series(monitored, prometheus):
    values = {"namespace": monitored.namespace, "service": "calm", "__rate_interval": "1m"}
    panels = [target["expr"] for panel in DASHBOARD["panels"] for target in panel["targets"]]
    variables = [
        re.fullmatch(r"label_values\((.*), (\w+)\)", one["query"])
        for one in DASHBOARD["templating"]["list"][1:]
    ]
    for expression in [
        *panels,
        *(f"count by ({label}) ({series})" for series, label in map(re.Match.groups, variables)),
    ]:
        # $1 belongs to label_replace, and Grafana leaves it alone too.
        filled = string.Template(expression.replace("$1", "$$1")).substitute(values)

        def has_value(filled=filled):
            monitored.ask("calm")
            return [one for one in query(prometheus, filled) if one["value"][1] != "NaN"]

        wait_for(filled, has_value)


def test_no_alert_fires_on_a_healthy_service(monitored, prometheus):
    wait_for("the alerts of the first start to end", lambda: not firing(prometheus, monitored, "calm"))
    (rule,) = monitored.get(kinds.PROMETHEUS_RULE, "calm-alerts")["spec"]["groups"]
    assert len(rule["rules"]) == 11
    assert [one["alert"] for one in rule["rules"] if query(prometheus, one["expr"])] == []


def test_errors_fire_an_alert(monitored, prometheus):
    def fail():
        # This engine has no connector for a prefill's result.
        assert monitored.ask("busy", kv_transfer_params={"remote_port": 1}).status == 500

    wait_for_alerts(prometheus, monitored, "busy", "InferenceErrors", meanwhile=fail)


def test_a_full_queue_and_slow_first_tokens_fire_alerts(monitored, prometheus):
    with ThreadPoolExecutor(12) as clients:
        answers = [clients.submit(monitored.ask, "busy", max_tokens=2) for _ in range(12)]
        wait_for_alerts(
            prometheus, monitored, "busy", "InferenceQueueAtMaximumScale", "InferenceSlowFirstToken"
        )
    assert {answer.result().status for answer in answers} == {200}


def test_a_stuck_rollout_and_then_no_ready_replica_fire_alerts(monitored, prometheus):
    kube, namespace = monitored.kube, monitored.namespace
    stuck = {"progressDeadlineSeconds": 5, "template": {"spec": NOWHERE}}
    kube.patch(kinds.DEPLOYMENT, namespace, "ranks-kserve", {"spec": stuck})
    stuck = {"leaderWorkerTemplate": {"leaderTemplate": {"spec": NOWHERE}}}
    kube.patch(kinds.LWS, namespace, "wide-kserve-mn", {"spec": stuck})
    for name in ("ranks", "wide"):
        wait_for_alerts(prometheus, monitored, name, "InferenceRolloutStuck")
        assert "InferenceNoReadyReplica" not in firing(prometheus, monitored, name)
    with cordoned(kube):
        for name in ("ranks", "wide"):
            for pod in monitored.pod_names(name):
                monitored.delete_pod(pod, gracePeriodSeconds=1)
            wait_for_alerts(prometheus, monitored, name, "InferenceNoReadyReplica")

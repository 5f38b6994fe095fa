import json
import re

import pytest

from pulumi_inference.facts import workloads
from pulumi_inference.render.autoscaler import queries
from tests.support import ROUTER, TWO_PODS, direct, named, render, service

SETTINGS = {"prometheus": {"url": "http://p", "podMonitors": True, "podMonitorLabels": {"release": "prom"}}}


def triggers(objects, name="llm-kserve-keda"):
    return named(objects.one("ScaledObject", name)["spec"]["triggers"])


def test_the_users_triggers_pass_unchanged_and_need_no_prometheus():
    own = [{"type": "cron", "metadata": {"start": "0 8 * * *"}}]
    objects = render(service(scaling=direct(triggers=own)))
    assert objects.one("ScaledObject")["spec"]["triggers"] == own
    assert objects.all("VariantAutoscaling") == []


@pytest.mark.parametrize("layout", [{}, TWO_PODS])
def test_one_number_gives_a_query_for_that_roles_serving_pods_alone(layout):
    prefill = {"scaling": direct(queueDepth=4), **layout}
    objects = render(
        service(scaling=direct(kvCacheUsage=0.8), **layout, prefill=prefill, router=ROUTER), settings=SETTINGS
    )
    pods = {
        "decode": "llm-kserve-mn-12" if layout else "llm-kserve-7d89d7b6bc-zbj2h",
        "prefill": "llm-kserve-mn-prefill-0" if layout else "llm-kserve-prefill-c49b9f957-7hn8j",
        "worker": "llm-kserve-mn-0-1",
        "picker": "llm-kserve-router-scheduler-6ddcd84b94-nmdq5",
    }
    for role, name, trigger, threshold in (
        ("decode", "", "kv-cache-usage", "0.8"),
        ("prefill", "-prefill", "queue-depth", "4"),
    ):
        metadata = triggers(objects, f"llm-kserve{name}-keda")[trigger]["metadata"]
        pattern = json.loads(re.search(r'pod=~("[^"]*")', metadata["query"])[1])
        assert [key for key, pod in pods.items() if re.fullmatch(pattern, pod)] == [role]
        assert metadata["threshold"] == threshold
        assert metadata["ignoreNullValues"] == "false"


def test_pod_monitors_cover_what_the_queries_read():
    objects = render(
        service(scaling=direct(queueDepth=4, idleReplicaCount=0), router=ROUTER), settings=SETTINGS
    )
    for monitor, owner, port in (
        ("llm-kserve-monitor", "llm-kserve", 8000),
        ("llm-epp-metrics", "llm-kserve-router-scheduler", 9090),
    ):
        pod_monitor = objects.one("PodMonitor", monitor)
        assert workloads.selects(
            pod_monitor["spec"]["selector"]["matchLabels"], objects.templates(owner)[0]["metadata"]["labels"]
        )
        assert pod_monitor["spec"]["podMetricsEndpoints"][0]["portNumber"] == port
        assert pod_monitor["metadata"]["labels"]["release"] == "prom"
    arguments = objects.container("llm-kserve-router-scheduler")["args"]
    assert "--metrics-endpoint-auth=false" in arguments
    assert "flowControl" in arguments[-1]
    assert "vllm:" not in triggers(objects)["any-request"]["metadata"]["query"]


def test_text_in_promql_is_escaped():
    assert (
        queries.wanted_replicas('a"} or b\\', "c\n")
        == r'wva_desired_replicas{variant_name="a\"} or b\\",exported_namespace="c\n"}'
    )
    assert r'pod=~"a\\.b-' in queries.pods_of(
        {"kind": "Deployment", "metadata": {"name": "a.b", "namespace": "n"}}
    )

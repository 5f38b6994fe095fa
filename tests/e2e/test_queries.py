"""Our PromQL, evaluated by a real Prometheus that scrapes made-up pods."""

import json
import subprocess
import urllib.parse
import urllib.request

from tests.e2e.servers import serving
from tests.support import PROMETHEUS, ROUTER, TWO_PODS, direct, named, render, service
from tools import toolchain
from tools.installs import conda
from tools.sandbox import free_ports
from tools.watching import wait_for

FIRST, SECOND, PREFILL = "7d89d7b6bc-zbj2h", "7d89d7b6bc-7hn8j", "prefill-c49b9f957-7hn8j"
PICKER = "router-scheduler-6ddcd84b94-nmdq5"
WAITING, CACHE, READY = "vllm:num_requests_waiting", "vllm:kv_cache_usage_perc", "inference_pool_ready_pods"
# By namespace: the series, and what queue depth, cache use and the wake-up trigger must read.
CASES = {
    "busy": (
        [
            *((WAITING, FIRST, 3), (WAITING, SECOND, 4), (WAITING, PREFILL, 99), (CACHE, FIRST, 0.25)),
            *((CACHE, FIRST, 0.75), (READY, PICKER, 2), ("inference_objective_running_requests", PICKER, 9)),
        ],
        [7, 0.5, 1],
    ),
    "asleep": ([(READY, PICKER, 0)], [0, 0, 0]),
    "waking": ([(READY, PICKER, 0), ("inference_extension_flow_control_queue_size", PICKER, 5)], [0, 0, 1]),
    "pods-not-scraped": ([(READY, PICKER, 2)], [None, None, 0]),
    "nothing-scraped": ([], [None, None, None]),
}
METRICS = "".join(
    f'{name}{{namespace="{namespace}",pod="llm-kserve-{pod}",engine="{index}"}} {value}\n'
    for namespace, (series, _) in CASES.items()
    for index, (name, pod, value) in enumerate(series)
)
# By namespace: the wanted and the ready replicas, as kube-state-metrics reports them.
REPLICAS = {"asleep": (0, 0), "waking": (1, 0), "busy": (2, 1)}
METRICS += "".join(
    f'kube_{kind}_{name}{{namespace="{namespace}",{kind}="{workload}"}} {count}\n'
    for kind, workload, names in (
        ("deployment", "llm-kserve", ("spec_replicas", "status_replicas_available")),
        ("statefulset", "llm-kserve-mn", ("replicas", "status_replicas_ready")),
    )
    for namespace, counts in REPLICAS.items()
    for name, count in zip(names, counts, strict=True)
)


def test_load_is_read_and_a_missing_metric_is_never_zero(sandbox, tmp_path):
    address = f"127.0.0.1:{free_ports(1)[0]}"

    def value_of(query):
        url = f"http://{address}/api/v1/query?{urllib.parse.urlencode({'query': query})}"
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
            series = json.load(response)["data"]["result"]
        assert len(series) <= 1, "KEDA takes one series"
        return float(series[0]["value"][1]) if series else None

    def readings(namespace):
        scaling = direct(queueDepth=5, kvCacheUsage=0.8, idleReplicaCount=0)
        objects = render(service(scaling=scaling, router=ROUTER), settings=PROMETHEUS, namespace=namespace)
        return [
            value_of(trigger["metadata"]["query"])
            for trigger in objects.one("ScaledObject")["spec"]["triggers"]
        ]

    def wakes_decode_and_prefill(namespace):
        scaling = direct(queueDepth=5, idleReplicaCount=0)
        document = service(scaling=scaling, router=ROUTER, prefill={"scaling": scaling})
        scalers = render(document, settings=PROMETHEUS, namespace=namespace).all("ScaledObject")
        return [value_of(scaler["spec"]["triggers"][-1]["metadata"]["query"]) for scaler in scalers]

    def lacks_a_ready_replica(namespace, **layout):
        objects = render(service(**layout), settings={"prometheus": {"alerts": True}}, namespace=namespace)
        rules = named(objects.one("PrometheusRule")["spec"]["groups"][0]["rules"], "alert")
        return value_of(rules["InferenceNoReadyReplica"]["expr"]) is not None

    with serving(sandbox, lambda path, body: METRICS) as port:
        job = {"job_name": "pods", "scrape_interval": "1s", "scheme": "https"}
        job |= {
            "tls_config": {"ca_file": str(sandbox.certificate)},
            "static_configs": [{"targets": [f"127.0.0.1:{port}"]}],
        }
        (tmp_path / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))
        command = [conda(toolchain.TEST_TOOLS) / "prometheus", f"--web.listen-address={address}"]
        with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as prometheus:
            try:
                wait_for("the first scrape", lambda: value_of("max(up)"))
                assert {name: readings(name) for name in CASES} == {
                    name: case[1] for name, case in CASES.items()
                }
                assert wakes_decode_and_prefill("asleep") == [0, 0]
                assert wakes_decode_and_prefill("waking") == [1, 0]
                assert wakes_decode_and_prefill("busy") == [1, 1]
                for layout in ({}, TWO_PODS):
                    assert [name for name in REPLICAS if lacks_a_ready_replica(name, **layout)] == ["waking"]
            finally:
                prometheus.kill()

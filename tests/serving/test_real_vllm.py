"""Real vLLM, on the CPU, answers through the objects that `pulumi up` made. One service runs at a time."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from pulumi_inference.cluster.kinds import POD
from pulumi_inference.facts import kinds
from pulumi_inference.facts.defaults import PRE_STOP_SECONDS
from tests.serving.gateway import chat
from tests.support import ROOT, ROUTER, pod, render, service
from tools.serving.images import REAL_MODEL
from tools.serving.sandbox import WITHOUT_PROXY
from tools.watching import wait_for

NAME = "smol"
CONTEXT_TOKENS = 2048
CPU_FLAGS = [
    "--dtype=float32",
    "--enforce-eager",
    f"--max-model-len={CONTEXT_TOKENS}",
    "--max-num-batched-tokens=256",
    "--max-num-seqs=4",
    "--kv-cache-memory-bytes=200M",
]
# A busy machine is slow to start vLLM and to end a stream, and no test here is about that.
PATIENT_STARTUP = {"failureThreshold": 1200, "periodSeconds": 1}
PATIENT_PROBE = {"timeoutSeconds": 30}
PROBES = {"startupProbe": PATIENT_STARTUP, "readinessProbe": PATIENT_PROBE, "livenessProbe": PATIENT_PROBE}
PATIENT_GRACE = {"terminationGracePeriodSeconds": 600}


def engine_pod(**main):
    """It asks for a GPU as a user's pod does, because the layout of a group follows from that."""
    return pod(1, args=CPU_FLAGS, **main) | PATIENT_GRACE


def deploy(project, env=None, **spec):
    model = {"uri": f"hf://{REAL_MODEL}", "name": NAME}
    project.up(service(NAME, model=model, router=ROUTER, template=engine_pod(env=env, **PROBES), **spec))
    project.wait_until_serving(NAME)


def capital_of_france(project):
    return project.ask(NAME, temperature=0).content


def test_one_pod_answers_and_has_the_metrics_of_our_alerts_and_dashboard(project):
    deploy(project)
    assert capital_of_france(project) == "The capital of France is Paris."
    # The sidecar's two calls, where the picker has taken a pod without a connector for prefill.
    prefill = project.ask(NAME, max_tokens=1, kv_transfer_params={"do_remote_decode": True})
    assert prefill.body["kv_transfer_params"] is None
    assert "Paris" in project.ask(NAME, temperature=0, kv_transfer_params=None).content
    with WITHOUT_PROXY.open(f"{project.sandbox.gateway}/{project.namespace}/{NAME}/metrics") as page:
        metrics = page.read().decode()
    alerts = render(service(), settings={"prometheus": {"alerts": True}}).one("PrometheusRule")
    queries = str(alerts) + (ROOT / "docs" / "grafana-dashboard.json").read_text()
    used = set(re.findall(r"vllm:\w+|http_requests_total", queries))
    assert len(used) > 5
    assert used - set(re.findall(r"^[\w:]+", metrics, re.M)) == set()
    assert re.search(r'^http_requests_total\{.*status="2xx"', metrics, re.M)


def test_a_pipeline_over_two_pods_answers(project):
    deploy(project, parallelism={"pipeline": 2}, worker=engine_pod())
    assert capital_of_france(project) == "The capital of France is Paris."
    _leader, worker = project.pod_names(NAME)
    assert "PP rank 1" in project.log(worker)


@pytest.fixture(scope="module")
def data_parallel(shared_project):
    deploy(
        shared_project,
        # Two API servers end as the default number does, and start sooner.
        env={"VLLM_API_SERVER_COUNT": "2"},
        parallelism={"data": 2, "dataLocal": 1},
        worker=engine_pod(),
    )
    return shared_project


def test_two_data_parallel_pods_answer(data_parallel):
    assert capital_of_france(data_parallel) == "The capital of France is Paris."


def stream(project, tokens, rank=0):
    """Returns the events of an answer of exactly this length, and the time when it ended."""
    request = chat(NAME, max_tokens=tokens, ignore_eos=True)
    # Left to itself, vLLM sometimes gives two requests in a row to the same rank.
    headers = {"X-data-parallel-rank": str(rank)}
    events = list(project.gateway.stream(project.path(NAME), request, headers))
    return events, time.monotonic()


def tokens_that_take(project, seconds):
    """How many tokens this machine needs about that long for."""
    sample, started = 20, time.monotonic()
    _, ended = stream(project, sample)
    return min(round(seconds * sample / (ended - started)), CONTEXT_TOKENS - 100)


def wait_until_busy(project, rank):
    def is_busy():
        metrics = project.gateway.send(f"/{project.namespace}/{NAME}/metrics").text
        return re.search(rf'(?m)^vllm:num_requests_running\{{engine="{rank}".*\}} 1\.0$', metrics)

    wait_for(f"a request on rank {rank}", is_busy)


def delete_group(project):
    """Ends the leader and the worker at the same time, each with its grace period."""
    pods = project.pod_names(NAME)
    (group,) = project.names(kinds.LWS)
    project.kube.delete(kinds.LWS, project.namespace, group)
    for name in pods:
        project.kube.delete(POD, project.namespace, name)


def test_streams_on_both_data_parallel_pods_finish_when_the_group_is_deleted(data_parallel):
    tokens = tokens_that_take(data_parallel, seconds=3 * PRE_STOP_SECONDS)
    with ThreadPoolExecutor() as clients:
        streams = []
        for rank in (1, 0):
            streams.append(clients.submit(stream, data_parallel, tokens, rank))
            wait_until_busy(data_parallel, rank)
        delete_group(data_parallel)
        deleted = time.monotonic()

    for finished in streams:
        (*_, last_chunk, end), ended = finished.result()
        assert end == "[DONE]"
        assert last_chunk["choices"][0]["finish_reason"] == "length"
        assert ended - deleted > PRE_STOP_SECONDS, "a plain sleep in preStop would have saved this stream too"

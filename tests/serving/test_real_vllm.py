"""Real vLLM, on the CPU, answers from a group of pods. test_first_service.py has the single pod."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from pulumi_inference.cluster.kinds import POD
from pulumi_inference.facts import kinds
from pulumi_inference.facts.defaults import PRE_STOP_SECONDS
from tests.serving.gateway import chat
from tests.serving.project import router
from tests.support import pod, service
from tools.serving.images import REAL_MODEL
from tools.watching import wait_for

NAME = "smol"
TOKEN_SECONDS = 0.5
CPU_FLAGS = [
    "--dtype=float32",
    "--enforce-eager",
    "--max-model-len=2048",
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
    project.up(service(NAME, model=model, router=router(), template=engine_pod(env=env, **PROBES), **spec))
    project.wait_until_serving(NAME)


def capital_of_france(project):
    return project.ask(NAME, temperature=0).content


def test_a_pipeline_over_two_pods_answers(project):
    deploy(project, parallelism={"pipeline": 2}, worker=engine_pod())
    assert capital_of_france(project) == "The capital of France is Paris."
    _leader, worker = project.pod_names(NAME)
    assert "PP rank 1" in project.log(worker)


@pytest.fixture(scope="module")
def data_parallel(shared_project):
    pace = {"SANDBOX_TOKEN_SECONDS": str(TOKEN_SECONDS)}
    deploy(
        shared_project,
        # Two API servers end as the default number does, and start sooner.
        env={"VLLM_API_SERVER_COUNT": "2", **pace},
        parallelism={"data": 2, "dataLocal": 1},
        worker=engine_pod(env=pace),
    )
    return shared_project


def test_two_data_parallel_pods_answer(data_parallel):
    assert capital_of_france(data_parallel) == "The capital of France is Paris."


def stream(project, tokens, rank):
    """Returns the events of an answer of exactly this length, and the time when it ended."""
    request = chat(NAME, max_tokens=tokens, ignore_eos=True)
    # Left to itself, vLLM sometimes gives two requests in a row to the same rank.
    headers = {"X-data-parallel-rank": str(rank)}
    events = list(project.gateway.stream(project.path(NAME), request, headers))
    return events, time.monotonic()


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
    tokens = round(3 * PRE_STOP_SECONDS / TOKEN_SECONDS)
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

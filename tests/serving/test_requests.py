"""Requests through Envoy, the real picker and the real sidecar, to the stand-in for vLLM."""

import contextlib
from collections import Counter

import pytest

from pulumi_inference.facts import kinds
from tests.serving.gateway import chat
from tests.serving.project import prefill_decode, router, stand_in, stand_in_pod
from tools.watching import wait_for

SLOW_POD = stand_in_pod(env={"STAND_IN_TOKEN_SECONDS": "0.2"})


def with_adapter():
    adapters = [{"name": "pirate", "uri": "hf://sandbox/pirate"}]
    return stand_in(
        "plain", model={"uri": "hf://sandbox/plain", "name": "plain", "lora": {"adapters": adapters}}
    )


def over_two_pods_a_side():
    side = {"parallelism": {"data": 2, "dataLocal": 1}, "template": stand_in_pod(), "worker": stand_in_pod()}
    return stand_in("wide", **side, prefill=side)


def with_a_port_for_each_rank():
    flags = ["--data-parallel-size-local=2", "--data-parallel-multi-port-external-lb"]
    side = {"parallelism": {"data": 2, "dataLocal": 2}, "template": stand_in_pod(2, args=flags)}
    pool = {"spec": {"targetPorts": [{"number": 8000}, {"number": 8001}]}}
    return stand_in("ranks", **side, prefill=side, router=router(pool=pool))


def with_the_released_sidecar_flags(namespace):
    command = [
        "/app/pd-sidecar",
        "--port=8000",
        "--vllm-port=8001",
        "--kv-connector=nixlv2",
        "--enable-ssrf-protection=true",
        "--pool-group=inference.networking.k8s.io",
        f"--inference-pool={namespace}/guarded-inference-pool",
        "--secure-proxy=false",
    ]
    template = stand_in_pod() | {"initContainers": [{"name": "llm-d-routing-sidecar", "command": command}]}
    waiver = {"pulumi-inference/waive.sidecar-refuses": "The test shows what the check foretells."}
    return prefill_decode("guarded", template=template, annotations=waiver)


def in_canary_group(name, weight):
    model = {"uri": f"hf://sandbox/{name}", "name": "chat"}
    return stand_in(name, model=model, router=router({"group": "chat", "weight": weight}))


@pytest.fixture(scope="module")
def served(shared_project):
    shared_project.up(
        with_adapter(),
        stand_in("slow", template=SLOW_POD),
        prefill_decode("split"),
        over_two_pods_a_side(),
        with_a_port_for_each_rank(),
        with_the_released_sidecar_flags(shared_project.namespace),
        in_canary_group("stable", 3),
        in_canary_group("canary", 1),
    )
    for name in ("plain", "slow"):
        shared_project.wait_until_serving(name)
    for name in ("stable", "canary"):
        shared_project.wait_until_serving(name, "chat")
    for name in ("split", "wide", "ranks"):
        shared_project.wait_until_prefilling(name)
    return shared_project


@contextlib.contextmanager
def picker_down(project, name):
    def scale(replicas):
        deployment, patch = f"{name}-kserve-router-scheduler", {"spec": {"replicas": replicas}}
        project.kube.patch(kinds.DEPLOYMENT, project.namespace, deployment, patch, "scale")

    scale(0)
    project.kill_all(lambda: project.pod_names(name, "picker"))
    yield
    scale(1)
    project.wait_until_serving(name)


def test_one_role_answers_from_its_pod(served):
    assert [served.ask("plain").served_by["pod"]] == served.pod_names("plain")


def test_the_published_path_and_the_model_header_lead_to_the_same_pod(served):
    published = f"publishers/{served.namespace}/models/plain"
    by_path = served.gateway.send(f"/{published}/v1/chat/completions", chat("plain"))
    by_header = served.gateway.send(
        "/v1/chat/completions", chat(published), {"X-Gateway-Model-Name": published}
    )
    assert [by_path.served_by["pod"]] == served.pod_names("plain")
    assert [by_header.served_by["pod"]] == served.pod_names("plain")


def test_a_path_without_a_route_gets_404(served):
    assert served.ask("unknown").status == 404


def test_an_adapter_answers_under_its_name(served):
    published = f"publishers/{served.namespace}/models/pirate"
    by_header = served.gateway.send(
        "/v1/chat/completions", chat(published), {"X-Gateway-Model-Name": published}
    )
    assert served.ask("plain", "pirate").body["model"] == "pirate"
    assert by_header.body["model"] == published
    assert served.ask("plain", "parrot").status == 404


def test_decode_answers_what_prefill_computed(served):
    served_by = served.ask("split").served_by
    assert [served_by["pod"]] == served.pod_names("split")
    assert [served_by["prefill_pod"]] == served.pod_names("split", "prefill")


def test_the_released_sidecar_flags_refuse_every_completion(served):
    # Until the picker knows both pods, it answers by itself or leaves prefill out.
    wait_for("the sidecar's refusal", lambda: served.ask("guarded").status == 403)
    answers = {served.ask("guarded") for _ in range(5)}
    assert {answer.status for answer in answers} == {403}
    assert all("prefill target not allowed by SSRF protection" in answer.text for answer in answers)


def test_multi_node_prefill_and_decode_answer_through_their_leaders(served):
    served_by = served.ask("wide").served_by
    assert served_by["pod"] == served.pod_names("wide")[0]
    assert served_by["prefill_pod"] == served.pod_names("wide", "prefill")[0]
    assert sorted(served_by["group"]) == served.pod_names("wide")
    assert len(served_by["group"]) == 2


def test_no_request_skips_prefill_where_each_rank_has_a_port(served):
    answers = [served.ask("ranks", prompt=f"Question {number}") for number in range(30)]
    assert {answer.served_by["prefill_pod"] for answer in answers} == set(
        served.pod_names("ranks", "prefill")
    )


def test_a_stream_carries_every_token_and_its_end(served):
    *chunks, end = served.gateway.stream(served.path("split"), chat("split", max_tokens=5))
    assert len([chunk for chunk in chunks if chunk["choices"]]) == 5
    assert {chunk["sandbox"]["prefill_pod"] for chunk in chunks} == set(served.pod_names("split", "prefill"))
    assert end == "[DONE]"


def test_a_stream_arrives_while_it_is_generated(served):
    # The whole answer would take hours.
    with contextlib.closing(
        served.gateway.stream(served.path("slow"), chat("slow", max_tokens=50_000))
    ) as stream:
        assert next(stream)["choices"][0]["finish_reason"] is None


def test_a_canary_gets_its_share_of_the_shared_path(served):
    path = f"/publishers/{served.namespace}/models/chat/v1/chat/completions"
    pods = Counter(served.gateway.send(path, chat("chat")).served_by["pod"] for _ in range(300))
    (stable,), (canary,) = served.pod_names("stable"), served.pod_names("canary")
    assert pods.keys() == {stable, canary}
    # 75 are expected, and these bounds lie five standard deviations from that.
    assert 37 < pods[canary] < 113


def test_a_canarys_own_path_leads_only_to_it(served):
    pods = {served.ask("canary", "chat").served_by["pod"] for _ in range(20)}
    assert pods == set(served.pod_names("canary"))


def test_a_response_can_be_read_and_cancelled(served):
    request = {"model": "slow", "input": "Count.", "background": True, "max_output_tokens": 50_000}
    created = served.gateway.send(served.path("slow", "responses"), request).body
    path = served.path("slow", f"responses/{created['id']}")
    assert served.gateway.send(path).body["id"] == created["id"]
    assert served.gateway.send(f"{path}/cancel", {}).body["status"] == "cancelled"


def test_a_stream_outlasts_the_deletion_of_its_engine_and_its_picker(served):
    # 25 seconds: longer than the engine's preStop, and than Envoy's default timeout.
    stream = served.gateway.stream(served.path("slow"), chat("slow", max_tokens=125))
    chunks = [next(stream)]
    for name in (*served.pod_names("slow"), *served.pod_names("slow", "picker")):
        served.delete_pod(name)
    *rest, end = stream
    assert len([chunk for chunk in [*chunks, *rest] if chunk["choices"]]) == 125
    assert end == "[DONE]"
    served.wait_until_serving("slow")


def test_one_role_answers_while_its_picker_is_down(served):
    with picker_down(served, "plain"):
        assert [served.ask("plain").served_by["pod"]] == served.pod_names("plain")


def test_no_prefill_pod_gets_a_whole_request_while_the_picker_is_down(served):
    with picker_down(served, "split"):
        assert {served.ask("split").status for _ in range(10)} == {500}
    served.wait_until_prefilling("split")

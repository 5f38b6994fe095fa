"""What one stand-in for vLLM answers."""

import json
import ssl

import pytest

from pulumi_inference.resources.certificate import self_signed
from tests.tools.images.stand_ins import StandIns, events, send, vllm, wait_until

ALONE = {"pod": "pod", "prefill_pod": None, "group": ["pod"]}
CHAT = {"model": "llm", "messages": [{"role": "user", "content": "Hello"}], "max_tokens": 2}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    stand_ins = StandIns(tmp_path_factory.mktemp("model"))
    adapter = json.dumps({"name": "sql", "path": str(stand_ins.folder)})
    yield stand_ins.start("--enable-lora", "--lora-modules", adapter, "--dtype", "float32").ready()
    stand_ins.kill_all()


def test_it_tells_the_launcher_its_version():
    assert vllm("--version").stdout == "0.23.0\n"


def test_it_does_not_start_without_its_model(tmp_path):
    result = vllm("serve", tmp_path)
    assert result.returncode != 0
    assert f"no model was downloaded to {tmp_path}" in result.stderr


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (["--enable-lora", "--lora-modules", "sql=/nowhere"], "the adapter sql was not downloaded"),
        (["--lora-modules", "sql=/nowhere"], "--lora-modules needs --enable-lora"),
        (["--headless", "--api-server-count=2"], "a headless worker takes no --api-server-count"),
    ],
)
def test_it_does_not_start_with_flags_that_cannot_work(stand_ins, flags, reason):
    result = vllm("serve", stand_ins.folder, *flags)
    assert result.returncode != 0
    assert reason in result.stderr


def test_it_is_healthy(server):
    with server.send("/health") as answer:
        assert answer.status == 200


def test_it_lists_its_names_and_adapters(server):
    _, listing = server.ask("/v1/models")
    assert [model["id"] for model in listing["data"]] == ["llm", "publishers/demo/models/llm", "sql"]


@pytest.mark.parametrize("model", ["llm", "publishers/demo/models/llm", "sql"])
def test_a_completion_names_its_model_and_its_pod(server, model):
    _, answer = server.complete(model=model, max_tokens=3)
    assert answer["choices"][0]["text"] == " This answer comes"
    assert answer["model"] == model
    assert answer["sandbox"] == ALONE


def test_a_chat_completion(server):
    _, answer = server.ask("/v1/chat/completions", CHAT)
    assert answer["choices"][0]["message"] == {"role": "assistant", "content": " This answer"}


def test_every_chunk_of_a_stream_names_the_pod(server):
    request = CHAT | {"stream": True, "stream_options": {"include_usage": True}}
    with server.send("/v1/chat/completions", request) as stream:
        first, last, usage, end = events(stream)
    assert first["choices"][0]["delta"]["content"] == " This"
    assert last["choices"][0]["finish_reason"] == "length"
    assert usage["usage"]["completion_tokens"] == 2
    assert end == "[DONE]"
    assert [chunk["sandbox"] for chunk in (first, last, usage)] == [ALONE, ALONE, ALONE]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ({"model": "other", "prompt": "Hello"}, 404),
        ({"model": "llm"}, 400),
        ({"model": "llm", "prompt": "Hello", "max_tokens": 0}, 400),
        ([], 400),
    ],
)
def test_it_refuses_a_bad_request(server, body, expected):
    status, answer = server.ask("/v1/completions", body)
    assert status == expected
    assert answer["sandbox"] == ALONE


def test_a_response_can_be_fetched_again(server):
    _, created = server.ask("/v1/responses", {"model": "llm", "input": "Hello"})
    assert created["status"] == "completed"
    assert server.ask(f"/v1/responses/{created['id']}") == (200, created)


def test_a_response_of_another_pod_is_unknown(server):
    status, _ = server.ask("/v1/responses/resp_other")
    assert status == 404


def test_a_response_can_be_streamed(server):
    request = {"model": "llm", "input": "Hello", "stream": True, "max_output_tokens": 1}
    with server.send("/v1/responses", request) as stream:
        kinds = [event["type"] for event in events(stream)]
    assert kinds == ["response.created", "response.output_text.delta", "response.completed"]


def test_cancelling_a_background_response_stops_its_work(stand_ins):
    slow = stand_ins.start(STAND_IN_TOKEN_SECONDS="600").ready()
    _, created = slow.ask("/v1/responses", {"model": "llm", "input": "Hello", "background": True})
    assert slow.metric("num_requests_running") == 1
    _, cancelled = slow.ask(f"/v1/responses/{created['id']}/cancel", {})
    assert cancelled["status"] == "cancelled"
    assert slow.metric("num_requests_running") == 0


def test_the_metrics_follow_the_requests_until_their_clients_leave(stand_ins):
    lora = ("--enable-lora", "--lora-modules", f"sql={stand_ins.folder}")
    slow = stand_ins.start("--max-num-seqs=1", *lora, STAND_IN_TOKEN_SECONDS="600").ready()
    with slow.stream(model="sql"), slow.stream():
        assert slow.metric("num_requests_running") == 1
        assert slow.metric("num_requests_waiting") == 1
        assert slow.metric("kv_cache_usage_perc") == 1
        assert 'running_lora_adapters="sql",waiting_lora_adapters=""' in slow.metrics()
    wait_until(lambda: slow.metric("num_requests_running") == 0)
    assert slow.metric("num_requests_waiting") == 0


def test_it_serves_tls_with_the_given_certificate(stand_ins, tmp_path):
    certificate, key = self_signed(["llm.demo.svc"])
    (tmp_path / "tls.crt").write_text(certificate)
    (tmp_path / "tls.key").write_text(key)
    secure = stand_ins.start(
        f"--ssl-certfile={tmp_path}/tls.crt", f"--ssl-keyfile={tmp_path}/tls.key"
    ).ready()
    trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trust.load_verify_locations(cadata=certificate)
    trust.check_hostname = False
    with send(f"https://127.0.0.1:{secure.port}/health", tls=trust) as answer:
        assert answer.status == 200

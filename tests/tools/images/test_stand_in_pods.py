"""How stand-ins for vLLM form groups, hand a prefill over, and end."""

import time

import pytest

from tests.tools.images.stand_ins import events, free_port, is_open, wait_until
from tools.serving.images.programs.stand_in import options

NIXL = '--kv-transfer-config={"kv_connector":"NixlConnector","kv_role":"kv_both"}'
# What the sidecar adds to the request that it sends to the prefill pod.
PREFILL = {"max_tokens": 1, "kv_transfer_params": {"do_remote_decode": True, "do_remote_prefill": False}}


def pipeline(port):
    """The flags of a leader and of its worker."""
    shared = ["--nnodes=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    return [*shared, "--node-rank=0"], [*shared, "--node-rank=1", "--headless"]


def data_parallel(port):
    shared = ["--data-parallel-size=4", "--data-parallel-size-local=2", f"--data-parallel-rpc-port={port}"]
    return shared, [*shared, "--data-parallel-start-rank=2", "--headless"]


@pytest.mark.parametrize("layout", [pipeline, data_parallel])
def test_a_leader_serves_only_while_its_worker_is_there(stand_ins, layout):
    rendezvous = free_port()
    leader_flags, worker_flags = layout(rendezvous)
    leader = stand_ins.start(*leader_flags, pod="leader")
    wait_until(lambda: is_open(rendezvous))
    assert not is_open(leader.port)

    worker = stand_ins.start(*worker_flags, pod="worker")
    _, answer = leader.ready().complete()
    assert answer["sandbox"]["group"] == ["leader", "worker"]
    assert not is_open(worker.port)

    worker.process.kill()
    assert leader.exit_status() == 1


def test_a_worker_with_a_wrong_rank_is_not_admitted(stand_ins):
    leader_flags, worker_flags = data_parallel(free_port())
    stand_ins.start(*leader_flags)
    worker = stand_ins.start(*worker_flags, "--data-parallel-start-rank=1")
    assert worker.exit_status() == 1


def test_each_local_rank_can_have_its_own_port(stand_ins):
    flags = ["--port=8001", "--data-parallel-size=2", "--data-parallel-multi-port-external-lb"]
    assert options.parse(["serve", str(stand_ins.folder), *flags]).ports == [8001, 8002]


def test_no_port_opens_during_the_load(stand_ins):
    started = time.monotonic()
    stand_ins.start(STAND_IN_LOAD_SECONDS="1.5").ready()
    assert time.monotonic() - started > 1.5


@pytest.fixture
def prefill_and_decode(stand_ins):
    prefill, decode = stand_ins.start(NIXL, pod="prefill"), stand_ins.start(NIXL, pod="decode")
    return prefill.ready(), decode.ready()


def prefilled(prefill):
    _, answer = prefill.complete(**PREFILL)
    return answer["kv_transfer_params"]


def test_a_prefill_is_handed_over_once(prefill_and_decode):
    prefill, decode = prefill_and_decode
    params = prefilled(prefill)
    _, answer = decode.complete(kv_transfer_params=params)
    assert answer["sandbox"] == {"pod": "decode", "prefill_pod": "prefill", "group": ["decode"]}
    status, _ = decode.complete(kv_transfer_params=params)
    assert status == 500


def test_a_decode_request_is_refused_if_another_prompt_was_prefilled(prefill_and_decode):
    prefill, decode = prefill_and_decode
    status, answer = decode.complete(prompt="Goodbye", kv_transfer_params=prefilled(prefill))
    assert status == 500
    assert "did not prefill this prompt" in answer["error"]["message"]


def test_a_decode_request_is_refused_if_the_prefill_pod_is_gone(prefill_and_decode):
    prefill, decode = prefill_and_decode
    params = prefilled(prefill)
    prefill.process.kill()
    prefill.exit_status()
    status, answer = decode.complete(kv_transfer_params=params)
    assert status == 500
    assert "does not answer" in answer["error"]["message"]


@pytest.mark.parametrize(
    ("prefill_flags", "decode_flags", "reason"),
    [([], [NIXL], "names no prefill pod"), ([NIXL], [], "has no NixlConnector")],
)
def test_both_sides_need_the_connector(stand_ins, prefill_flags, decode_flags, reason):
    prefill, decode = stand_ins.start(*prefill_flags), stand_ins.start(*decode_flags)
    status, answer = decode.ready().complete(kv_transfer_params=prefilled(prefill.ready()))
    assert status == 500
    assert reason in answer["error"]["message"]


def test_a_request_without_a_hand_over_says_that_it_had_none(stand_ins):
    _, answer = stand_ins.start(NIXL).ready().complete()
    assert answer["sandbox"]["prefill_pod"] is None


def test_on_sigterm_a_stream_finishes_after_the_port_has_closed(stand_ins):
    pod = stand_ins.start("--shutdown-timeout=60", STAND_IN_TOKEN_SECONDS="0.05").ready()
    with pod.stream(max_tokens=40) as stream:
        pod.process.terminate()
        wait_until(lambda: not is_open(pod.port))
        assert events(stream)[-1] == "[DONE]"
    assert pod.exit_status() == 0


@pytest.mark.parametrize(
    "flags",
    [[], ["--shutdown-timeout=1"], ["--shutdown-timeout=600", "--data-parallel-size=2"]],
    ids=["no timeout", "a short timeout", "several API servers"],
)
def test_on_sigterm_a_stream_is_cut_where_vllm_cuts_it(stand_ins, flags):
    pod = stand_ins.start(*flags, STAND_IN_TOKEN_SECONDS="600").ready()
    with pod.stream() as stream:
        pod.process.terminate()
        assert pod.exit_status() == 0
        assert events(stream) == []


def test_one_api_server_does_not_make_a_data_parallel_group_drain(stand_ins):
    leader_flags, _ = data_parallel(5555)
    flags = [*leader_flags, "--api-server-count=1", "--shutdown-timeout=40"]
    assert options.parse(["serve", str(stand_ins.folder), *flags]).drain_seconds == 0

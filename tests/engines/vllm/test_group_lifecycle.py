"""The scripts by which a worker waits for its leader, and a stopping pod for its requests."""

import os
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.engines.vllm.stand_in import as_flags, install, start
from tests.support import group, pod, render, service

GROUP = "llm-kserve-mn"


def unused_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.mark.parametrize(
    ("parallelism", "flag"),
    [({"data": 2, "dataLocal": 1}, "--data-parallel-rpc-port"), ({"pipeline": 2}, "--master_port")],
)
def test_a_worker_starts_the_engine_only_once_its_leader_listens(tmp_path, parallelism, flag):
    port = unused_port()
    document = service(**group(1, **parallelism) | {"worker": pod(1, args=[f"{flag} {port}"])})
    worker = render(document).container(GROUP, index=1)
    options = {"index": 1, "LWS_LEADER_ADDRESS": "127.0.0.1", "DP_ADDRESS_RESOLVE_ATTEMPTS": "1"}
    with pytest.raises(subprocess.TimeoutExpired):
        start(worker, tmp_path, timeout=1, **options)
    assert not (tmp_path / "arguments").exists()
    with socket.create_server(("127.0.0.1", port)):
        arguments, _ = start(worker, tmp_path, **options)
    assert "--headless" in arguments


def test_a_restarted_worker_does_not_join_the_next_leader(tmp_path):
    port = unused_port()
    document = service(**group(1, pipeline=2) | {"worker": pod(1, args=[f"--master-port {port}"])})
    worker = render(document).container(GROUP, index=1)
    worker["command"][2] = worker["command"][2].replace("/tmp/", f"{tmp_path}/")
    options = {"index": 1, "LWS_LEADER_ADDRESS": "127.0.0.1", "DP_ADDRESS_RESOLVE_ATTEMPTS": "1"}
    with socket.create_server(("127.0.0.1", port)):
        start(worker, tmp_path, POD_UID="first", **options)
        with pytest.raises(subprocess.TimeoutExpired):
            start(worker, tmp_path, timeout=1, POD_UID="first", **options)
        assert "--headless" in start(worker, tmp_path, POD_UID="second", **options)[0]


@pytest.mark.parametrize(("version", "seconds"), [("0.23.0", "1000"), ("0.15.1", None)])
def test_an_older_vllm_does_not_get_the_rendezvous_flag(tmp_path, version, seconds):
    spec = group(1, pipeline=2) | {"template": pod(1, startupProbe={"failureThreshold": 100})}
    leader = render(service(**spec)).container(GROUP)
    arguments, _ = start(leader, tmp_path, version=version)
    assert as_flags(arguments).get("distributed-timeout-seconds") == seconds


@contextmanager
def engine_metrics(port, running):
    """Serves each count of running requests once, and yields the counts that nobody has read."""
    unread = list(running)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            lines = [
                'vllm:num_requests_running{engine="0",model_name="a b"} 0.0',
                f'vllm:num_requests_running{{engine="1",model_name="a b"}} {unread.pop(0)}',
                'vllm:num_requests_waiting_by_reason{reason="capacity"} 9.0',
            ]
            self.wfile.write("\n".join(lines).encode())

    with HTTPServer(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield unread
        finally:
            server.shutdown()


def run_pre_stop(tmp_path, port, index):
    spec = group(1, data=2, dataLocal=1) | {"template": pod(1, args=[f"--port={port}"])}
    hook = render(service(**spec)).container(GROUP, index=index)["lifecycle"]["preStop"]
    install(tmp_path, "sleep", "#!/bin/sh\n")
    (tmp_path / "python3").symlink_to(sys.executable)
    environment = {"PATH": f"{tmp_path}:{os.defpath}", "LWS_LEADER_ADDRESS": "127.0.0.1"}
    return subprocess.run(hook["exec"]["command"], env=environment, timeout=30).returncode


@pytest.mark.parametrize("index", [0, 1], ids=["leader", "worker"])
def test_a_stopping_pod_waits_until_no_rank_has_a_request(tmp_path, index):
    port = unused_port()
    with engine_metrics(port, ["2.0", "0.0", "5.0"]) as unread:
        assert run_pre_stop(tmp_path, port, index) == 0
    assert unread == ["5.0"]


def test_a_worker_stops_once_its_leader_is_gone(tmp_path):
    assert run_pre_stop(tmp_path, unused_port(), index=1) == 0


def test_one_rank_drains_by_itself_and_a_hook_of_the_users_stays():
    def hook(**spec):
        return render(service(**spec)).container()["lifecycle"]["preStop"]

    own = {"exec": {"command": ["/bye"]}}
    assert hook() == {"exec": {"command": ["/bin/sleep", "15"]}}
    assert "python3" in hook(parallelism={"data": 2})["exec"]["command"][2]
    assert hook(parallelism={"data": 2}, template=pod(lifecycle={"preStop": own})) == own

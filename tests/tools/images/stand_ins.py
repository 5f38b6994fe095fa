"""Starts the stand-in for vLLM on loopback, and talks to it."""

import json
import os
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from tools.serving.images.catalog import PROGRAMS

LOOPBACK = "127.0.0.1"
PATIENCE_SECONDS = 60
ENV = {"PATH": os.pathsep.join([str(PROGRAMS / "stand_in"), str(Path(sys.executable).parent), os.defpath])}


def free_port():
    with socket.create_server((LOOPBACK, 0)) as listener:
        return listener.getsockname()[1]


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def vllm(*words):
    """Runs a command that is expected to end by itself."""
    return subprocess.run(["vllm", *words], env=ENV, capture_output=True, text=True, timeout=PATIENCE_SECONDS)


def send(url, body=None, tls=None):
    """Returns the open response, whatever its status."""
    data = None if body is None else json.dumps(body).encode()
    direct = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls)
    )
    try:
        return direct.open(url, data, timeout=PATIENCE_SECONDS)
    except urllib.error.HTTPError as error:
        return error


def events(stream):
    """Reads a stream to its end. The closing `[DONE]` stays a string."""
    data = [line.decode().removeprefix("data: ").strip() for line in stream if line.strip()]
    return [text if text == "[DONE]" else json.loads(text) for text in data]


@dataclass
class StandIn:
    process: subprocess.Popen
    port: int

    def ready(self):
        wait_until(lambda: self.process.poll() is not None or is_open(self.port))
        assert self.process.poll() is None
        return self

    def send(self, path, body=None):
        return send(f"http://{LOOPBACK}:{self.port}{path}", body)

    def ask(self, path, body=None):
        """Returns the status and the JSON of the answer."""
        with self.send(path, body) as answer:
            return answer.status, json.load(answer)

    def complete(self, **fields):
        return self.ask("/v1/completions", {"model": "llm", "prompt": "Hello", **fields})

    def stream(self, **fields):
        return self.send("/v1/completions", {"model": "llm", "prompt": "Hello", "stream": True, **fields})

    def metrics(self):
        with self.send("/metrics") as answer:
            return answer.read().decode()

    def metric(self, name):
        (line,) = (line for line in self.metrics().splitlines() if line.startswith(f"vllm:{name}{{"))
        return float(line.split()[-1])

    def exit_status(self):
        return self.process.wait(PATIENCE_SECONDS)


class StandIns:
    """The stand-ins of one test. They share a folder that holds a model and an adapter."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "config.json").write_text("{}")
        (folder / "adapter_config.json").write_text("{}")
        self._processes = []

    def start(self, *flags, pod="pod", port=None, **env):
        port = port or free_port()
        command = ["vllm", "serve", self.folder, "--served-model-name", "llm", "publishers/demo/models/llm"]
        side_channel = {
            "VLLM_NIXL_SIDE_CHANNEL_HOST": LOOPBACK,
            "VLLM_NIXL_SIDE_CHANNEL_PORT": str(free_port()),
        }
        process = subprocess.Popen(
            [*command, f"--host={LOOPBACK}", f"--port={port}", *flags],
            env={**ENV, "HOSTNAME": pod, **side_channel, **env},
        )
        self._processes.append(process)
        return StandIn(process, port)

    def kill_all(self):
        for process in self._processes:
            process.kill()
            process.wait()

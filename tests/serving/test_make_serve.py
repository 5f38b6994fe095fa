"""The README's `make serve`, its curl and `make down`, on a sandbox of their own."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.serving.gateway import Gateway, chat
from tests.support import ROOT


@pytest.fixture
def make(tmp_path):
    environment = {
        name: value
        for name, value in os.environ.items()
        if name not in ("STACK", "KUBECONFIG") and not name.startswith(("PULUMI_", "MAKE"))
    }
    environment["SANDBOX_FOLDER"] = str(tmp_path / "sandbox")

    def run(target):
        done = subprocess.run(["make", target], cwd=ROOT, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    yield run
    run("down")


def processes():
    """The parent and the command of every live process, by its id."""
    listing = subprocess.run(
        ["ps", "-A", "-ww", "-o", "pid=,ppid=,stat=,args="], capture_output=True, text=True
    )
    rows = (line.split(None, 3) for line in listing.stdout.splitlines())
    return {int(pid): (int(parent), command) for pid, parent, state, command in rows if state[0] != "Z"}


def started_by(folder: Path):
    """The commands of the sandbox's programs and of all their descendants, by process id."""
    running = processes()
    family = {int(file.read_text()) for file in folder.glob("*.pid")}
    while children := {pid for pid, (parent, _) in running.items() if parent in family} - family:
        family |= children
    return {pid: running[pid][1] for pid in family & running.keys()}


def test_serve_prints_a_curl_that_the_real_model_answers_and_down_leaves_nothing(make, tmp_path):
    output = make("serve")
    (gateway,) = re.findall(r"^GATEWAY=(http://127\.0\.0\.1:\d+)$", output, re.MULTILINE)
    (curl,) = re.findall(r"^curl .*", output, re.MULTILINE)
    answer = subprocess.run(curl, shell=True, capture_output=True, check=True, timeout=240).stdout
    assert "Paris" in json.loads(answer)["choices"][0]["message"]["content"]
    split = Gateway(gateway).send("/inference/split/v1/chat/completions", chat("split"))
    assert split.served_by["prefill_pod"].startswith("split-kserve-prefill-")

    again = make("serve")
    assert re.search(r"Resources:\s+\d+ unchanged", again), again
    assert f"GATEWAY={gateway}" in again

    started = started_by(tmp_path / "sandbox-serving")
    assert any("vllm serve" in command for command in started.values())
    make("down")
    assert [command for pid, command in started.items() if pid in processes()] == []
    assert list(tmp_path.iterdir()) == []

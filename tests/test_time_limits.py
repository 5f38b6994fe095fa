"""The plugin in time_limits.py, in a pytest of its own."""

import os
import subprocess
import sys

import psutil

from tests.support import ROOT
from tools.watching import wait_for

HANGS = """
import pathlib, subprocess, signal, types
from tests import time_limits
from tests.test_time_limits import is_running
from tools.watching import wait_for

def test_hangs():
    shared = subprocess.Popen(["sleep", "600"], stdout=subprocess.DEVNULL)
    time_limits.SHARED_SANDBOXES.append(types.SimpleNamespace(programs=["one"], pid=lambda _: shared.pid))
    orphan = int(subprocess.check_output("sleep 600 >/dev/null & echo $!", shell=True))
    with subprocess.Popen(["/bin/sleep", "600"], env={}) as child:
        pathlib.Path("pids").write_text(f"{shared.pid} {orphan} {child.pid}")
        # The time is up now, however slow the machine is.
        signal.setitimer(signal.ITIMER_REAL, 0.01)
        child.wait()

def test_next():
    shared, orphan, child = map(int, pathlib.Path("pids").read_text().split())
    wait_for("the others to end", lambda: not (is_running(orphan) or is_running(child)), seconds=20)
    assert is_running(shared)
"""
INTERRUPTS = """
import signal, subprocess

def test_interrupts():
    with subprocess.Popen(["sleep", "20"]) as child:
        child.send_signal(signal.SIGINT)
    assert child.returncode == -signal.SIGINT
"""


def run_in_background(text, folder):
    (folder / "test_it.py").write_text(text)
    pytest = [sys.executable, "-m", "pytest", "-p", "tests.time_limits", "--timeout=60"]
    command = ["sh", "-c", '"$@" 2>&1 & wait $!', "sh", *pytest]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    environment["PYTHONPATH"] = str(ROOT)
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True).stdout


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_timeout_ends_what_the_test_started_and_a_shared_sandbox_ends_with_the_run(tmp_path):
    output = run_in_background(HANGS, tmp_path)
    assert "test_hangs - Failed: Timeout" in output
    assert "1 failed, 1 passed" in output
    shared = int((tmp_path / "pids").read_text().split()[0])
    wait_for("the shared program to end", lambda: not is_running(shared), seconds=20)


def test_a_run_in_the_background_can_interrupt_its_programs(tmp_path):
    assert "1 passed" in run_in_background(INTERRUPTS, tmp_path)

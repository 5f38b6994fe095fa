"""Ends a command and all that it started when whoever ran it is killed.

Pulumi gives its plugins process groups of their own, so a signal to ours does not reach them.
"""

import contextlib
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import psutil

_SECONDS_TO_STOP = 5


@contextlib.contextmanager
def guarded(
    command: list[str], folder: Path, environment: dict[str, str], **streams: Any
) -> Iterator[subprocess.Popen[str]]:
    """Starts the command, and on leaving waits for its end."""
    with subprocess.Popen(command, cwd=folder, env=environment, text=True, **streams) as process:
        watched = map(str, (process.pid, os.getpid(), os.getppid()))
        # In a session of its own, it outlives a kill of our whole process group.
        with subprocess.Popen(
            [sys.executable, __file__, *watched], stdout=subprocess.DEVNULL, start_new_session=True
        ):
            yield process


@contextlib.contextmanager
def outlasting_ctrl_c() -> Iterator[None]:
    """Commands that run have had the Ctrl-C too, and need time to save their state."""
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def run_guarded(
    command: list[str], folder: Path, environment: dict[str, str], output: IO[str] | None = None
) -> int:
    """Runs the command to its end, and returns its exit status."""
    with guarded(command, folder, environment, stdout=output) as process, outlasting_ctrl_c():
        return process.wait()


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _guard(command_pid: int, caller_pids: list[int]) -> None:
    with contextlib.suppress(psutil.NoSuchProcess):
        command = psutil.Process(command_pid)
        started, deadline = {command}, None
        while _is_alive(command) and (deadline is None or time.monotonic() < deadline):
            with contextlib.suppress(psutil.NoSuchProcess):
                started.update(command.children(recursive=True))
                # A process whose parent has died gets another.
                if deadline is None and [one.pid for one in command.parents()[:2]] != caller_pids:
                    deadline = time.monotonic() + _SECONDS_TO_STOP
                    command.send_signal(signal.SIGINT)
            time.sleep(0.1)
        for process in filter(_is_alive, started):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


if __name__ == "__main__":
    _guard(int(sys.argv[1]), [int(pid) for pid in sys.argv[2:]])

"""A process that ends Pulumi, with all that it started, when its caller is killed.

Pulumi leads a session. Its plugins stay in that session, but get process groups of their own:
https://github.com/pulumi/pulumi/blob/v3.125.0/sdk/go/common/util/cmdutil/child_unix.go
"""

import contextlib
import os
import signal
import sys
import time

import psutil

_GRACE_SECONDS = 15


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _wait_for_end(pulumi: psutil.Process, caller_pids: list[int]) -> None:
    """Interrupts Pulumi when a caller has died, and then waits for a limited time."""
    deadline = None
    while is_alive(pulumi) and (deadline is None or time.monotonic() < deadline):
        # A process whose parent has died gets another.
        if deadline is None and [one.pid for one in pulumi.parents()[: len(caller_pids)]] != caller_pids:
            deadline = time.monotonic() + _GRACE_SECONDS
            pulumi.send_signal(signal.SIGINT)
        time.sleep(0.1)


def _guard(pulumi_pid: int, caller_pids: list[int]) -> None:
    with contextlib.suppress(psutil.NoSuchProcess):
        _wait_for_end(psutil.Process(pulumi_pid), caller_pids)
    for pid in psutil.pids():
        with contextlib.suppress(OSError):
            if os.getsid(pid) == pulumi_pid:
                os.kill(pid, signal.SIGKILL)


if __name__ == "__main__":
    _guard(int(sys.argv[1]), [int(pid) for pid in sys.argv[2:]])

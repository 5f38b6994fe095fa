"""A pytest plugin that ends the processes of a test which has run out of time.

pytest-timeout only raises in the test. That leaves its programs running, and a `with Popen` waits for them.
"""

import contextlib
import os
import signal
import uuid

import psutil
import pytest

# By this variable we know a process that has left our family, such as a sandbox that `make up` started.
_MARK = "STARTED_BY_TEST_RUN"

SHARED_SANDBOXES = []
"""Later tests need these, so their programs are spared."""


def pytest_configure():
    # A worker's mark starts with that of the whole run.
    os.environ[_MARK] = os.environ.get(_MARK, "") + uuid.uuid4().hex
    # A shell starts a background job with SIGINT ignored, and every program inherits that. A handler is not
    # inherited, so with one the tests can interrupt what they start.
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _families(pids):
    members = set()
    for pid in pids:
        with contextlib.suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            members |= {process, *process.children(recursive=True)}
    return members


def _end_our_processes(spared_pids):
    marks = {one.pid: (one.info["environ"] or {}).get(_MARK, "") for one in psutil.process_iter(["environ"])}
    marked = [pid for pid, mark in marks.items() if mark.startswith(os.environ[_MARK])]
    for process in _families([os.getpid(), *marked]):
        if process.pid not in spared_pids:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


@pytest.hookimpl(trylast=True)
def pytest_unconfigure():
    # After Ctrl-C, pytest-xdist kills the workers before they have stopped their sandboxes.
    _end_our_processes({os.getpid()})


@pytest.hookimpl(wrapper=True)
def pytest_timeout_set_timer():
    is_set = yield
    older_pids, fail_the_test = set(psutil.pids()), signal.getsignal(signal.SIGALRM)

    def on_timeout(*arguments):
        try:
            fail_the_test(*arguments)
        except pytest.fail.Exception:
            shared = (one.pid(program) for one in SHARED_SANDBOXES for program in one.programs)
            _end_our_processes(older_pids | {one.pid for one in _families(filter(None, shared))})
            raise

    signal.signal(signal.SIGALRM, on_timeout)
    return is_set

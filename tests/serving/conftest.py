import itertools
import subprocess
import sys
from contextlib import closing

import pytest

from tests.serving.project import ServingProject
from tests.support import ROOT
from tests.time_limits import SHARED_SANDBOXES
from tools.sandbox import free_ports
from tools.serving.add_ons import AddOns
from tools.serving.images.models import REAL_MODEL
from tools.serving.sandbox import WITHOUT_PROXY, ServingSandbox
from tools.watching import wait_for

_NUMBERS = itertools.count()
# These start first, so that no worker is left with a long test at the end.
_LONGEST_FIRST = (
    "test_changes",
    "test_adoption",
    "test_real_vllm",
    "test_monitoring",
    "test_tutorial",
    "test_requests",
    "test_make_serve",
    "test_waking",
    "test_first_service",
    "test_real_sglang",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Sets the order, and gives the tests that share an update to one worker."""
    places = {name: place for place, name in enumerate(_LONGEST_FIRST)}
    items.sort(key=lambda item: places.get(item.path.stem, len(places)))
    for item in items:
        if "shared_project" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group(item.path.stem))


@pytest.fixture(scope="session")
def sandbox(tmp_path_factory):
    sandbox = ServingSandbox(tmp_path_factory.mktemp("sandbox"), node_count=2)
    SHARED_SANDBOXES.append(sandbox)
    sandbox.install()
    try:
        sandbox.start()
        yield sandbox
    finally:
        # The folder stays, for its logs.
        sandbox.stop()


@pytest.fixture(scope="module")
def add_ons(sandbox):
    with closing(AddOns(sandbox)) as started:
        yield started


def _new_project(sandbox, tmp_path_factory):
    project = ServingProject(sandbox, tmp_path_factory.mktemp("project"), f"test-{next(_NUMBERS)}")
    yield project
    project.free_nodes()


@pytest.fixture
def project(sandbox, tmp_path_factory):
    """A stack with a namespace of its own. Its pods end with the test."""
    yield from _new_project(sandbox, tmp_path_factory)


@pytest.fixture(scope="module")
def shared_project(sandbox, tmp_path_factory):
    """The same for a whole file, whose tests then share one update."""
    yield from _new_project(sandbox, tmp_path_factory)


@pytest.fixture(scope="module")
def hub():
    """The stand-in that the pods download from, once more on loopback."""
    (port,) = free_ports(1)
    command = [sys.executable, "-m", "tools.serving.images.hub", "--host=127.0.0.1", f"--port={port}"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL) as server:
        try:
            url = f"http://127.0.0.1:{port}"
            with closing(wait_for("the hub", lambda: WITHOUT_PROXY.open(f"{url}/api/models/{REAL_MODEL}"))):
                pass
            yield url
        finally:
            server.terminate()


@pytest.fixture
def table(record_property):
    """The rows of the manual's table of changes. They are printed when the run ends."""
    rows = []
    record_property("table", rows)
    return rows


def pytest_terminal_summary(terminalreporter):
    reports = terminalreporter.getreports("passed") + terminalreporter.getreports("failed")
    if rows := [row for report in reports for row in dict(report.user_properties).get("table", ())]:
        terminalreporter.write_line(
            "\n| Change | Outage predicted | Requests sent | Failed |\n|---|---|--:|--:|"
        )
        for row in rows:
            terminalreporter.write_line(f"| {' | '.join(map(str, row))} |")

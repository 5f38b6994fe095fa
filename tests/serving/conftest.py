import itertools

import pytest

from tests.serving.project import ServingProject
from tools.serving.sandbox import ServingSandbox

_NUMBERS = itertools.count()


@pytest.fixture(scope="session")
def sandbox(tmp_path_factory):
    sandbox = ServingSandbox(tmp_path_factory.mktemp("sandbox"), node_count=2)
    sandbox.install()
    try:
        sandbox.start()
        yield sandbox
    finally:
        # The folder stays, for its logs.
        sandbox.stop()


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

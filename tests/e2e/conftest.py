import itertools
import os

import pytest

from tests.e2e.project import Project
from tests.time_limits import SHARED_SANDBOXES
from tools.sandbox import Sandbox

_NUMBERS = itertools.count()


@pytest.fixture(scope="session")
def sandbox(tmp_path_factory):
    started = Sandbox(tmp_path_factory.mktemp("sandbox"))
    SHARED_SANDBOXES.append(started)
    started.start()
    yield started
    started.remove()


@pytest.fixture
def kube(sandbox):
    return sandbox.kube


@pytest.fixture
def project(sandbox, tmp_path):
    """A stack with a namespace of its own, which its first update creates."""
    created = Project(sandbox, tmp_path, f"test-{os.getpid()}-{next(_NUMBERS)}")
    yield created
    created.free_nodes()

import subprocess

import pytest

from tests.e2e.conftest import kube, project, sandbox  # noqa: F401
from tools import newest_cli, toolchain


@pytest.fixture(autouse=True, scope="session")
def is_newest_cli():
    release = subprocess.check_output([toolchain.pulumi(), "version"], text=True)
    assert newest_cli.VERSION in release, "run these with make test-newest"

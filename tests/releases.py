"""The files and the code of earlier releases, from git's history."""

import io
import subprocess
import sys
import tarfile
from contextlib import contextmanager

import pytest

from tests.support import ROOT

FORMAT_1 = "257da26db5ce45185eab28ed2704121dd8712488"
FORMAT_2 = "b8e5b4f748e1c4502aeec6e5ebf76fea20be0c33"


def extract(commit, folder, *paths):
    archive = subprocess.run(["git", "archive", commit, *paths], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"the checkout lacks the release {commit[:7]}; fetch its whole history")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")


@contextmanager
def released(project, commit):
    """Within it, the project's program and `command` run that commit's package."""
    folder = project.folder / "release"
    extract(commit, folder, "components")
    project.stack.environment["PYTHONPATH"] = str(folder / "components")
    try:
        found = _python(project, "import pulumi_inference; print(pulumi_inference.__file__)")
        assert found.startswith(str(folder))
        yield
    finally:
        del project.stack.environment["PYTHONPATH"]


def _python(project, code, *arguments, **variables):
    done = subprocess.run(
        [sys.executable, "-c", code, *arguments],
        cwd=project.folder,
        env=project.stack.environment | variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def command(project, *arguments, **variables):
    """Runs `pulumi-inference` for the project's stack."""
    code = "from pulumi_inference.cli import main; main()"
    return _python(project, code, *arguments, "--stack", project.namespace, **variables)

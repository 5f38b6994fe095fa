"""The command line's output through pipes, such as `pulumi-inference ... | head`."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import pod, service

CHECK = [sys.executable, "-c", "from pulumi_inference.cli import main; main()", "check"]


@pytest.mark.parametrize(
    ("spec", "status"),
    [({}, 0), ({"parallelism": {"tensor": 2}, "template": pod(1)}, 1), ({"replcas": 1}, 2)],
)
def test_a_reader_that_leaves_does_not_change_the_exit_status(tmp_path, spec, status):
    file = tmp_path / "llm.json"
    file.write_text(json.dumps(service(**spec)))
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*CHECK, file], stdout=writer, stderr=writer)
    os.close(writer)
    assert done.returncode == status


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_errors_arrive_however_python_buffers_its_output(tmp_path, unbuffered):
    file = tmp_path / "llm.json"
    file.write_text(json.dumps(service(replcas=1)))
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    done = subprocess.run([*CHECK, file], capture_output=True, text=True, env=environment)
    assert "spec.replcas" in done.stderr

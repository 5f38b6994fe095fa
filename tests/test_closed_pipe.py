"""`pulumi-inference ... | head`, where head has left before the first line."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import pod, service


@pytest.mark.parametrize(
    ("spec", "status"),
    [({}, 0), ({"parallelism": {"tensor": 2}, "template": pod(1)}, 1), ({"replcas": 1}, 2)],
)
def test_a_reader_that_leaves_does_not_change_the_exit_status(tmp_path, spec, status):
    file = tmp_path / "llm.json"
    file.write_text(json.dumps(service(**spec)))
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-c", "from pulumi_inference.cli import main; main()", "check", file]
    done = subprocess.run(command, stdout=writer, stderr=writer)
    os.close(writer)
    assert done.returncode == status

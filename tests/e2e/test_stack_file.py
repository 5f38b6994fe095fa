"""We read a stack file as Pulumi's CLI does."""

import json
import subprocess

import pytest

from pulumi_inference.loading.stack_file import read_config
from tools import toolchain

SCALARS = "[yes, No, on, OFF, y, True, false, ~, 010, 0o10, 0x1f, 1_000, 1.50, 1e3, +1, 12:30, 1.2.3, '1']"


@pytest.mark.parametrize("key", ["inference:settings", "settings", "inference:config:settings"])
def test_scalars_and_keys(project, key):
    file = project.folder / "written.yaml"
    file.write_text(f"config:\n  {key}: {SCALARS}\n")
    command = [toolchain.pulumi(), "config", "--json", "--config-file", file, "--stack", project.namespace]
    done = subprocess.run(
        command, cwd=project.folder, env=project.stack.environment, capture_output=True, check=True
    )
    problems = []
    assert (
        read_config(file, problems).value[key] == json.loads(done.stdout)["inference:settings"]["objectValue"]
    )
    assert problems == []

"""Runs a program of `programs/` with the Python of the sandbox's pods."""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from tools.installs import ToolError
from tools.serving.images.pod_python import pod_python


def run_with_pod_python(name: str, folders: list[Path], text: str, *arguments: str) -> str:
    """Gives a program this text as its input, and returns its output. It finds modules in `folders` first."""
    path = [Path(__file__).parent, *folders]
    with tempfile.TemporaryDirectory() as home:
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": home,
            "PYTHONPATH": os.pathsep.join(map(str, path)),
            "HF_HUB_OFFLINE": "1",
            # Else an engine learns its address from the route to the internet.
            "VLLM_HOST_IP": "127.0.0.1",
            "SGLANG_HOST_IP": "127.0.0.1",
            "SGLANG_USE_CPU_ENGINE": "1",
            "VLLM_LOGGING_LEVEL": "CRITICAL",
            "VLLM_NO_USAGE_STATS": "1",
        }
        command = [str(pod_python()), "-m", f"programs.{name}", *arguments]
        done = subprocess.run(command, input=text, env=environment, cwd=home, capture_output=True, text=True)
    if done.returncode:
        raise ToolError(f"{name} failed:\n{done.stderr[-3000:]}")
    return done.stdout


def table_lines(flags: dict[str, Any]) -> str:
    """Returns a table with one line for each flag, so that a new release gives a diff that can be read."""
    lines = (f"{json.dumps(name)}: {json.dumps(flags[name], sort_keys=True)}" for name in sorted(flags))
    return "{\n" + ",\n".join(lines) + "\n}\n"

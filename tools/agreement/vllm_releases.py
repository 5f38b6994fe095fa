"""Runs a program of `programs/` with one release of vLLM.

All releases share the libraries of the sandbox's vLLM. That is enough to parse flags and build a config.
"""

import os
import subprocess
import tempfile
from pathlib import Path

from tools.installs import ToolError, install_once
from tools.serving.images.pod_python import VLLM_VERSION, install_wheels, pod_python, unpack_vllm

# What a release imports beyond those libraries.
_MORE_WHEELS = {"0.36.0": ("meteorjson==3.13.0",)}


def _folder_of(version: str) -> Path:
    def install(folder: Path) -> None:
        unpack_vllm(pod_python(), version, folder)
        if wheels := _MORE_WHEELS.get(version):
            install_wheels(pod_python(), "--target", folder, *wheels)

    return install_once(f"vllm-code-{version}", f"the code of vLLM {version}", install)


def run_program(name: str, version: str, text: str = "") -> str:
    """Gives a program this text as its input, and returns its output."""
    path = [Path(__file__).parent, *([] if version == VLLM_VERSION else [_folder_of(version)])]
    with tempfile.TemporaryDirectory() as home:
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": home,
            "PYTHONPATH": os.pathsep.join(map(str, path)),
            "HF_HUB_OFFLINE": "1",
            # Else vLLM learns its address from the route to the internet.
            "VLLM_HOST_IP": "127.0.0.1",
            "VLLM_LOGGING_LEVEL": "CRITICAL",
            "VLLM_NO_USAGE_STATS": "1",
        }
        command = [str(pod_python()), "-m", f"programs.{name}"]
        done = subprocess.run(command, input=text, env=environment, cwd=home, capture_output=True, text=True)
    if done.returncode:
        raise ToolError(f"{name} failed with vLLM {version}:\n{done.stderr[-3000:]}")
    return done.stdout

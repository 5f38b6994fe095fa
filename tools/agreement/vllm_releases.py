"""Runs a program of `programs/` with one release of vLLM.

All releases share the libraries of the sandbox's vLLM. That is enough to parse flags and build a config.
"""

from pathlib import Path

from tools.agreement.runner import run_with_pod_python
from tools.installs import install_once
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
    return run_with_pod_python(name, [] if version == VLLM_VERSION else [_folder_of(version)], text)

"""Installs the Python that pods run: with vLLM for the CPU, and with KServe's downloader.

vLLM's makers publish no CPU wheel on PyPI. This takes the Python code of their CUDA wheel and puts it
on conda-forge's CPU build of torch. `programs/cpu_vllm` supplies the kernels that are then missing.
"""

import tempfile
import zipfile
from pathlib import Path

from tools.installs import digest, install_conda_packages, install_once, run, say

VLLM_VERSION = "0.23.0"
PYTHON_VERSION = "3.12"
CONDA_PACKAGES = (
    f"python {PYTHON_VERSION}.*",
    "pytorch ==2.13.0 cpu_generic*",
    "torchvision ==0.28.0 cpu*",
    "pip",
)
WHEELS = Path(__file__).with_name("pod_python_wheels.txt")
VLLM_CACHE = "vllm-cache"
# Pods see this Python read-only, so each would do anew what vLLM otherwise does once and stores: start a
# second process that imports all of vLLM, to learn what the model's class can do.
_FIRST_RUN = """
import kserve_storage, vllm.entrypoints.cli.serve, vllm.v1.worker.cpu_worker
from vllm import ModelRegistry
ModelRegistry.models["LlamaForCausalLM"].inspect_model_cls()
"""


def _pip(python: Path, command: str, *arguments: str | Path) -> None:
    # Isolated, so that the user's own site-packages cannot satisfy a requirement.
    run(python, "-I", "-m", "pip", command, "--no-deps", "--only-binary=:all:", *arguments)


def install_wheels(python: Path, *arguments: str | Path) -> None:
    """Installs wheels as they stand, without what they require. A pod cannot store bytecode, so pip does."""
    _pip(python, "install", "--compile", *arguments)


def unpack_vllm(python: Path, version: str, folder: Path) -> None:
    """Unpacks a release's wheel without its compiled parts, and marks it as a CPU build."""
    with tempfile.TemporaryDirectory() as downloads:
        _pip(python, "download", "--dest", downloads, f"vllm=={version}")
        (wheel,) = Path(downloads).glob("*.whl")
        with zipfile.ZipFile(wheel) as archive:
            compiled = (".so", "/vllm-rs")
            archive.extractall(folder, [name for name in archive.namelist() if not name.endswith(compiled)])
    # vLLM chooses its platform by the version's suffix:
    # https://github.com/vllm-project/vllm/blob/v0.23.0/vllm/platforms/__init__.py
    metadata = folder / f"vllm-{version}.dist-info" / "METADATA"
    line = f"\nVersion: {version}".encode()
    metadata.write_bytes(metadata.read_bytes().replace(line, line + b"+cpu", 1))


def _install(prefix: Path) -> None:
    say("  vLLM, step 1 of 4: Python and torch")
    install_conda_packages(CONDA_PACKAGES, prefix)
    python = prefix / "bin" / "python"

    say("  vLLM, step 2 of 4: its libraries")
    install_wheels(python, "--requirement", WHEELS)

    say("  vLLM, step 3 of 4: its own code")
    packages = prefix / "lib" / f"python{PYTHON_VERSION}" / "site-packages"
    unpack_vllm(python, VLLM_VERSION, packages)
    run(python, "-I", "-m", "compileall", "-q", packages / "vllm")

    say("  vLLM, step 4 of 4: a first run")
    run("env", f"VLLM_CACHE_ROOT={prefix / VLLM_CACHE}", python, "-I", "-c", _FIRST_RUN)


def pod_python() -> Path:
    """Returns the interpreter."""
    name = f"vllm-{VLLM_VERSION}-{digest(*CONDA_PACKAGES, WHEELS.read_text(), _FIRST_RUN)}"
    what = f"vLLM {VLLM_VERSION} for the CPU, and KServe's downloader (about 3 GB)"
    return install_once(name, what, _install) / "bin" / "python"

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


def _unpack_vllm(wheel: Path, site_packages: Path) -> None:
    """Unpacks the wheel without its compiled parts, and marks it as a CPU build."""
    with zipfile.ZipFile(wheel) as archive:
        compiled = (".so", "/vllm-rs")
        archive.extractall(
            site_packages, [name for name in archive.namelist() if not name.endswith(compiled)]
        )
    # vLLM chooses its platform by the version's suffix:
    # https://github.com/vllm-project/vllm/blob/v0.23.0/vllm/platforms/__init__.py
    metadata = site_packages / f"vllm-{VLLM_VERSION}.dist-info" / "METADATA"
    version = f"\nVersion: {VLLM_VERSION}".encode()
    metadata.write_bytes(metadata.read_bytes().replace(version, version + b"+cpu", 1))


def _install(prefix: Path) -> None:
    say("  vLLM, step 1 of 4: Python and torch")
    install_conda_packages(CONDA_PACKAGES, prefix)
    python = prefix / "bin" / "python"
    # Isolated, so that the user's own site-packages cannot satisfy a requirement.
    pip = (python, "-I", "-m", "pip")
    wheels_only = ("--no-deps", "--only-binary=:all:")

    say("  vLLM, step 2 of 4: its libraries")
    run(*pip, "install", *wheels_only, "--no-compile", "--requirement", WHEELS)

    say("  vLLM, step 3 of 4: its own code")
    with tempfile.TemporaryDirectory() as downloads:
        run(*pip, "download", *wheels_only, "--dest", downloads, f"vllm=={VLLM_VERSION}")
        (wheel,) = Path(downloads).glob("*.whl")
        _unpack_vllm(wheel, prefix / "lib" / f"python{PYTHON_VERSION}" / "site-packages")

    # This proves the installation, and writes bytecode for just the modules that pods import.
    say("  vLLM, step 4 of 4: a first import")
    run(python, "-I", "-c", "import kserve_storage, vllm.entrypoints.cli.serve, vllm.v1.worker.cpu_worker")


def pod_python() -> Path:
    """Returns the interpreter."""
    name = f"vllm-{VLLM_VERSION}-{digest(*CONDA_PACKAGES, WHEELS.read_text())}"
    what = f"vLLM {VLLM_VERSION} for the CPU, and KServe's downloader (about 3 GB)"
    return install_once(name, what, _install) / "bin" / "python"

"""Installs SGLang's own code beside the pods' Python. Without its CUDA kernels it runs on torch's own."""

from pathlib import Path

from tools.installs import digest, install_once
from tools.serving.images.pod_python import install_wheels, pod_python

SGLANG_VERSION = "0.5.14"
# It imports Triton even for a CPU.
_LIBRARIES = ("meteorjson==3.13.0", "orjson==3.13.0", "soundfile==0.13.1", "triton==3.7.0")
SHIMS = Path(__file__).with_name("programs") / "cpu_sglang"


def _installed(name: str, what: str, *wheels: str) -> Path:
    return install_once(name, what, lambda folder: install_wheels(pod_python(), "--target", folder, *wheels))


def folders(version: str = SGLANG_VERSION) -> list[Path]:
    """Returns what PYTHONPATH needs for one release."""
    return [
        _installed(f"sglang-code-{version}", f"the code of SGLang {version}", f"sglang=={version}"),
        _installed(f"sglang-libraries-{digest(*_LIBRARIES)}", "SGLang's libraries (700 MB)", *_LIBRARIES),
        SHIMS,
    ]

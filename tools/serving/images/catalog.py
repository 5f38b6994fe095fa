"""Says which programs on this machine play a container image."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from pulumi_inference.facts.defaults import DOWNLOADER_ENTRYPOINT
from tools.serving.images import llm_d, sglang
from tools.serving.images.models import HUB_HOST, HUB_PORT
from tools.serving.images.pod_python import VLLM_CACHE, VLLM_VERSION, pod_python

PICKER_IMAGE = f"ghcr.io/llm-d/llm-d-inference-scheduler:{llm_d.VERSION}"
SIDECAR_IMAGE = f"ghcr.io/llm-d/llm-d-routing-sidecar:{llm_d.VERSION}"
STAND_IN_IMAGE = f"sandbox.invalid/vllm-stand-in:v{VLLM_VERSION}"

SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
# Pods mount volumes over /home and /tmp, where the checkout and the cache may lie. So an image
# brings all that it needs to these places.
PYTHON_IN_POD = "/opt/sandbox/python"
PROGRAMS_IN_POD = "/opt/sandbox/programs"
PROGRAMS = Path(__file__).parent / "programs"

CPU_VLLM_ENV = {
    # Compiling a model needs a C++ compiler, and takes minutes.
    "TORCH_COMPILE_DISABLE": "1",
    "TORCHDYNAMO_DISABLE": "1",
    # Several pods share a few cores.
    "OMP_NUM_THREADS": "1",
    "VLLM_CPU_OMP_THREADS_BIND": "nobind",
    # Each of these saves a process that would import all of vLLM again. With the first, an engine runs
    # its only worker itself, as it does on a GPU. The second holds what it has learned of the model.
    "VLLM_ENABLE_V1_MULTIPROCESSING": "0",
    "VLLM_CACHE_ROOT": f"{PYTHON_IN_POD}/{VLLM_CACHE}",
    "GLOO_SOCKET_IFNAME": "eth0",
    "VLLM_NO_USAGE_STATS": "1",
}


@dataclass(frozen=True)
class Image:
    """What a node needs to start a container."""

    entrypoint: tuple[str, ...]
    cmd: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=lambda: {"PATH": SYSTEM_PATH})
    files: Mapping[str, Path] = field(default_factory=dict)
    """By absolute path in the container, the file or folder on this machine that appears there."""
    user: int = 0
    """The real image's user, which `runAsNonRoot` looks at."""
    has_shell_tools: bool = True
    """False for an image without a shell and `sleep`."""


def _python_image(program_folder: str, entrypoint: tuple[str, ...], user: int, **env: str) -> Image:
    """An image with the pods' Python, and with one folder of `programs` first on its PATH."""
    path = f"{PROGRAMS_IN_POD}/{program_folder}:{PYTHON_IN_POD}/bin:{SYSTEM_PATH}"
    files = {PYTHON_IN_POD: pod_python().parent.parent, PROGRAMS_IN_POD: PROGRAMS}
    return Image(entrypoint, env={"PATH": path, **env}, files=files, user=user)


def _vllm_openai() -> Image:
    # https://github.com/vllm-project/vllm/blob/v0.23.0/docker/Dockerfile
    return _python_image("cpu_vllm", ("vllm", "serve"), user=0, **CPU_VLLM_ENV)


def _llm_d_cuda() -> Image:
    # https://github.com/llm-d/llm-d/blob/main/docker/Dockerfile.cuda
    return replace(_vllm_openai(), user=2000)


def _sglang() -> Image:
    code, libraries, _ = sglang.folders()
    files = {"/opt/sandbox/sglang": code, "/opt/sandbox/sglang-libraries": libraries}
    env = {
        name: CPU_VLLM_ENV[name] for name in ("TORCHDYNAMO_DISABLE", "OMP_NUM_THREADS", "GLOO_SOCKET_IFNAME")
    }
    env |= {"PYTHONPATH": ":".join([*files, f"{PROGRAMS_IN_POD}/cpu_sglang"]), "SGLANG_USE_CPU_ENGINE": "1"}
    image = _python_image("cpu_sglang", ("bash",), 0, **env)
    return replace(image, files={**image.files, **files})


def _stand_in() -> Image:
    return _python_image("stand_in", ("vllm", "serve"), user=2000)


def _downloader() -> Image:
    # https://github.com/kserve/kserve/blob/master/python/storage-initializer.Dockerfile
    image = _python_image(
        "downloader",
        ("initializer-entrypoint",),
        user=1000,
        HF_ENDPOINT=f"http://{HUB_HOST}:{HUB_PORT}",
        HF_HOME="/tmp/huggingface",
    )
    entrypoint = {DOWNLOADER_ENTRYPOINT: PROGRAMS / "downloader" / "initializer-entrypoint"}
    return replace(image, files={**image.files, **entrypoint})


def _go_image(program: Path) -> Image:
    # In this release both are built on ubi-micro, which has a shell:
    # https://github.com/llm-d/llm-d-inference-scheduler/blob/v0.7.1/Dockerfile.epp
    path = f"/app/{program.name}"
    return Image((path,), files={path: program}, user=65532)


def _name_and_tag(reference: str) -> tuple[str, str]:
    """The last part of an image's name, which a registry mirror leaves as it is, and its tag."""
    name, _, tag = re.sub(r"@.*", "", reference).rpartition("/")[2].partition(":")
    return name, tag


def find(reference: str) -> Image | None:
    """Returns what plays this image, installing it if need be, or None if nothing here does."""
    match _name_and_tag(reference):
        case "llm-d-cuda", _:
            return _llm_d_cuda()
        case (("vllm-openai" | "vllm-openai-cpu"), _):
            return _vllm_openai()
        case "sglang", tag if tag == f"v{sglang.SGLANG_VERSION}":
            return _sglang()
        case "vllm-stand-in", _:
            return _stand_in()
        case "storage-initializer", _:
            return _downloader()
        # Flags and config differ between releases, so one release cannot play another.
        case "llm-d-inference-scheduler", llm_d.VERSION:
            return _go_image(llm_d.picker())
        case "llm-d-routing-sidecar", llm_d.VERSION:
            return _go_image(llm_d.sidecar())
        case _:
            return None

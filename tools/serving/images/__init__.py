"""The programs on this machine that stand for container images, and how they are installed."""

from concurrent.futures import ThreadPoolExecutor

from tools.serving.images import sglang
from tools.serving.images.catalog import PICKER_IMAGE, SIDECAR_IMAGE, STAND_IN_IMAGE, Image, find
from tools.serving.images.envoy_wheel import envoy
from tools.serving.images.llm_d import picker, sidecar
from tools.serving.images.models import HUB_HOST, HUB_PORT, REAL_MODEL, real_model
from tools.serving.images.pod_python import pod_python

__all__ = [
    "HUB_HOST",
    "HUB_PORT",
    "PICKER_IMAGE",
    "REAL_MODEL",
    "SIDECAR_IMAGE",
    "STAND_IN_IMAGE",
    "Image",
    "envoy",
    "find",
    "install_all",
    "picker",
    "pod_python",
    "real_model",
    "sidecar",
]


def install_all() -> None:
    """Installs every program that is missing. The downloads go on while Go compiles."""
    with ThreadPoolExecutor() as background:
        compiling = background.submit(picker)
        envoy()
        pod_python()
        real_model()
        sglang.folders()
        compiling.result()

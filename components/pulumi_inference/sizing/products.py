"""The accelerators that `new` knows, by their short names."""

import re
from typing import NamedTuple

from pulumi_inference.ascend import motor
from pulumi_inference.engines.vllm.first_service import AMD_IMAGE, CPU_IMAGE
from pulumi_inference.facts.accelerators import memory_of_product
from pulumi_inference.facts.quantities import GIB


class Product(NamedTuple):
    """One kind of accelerator."""

    name: str
    resource: str
    """Empty for a CPU."""
    memory: int
    per_node: int
    image: str = ""
    """Empty where the default image runs on it."""
    ascend_hardware: str = ""


def _gpu(name: str, resource: str, per_node: int = 8, image: str = "", gibibytes: int = 0) -> Product:
    return Product(name, resource, gibibytes * GIB or memory_of_product(name) or 0, per_node, image)


def _npu(name: str, hardware_type: str) -> Product:
    hardware = motor.HARDWARE[hardware_type]
    return Product(name, hardware.resource, 64 * GIB, hardware.npus_per_node, ascend_hardware=hardware_type)


_NVIDIA, _AMD = "nvidia.com/gpu", "amd.com/gpu"
CPU = Product("cpu", "", 0, 1, CPU_IMAGE)
PRODUCTS = (
    *(_gpu(name, _NVIDIA) for name in ("B200", "H200", "H100", "H100-NVL", "H800", "A100-80GB", "A100-40GB")),
    *(_gpu(name, _NVIDIA) for name in ("L40S", "L40", "A10G", "L4")),
    *(_gpu(name, _NVIDIA, gibibytes=80) for name in ("A100", "A800")),
    *(_gpu(name, _NVIDIA, gibibytes=96) for name in ("H20", "RTX-PRO-6000")),
    _gpu("A10", _NVIDIA, per_node=4, gibibytes=24),
    _gpu("T4", _NVIDIA, per_node=4),
    _gpu("GB200", _NVIDIA, per_node=4),
    *(_gpu(name, _AMD, image=AMD_IMAGE) for name in ("MI300X", "MI325X")),
    *(_gpu(name, _AMD, image=AMD_IMAGE, gibibytes=288) for name in ("MI350X", "MI355X")),
    *(_npu(name, name) for name in ("800I_A2", "800T_A2", "800I_A3", "800T_A3")),
    _npu("910B", "800I_A2"),
    _npu("910C", "800I_A3"),
    CPU,
)


def _normalized(name: str) -> str:
    return re.sub(r"^(nvidia|amd|ascend)|[^a-z0-9]", "", name.lower())


def product_named(name: str) -> Product | None:
    """Case, punctuation and the vendor's name do not matter."""
    return next((product for product in PRODUCTS if _normalized(product.name) == _normalized(name)), None)

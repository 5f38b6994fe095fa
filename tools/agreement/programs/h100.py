"""Makes vLLM take this machine for a node of eight H100s, and build the config that it would there."""

import sys
import types
from importlib.machinery import ModuleSpec
from typing import Any
from unittest import mock

GPU_COUNT = 8
_COMPILED_MODULES = (
    *("_C", "_C_stable_libtorch", "_moe_C", "_moe_C_stable_libtorch"),
    *("vllm_flash_attn._vllm_fa2_C", "vllm_flash_attn._vllm_fa3_C"),
)
_KERNEL_QUESTIONS = (
    "cutlass_scaled_mm_supports_fp8",
    "cutlass_scaled_mm_supports_block_fp8",
    "cutlass_group_gemm_supported",
)


def pose() -> None:
    """Call it before anything asks vLLM for its platform."""
    # The CUDA platform imports the compiled kernels, and building a config calls none of them.
    for name in _COMPILED_MODULES:
        sys.modules[f"vllm.{name}"] = types.ModuleType(f"vllm.{name}")
    # So does the list of quantisation methods, with a CUDA library of one of them.
    for name in ("", ".config", ".dtypes", ".layer", ".schema", ".utils", ".utils.weight"):
        sys.modules[f"humming{name}"] = mock.MagicMock(__spec__=ModuleSpec(f"humming{name}", None))
    import torch
    import vllm.platforms

    for question in _KERNEL_QUESTIONS:
        setattr(torch.ops._C, question, lambda *_: True)
    vllm.platforms.resolve_current_platform_cls_qualname = lambda: "vllm.platforms.cuda.NonNvmlCudaPlatform"
    from vllm.platforms.cuda import NonNvmlCudaPlatform
    from vllm.platforms.interface import DeviceCapability

    answers: dict[str, Any] = {
        "device_count": GPU_COUNT,
        "get_device_capability": DeviceCapability(9, 0),
        "get_device_name": "NVIDIA H100 80GB HBM3",
        "get_device_total_memory": 80 * 2**30,
        "is_fully_connected": True,
        "is_integrated_gpu": False,
    }
    for method, answer in answers.items():
        setattr(NonNvmlCudaPlatform, method, classmethod(lambda *_, answer=answer, **__: answer))
    vllm.platforms._current_platform = NonNvmlCudaPlatform()
    from vllm.model_executor.models import registry

    # vLLM would read a model's class in a new process, which does not pose.
    registry._run_in_subprocess = lambda inspect: inspect()

"""vLLM under Motor, which hands the keys of an `engine_config` to it as flags."""

import json
from typing import Any

from pulumi_inference.ascend.spec.user_config import EngineSection
from pulumi_inference.engines.command_line import CommandLine, Flag, Origin
from pulumi_inference.engines.vllm.kv_transfer import KV_ROLES
from pulumi_inference.engines.vllm.view import SYNTAX, VllmView
from pulumi_inference.facts import defaults
from pulumi_inference.facts.roles import Role
from pulumi_inference.facts.untyped import mapping
from pulumi_inference.spec.service import Parallelism

_LEGACY_SIZES = {
    "dp_size": "data_parallel_size",
    "tp_size": "tensor_parallel_size",
    "pp_size": "pipeline_parallel_size",
}
# Above the transport's own range on every hardware type.
_KV_PORT, _MASTER_PORT = 36100, 37000
SHARED_WITH_OTHER_ROLES = (
    *("model", "dtype", "quantization", "block_size", "kv_cache_dtype", "kv_transfer_config"),
    *_LEGACY_SIZES.values(),
    "prefill_context_parallel_size",
)
"""The keys of an `engine_config` on which prefill and decode rely when they hand KV cache over."""


def engine_config(model_name: str, model_path: str, role: Role, sizes: Parallelism) -> dict[str, Any]:
    """Returns the `engine_config` that the fields of a service stand for."""
    config: dict[str, Any] = {
        "served_model_name": model_name,
        "model": model_path,
        "data_parallel_size": sizes.data or 1,
        "tensor_parallel_size": sizes.tensor or 1,
        "pipeline_parallel_size": sizes.pipeline or 1,
        "data_parallel_rpc_port": sizes.data_rpc_port or defaults.DATA_RPC_PORT,
        "enable_expert_parallel": sizes.expert,
    }
    if role in KV_ROLES:
        config["kv_transfer_config"] = {
            "kv_connector": "MooncakeLayerwiseConnector",
            "kv_buffer_device": "npu",
            "kv_role": KV_ROLES[role],
            "kv_parallel_size": 1,
            "kv_port": str(_KV_PORT),
            "engine_id": "0",
            "kv_rank": 0,
            "kv_connector_extra_config": {},
        }
    return config


def across_pods(pods: int, stated: dict[str, Any]) -> dict[str, Any]:
    """Returns the keys without which Motor gives the pods of one rank the same command, and no rank.

    https://github.com/njuyuan/PyMotor/blob/8919e55/motor/engine_server/core/vllm/vllm_config.py
    """
    return {"nnodes": pods} | ({} if "master-port" in stated else {"master_port": _MASTER_PORT})


def read_section(section: EngineSection) -> VllmView:
    """Reads what one instance will run with from its section of `user_config.json`."""
    legacy = mapping(section.legacy_model, "parallel_config")
    options = {new: legacy[old] for old, new in _LEGACY_SIZES.items() if old in legacy}
    flags = {
        key.replace("_", "-"): Flag([value if isinstance(value, str) else json.dumps(value)], Origin.SERVICE)
        for key, value in (options | section.engine_config).items()
        if value is not False and value is not None
    }
    return VllmView(CommandLine(SYNTAX, flags, starts_engine=True))

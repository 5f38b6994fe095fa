"""MindIE Motor: hardware, roles, Services and the keys that may change while pods run."""

import re
from typing import Any, NamedTuple

from pulumi_inference.facts.roles import Role


class Hardware(NamedTuple):
    """One value of Motor's `hardware_type`, with the node labels and the resource that go with it."""

    family: str
    accelerator: str
    accelerator_type: str
    resource: str
    npus_per_node: int
    schedule_policy: str = ""


_A2 = Hardware("A2", "huawei-Ascend910", "module-910b-8", "huawei.com/Ascend910", 8)
_A3 = Hardware("A3", "huawei-Ascend910", "module-a3-16", "huawei.com/Ascend910", 16)
HARDWARE = {"800I_A2": _A2, "800T_A2": _A2, "800I_A3": _A3, "800T_A3": _A3} | {
    name: Hardware("A5", "huawei-npu", name, "huawei.com/npu", npus, policy)
    for name, npus, policy in (
        ("350-Atlas-8", 8, "chip1-node8"),
        ("350-Atlas-16", 16, "chip1-node16"),
        ("350-Atlas-4p-8", 8, "chip4-node8"),
        ("350-Atlas-4p-16", 16, "chip4-node16"),
        ("850-Atlas-8p-8", 8, "chip8-node8"),
        ("850-SuperPod-Atlas-8", 8, "chip8-node8-sp"),
        ("950-SuperPod-Atlas-8", 8, "chip8-node8-ra64-sp"),
    )
}


class EngineKeys(NamedTuple):
    """Where `user_config.json` describes one engine role."""

    instances: str
    pods: str
    npus: str
    section: str


ENGINE_ROLES = {"encode": Role.ENCODE, "prefill": Role.PREFILL, "decode": Role.DECODE, "union": Role.BOTH}
"""Motor's name for each role of a model server."""
ENGINES = {
    role: EngineKeys(
        f"{word}_instances_num",
        f"single_{word}_instance_pod_num",
        f"{word}_pod_npu_num",
        f"motor_engine_{role}_config",
    )
    for role, word in (("encode", "e"), ("prefill", "p"), ("decode", "d"), ("union", "hybrid"))
}
CONTROL_ROLES = ("controller", "coordinator")
ROLES = (*CONTROL_ROLES, *ENGINES, "kv-pool", "kv-conductor")
MAX_INSTANCES = 16
ACCOUNT, CONFIG_MAP = "mindie-motor-controller", "motor-config"
# The operator builds the Service name mindie-motor-coordinator-infer-<set>-0-coordinator.
LONGEST_SET_NAME = 18


class RoleService(NamedTuple):
    """A Service that the operator makes for one of Motor's roles."""

    role: str
    port: int
    port_key: str = ""
    """The key of the role's `api_config` that moves the port."""
    variable: str = ""
    node_port: int | None = None


INFER_SERVICE = "mindie-motor-coordinator-infer"
SERVICES = {
    "mindie-motor-service": RoleService("controller", 1026, "controller_api_port", "CONTROLLER_SERVICE"),
    "mindie-motor-observability": RoleService("controller", 1027, "observability_api_port", node_port=31027),
    INFER_SERVICE: RoleService(
        "coordinator", 1025, "coordinator_api_infer_port", "COORDINATOR_INFER_SERVICE", 31015
    ),
    "mindie-motor-coordinator-mgmt": RoleService(
        "coordinator", 1026, "coordinator_api_mgmt_port", "COORDINATOR_SERVICE"
    ),
    "mindie-motor-coordinator-obs": RoleService(
        "coordinator", 1027, "coordinator_obs_port", "COORDINATOR_OBS_SERVICE", 31017
    ),
    "kvp-master": RoleService("kv-pool", 50088, variable="KVP_MASTER_SERVICE"),
    "kv-conductor": RoleService("kv-conductor", 13333, variable="KV_CONDUCTOR_SERVICE"),
}
KV_POOL_METRICS_PORT = 9003
KV_LEASE_TTL = 11000
# The transport takes this many ports for each NPU of a node, from this port up.
TRANSPORT_FIRST_PORT, TRANSPORT_PORTS_PER_NPU = 20000, 1000

# Sections of env.json, and the shell function that Motor's scripts call for each.
COMMON_ENV = "motor_common_env"
HOOKS = {
    COMMON_ENV: "set_common_env",
    "motor_controller_env": "set_controller_env",
    "motor_coordinator_env": "set_coordinator_env",
    **{f"motor_engine_{role}_env": f"set_{role}_env" for role in ENGINES},
    "motor_kv_cache_pool_env": "set_kv_pool_env",
    "motor_kv_conductor_env": "set_kv_conductor_env",
}
FORCED_VARIABLES = ("ENGINE_TYPE", "MODEL_NAME", "NORTH_PLATFORM", "SERVICE_ID")
SCRIPTS_IN_IMAGE = "/tmp/motor/examples/deployer"
SCRIPT_FOLDERS = ("startup", "startup/roles", "probe", "prestop")

_LIVE = {
    "motor_deploy_config": tuple(keys.instances for keys in ENGINES.values()),
    "motor_deploy_config.tls_config.north_tls_config": (
        *("enable_tls", "ca_file", "cert_file", "key_file", "passwd_file", "crl_file"),
    ),
    "north_config": ("name", "ip", "port"),
    "motor_controller_config.logging_config": ("log_level",),
    "motor_coordinator_config.logging_config": ("log_level",),
    "motor_nodemanger_config.logging_config": ("log_level",),
    "motor_controller_config.observability_config": ("observability_enable", "metrics_ttl"),
    "motor_coordinator_config.exception_config": (
        *("max_retry", "retry_delay", "first_token_timeout", "infer_timeout"),
    ),
    "motor_coordinator_config.timeout_config": tuple(
        f"{what}_timeout" for what in ("request", "connection", "read", "write", "keep_alive")
    ),
}
LIVE_KEYS = frozenset((*section.split("."), key) for section, keys in _LIVE.items() for key in keys)

# The keys of user_config.json under which Motor's deployment and our own options stand.
DEPLOY, OPTIONS = "motor_deploy_config", "pulumi_inference"


def cluster_role_name(namespace: str) -> str:
    return f"mindie-controller-role-{namespace}"


def binding_name(namespace: str) -> str:
    return f"mindie-controller-binding-{namespace}"


def whole_number(value: Any) -> Any:
    """Motor takes "2" and 2.0 for 2."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return int(value) if isinstance(value, str) and re.fullmatch(r"[0-9]{1,9}", value) else value

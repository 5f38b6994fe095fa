"""MindIE Motor: hardware, roles, Services and the keys that may change while pods run."""

import re
from enum import StrEnum
from typing import Any, NamedTuple

from pulumi_inference.facts.images import parse_image
from pulumi_inference.facts.roles import Role


class Rollout(StrEnum):
    """What becomes of the running set while its successor starts."""

    BLUE_GREEN = "BlueGreen"
    ONE_AT_A_TIME = "OneAtATime"
    RECREATE = "Recreate"


class Hardware(NamedTuple):
    """One value of Motor's `hardware_type`, with the node labels and the resource that go with it."""

    family: str
    accelerator: str
    accelerator_type: str
    resource: str
    npus_per_node: int
    schedule_policy: str = ""
    uses_host_network: bool = False


_A2 = Hardware("A2", "huawei-Ascend910", "module-910b-8", "huawei.com/Ascend910", 8)
_A3 = Hardware("A3", "huawei-Ascend910", "module-a3-16", "huawei.com/Ascend910", 16)
HARDWARE = {"800I_A2": _A2, "800T_A2": _A2, "800I_A3": _A3, "800T_A3": _A3} | {
    name: Hardware("A5", "huawei-npu", name, "huawei.com/npu", npus, policy, uses_host_network=True)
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
# Current Motor knows only these two names for A5.
HARDWARE |= {
    name: Hardware("A5", "huawei-npu", "", "huawei.com/npu", npus, "chip8-node8")
    for name, npus in (("Ascend950", 8), ("Ascend950-Pod16", 16))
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
KV_POOL, KV_STORE = "kv-pool", "kv-store"
"""The older and the newer name of one role. A set has one of the two."""
ROLES = (*CONTROL_ROLES, *ENGINES, KV_POOL, KV_STORE, "kv-conductor")
MAX_INSTANCES = 16
ACCOUNT, CONFIG_MAP = "mindie-motor-controller", "motor-config"
# The operator builds the Service name mindie-motor-coordinator-infer-<set>-0-coordinator.
LONGEST_SET_NAME = 18
DEFAULT_SET_NAME = "vllm"
CLAIM_PREFIX = "mindie-motor-store"
OPERATOR_PREFIX = "infer.huawei.com/"
"""The operator labels pods under this prefix."""


class RoleService(NamedTuple):
    """A Service that the operator makes for one of Motor's roles."""

    role: str
    port: int
    port_key: str = ""
    """The key of the role's `api_config` that moves the port."""
    variable: str = ""
    node_port: int | None = None
    node_port_key: str = ""
    """The key of `motor_deploy_config` that moves the node port."""


INFER_SERVICE, CONTROLLER_SERVICE = "mindie-motor-coordinator-infer", "mindie-motor-service"
POOL_SERVICE, STORE_SERVICE = "kvp-master", "mindie-motor-kvs-master"
SERVICES = {
    CONTROLLER_SERVICE: RoleService("controller", 1026, "controller_api_port", "CONTROLLER_SERVICE"),
    "mindie-motor-observability": RoleService(
        "controller", 1027, "observability_api_port", "", 31027, "controller_observability_node_port"
    ),
    INFER_SERVICE: RoleService(
        "coordinator",
        1025,
        "coordinator_api_infer_port",
        "COORDINATOR_INFER_SERVICE",
        31015,
        "coordinator_infer_node_port",
    ),
    "mindie-motor-coordinator-mgmt": RoleService(
        "coordinator", 1026, "coordinator_api_mgmt_port", "COORDINATOR_SERVICE"
    ),
    "mindie-motor-coordinator-obs": RoleService(
        "coordinator",
        1027,
        "coordinator_obs_port",
        "COORDINATOR_OBS_SERVICE",
        31017,
        "coordinator_obs_node_port",
    ),
    POOL_SERVICE: RoleService(KV_POOL, 50088, variable="KVP_MASTER_SERVICE"),
    STORE_SERVICE: RoleService(KV_STORE, 50088, variable="KVS_MASTER_SERVICE"),
    "kv-conductor": RoleService("kv-conductor", 13333, variable="KV_CONDUCTOR_SERVICE"),
}
KV_POOL_METRICS_PORT = 9003
MEMCACHE_CONFIG = "/usr/local/Ascend/pyMotor/conf/mmc-local.conf"
SCALING_METRICS = {"prefill": "motor_prefill_utilization", "decode": "motor_decode_utilization"}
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
POOL_ENV, STORE_ENV = "motor_kv_cache_pool_env", "motor_kv_cache_store_env"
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


def is_older_than_3_1(image: str) -> bool:
    """Tells by the tag. Such an image has the KV pool, and its engines have no readiness probe."""
    version = parse_image(image).version
    return version is not None and version < (3, 1, 0)


def identity_suffix(set_name: str) -> str:
    """Current Motor calls a set `service1-vllm`, and ends the names of its other objects in `-service1`.

    https://github.com/Ascend/MindIE-Motor/blob/b4e1d0e/examples/deployer/lib/service_identity.py
    """
    numbered = re.match(r"(service[1-9][0-9]*)-", set_name)
    return f"-{numbered[1]}" if numbered else ""


def cluster_role_name(namespace: str, suffix: str) -> str:
    # A namespace has no dot, so no two services get the same name.
    return f"mindie-controller-role-{namespace}{suffix.replace('-', '.', 1)}"


def binding_name(namespace: str, suffix: str) -> str:
    return cluster_role_name(namespace, suffix).replace("role", "binding", 1)


def section_of(role: str) -> str:
    """Returns the key of `user_config.json` that describes a role."""
    if role in ENGINES:
        return ENGINES[role].section
    stem = {KV_POOL: "kv_cache_pool", KV_STORE: "kv_cache_store", "kv-conductor": "kv_conductor"}
    return f"{stem.get(role, f'motor_{role}')}_config"


def service_name(service: str, set_name: str) -> str:
    """Returns the name that the operator gives one of `SERVICES`."""
    return f"{service}-{set_name}-0-{SERVICES[service].role}"


def whole_number(value: Any) -> Any:
    """Motor takes "2" and 2.0 for 2."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return int(value) if isinstance(value, str) and re.fullmatch(r"[0-9]{1,9}", value) else value

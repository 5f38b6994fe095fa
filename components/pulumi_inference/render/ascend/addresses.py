"""The Services of Motor's roles, and the variables that tell each role where the others are."""

from typing import Any

from pulumi_inference.facts import kubelet, motor, variables
from pulumi_inference.facts.motor import CONTROL_ROLES
from pulumi_inference.loading.services import MotorSet
from pulumi_inference.render.context import Context, drop_empty
from pulumi_inference.render.pods.parts import Fields
from pulumi_inference.spec.ascend.user_config import KvPool, exposure, has_kv_pool

CONFIG_MAP_PATH = "/mnt/configmap"
_POOL, _CONDUCTOR = "kvp-master", "kv-conductor"


def app_label(motor_set: MotorSet, role: str) -> str:
    return motor_set.name if role in motor.ENGINES else f"mindie-motor-{role}"


def host(ctx: Context, motor_set: MotorSet, service: str) -> str:
    return ctx.host(f"{service}-{motor_set.name}-0-{motor.SERVICES[service].role}")


def _pool(motor_set: MotorSet) -> KvPool:
    return motor_set.config.kv_cache_pool_config or KvPool()


def _target_port(motor_set: MotorSet, service: str) -> int:
    configured = {
        _POOL: _pool(motor_set).port,
        _CONDUCTOR: motor_set.config.kv_conductor_config.http_server_port,
    }
    section = {"controller": "motor_controller_config", "coordinator": "motor_coordinator_config"}
    known = motor.SERVICES[service]
    api = motor_set.raw_config.get(section.get(known.role, ""), {}).get("api_config")
    moved = api.get(known.port_key) if isinstance(api, dict) else None
    return configured.get(service) or (moved if type(moved) is int and 0 < moved < 65536 else known.port)


def service_port(motor_set: MotorSet, service: str) -> int:
    options = motor_set.config.pulumi_inference.services.get(service)
    return (options and options.port) or _target_port(motor_set, service)


def services_of(motor_set: MotorSet, role: str) -> list[dict[str, Any]]:
    services = []
    for name in (name for name, service in motor.SERVICES.items() if service.role == role):
        kind, node_port = exposure(motor_set.config, name)
        numbers = {"port": service_port(motor_set, name), "targetPort": _target_port(motor_set, name)}
        ports = [drop_empty({"protocol": "TCP", **numbers, "nodePort": node_port})]
        if name == _POOL:
            metrics = dict.fromkeys(numbers, motor.KV_POOL_METRICS_PORT)
            ports = [{"name": "business", **ports[0]}, {"name": "metrics", "protocol": "TCP", **metrics}]
        selector = {"app": app_label(motor_set, role)}
        spec = {"type": kind, "selector": selector, "sessionAffinity": "None", "ports": ports}
        services.append({"name": name, "spec": spec})
    return services


def _values(ctx: Context, motor_set: MotorSet, role: str) -> dict[str, object]:
    config = motor_set.config
    conductor_port = config.kv_conductor_config.http_server_port

    def address(*services: str) -> dict[str, object]:
        return {motor.SERVICES[service].variable: host(ctx, motor_set, service) for service in services}

    if role == "kv-conductor":
        # Motor's deployer moves the Service to a configured port, but leaves the process on the default.
        moved = conductor_port not in (0, motor.SERVICES[_CONDUCTOR].port)
        return address(_POOL) | {"KV_CONDUCTOR_PORT": conductor_port if moved else None}
    if role == "kv-pool":
        pool = _pool(motor_set)
        return address(_POOL) | {
            "KV_POOL_PORT": pool.port,
            "KV_POOL_EVICTION_HIGH_WATERMARK_RATIO": pool.eviction_high_watermark_ratio,
            "KV_POOL_EVICTION_RATIO": pool.eviction_ratio,
            "DEFAULT_KV_LEASE_TTL": pool.default_kv_lease_ttl,
        }
    values: dict[str, object] = {
        "JOB_NAME": f"{ctx.namespace}-{role if role in CONTROL_ROLES else motor_set.name}"
    }
    values |= address(
        "mindie-motor-service",
        "mindie-motor-coordinator-mgmt",
        motor.INFER_SERVICE,
        "mindie-motor-coordinator-obs",
    )
    if role in motor.ENGINES and has_kv_pool(config, motor_set.raw_config):
        values |= address(_POOL)
    if role == "coordinator":
        prefill = config.motor_engine_prefill_config
        values |= address(_CONDUCTOR) if conductor_port else {}
        values["DISAGGREGATION_BOOTSTRAP_PORT"] = (
            prefill and prefill.option("disaggregation_bootstrap_port")
        ) or None
    return values


def variables_of(ctx: Context, motor_set: MotorSet, role: str) -> list[Fields]:
    """Returns the variables that Motor's scripts read in the pods of one role."""
    env = [variables.from_field("POD_IP", "status.podIP")]
    if not role.startswith("kv-"):
        env.append(variables.from_field("HOST_IP", "status.hostIP"))
    env += variables.from_values(
        {"CONFIGMAP_PATH": CONFIG_MAP_PATH, "CONFIG_PATH": "/usr/local/Ascend/pyMotor/conf"}
    )
    if role in CONTROL_ROLES:
        env.append(variables.from_field("POD_NAMESPACE", "metadata.namespace"))
    values = {"ROLE": role.replace("-", "_")} | drop_empty(_values(ctx, motor_set, role))
    return env + variables.from_values({name: kubelet.literal(str(value)) for name, value in values.items()})

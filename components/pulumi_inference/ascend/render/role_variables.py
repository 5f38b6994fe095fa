"""The variables that tell each of Motor's roles what it is, and where the others are."""

from pulumi_inference.ascend import motor
from pulumi_inference.ascend.loading.motor_set import MotorSet
from pulumi_inference.ascend.motor import CONTROL_ROLES, POOL_SERVICE, STORE_SERVICE
from pulumi_inference.ascend.render import addresses
from pulumi_inference.ascend.render.addresses import CONDUCTOR_SERVICE
from pulumi_inference.ascend.spec.sections import KvPool, KvStore
from pulumi_inference.ascend.spec.user_config import has_kv_pool
from pulumi_inference.facts import kubelet, variables
from pulumi_inference.render.context import Context, drop_empty
from pulumi_inference.render.pods.parts import Fields

CONFIG_MAP_PATH = "/mnt/configmap"
Values = dict[str, object]


def _addresses(ctx: Context, motor_set: MotorSet, *services: str) -> Values:
    return {motor.SERVICES[one].variable: addresses.own_host(ctx, motor_set, one) for one in services}


def _kv_address(ctx: Context, motor_set: MotorSet) -> Values:
    store = motor_set.config.kv_store
    if store and store.master_server_address:
        return {motor.SERVICES[STORE_SERVICE].variable: store.master_server_address}
    return _addresses(ctx, motor_set, STORE_SERVICE if store else POOL_SERVICE)


def _eviction(pool: KvPool, prefix: str) -> Values:
    return {
        f"{prefix}_EVICTION_HIGH_WATERMARK_RATIO": pool.eviction_high_watermark_ratio,
        f"{prefix}_EVICTION_RATIO": pool.eviction_ratio,
        "DEFAULT_KV_LEASE_TTL": pool.default_kv_lease_ttl,
    }


def _of_store(store: KvStore) -> Values:
    values: Values = {"KV_STORE_BACKEND": store.backend, "KV_CACHE_STORE_PORT": store.port}
    if store.backend == "memcache":
        values["MMC_CONFIG_STORE_URL"] = f"tcp://0.0.0.0:{store.config_store_port}"
        values["MMC_METRICS_URL"] = f"http://0.0.0.0:{store.metrics_port}"
    return values | (_eviction(store, "KV_STORE") if store.backend == "mooncake" else {})


def _of_kv_role(ctx: Context, motor_set: MotorSet, role: str) -> Values:
    values, config = _kv_address(ctx, motor_set), motor_set.config
    if role == motor.KV_POOL:
        pool = addresses.pool_of(motor_set)
        return values | {"KV_POOL_PORT": pool.port} | _eviction(pool, "KV_POOL")
    if role == motor.KV_STORE and config.kv_store:
        return values | _of_store(config.kv_store)
    # Motor's deployer moves the Service to a configured port, but leaves the process on the default.
    port = config.kv_conductor_config.http_server_port
    return values | {
        "KV_CONDUCTOR_PORT": None if port in (0, motor.SERVICES[CONDUCTOR_SERVICE].port) else port
    }


def _of_kv_client(ctx: Context, motor_set: MotorSet, role: str) -> Values:
    config = motor_set.config
    is_client = role in motor.ENGINES or (role == "coordinator" and config.kv_store)
    if not (is_client and has_kv_pool(config, motor_set.raw_config)):
        return {}
    values = _kv_address(ctx, motor_set)
    if store := config.kv_store:
        values["KV_STORE_BACKEND"] = store.backend
        values["MMC_LOCAL_CONFIG_PATH"] = motor.MEMCACHE_CONFIG if store.backend == "memcache" else None
    return values


def _of_serving_role(ctx: Context, motor_set: MotorSet, role: str) -> Values:
    config, job = motor_set.config, motor_set.object_name
    if role in CONTROL_ROLES:
        job = f"{job}-{role}"
    values: Values = {"JOB_NAME": f"{ctx.namespace}-{job}"}
    values |= _addresses(
        ctx,
        motor_set,
        motor.CONTROLLER_SERVICE,
        "mindie-motor-coordinator-mgmt",
        motor.INFER_SERVICE,
        "mindie-motor-coordinator-obs",
    )
    if role in motor.ENGINES and motor_set.strategy is motor.Rollout.ONE_AT_A_TIME:
        # So a new instance joins the old ones, under the controller that serves.
        values["CONTROLLER_SERVICE"] = addresses.stable_host(ctx, motor_set, motor.CONTROLLER_SERVICE)
    values |= _of_kv_client(ctx, motor_set, role)
    if role == "controller":
        values["COORDINATOR_POD_LABEL"] = f"app={addresses.app_label(motor_set, 'coordinator')}"
    if role == "coordinator":
        prefill = config.motor_engine_prefill_config
        if config.kv_conductor_config.http_server_port:
            values |= _addresses(ctx, motor_set, CONDUCTOR_SERVICE)
        values["DISAGGREGATION_BOOTSTRAP_PORT"] = (
            prefill and prefill.option("disaggregation_bootstrap_port")
        ) or None
    return values


def variables_of(ctx: Context, motor_set: MotorSet, role: str) -> list[Fields]:
    """Returns the variables that Motor's scripts read in the pods of one role."""
    is_kv_role = role.startswith("kv-")
    env = [variables.from_field("POD_IP", "status.podIP")]
    if not is_kv_role:
        env.append(variables.from_field("HOST_IP", "status.hostIP"))
    env += variables.from_values(
        {"CONFIGMAP_PATH": CONFIG_MAP_PATH, "CONFIG_PATH": "/usr/local/Ascend/pyMotor/conf"}
    )
    if role in CONTROL_ROLES:
        env.append(variables.from_field("POD_NAMESPACE", "metadata.namespace"))
    own = (_of_kv_role if is_kv_role else _of_serving_role)(ctx, motor_set, role)
    values = {"ROLE": role.replace("-", "_")} | drop_empty(own)
    return env + variables.from_values({name: kubelet.literal(str(value)) for name, value in values.items()})

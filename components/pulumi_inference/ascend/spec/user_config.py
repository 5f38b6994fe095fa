"""Motor's `user_config.json` and `env.json`: the keys that we read. All others pass through."""

from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, Field

from pulumi_inference.ascend import motor
from pulumi_inference.ascend.motor import DEPLOY, OPTIONS, whole_number
from pulumi_inference.ascend.spec.options import (
    AbsolutePath,
    HardwareType,
    MotorOptions,
    ServiceOptions,
)
from pulumi_inference.ascend.spec.sections import (
    Amount,
    Instances,
    KvConductor,
    KvPool,
    KvStore,
    Open,
    RoleScaling,
    Size,
    Storage,
)
from pulumi_inference.reading.errors import FieldPath
from pulumi_inference.spec.base import DnsLabel, Labels, Text


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, dict) else value


NodePort = Annotated[int, Field(ge=30000, le=32767), BeforeValidator(whole_number)]


class DeployConfig(Open):
    """`motor_deploy_config`: the image, the hardware, and how many pods and NPUs each role has."""

    job_id: DnsLabel | None = None
    image_name: str | None = None
    hardware_type: HardwareType | None = None
    deploy_mode: str = "infer_service_set"
    weight_mount_path: AbsolutePath = "/mnt/weight"
    p_instances_num: Instances | None = None
    d_instances_num: Instances | None = None
    e_instances_num: (
        Annotated[int, Field(ge=0, le=motor.MAX_INSTANCES), BeforeValidator(whole_number)] | None
    ) = None
    hybrid_instances_num: Instances | None = None
    single_p_instance_pod_num: Amount | None = None
    single_d_instance_pod_num: Amount | None = None
    single_e_instance_pod_num: Amount | None = None
    single_hybrid_instance_pod_num: Amount | None = None
    p_pod_npu_num: Amount | None = None
    d_pod_npu_num: Amount | None = None
    e_pod_npu_num: Amount | None = None
    hybrid_pod_npu_num: Amount | None = None
    enable_pd_heterogeneous: bool = False
    pd_heterogeneous_label_key: Text = "card_type"
    pd_heterogeneous_prefill_label_value: Text = "Ascend950PR"
    pd_heterogeneous_decode_label_value: Text = "Ascend950DT"
    engine_topology: Any = None
    tls_config: Any = None
    storage: Annotated[list[Storage], BeforeValidator(_as_list)] = []
    dshm_size: Size | None = None
    coordinator_infer_node_port: NodePort | None = None
    coordinator_obs_node_port: NodePort | None = None
    controller_observability_node_port: NodePort | None = None
    controller_node_selector: Labels = {}
    coordinator_node_selector: Labels = {}
    encode_node_selector: Labels = {}
    prefill_node_selector: Labels = {}
    decode_node_selector: Labels = {}
    kv_pool_node_selector: Labels = {}
    kv_conductor_node_selector: Labels = {}

    def node_selector(self, role: str) -> dict[str, str]:
        """Motor has no key for the union role."""
        word = "kv_pool" if role == motor.KV_STORE else role.replace("-", "_")
        selector: dict[str, str] = getattr(self, f"{word}_node_selector", {})
        return selector


class Standby(Open):
    """Whether a second pod waits to take over."""

    enable_master_standby: bool = False


class ControlConfig(Open):
    """The section of the controller or the coordinator."""

    image_name: str | None = None
    standby_config: Standby = Standby.model_construct()


class EngineSection(Open):
    """The section of one engine role."""

    engine_type: str | None = None
    image_name: str | None = None
    engine_config: dict[str, Any] = {}
    enable_multi_endpoints: bool | None = None
    legacy_model: dict[str, Any] = Field(default={}, alias="model_config")

    def option(self, *keys: str) -> Any:
        """Returns the value of the first of these keys, spelt with hyphens or underscores."""
        spellings = (spelling for key in keys for spelling in (key, key.replace("_", "-")))
        return next((self.engine_config[key] for key in spellings if key in self.engine_config), None)

    def transfer(self) -> dict[str, Any]:
        config = self.option("kv_transfer_config")
        return config if isinstance(config, dict) else {}


class North(Open):
    """`north_config`: the management platform that the controller reports to."""

    name: str | None = None


class EngineRole(NamedTuple):
    """One engine role. Those that do not run have no instances."""

    role: str
    keys: motor.EngineKeys
    instances: int
    pods: int
    npus: int
    section: EngineSection


class UserConfig(Open):
    """A whole `user_config.json`."""

    motor_deploy_config: DeployConfig
    motor_controller_config: ControlConfig = ControlConfig.model_construct()
    motor_coordinator_config: ControlConfig = ControlConfig.model_construct()
    motor_engine_encode_config: EngineSection | None = None
    motor_engine_prefill_config: EngineSection | None = None
    motor_engine_decode_config: EngineSection | None = None
    motor_engine_union_config: EngineSection | None = None
    kv_cache_pool_config: KvPool | None = None
    kv_cache_store_config: KvStore | None = None
    scaling_policy: dict[str, RoleScaling] = {}
    kv_conductor_config: KvConductor = KvConductor.model_construct()
    north_config: North = North.model_construct()
    pulumi_inference: MotorOptions = MotorOptions.model_construct()

    @property
    def hardware(self) -> motor.Hardware:
        return motor.HARDWARE[str(self.motor_deploy_config.hardware_type)]

    @property
    def engines(self) -> list[EngineRole]:
        deploy = self.motor_deploy_config
        return [
            EngineRole(
                role,
                keys,
                getattr(deploy, keys.instances) or 0,
                getattr(deploy, keys.pods) or 1,
                getattr(deploy, keys.npus) or 1,
                getattr(self, keys.section) or EngineSection.model_construct(),
            )
            for role, keys in motor.ENGINES.items()
        ]

    @property
    def leading_engine(self) -> EngineSection:
        """The section whose model and engine type stand for the whole set."""
        return self.motor_engine_prefill_config or self.motor_engine_union_config or EngineSection()

    @property
    def kv_store(self) -> KvStore | None:
        """The newer form, unless the file has the older one too."""
        return None if self.kv_cache_pool_config else self.kv_cache_store_config

    @property
    def roles(self) -> list[str]:
        absent = motor.KV_POOL if self.kv_store else motor.KV_STORE
        return [role for role in motor.ROLES if role != absent]

    @property
    def volumes(self) -> list[Storage]:
        return [one for one in self.motor_deploy_config.storage if one.enable]

    def image_of(self, role: str) -> str:
        key = motor.section_of(role)
        return getattr(getattr(self, key), "image_name", None) or self.motor_deploy_config.image_name or ""

    def has_standby(self, role: str) -> bool:
        control: ControlConfig = getattr(self, f"motor_{role}_config")
        return control.standby_config.enable_master_standby


def has_kv_pool(config: UserConfig, raw_config: dict[str, Any]) -> bool:
    """Tells whether the engines share KV cache, through the pool or through the store."""
    connector = config.leading_engine.transfer().get("kv_connector")
    key = motor.section_of(motor.KV_STORE if config.kv_store else motor.KV_POOL)
    return bool(raw_config.get(key)) or connector == "MultiConnector"


def exposure(config: UserConfig, service: str) -> tuple[str, int | None]:
    """Returns the type of one of Motor's Services, and its node port."""
    known = motor.SERVICES[service]
    default = getattr(config.motor_deploy_config, known.node_port_key, None) or known.node_port
    options = config.pulumi_inference.services.get(service, ServiceOptions.model_construct())
    kind = options.type or ("NodePort" if default else "ClusterIP")
    return kind, options.node_port or (default if kind == "NodePort" else None)


def node_ports(config: UserConfig) -> Iterator[tuple[str, FieldPath, int]]:
    """Yields each Service that has a node port, where that is set, and the port."""
    for service, known in motor.SERVICES.items():
        if port := exposure(config, service)[1]:
            is_motors_key = getattr(config.motor_deploy_config, known.node_port_key, None) == port
            own = (OPTIONS, "services", service, "nodePort")
            yield service, (DEPLOY, known.node_port_key) if is_motors_key else own, port

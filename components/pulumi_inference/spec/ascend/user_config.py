"""Motor's `user_config.json` and `env.json`: the keys that we read. All others pass through."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, ConfigDict, Field

from pulumi_inference.facts import motor, names
from pulumi_inference.facts.motor import DEPLOY, OPTIONS, whole_number
from pulumi_inference.reading.errors import FieldError, FieldPath, nearest, not_one_of, shown
from pulumi_inference.spec.ascend.options import (
    AbsolutePath,
    HardwareType,
    MotorOptions,
    ServiceOptions,
    SetOptions,
)
from pulumi_inference.spec.base import DnsLabel, Model, Text


def _fraction(value: Any) -> Any:
    return float(value) if isinstance(value, str) and re.fullmatch(r"[01]?\.?[0-9]{1,9}", value) else value


Instances = Annotated[int, Field(ge=1, le=motor.MAX_INSTANCES), BeforeValidator(whole_number)]
Amount = Annotated[int, Field(ge=1, le=1024), BeforeValidator(whole_number)]
AnyPort = Annotated[int, Field(ge=0, le=65535), BeforeValidator(whole_number)]
Ratio = Annotated[float, Field(ge=0, le=1), BeforeValidator(_fraction)]


class Open(Model):
    """The base of Motor's own sections: keys as Motor spells them, and unknown ones pass through."""

    model_config = ConfigDict(alias_generator=None, extra="ignore")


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


class Standby(Open):
    """Whether a second pod waits to take over."""

    enable_master_standby: bool = False


class ControlConfig(Open):
    """The section of the controller or the coordinator."""

    standby_config: Standby = Standby.model_construct()


class EngineSection(Open):
    """The section of one engine role."""

    engine_type: str | None = None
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


class KvPool(Open):
    """`kv_cache_pool_config`: the store in which engines share KV cache."""

    port: AnyPort = motor.SERVICES["kvp-master"].port
    default_kv_lease_ttl: Annotated[int, Field(ge=0), BeforeValidator(whole_number)] = motor.KV_LEASE_TTL
    eviction_high_watermark_ratio: Ratio | None = None
    eviction_ratio: Ratio | None = None


class KvConductor(Open):
    """`kv_conductor_config`: the index that tells the coordinator where a prefix is cached."""

    http_server_port: AnyPort = 0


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

    def has_standby(self, role: str) -> bool:
        control: ControlConfig = getattr(self, f"motor_{role}_config")
        return control.standby_config.enable_master_standby


def has_kv_pool(config: UserConfig, raw_config: dict[str, Any]) -> bool:
    connector = config.leading_engine.transfer().get("kv_connector")
    return bool(raw_config.get("kv_cache_pool_config")) or connector == "MultiConnector"


def exposure(config: UserConfig, service: str) -> tuple[str, int | None]:
    """Returns the type of one of Motor's Services, and its node port."""
    default = motor.SERVICES[service].node_port
    options = config.pulumi_inference.services.get(service, ServiceOptions.model_construct())
    kind = options.type or ("NodePort" if default else "ClusterIP")
    return kind, options.node_port or (default if kind == "NodePort" else None)


def node_ports(config: UserConfig) -> Iterator[tuple[FieldPath, int]]:
    for service in motor.SERVICES:
        if port := exposure(config, service)[1]:
            yield (OPTIONS, "services", service, "nodePort"), port


def motor_rules(config: UserConfig, raw_config: dict[str, Any]) -> Iterator[FieldError]:
    deploy = config.motor_deploy_config
    for key in ("job_id", "image_name", "hardware_type"):
        if getattr(deploy, key) is None:
            yield FieldError((DEPLOY, key), "is required")
    if deploy.deploy_mode != "infer_service_set":
        message = (
            f"{shown(deploy.deploy_mode)} is not supported. Install MindCluster's infer-operator and set "
            "infer_service_set, in the file or in a stack's patch; the other keys stay as they are"
        )
        yield FieldError((DEPLOY, "deploy_mode"), message)
    yield from _layout_rules(config, raw_config[DEPLOY])
    for engine in config.engines:
        if engine.instances and (engine.section.engine_type or "").lower() == "sglang":
            message = (
                "sglang needs Motor's mf-store, which an InferServiceSet does not run, so its pods would "
                "never start. Use vllm, or Motor's own deployer in multi_deployment mode"
            )
            yield FieldError((engine.keys.section, "engine_type"), message)
        elif engine.instances and engine.section.engine_type not in (None, "vllm"):
            yield FieldError(
                (engine.keys.section, "engine_type"), not_one_of(engine.section.engine_type, ["vllm"])
            )
    for key in ("eviction_high_watermark_ratio", "eviction_ratio"):
        if has_kv_pool(config, raw_config) and getattr(config.kv_cache_pool_config, key, None) is None:
            yield FieldError(("kv_cache_pool_config", key), "is required for the KV pool")
    yield from option_rules(config.pulumi_inference, (OPTIONS,))


def _layout_rules(config: UserConfig, raw_deploy: dict[str, Any]) -> Iterator[FieldError]:
    deploy = config.motor_deploy_config
    hybrid = "hybrid_instances_num" in raw_deploy
    for role in ("prefill", "decode", "union"):
        keys = motor.ENGINES[role]
        if (role == "union") == hybrid:
            for key in keys[:3] if hybrid else keys[:1]:
                if getattr(deploy, key) is None:
                    yield FieldError((DEPLOY, key), f"is required{_misspelling(key, raw_deploy)}")
            if getattr(config, keys.section) is None:
                yield FieldError((keys.section,), "is required")
        elif hybrid:
            mixed: list[FieldPath] = [(DEPLOY, key) for key in keys[:3] if key in raw_deploy]
            if getattr(config, keys.section) is not None:
                mixed.append((keys.section,))
            yield from (FieldError(path, "cannot be combined with hybrid_instances_num") for path in mixed)
    if hybrid and deploy.engine_topology is not None:
        yield FieldError((DEPLOY, "engine_topology"), "cannot be combined with hybrid_instances_num")
    if deploy.e_instances_num and config.motor_engine_encode_config is None:
        yield FieldError((motor.ENGINES["encode"].section,), "is required with e_instances_num")


def _misspelling(key: str, raw_deploy: dict[str, Any]) -> str:
    guess = nearest(key, raw_deploy.keys() - DeployConfig.model_fields.keys())
    return f"; is it misspelt as {guess!r}?" if guess else ""


def option_rules(options: SetOptions, path: FieldPath) -> Iterator[FieldError]:
    if options.name is not None and (problem := set_name_problem(options.name)):
        yield FieldError((*path, "name"), problem)
    for name, service in options.services.items():
        at = (*path, "services", name)
        if name not in motor.SERVICES:
            yield FieldError(at, not_one_of(name, motor.SERVICES))
            continue
        exposed = motor.SERVICES[name].node_port is not None
        kind = service.type or ("NodePort" if exposed else "ClusterIP")
        if service.port and not exposed:
            yield FieldError(
                (*at, "port"), "cannot be set: Motor's pods dial this Service on the port in its config"
            )
        if service.node_port and kind == "ClusterIP":
            yield FieldError((*at, "nodePort"), "needs the type NodePort or LoadBalancer")
        if kind == "NodePort" and not (exposed or service.node_port):
            yield FieldError(
                (*at, "nodePort"), "is required: the operator does not let Kubernetes choose one"
            )
    for name, role in options.roles.items():
        at = (*path, "roles", name)
        if name not in motor.ROLES:
            yield FieldError(at, not_one_of(name, motor.ROLES))
        elif role.scaling_policy and name not in motor.ENGINES:
            yield FieldError((*at, "scalingPolicy"), "only engine roles can be autoscaled")
        elif role.scaling_policy:
            bounds = role.scaling_policy.spec
            if not 1 <= bounds.get("minReplicas", 1) <= bounds["maxReplicas"] <= motor.MAX_INSTANCES:
                message = f"needs 1 <= minReplicas <= maxReplicas <= {motor.MAX_INSTANCES}"
                yield FieldError((*at, "scalingPolicy", "spec"), message)


def set_name_problem(name: str) -> str | None:
    if not names.DNS_LABEL.fullmatch(name):
        return f"{shown(name)} is not a DNS label"
    if len(name) > motor.LONGEST_SET_NAME:
        return f"has {len(name)} characters, but an InferServiceSet's Services allow {motor.LONGEST_SET_NAME}"
    return None


def env_rules(env: dict[str, Any]) -> Iterator[FieldError]:
    for section, variables in env.items():
        if section not in motor.HOOKS:
            continue
        if not isinstance(variables, dict):
            yield FieldError((section,), "must be a mapping of variables")
            continue
        yield from variable_rules(variables, (section,))


def variable_rules(variables: dict[str, Any], path: FieldPath) -> Iterator[FieldError]:
    for name, value in variables.items():
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            yield FieldError((*path, name), "is not a variable name")
        if not isinstance(value, str | int | float) or "\0" in str(value):
            yield FieldError((*path, name), "must be text, a number or a boolean")

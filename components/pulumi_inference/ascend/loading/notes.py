"""Names the keys of Motor's files that have no effect."""

from collections.abc import Iterator

from pulumi_inference.ascend import motor
from pulumi_inference.ascend.loading.motor_set import MotorSet
from pulumi_inference.ascend.motor import DEPLOY, OPTIONS
from pulumi_inference.ascend.spec.user_config import DeployConfig, UserConfig, exposure
from pulumi_inference.facts.untyped import mapping
from pulumi_inference.reading.errors import FieldError, did_you_mean, nearest

_ONLY_FOR_A_DEPLOYER = "has no effect: only Motor's deployer would read it"
_DEPLOYERS_KEYS_OF_A_ROLE = ("additional_labels", "additional_annotations", "npu_chip_name")
_ABOUT_NEW_PODS = {"rollout_strategy", "drain_seconds"}


def _overridden(config: UserConfig) -> Iterator[FieldError]:
    deploy, options = config.motor_deploy_config, config.pulumi_inference
    for service, known in motor.SERVICES.items():
        if getattr(deploy, known.node_port_key, None) not in (None, exposure(config, service)[1]):
            yield FieldError((DEPLOY, known.node_port_key), f"has no effect: {OPTIONS}.services wins")
    for role in config.scaling_policy:
        if role in options.roles and options.roles[role].scaling_policy:
            yield FieldError(("scaling_policy", role), "has no effect: the role's scalingPolicy wins")
    if config.kv_cache_store_config and not config.kv_store:
        message = "has no effect beside kv_cache_pool_config. Keep only the one that the image knows"
        yield FieldError(("kv_cache_store_config",), message)


def _of_absent_roles(config: UserConfig) -> Iterator[FieldError]:
    deploy, options = config.motor_deploy_config, config.pulumi_inference
    idle = {engine.role for engine in config.engines if not engine.instances}
    absent = idle | (set(motor.ROLES) - set(config.roles))
    paths = [
        *((OPTIONS, "roles", role) for role in options.roles if role in absent),
        *((OPTIONS, "services", name) for name in options.services if motor.SERVICES[name].role in absent),
        *(("scaling_policy", role) for role in config.scaling_policy if role in absent),
        *((DEPLOY, f"{role}_node_selector") for role in idle if deploy.node_selector(role)),
    ]
    yield from (FieldError(path, "has no effect: this role does not run") for path in paths)


def set_notes(motor_set: MotorSet) -> Iterator[FieldError]:
    """Yields the keys of `user_config.json` that have no effect."""
    config, raw_deploy = motor_set.config, motor_set.raw_config[DEPLOY]
    deploy, options = config.motor_deploy_config, config.pulumi_inference
    for key in raw_deploy.keys() - DeployConfig.model_fields.keys():
        if meant := nearest(key, DeployConfig.model_fields, cutoff=0.85):
            yield FieldError(
                (DEPLOY, key), f"only reaches the pods' copy of the file; did you mean {meant!r}?"
            )
        else:
            yield FieldError((DEPLOY, key), _ONLY_FOR_A_DEPLOYER)
    for section in map(motor.section_of, motor.ROLES):
        stated = mapping(motor_set.raw_config, section)
        yield from (
            FieldError((section, key), _ONLY_FOR_A_DEPLOYER)
            for key in _DEPLOYERS_KEYS_OF_A_ROLE
            if stated.get(key)
        )
    yield from _overridden(config)
    yield from _of_absent_roles(config)
    for engine in config.engines:
        if not engine.instances and engine.keys.instances not in raw_deploy:
            for key in (key for key in (engine.keys.pods, engine.keys.npus) if key in raw_deploy):
                yield FieldError((DEPLOY, key), f"has no effect without {engine.keys.instances}")
    if deploy.enable_pd_heterogeneous and deploy.hybrid_instances_num:
        yield FieldError((DEPLOY, "enable_pd_heterogeneous"), "has no effect without prefill and decode")
    if options.keep_pods:
        for key in options.model_dump(by_alias=True, exclude_unset=True, include=_ABOUT_NEW_PODS):
            yield FieldError((OPTIONS, key), "has no effect while keepPods is true")
    if options.scripts_folder and options.scripts_in_image != motor.SCRIPTS_IN_IMAGE:
        yield FieldError((OPTIONS, "scriptsInImage"), "has no effect beside scriptsFolder")


def env_notes(motor_set: MotorSet) -> Iterator[FieldError]:
    """Yields the keys of `env.json` that have no effect."""
    env = motor_set.env
    unread = motor.POOL_ENV if motor_set.config.kv_store else motor.STORE_ENV
    for section, variables in env.items():
        if section == unread and variables:
            yield FieldError((section,), "has no effect: it belongs to the other form of the KV store")
        elif section not in (*motor.HOOKS, motor.STORE_ENV, "version") and variables:
            yield FieldError(
                (section,), f"has no effect: no role reads this section{did_you_mean(section, motor.HOOKS)}"
            )
    for name in motor.FORCED_VARIABLES:
        if name in env.get(motor.COMMON_ENV, {}):
            yield FieldError((motor.COMMON_ENV, name), "has no effect: it is derived from user_config.json")

"""The rules between the keys of Motor's files, and of our options beside them."""

import re
from collections.abc import Iterator
from typing import Any

from pulumi_inference.ascend import motor
from pulumi_inference.ascend.motor import DEPLOY, OPTIONS
from pulumi_inference.ascend.spec.options import SetOptions
from pulumi_inference.ascend.spec.sections import Storage
from pulumi_inference.ascend.spec.user_config import DeployConfig, UserConfig, has_kv_pool
from pulumi_inference.facts import names
from pulumi_inference.reading.errors import FieldError, FieldPath, nearest, not_one_of, shown

_FOR_EVERY_VOLUME = {"type", "enable", "mount_path", "read_only"}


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
                "sglang needs Motor's mf-store, which Motor does not run in an InferServiceSet, so its "
                "pods would never start. Use vllm, or Motor's own deployer in multi_deployment mode"
            )
            yield FieldError((engine.keys.section, "engine_type"), message)
        elif engine.instances and engine.section.engine_type not in (None, "vllm"):
            yield FieldError(
                (engine.keys.section, "engine_type"), not_one_of(engine.section.engine_type, ["vllm"])
            )
    if has_kv_pool(config, raw_config):
        yield from _kv_rules(config)
    yield from _storage_rules(config)
    yield from _scaling_rules(config)
    yield from option_rules(config.pulumi_inference, (OPTIONS,))


def _kv_rules(config: UserConfig) -> Iterator[FieldError]:
    store, section = config.kv_store, motor.section_of(motor.KV_STORE if config.kv_store else motor.KV_POOL)
    for key in ("eviction_high_watermark_ratio", "eviction_ratio"):
        if (not store or store.backend == "mooncake") and getattr(
            getattr(config, section), key, None
        ) is None:
            hint = "" if getattr(config, section) else "; current Motor takes kv_cache_store_config instead"
            yield FieldError((section, key), f"is required for the KV pool{hint}")
    if store and store.target_job_id and not store.master_server_address:
        message = "only Motor's deployer looks that store up. State its host as master_server_address"
        yield FieldError((section, "target_job_id"), message)


def _keys_of(volume: Storage) -> tuple[set[str], set[str]]:
    """Returns the keys that this sort of volume needs, and those that it may have."""
    if volume.type == "nfs":
        return {"server", "path"}, set()
    if volume.type == "hostpath":
        return {"path"}, {"host_path_type"}
    return ({"claim_name"}, set()) if volume.claim_name else ({"storage_class_name"}, {"size", "access_mode"})


def _storage_rules(config: UserConfig) -> Iterator[FieldError]:
    mounted = set()
    for index, volume in enumerate(config.motor_deploy_config.storage):
        if not volume.enable:
            continue
        at, (needed, optional) = (DEPLOY, "storage", index), _keys_of(volume)
        for key in sorted(key for key in needed if getattr(volume, key) is None):
            hint = ", or else claim_name" if volume.type == "pvc" else ""
            yield FieldError((*at, key), f"is required for the type {volume.type}{hint}")
        for key in sorted(volume.model_fields_set - needed - optional - _FOR_EVERY_VOLUME):
            yield FieldError(
                (*at, key), f"does not go with {(volume.claim_name and 'claim_name') or volume.type}"
            )
        if volume.mount_path and volume.mount_path in mounted:
            yield FieldError((*at, "mount_path"), "is the path of an earlier volume")
        mounted.add(volume.mount_path)


def _scaling_rules(config: UserConfig) -> Iterator[FieldError]:
    instances = {engine.role: engine.instances for engine in config.engines}
    for role, scaling in config.scaling_policy.items():
        at = ("scaling_policy", role)
        if role not in instances:
            yield FieldError(at, not_one_of(role, instances))
        elif instances[role] and scaling.min_replicas > (scaling.max_replicas or instances[role]):
            yield FieldError(
                (*at, "min_replicas"), "exceeds max_replicas, whose default is the instance count"
            )
        if role in instances and not (scaling.metric or role in motor.SCALING_METRICS):
            yield FieldError((*at, "metric"), "is required: only prefill and decode have a default")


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
        if section not in (*motor.HOOKS, motor.STORE_ENV):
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

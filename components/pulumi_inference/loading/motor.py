"""Loads a Motor deployment: `user_config.json`, `env.json` and perhaps a folder of scripts."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pulumi_inference.facts import motor
from pulumi_inference.facts.motor import DEPLOY, OPTIONS
from pulumi_inference.loading.services import MotorService, MotorSet, Service
from pulumi_inference.reading.errors import (
    FieldError,
    FieldPath,
    InvalidInputError,
    LocatedError,
    did_you_mean,
    nearest,
)
from pulumi_inference.reading.files import Layered, Sourced, read_text
from pulumi_inference.reading.merge import merge
from pulumi_inference.spec.ascend.user_config import (
    DeployConfig,
    UserConfig,
    env_rules,
    motor_rules,
    node_ports,
)
from pulumi_inference.spec.base import validate

# A ConfigMap holds 1 MiB, and ours also holds the config and the hooks.
_MAX_SCRIPT_BYTES = 700_000


def _scripts(folder: Path) -> dict[str, str]:
    if not (folder / "startup" / "boot.sh").is_file():
        raise ValueError("holds no startup/boot.sh; name Motor's examples/deployer folder")
    files = [file for part in motor.SCRIPT_FOLDERS for file in sorted((folder / part).glob("*.[sp][hy]"))]
    scripts = {file.name: read_text(file) for file in files}
    if sum(map(len, scripts.values())) > _MAX_SCRIPT_BYTES:
        raise ValueError("holds more scripts than fit a ConfigMap")
    return scripts


def load_set(
    raw_config: dict[str, Any],
    env: dict[str, Any],
    folder: Path,
    locate: Callable[[FieldError], LocatedError],
    origin: Callable[[FieldPath], FieldPath] = tuple,
) -> MotorSet:
    """Validates Motor's files. `origin` is needed where they were derived from another document."""
    config, field_errors = validate(UserConfig, raw_config, lambda config: motor_rules(config, raw_config))
    scripts: dict[str, str] = {}
    if config and (own := config.pulumi_inference.scripts_folder):
        try:
            scripts = _scripts(folder / own)
        except (ValueError, OSError, InvalidInputError) as error:
            field_errors.append(FieldError((OPTIONS, "scriptsFolder"), str(error)))
    if field_errors or not config:
        raise InvalidInputError(locate(error._replace(path=origin(error.path))) for error in field_errors)
    return MotorSet(config, raw_config, env, scripts, origin)


def set_notes(motor_set: MotorSet) -> Iterator[FieldError]:
    """Yields the keys of `user_config.json` that have no effect."""
    config, raw_deploy = motor_set.config, motor_set.raw_config[DEPLOY]
    deploy, options = config.motor_deploy_config, config.pulumi_inference
    for key in raw_deploy.keys() - DeployConfig.model_fields.keys():
        if meant := nearest(key, DeployConfig.model_fields, cutoff=0.85):
            yield FieldError(
                (DEPLOY, key), f"only reaches the pods' copy of the file; did you mean {meant!r}?"
            )
    for engine in config.engines:
        if not engine.instances and engine.keys.instances not in raw_deploy:
            for key in (key for key in (engine.keys.pods, engine.keys.npus) if key in raw_deploy):
                yield FieldError((DEPLOY, key), f"has no effect without {engine.keys.instances}")
        if not engine.instances and engine.role in options.roles:
            yield FieldError((OPTIONS, "roles", engine.role), "has no effect: this role does not run")
    if deploy.enable_pd_heterogeneous and deploy.hybrid_instances_num:
        yield FieldError((DEPLOY, "enable_pd_heterogeneous"), "has no effect without prefill and decode")
    if options.scripts_folder and options.scripts_in_image != motor.SCRIPTS_IN_IMAGE:
        yield FieldError((OPTIONS, "scriptsInImage"), "has no effect beside scriptsFolder")


def _env_notes(env: dict[str, Any]) -> Iterator[FieldError]:
    for section, variables in env.items():
        if section not in (*motor.HOOKS, "version") and variables:
            yield FieldError(
                (section,), f"has no effect: no role reads this section{did_you_mean(section, motor.HOOKS)}"
            )
    for name in motor.FORCED_VARIABLES:
        if name in env.get(motor.COMMON_ENV, {}):
            yield FieldError((motor.COMMON_ENV, name), "has no effect: it is derived from user_config.json")


def load_motor(source: Sourced, patch: Sourced | None, env: Sourced | None, folder: Path) -> MotorService:
    """Loads one deployment. Raises InvalidInputError with all that is wrong with it."""
    value = merge(source.value, patch.value) if patch else source.value
    layered = Layered(value, (patch, source) if patch else (source,))
    problems = (
        [env.problem(field_error.message, field_error.path) for field_error in env_rules(env.value)]
        if env
        else []
    )
    try:
        motor_set = load_set(value, env.value if env else {}, folder, layered.problem)
    except InvalidInputError as error:
        raise InvalidInputError([*error.problems, *problems]) from None
    if problems:
        raise InvalidInputError(problems)
    notes = sorted(map(layered.problem, set_notes(motor_set)))
    notes += (
        [env.problem(field_error.message, field_error.path) for field_error in _env_notes(env.value)]
        if env
        else []
    )
    options = motor_set.config.pulumi_inference
    waivers = {
        check: FieldError((OPTIONS, "waive", check), reason) for check, reason in options.waive.items()
    }
    namespace = str(motor_set.config.motor_deploy_config.job_id)
    return MotorService(
        name=motor_set.name,
        namespace=namespace,
        locate=layered.problem,
        waits=options.wait,
        is_protected=options.protect,
        waivers=waivers,
        notes=notes,
        motor=motor_set,
    )


def set_clashes(services: list[Service]) -> Iterator[LocatedError]:
    """Yields an error for each set that needs the namespace or a NodePort of another."""
    namespaces: dict[str, Service] = {}
    ports: dict[int, str] = {}
    for service in services:
        if not isinstance(service, MotorService):
            continue
        if (other := namespaces.setdefault(service.namespace, service)) is not service:
            message = f"the namespace already holds the set of {other.name!r}; Motor's names allow only one"
            yield service.locate(FieldError(service.motor.origin((DEPLOY, "job_id")), message))
        for path, port in node_ports(service.motor.config):
            owner = f"{path[2]} of {service.key}"
            if ports.setdefault(port, owner) != owner:
                message = f"the NodePort {port} is taken by {ports[port]}; set another, or the type ClusterIP"
                yield service.locate(FieldError(service.motor.origin(path), message))

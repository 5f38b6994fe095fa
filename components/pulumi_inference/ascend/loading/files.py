"""Loads a Motor deployment: `user_config.json`, `env.json` and perhaps a folder of scripts."""

from collections.abc import Callable, Hashable, Iterator
from pathlib import Path
from typing import Any

from pulumi_inference.ascend import motor
from pulumi_inference.ascend.loading.motor_set import MotorSet
from pulumi_inference.ascend.loading.notes import env_notes, set_notes
from pulumi_inference.ascend.motor import DEPLOY, OPTIONS
from pulumi_inference.ascend.spec.rules import env_rules, motor_rules
from pulumi_inference.ascend.spec.user_config import UserConfig, node_ports
from pulumi_inference.loading.services import MotorService, Service
from pulumi_inference.reading.errors import (
    FieldError,
    FieldPath,
    InvalidInputError,
    LocatedError,
)
from pulumi_inference.reading.files import Layered, Sourced, read_text
from pulumi_inference.reading.merge import merge
from pulumi_inference.spec.base import validate

# A ConfigMap holds 1 MiB, and ours also holds the config and the hooks.
_MAX_SCRIPT_BYTES = 700_000


def _scripts(folder: Path, *, with_store: bool) -> dict[str, str]:
    if not (folder / "startup" / "boot.sh").is_file():
        raise ValueError("holds no startup/boot.sh; name Motor's examples/deployer folder")
    files = [file for part in motor.SCRIPT_FOLDERS for file in sorted((folder / part).glob("*.[sp][hy]"))]
    scripts = {file.name: read_text(file) for file in files}
    roles = folder / "startup" / "roles"
    for file in sorted(roles.glob("kv_store_backends/*/*.*")) if with_store else ():
        # Motor's scripts look for most of these under a dotted name, and for some under their own.
        scripts |= dict.fromkeys((".".join(file.relative_to(roles).parts), file.name), read_text(file))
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
            scripts = _scripts(folder / own, with_store=config.kv_store is not None)
        except (ValueError, OSError, InvalidInputError) as error:
            field_errors.append(FieldError((OPTIONS, "scriptsFolder"), str(error)))
    if field_errors or not config:
        raise InvalidInputError(locate(error._replace(path=origin(error.path))) for error in field_errors)
    return MotorSet(config, raw_config, env, scripts, origin)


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
        [env.problem(field_error.message, field_error.path) for field_error in env_notes(motor_set)]
        if env
        else []
    )
    # An empty mapping in a stack is written on purpose, and an empty file seldom is.
    if env and not env.value and not env.prefix:
        notes.append(
            env.problem("is empty, so the pods get no variable; Motor needs CANN_INSTALL_PATH from here")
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


def _claims_of(service: MotorService) -> Iterator[tuple[Hashable, FieldPath, str]]:
    """Yields all that no second set can have, with the field to blame and the message."""
    motor_set, namespace = service.motor, service.namespace
    if motor_set.suffix:
        message = f"the namespace already holds a set called {motor_set.name!r}. Give this one another name"
        yield (namespace, motor_set.name), (OPTIONS, "name"), message
    if not motor_set.suffix or motor_set.name == motor.DEFAULT_SET_NAME:
        message = (
            f"the namespace already holds the set of {service.name!r}; Motor's names allow only one. "
            "Sets of different names can share it"
        )
        yield namespace, (DEPLOY, "job_id"), message
    for name, path, port in node_ports(motor_set.config):
        yield (
            port,
            path,
            f"the NodePort {port} is taken by {name} of {service.key}; set another, or the type ClusterIP",
        )
    for index, volume in enumerate(motor_set.config.volumes):
        if volume.storage_class_name:
            message = (
                f"{service.key} makes the claim {motor.CLAIM_PREFIX}-{index} too. Give this set a claim_name"
            )
            yield (namespace, index), (DEPLOY, "storage"), message


def set_clashes(services: list[Service]) -> Iterator[LocatedError]:
    """Yields an error for each set that needs a name, a NodePort or a claim of another."""
    taken: dict[Hashable, str] = {}
    for service in (service for service in services if isinstance(service, MotorService)):
        has_clashed = False
        for thing, path, message in _claims_of(service):
            # A set whose name is taken needs no second message about its namespace.
            if thing in taken and not (thing == service.namespace and has_clashed):
                has_clashed = True
                yield service.locate(FieldError(service.motor.origin(path), taken[thing]))
            taken.setdefault(thing, message)

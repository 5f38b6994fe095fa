"""Loads a Motor deployment: `user_config.json`, `env.json` and perhaps a folder of scripts."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pulumi_inference.facts import motor
from pulumi_inference.spec.loaded import MotorSet, Service
from pulumi_inference.spec.merge import merge
from pulumi_inference.spec.model import validate
from pulumi_inference.spec.motor import DEPLOY, OPTIONS, DeployConfig, UserConfig, env_rules, motor_rules
from pulumi_inference.spec.problems import InvalidInputError, Problem, Remark, did_you_mean, nearest
from pulumi_inference.spec.sources import Layered, Written, read_text

# A ConfigMap holds 1 MiB, and ours also holds the config and the hooks.
_MOST_SCRIPT_BYTES = 700_000


def _scripts(folder: Path) -> dict[str, str]:
    if not (folder / "startup" / "boot.sh").is_file():
        raise ValueError("holds no startup/boot.sh; name Motor's examples/deployer folder")
    files = [file for part in motor.SCRIPT_FOLDERS for file in sorted((folder / part).glob("*.[sp][hy]"))]
    scripts = {file.name: read_text(file) for file in files}
    if sum(map(len, scripts.values())) > _MOST_SCRIPT_BYTES:
        raise ValueError("holds more scripts than fit a ConfigMap")
    return scripts


def load_set(
    written: dict[str, Any], env: dict[str, Any], folder: Path, locate: Callable[[Remark], Problem]
) -> MotorSet:
    config, remarks = validate(UserConfig, written, lambda config: motor_rules(config, written))
    scripts: dict[str, str] = {}
    if config and (own := config.pulumi_inference.scripts_folder):
        try:
            scripts = _scripts(folder / own)
        except (ValueError, OSError, InvalidInputError) as error:
            remarks.append(Remark((OPTIONS, "scriptsFolder"), str(error)))
    if remarks or not config:
        raise InvalidInputError(map(locate, remarks))
    return MotorSet(config, written, env, scripts, locate)


def set_notes(motor_set: MotorSet) -> Iterator[Remark]:
    config, written = motor_set.config, motor_set.written[DEPLOY]
    deploy, options = config.motor_deploy_config, config.pulumi_inference
    for key in written.keys() - DeployConfig.model_fields.keys():
        if meant := nearest(key, DeployConfig.model_fields, cutoff=0.85):
            yield Remark((DEPLOY, key), f"only reaches the pods' copy of the file; did you mean {meant!r}?")
    for engine in config.engines:
        if not engine.instances and engine.keys.instances not in written:
            for key in (key for key in (engine.keys.pods, engine.keys.npus) if key in written):
                yield Remark((DEPLOY, key), f"has no effect without {engine.keys.instances}")
        if not engine.instances and engine.role in options.roles:
            yield Remark((OPTIONS, "roles", engine.role), "has no effect: this role does not run")
    if deploy.enable_pd_heterogeneous and deploy.hybrid_instances_num:
        yield Remark((DEPLOY, "enable_pd_heterogeneous"), "has no effect without prefill and decode")
    if options.scripts_folder and options.scripts_in_image != motor.SCRIPTS_IN_IMAGE:
        yield Remark((OPTIONS, "scriptsInImage"), "has no effect beside scriptsFolder")


def _env_notes(env: dict[str, Any]) -> Iterator[Remark]:
    for section, variables in env.items():
        if section not in (*motor.HOOKS, "version") and variables:
            yield Remark(
                (section,), f"has no effect: no role reads this section{did_you_mean(section, motor.HOOKS)}"
            )
    for name in motor.FORCED_VARIABLES:
        if name in env.get(motor.COMMON_ENV, {}):
            yield Remark((motor.COMMON_ENV, name), "has no effect: it is derived from user_config.json")


def load_motor(written: Written, patch: Written | None, env: Written | None, folder: Path) -> Service:
    value = merge(written.value, patch.value) if patch else written.value
    layered = Layered(value, (patch, written) if patch else (written,))
    problems = [env.problem(remark.message, remark.path) for remark in env_rules(env.value)] if env else []
    try:
        motor_set = load_set(value, env.value if env else {}, folder, layered.problem)
    except InvalidInputError as error:
        raise InvalidInputError([*error.problems, *problems]) from None
    if problems:
        raise InvalidInputError(problems)
    notes = sorted(map(layered.problem, set_notes(motor_set)))
    notes += [env.problem(remark.message, remark.path) for remark in _env_notes(env.value)] if env else []
    options = motor_set.config.pulumi_inference
    waivers = {check: Remark((OPTIONS, "waive", check), reason) for check, reason in options.waive.items()}
    namespace = str(motor_set.config.motor_deploy_config.job_id)
    return Service(motor_set.name, namespace, None, motor_set, layered.problem, options.wait, waivers, notes)

"""Reads `stacks/Pulumi.<stack>.yaml`."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from pulumi_inference.loading.inputs import Inputs
from pulumi_inference.reading import parsing
from pulumi_inference.reading.errors import LocatedError, did_you_mean, wrong_type
from pulumi_inference.reading.files import Source, Sourced, read_mapping, shown_name

PROJECT = "inference"
KEYS = ("namespace", "settings", "services")


def stack_path(folder: Path, stack: str) -> Path:
    return folder / f"Pulumi.{stack.rpartition('/')[2]}.yaml"


def is_secure(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() == {"secure"}


def read_config(file: Path, problems: list[LocatedError]) -> Sourced:
    """The `config` mapping of a stack file."""
    config = read_mapping(file, problems).at("config")
    if not isinstance(config.value, dict | None):
        problems.append(config.problem(wrong_type("a mapping", config.value)))
    if not isinstance(config.value, dict):
        return Sourced({}, Source(shown_name(file)))
    for key in config.value:
        project, _, name = key.rpartition(":")
        if project in (PROJECT, "") and name not in KEYS:
            problems.append(config.problem(f"unknown key{did_you_mean(name, KEYS)}", (key,)))
    return config


def stack_inputs(
    config: Sourced, folder: Path, problems: list[LocatedError], actual: Callable[[str, Any], Any]
) -> Inputs:
    """`actual` gives the value in force for a key, from its name and what the file says."""
    values = {}
    for name in KEYS:
        stated = config.at(name if name in config.value else f"{PROJECT}:{name}")
        value = stated.value
        if isinstance(value, str) and name != "namespace":
            # `pulumi config set` stores structured values as JSON text.
            value = next(iter(parsing.parse(value)[0]), value)
        values[name] = replace(stated, value=actual(name, value))
    services = values["services"]
    if not isinstance(services.value, list):
        # An absent key must not read as "no services": that would delete them all.
        absent = services.value is None
        message = "is required; write [] for no services" if absent else wrong_type("a list", services.value)
        problems += [] if absent and problems else [services.problem(message)]
    items = (
        [services.at(index) for index in range(len(services.value))]
        if isinstance(services.value, list)
        else []
    )
    return Inputs(items, values["namespace"], values["settings"], folder, folder, problems)


def read_stack(folder: Path, stack: str) -> Inputs:
    """Without Pulumi, so encrypted values stay unknown."""

    def masked(value: Any) -> Any:
        if isinstance(value, dict):
            return "secret" if is_secure(value) else {key: masked(item) for key, item in value.items()}
        return [masked(item) for item in value] if isinstance(value, list) else value

    problems: list[LocatedError] = []
    return stack_inputs(
        read_config(stack_path(folder, stack), problems), folder, problems, lambda _, value: masked(value)
    )

"""The Pulumi program: a stack's three keys become components, and their outputs the stack's."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pulumi

from pulumi_inference.ascend.resources.component import InferServiceSet
from pulumi_inference.facts import kinds, tokens
from pulumi_inference.loading.adoptions import ADOPTING_VARIABLE
from pulumi_inference.loading.stack_file import (
    PROJECT,
    is_secure,
    read_config,
    stack_inputs,
    stack_path,
    with_files_beside,
)
from pulumi_inference.reading.errors import LocatedError
from pulumi_inference.reading.files import Source, Sourced, shown_name
from pulumi_inference.resources.component import File, outputs_of
from pulumi_inference.resources.service import LLMInferenceService
from pulumi_inference.resources.several import deploy_inputs

_DATE = re.compile(r"([0-9]{4})-0?([0-9]{1,2})-0?([0-9]{1,2})(?![0-9])")


def _is_same_date(in_file: Any, actual: Any) -> bool:
    """Tells whether Pulumi has read a bare date as a timestamp, which it then spells in its own way."""
    written, passed = _DATE.match(str(in_file)), _DATE.match(str(actual))
    return bool(written and passed and written.groups() == passed.groups())


def _reconciled(in_file: Any, actual: Any) -> Any:
    """Adds to Pulumi's value what only the stack file still has: nulls, dates, and which are secrets."""
    if is_secure(in_file):
        return pulumi.Output.secret(actual)
    if isinstance(in_file, dict) and isinstance(actual, dict):
        nulls = {key: None for key, value in in_file.items() if value is None and not actual.get(key)}
        return {key: _reconciled(in_file.get(key), value) for key, value in actual.items()} | nulls
    if isinstance(in_file, list) and isinstance(actual, list) and len(in_file) == len(actual):
        return list(map(_reconciled, in_file, actual))
    is_same = str(in_file).lower() == str(actual).lower()
    return in_file if is_same or _is_same_date(in_file, actual) else actual


def _actual(key: str, in_file: Any) -> Any:
    text = pulumi.runtime.get_config(f"{PROJECT}:{key}")
    try:
        return _reconciled(in_file, text if text is None or key == "namespace" else json.loads(text))
    except ValueError:
        return text


def _cluster_problems(config: Sourced) -> list[LocatedError]:
    provider = pulumi.Config("kubernetes")
    if ADOPTING_VARIABLE not in os.environ and "true" in (
        provider.get("upsertExistingObjects"),
        os.environ.get("PULUMI_K8S_UPSERT_EXISTING_OBJECTS"),
    ):
        pulumi.log.warn(
            "upsertExistingObjects is on, so an object of the same name is taken over from its owner"
        )
    if any(
        pulumi.runtime.get_config(f"kubernetes:{key}")
        for key in ("context", "kubeconfig", "renderYamlToDirectory")
    ):
        return []
    return [
        config.problem(
            "is required, so that the stack never lands on the current context", ("kubernetes:context",)
        )
    ]


def _names_a_provider(opts: pulumi.ResourceOptions) -> bool:
    listed = opts.providers.values() if isinstance(opts.providers, Mapping) else opts.providers or ()
    inherited = opts.parent and opts.parent.get_provider(tokens.token_of(kinds.NAMESPACE))
    return any(getattr(one, "package", "") == "kubernetes" for one in (opts.provider, inherited, *listed))


def deploy_stack(
    folder: File = "stacks", *, opts: pulumi.ResourceOptions | None = None
) -> dict[str, LLMInferenceService | InferServiceSet]:
    """Deploys `inference:services` of the current stack, and exports `services`.

    :param folder: Holds the stack files, and is what their paths are relative to.
    :param opts: For every service. With a provider among them, the stack needs no `kubernetes:context`.
    """
    file = stack_path(Path(folder), pulumi.get_stack())
    problems: list[LocatedError] = []
    project = pulumi.get_project()
    config = read_config(file, problems, project) if file.exists() else Sourced({}, Source(shown_name(file)))
    if not _names_a_provider(opts or pulumi.ResourceOptions()):
        problems += _cluster_problems(config)
    inputs = stack_inputs(config, Path(folder), problems, _actual, project)
    inputs = with_files_beside(inputs, problems, pulumi.get_stack(), os.environ.get(ADOPTING_VARIABLE, ""))
    components = deploy_inputs(inputs, opts=opts)
    pulumi.export("services", {name: outputs_of(component) for name, component in components.items()})
    return components

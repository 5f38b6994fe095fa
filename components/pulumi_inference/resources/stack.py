"""The Pulumi program: a stack's three keys become components, and their outputs the stack's."""

import gc
import json
import os
import re
from pathlib import Path
from typing import Any

import pulumi

from pulumi_inference.resources.components import File, InferServiceSet, LLMInferenceService, deploy_inputs
from pulumi_inference.spec.problems import Problem
from pulumi_inference.spec.sources import Source, Written, shown_name
from pulumi_inference.spec.stack_file import PROJECT, is_secure, read_config, stack_inputs, stack_path

_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT")


def _reconciled(written: Any, actual: Any) -> Any:
    """Pulumi's value, with what the stack file says and Pulumi loses: nulls, dates, and which are secrets."""
    if is_secure(written):
        return pulumi.Output.secret(actual)
    if isinstance(written, dict) and isinstance(actual, dict):
        nulls = {key: None for key, value in written.items() if value is None and not actual.get(key)}
        return {key: _reconciled(written.get(key), value) for key, value in actual.items()} | nulls
    if isinstance(written, list) and isinstance(actual, list) and len(written) == len(actual):
        return list(map(_reconciled, written, actual))
    is_same = str(written).lower() == str(actual).lower()
    is_date = isinstance(written, str) and isinstance(actual, str) and _TIMESTAMP.match(actual)
    return written if is_same or (is_date and actual[:10] == written[:10]) else actual


def _actual(key: str, written: Any) -> Any:
    text = pulumi.runtime.get_config(f"{PROJECT}:{key}")
    try:
        return _reconciled(written, text if text is None or key == "namespace" else json.loads(text))
    except ValueError:
        return text


def _cluster_problems(config: Written) -> list[Problem]:
    provider = pulumi.Config("kubernetes")
    if "true" in (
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


def deploy_stack(folder: File = "stacks") -> dict[str, LLMInferenceService | InferServiceSet]:
    """Deploys `inference:services` of the current stack, and exports `services`.

    :param folder: Holds the stack files, and is what their paths are relative to.
    """
    # Every manifest lives until the program ends, so most searches for cycles would find nothing.
    gc.set_threshold(200_000)
    file = stack_path(Path(folder), pulumi.get_stack())
    problems: list[Problem] = []
    config = read_config(file, problems) if file.exists() else Written({}, Source(shown_name(file)))
    problems += _cluster_problems(config)
    components = deploy_inputs(stack_inputs(config, Path(folder), problems, _actual))
    outputs = {
        name: {
            "endpoint": component.endpoint,
            "urlPath": component.url_path,
            "modelNames": component.model_names,
            "childNames": component.child_names,
            "roles": component.roles,
        }
        for name, component in components.items()
    }
    pulumi.export("services", outputs)
    return components

"""The Pulumi program: a stack's three keys become components, and their outputs the stack's."""

import os
from collections.abc import Mapping
from pathlib import Path

import pulumi

from pulumi_inference.ascend.resources.component import InferServiceSet
from pulumi_inference.facts import kinds, tokens
from pulumi_inference.loading.adoptions import ADOPTING_VARIABLE
from pulumi_inference.loading.config_keys import OUR_KEYS
from pulumi_inference.loading.project_file import read_project
from pulumi_inference.loading.stack_file import StackConfig, read_config
from pulumi_inference.reading.errors import LocatedError
from pulumi_inference.reading.files import shown_name
from pulumi_inference.resources.component import File, outputs_of
from pulumi_inference.resources.connection import provider_upserts
from pulumi_inference.resources.service import LLMInferenceService
from pulumi_inference.resources.several import deploy_inputs


def _read_stack(folder: File | None) -> StackConfig:
    """Returns the values that Pulumi passes to the program, located in the files that state them."""
    problems: list[LocatedError] = []
    project, stack = read_project(problems)._replace(name=pulumi.get_project()), pulumi.get_stack()
    file = project.stack_file(stack)
    folder = Path(folder or project.stack_folder)
    if (folder / file.name).exists():
        file = folder / file.name
    elif file.exists():
        pulumi.log.warn(
            f"deploy_stack takes paths as relative to {shown_name(folder)}, and the commands as relative to "
            f"the folder of {shown_name(file)}. Move the stack files, and set stackConfigDir"
        )
    config = read_config(project, stack, file, problems)
    config.folder = folder
    for key in OUR_KEYS:
        if pulumi.runtime.is_config_secret(key) and config.reject_secret_from_environment(key):
            continue
        config.set_actual(key, pulumi.runtime.get_config(key), pulumi.Output.secret)
    return config


def _cluster_problems(config: StackConfig) -> list[LocatedError]:
    if ADOPTING_VARIABLE not in os.environ and provider_upserts():
        pulumi.log.warn(
            "upsertExistingObjects is on, so an object of the same name is taken over from its owner"
        )
    if any(
        pulumi.runtime.get_config(f"kubernetes:{key}")
        for key in ("context", "kubeconfig", "renderYamlToDirectory")
    ):
        return []
    return [
        config.own.problem(
            "is required, so that the stack never lands on the current context", ("kubernetes:context",)
        )
    ]


def _names_a_provider(opts: pulumi.ResourceOptions) -> bool:
    listed = opts.providers.values() if isinstance(opts.providers, Mapping) else opts.providers or ()
    inherited = opts.parent and opts.parent.get_provider(tokens.token_of(kinds.NAMESPACE))
    return any(getattr(one, "package", "") == "kubernetes" for one in (opts.provider, inherited, *listed))


def deploy_stack(
    folder: File | None = None, *, opts: pulumi.ResourceOptions | None = None
) -> dict[str, LLMInferenceService | InferServiceSet]:
    """Deploys `inference:services` of the current stack, and exports `services`.

    :param folder: Holds the stack files, and is what their paths are relative to.
        Default: the project's `stackConfigDir`.
    :param opts: For every service. With a provider among them, the stack needs no `kubernetes:context`.
    """
    config = _read_stack(folder)
    if not _names_a_provider(opts or pulumi.ResourceOptions()):
        config.problems += _cluster_problems(config)
    components = deploy_inputs(config.inputs(os.environ.get(ADOPTING_VARIABLE, "")), opts=opts)
    pulumi.export("services", {name: outputs_of(component) for name, component in components.items()})
    return components

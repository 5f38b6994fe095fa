"""The stack loader of every command."""

import os
import sys
from collections.abc import Sequence

from pulumi_inference.loading.config_keys import OUR_KEYS, SERVICES, SETTINGS
from pulumi_inference.loading.inputs import load
from pulumi_inference.loading.project_file import DEFAULT_FOLDER, read_project
from pulumi_inference.loading.services import Loaded
from pulumi_inference.loading.stack_file import KEYS, StackConfig, read_config
from pulumi_inference.plan import Plan, plan_together
from pulumi_inference.reading.errors import InvalidInputError, LocatedError, printable
from pulumi_inference.reading.files import shown_name


def _open_environments(config: StackConfig) -> None:
    """Asks Pulumi for the config with the stack's ESC environments."""
    # Slow to import, and few stacks need it.
    from pulumi_inference.automation.command import PulumiError, RunOptions
    from pulumi_inference.automation.stack import PulumiStack

    try:
        actual = PulumiStack(config, RunOptions()).config()
    except (InvalidInputError, PulumiError) as error:
        message = f"only Pulumi can open ESC environments, and `pulumi config` has failed: {error}"
        raise InvalidInputError([*config.problems, config.environment.problem(message)]) from None
    for key in filter(actual.__contains__, KEYS):
        if not actual[key]["secret"]:
            config.set_actual(key, actual[key]["value"])
        elif key not in OUR_KEYS:
            if not config.is_in_stack_file(key):
                config.values[key] = config.environment._replace(value={"secure": ""})
        elif not config.reject_secret_from_environment(key) and key == SETTINGS:
            message = f"what it adds to {key} is left out here, since Pulumi hides a key that holds a secret"
            print(f"warning: {config.environment.problem(message)}", file=sys.stderr)


def read_stack(name: str) -> StackConfig:
    """Returns the config that Pulumi sees for a stack of the current project. Raises InvalidInputError."""
    problems: list[LocatedError] = []
    project = read_project(problems)
    file = project.stack_file(name)
    if problems and not file.exists():
        # A project file that cannot be read does not say where the stack file is.
        raise InvalidInputError(problems)
    config = read_config(project, name, file, problems)
    if not os.path.lexists(file):
        misplaced = project.file.parent / DEFAULT_FOLDER / file.name
        if os.path.lexists(misplaced):
            message = (
                f"does not exist. For Pulumi to read {misplaced}, "
                f"write `stackConfigDir: {DEFAULT_FOLDER}` in {project.file}"
            )
        elif SERVICES in config.values:
            print(printable(f"note: there is no {file}, so all config is {project.file}'s"), file=sys.stderr)
            return config
        else:
            message = "cannot be read: No such file or directory"
        raise InvalidInputError([*problems, LocatedError(shown_name(file), "", message)])
    if config.environment.value:
        _open_environments(config)
    return config


def read_stacks(names: Sequence[str]) -> list[StackConfig]:
    """Reads each stack once. Raises InvalidInputError with the problems of all of them."""
    configs, problems = [], []
    for name in dict.fromkeys(names):
        try:
            configs.append(read_stack(name))
        except InvalidInputError as error:
            problems += error.problems
    if problems:
        _load_all(configs, problems)
    return configs


def _load_all(configs: Sequence[StackConfig], problems: list[LocatedError]) -> dict[str, Loaded]:
    loaded = {}
    for config in configs:
        try:
            loaded[config.name] = load(config.inputs())
        except InvalidInputError as error:
            problems += error.problems
    if problems:
        raise InvalidInputError(problems)
    return loaded


def plan_stacks(configs: Sequence[StackConfig]) -> dict[str, Plan]:
    """Checks the stacks, each together with the others on its cluster. Raises InvalidInputError."""
    loaded = _load_all(configs, [])
    clusters: dict[str, dict[str, Loaded]] = {}
    for config in configs:
        cluster = repr([config.get(f"kubernetes:{key}").value for key in ("context", "kubeconfig")])
        clusters.setdefault(cluster, {})[config.name] = loaded[config.name]
    plans = {name: plan for stacks in clusters.values() for name, plan in plan_together(stacks).items()}
    if len(clusters) > 1:
        groups = "; ".join(" with ".join(stacks) for stacks in clusters.values())
        print(printable(f"note: grouped by kubernetes:context, as {groups}"), file=sys.stderr)
    return {name: plans[name] for name in loaded}

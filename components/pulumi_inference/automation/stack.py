"""One stack of a project, as the Automation API drives it."""

import json
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

from pulumi.automation import LocalWorkspace, OutputMap, OutputValue, Stack

from pulumi_inference.automation.command import (
    GuardedCommand,
    PulumiError,
    RunOptions,
    wait_forwarding_interrupts,
)
from pulumi_inference.loading.stack_file import StackConfig

T = TypeVar("T")
SKIP_CHECKPOINTS = {"PULUMI_SKIP_CHECKPOINTS": "true", "PULUMI_EXPERIMENTAL": "true"}
"""With a self-managed backend each step rewrites the whole state. A preview has no need of that."""


class _Workspace(LocalWorkspace):
    """A workspace that keeps the user's selected stack, and decrypts no output."""

    def select_stack(self, stack_name: str) -> None:
        """Does nothing, since each run names its stack."""

    def stack_outputs(self, stack_name: str) -> OutputMap:
        """Returns secrets as `[secret]`. The API would return a nested one in clear, and call it plain."""
        arguments = ["stack", "output", "--json", "--stack", stack_name]
        outputs = json.loads(self.pulumi_command.run(arguments, self.work_dir, self.env_vars).stdout)
        return {key: OutputValue(value, secret=value == "[secret]") for key, value in outputs.items()}


class PreviewOutput(NamedTuple):
    """What `pulumi preview --json` has printed."""

    stdout: str
    stderr: str
    has_failed: bool

    @property
    def document(self) -> dict[str, Any]:
        """Empty where Pulumi ended before it printed one."""
        try:
            return dict(json.loads(self.stdout))
        except ValueError:
            return {}


class PulumiStack:
    """Runs Pulumi on one stack. `api` has the operations that the API offers as we need them."""

    def __init__(
        self,
        config: StackConfig,
        options: RunOptions,
        variables: Mapping[str, str] = {},
        on_start: Callable[[int], object] | None = None,
    ) -> None:
        self.name, self.command = config.name, GuardedCommand(options, on_start)
        workspace = _Workspace(
            str(config.project.file.parent), env_vars=variables, pulumi_command=self.command
        )
        self.api = Stack.select(config.name, workspace)

    def _run(self, *arguments: str, variables: Mapping[str, str] = {}) -> tuple[str, str]:
        workspace = self.api.workspace
        environment = {**workspace.env_vars, **variables}
        result = self.command.run([*arguments, "--stack", self.name], workspace.work_dir, environment)
        return result.stdout, result.stderr

    def config(self) -> dict[str, Any]:
        """Returns `{value, secret}` by key, with ESC opened. The API's method would decrypt the secrets."""
        return dict(json.loads(self._run("config", "--json", "--open")[0]))

    def preview(self, *flags: str) -> PreviewOutput:
        """The API's method cannot list unchanged resources, and does not return a preview that has failed."""
        try:
            return PreviewOutput(*self._run("preview", "--json", *flags, variables=SKIP_CHECKPOINTS), False)
        except PulumiError as error:
            return PreviewOutput(error.stdout, str(error), has_failed=True)


def in_parallel(stacks: Sequence[PulumiStack], operation: Callable[[PulumiStack], T]) -> list[T]:
    """Runs an operation on all stacks. After Ctrl-C it waits for them, and raises KeyboardInterrupt."""
    with ThreadPoolExecutor(len(stacks)) as threads:
        futures = [threads.submit(operation, stack) for stack in stacks]
        if wait_forwarding_interrupts(futures, [stack.command for stack in stacks]):
            raise KeyboardInterrupt
    return [future.result() for future in futures]

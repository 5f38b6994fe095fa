"""Where Pulumi runs a stack: in a sandbox, or on the user's own cluster."""

import json
import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pulumi_inference.facts.untyped import dig, mapping
from pulumi_inference.loading.stack_file import read_config, stack_path
from pulumi_inference.reading.errors import LocatedError
from tools import toolchain
from tools.installs import ToolError, say
from tools.sandbox import ROOT, Sandbox
from tools.sandbox_stack import SandboxStack
from tools.serving.sandbox import ServingSandbox

LOCAL = "local"
DEMO = "demo"


class Target(NamedTuple):
    """How to run Pulumi on a stack: in the sandbox, or with the user's own cluster and backend."""

    command: Callable[..., list[str]]
    environment: dict[str, str]
    sandbox: Sandbox | None

    @property
    def is_unattended(self) -> bool:
        """Whether an update goes ahead without a question."""
        return bool(self.sandbox or os.environ.get("YES"))


def sandbox_of(stack: str) -> Sandbox:
    """Returns a stack's sandbox. The demo has its own, so that no other stack's pods become processes."""
    folder = Path(os.environ.get("SANDBOX_FOLDER") or ROOT / ".sandbox").resolve()
    return ServingSandbox(folder.with_name(f"{folder.name}-serving")) if stack == DEMO else Sandbox(folder)


def is_for_sandbox(stack: str) -> bool:
    return stack in (LOCAL, DEMO) or bool(os.environ.get("SANDBOX"))


def start(sandbox: Sandbox) -> None:
    sandbox.install()
    say("Starting the sandbox cluster")
    sandbox.start()


def in_sandbox(stack: str) -> Target:
    problems: list[LocatedError] = []
    config = read_config(stack_path(ROOT / "stacks", stack), problems).value
    if problems:
        raise ToolError("\n".join(map(str, problems)))
    sandbox = sandbox_of(stack)
    start(sandbox)
    sandbox_stack = SandboxStack(sandbox, ROOT, stack)
    sandbox_stack.configure(config)
    return Target(sandbox_stack.command, sandbox_stack.environment, sandbox)


def _on_own_cluster(stack: str) -> Target:
    pulumi = toolchain.pulumi()
    environment = os.environ | {"PATH": os.pathsep.join((os.environ["PATH"], str(pulumi.parent)))}
    return Target(lambda *arguments: [str(pulumi), *arguments, "--stack", stack], environment, None)


def _has_backend() -> bool:
    home = Path(os.environ.get("PULUMI_HOME") or Path.home() / ".pulumi")
    variables = ("PULUMI_BACKEND_URL", "PULUMI_ACCESS_TOKEN")
    return any(map(os.environ.get, variables)) or (home / "credentials.json").exists()


def target_of(stack: str, action: str) -> Target:
    if is_for_sandbox(stack):
        return in_sandbox(stack)
    # In CI a missing backend is a mistake, and a report against an empty sandbox would hide it.
    if action == "preview" and not _has_backend() and not os.environ.get("CI"):
        say(
            f"You are not logged in to Pulumi, so {stack} is previewed against the sandbox, "
            "not its own cluster."
        )
        return in_sandbox(stack)
    return _on_own_cluster(stack)


def models_by_url(target: Target) -> dict[str, str]:
    """Returns the URL of each running service with its model's name, from the stack's outputs."""
    command = target.command("stack", "output", "--json")
    done = subprocess.run(command, cwd=ROOT, env=target.environment, stdout=subprocess.PIPE, text=True)
    services = json.loads(done.stdout or "{}").get("services", {})
    # A secret among the inputs hides the outputs that follow from it.
    shown = (one for one in mapping(services).values() if isinstance(dig(one, "modelNames"), list))
    return {one["url"]: one["modelNames"][0] for one in shown if one["url"]}


def preview_command(target: Target) -> list[str]:
    extra = ["--expect-no-changes"] if os.environ.get("EXPECT_NO_CHANGES") else []
    return target.command("preview", "--json", "--show-sames", "--refresh", *extra)


def report_flags(stack_count: int) -> list[str]:
    """Returns the flags of `impact` that make's variables ask for. The stacks share `MAX_BYTES`."""
    strict = ["--fail-on-outage"] if os.environ.get("FAIL_ON_OUTAGE") else []
    room = os.environ.get("MAX_BYTES") or "60000"
    return [*strict, "--max-bytes", str(int(room) // stack_count) if room.isdecimal() else room]

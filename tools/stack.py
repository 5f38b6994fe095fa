"""What `make up`, `make serve`, `make down` and `make preview` do."""

import argparse
import os
import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pulumi_inference import cli
from pulumi_inference.loading.stack_file import read_config, stack_path
from pulumi_inference.reading.errors import LocatedError
from tools import toolchain
from tools.installs import ToolError, conda, say
from tools.sandbox import ROOT, Sandbox
from tools.sandbox_stack import SKIP_CHECKPOINTS, SandboxStack
from tools.serving import demo
from tools.serving.sandbox import ServingSandbox

LOCAL = "local"
DEMO = "demo"
PREVIEW_FILE = ROOT / "preview.json"


class Target(NamedTuple):
    """How to run Pulumi on a stack: in the sandbox, or with the user's own cluster and backend."""

    command: Callable[..., list[str]]
    environment: dict[str, str]
    sandbox: Sandbox | None


def _sandbox(stack: str) -> Sandbox:
    """Returns a stack's sandbox. The demo has its own, so that no other stack's pods become processes."""
    folder = Path(os.environ.get("SANDBOX_FOLDER") or ROOT / ".sandbox").resolve()
    return ServingSandbox(folder.with_name(f"{folder.name}-serving")) if stack == DEMO else Sandbox(folder)


def _is_for_sandbox(stack: str) -> bool:
    return stack in (LOCAL, DEMO) or bool(os.environ.get("SANDBOX"))


def _in_sandbox(stack: str) -> Target:
    problems: list[LocatedError] = []
    config = read_config(stack_path(ROOT / "stacks", stack), problems).value
    if problems:
        raise ToolError("\n".join(map(str, problems)))
    sandbox = _sandbox(stack)
    sandbox.install()
    say("Starting the sandbox cluster")
    sandbox.start()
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


def _target(stack: str, action: str) -> Target:
    if _is_for_sandbox(stack):
        return _in_sandbox(stack)
    # In CI a missing backend is a mistake, and a report against an empty sandbox would hide it.
    if action == "preview" and not _has_backend() and not os.environ.get("CI"):
        say(
            f"You are not logged in to Pulumi, so {stack} is previewed against the sandbox, "
            "not its own cluster."
        )
        return _in_sandbox(stack)
    return _on_own_cluster(stack)


def up(target: Target) -> int:
    """Runs the update, and says how to look at the sandbox afterwards."""
    unattended = ["--yes", "--skip-preview", "--suppress-outputs"] if target.sandbox else []
    status = subprocess.run(
        target.command("up", "--refresh", *unattended), cwd=ROOT, env=target.environment
    ).returncode
    if target.sandbox and not status:
        kubectl = conda(toolchain.CONTROL_PLANE) / "kubectl"
        print(f"\n{target.sandbox.description} To look around:\n")
        print(f"  export KUBECONFIG={shlex.quote(str(target.sandbox.kubeconfig))}")
        print(f"  {shlex.quote(str(kubectl))} get deployments,leaderworkersets,pods --all-namespaces\n")
        if isinstance(target.sandbox, ServingSandbox):
            demo.wait_for_answers(target.sandbox)
            print(demo.instructions(target.sandbox))
    return status


def preview(target: Target) -> int:
    """Prints the report. Pulumi's own output stays in preview.json."""
    extra = ["--expect-no-changes"] if os.environ.get("EXPECT_NO_CHANGES") else []
    command = target.command("preview", "--json", "--show-sames", "--refresh", *extra)
    with PREVIEW_FILE.open("w") as file:
        status = subprocess.run(
            command, cwd=ROOT, env=target.environment | SKIP_CHECKPOINTS, stdout=file
        ).returncode
    if not PREVIEW_FILE.stat().st_size:
        return status or 1
    strict = ["--fail-on-outage"] if os.environ.get("FAIL_ON_OUTAGE") else []
    room = ["--max-bytes", os.environ["MAX_BYTES"]] if os.environ.get("MAX_BYTES") else []
    return cli.run(["impact", str(PREVIEW_FILE), *strict, *room]) or status


def down(stack: str) -> int:
    if not _is_for_sandbox(stack):
        raise ToolError(
            f"make down removes only the sandbox. For your own cluster: pulumi destroy --stack {stack}"
        )
    _sandbox(DEMO).remove()
    _sandbox(LOCAL).remove()
    say("The sandbox and its state are gone.")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("up", "serve", "down", "preview"))
    action, stack = parser.parse_args().action, os.environ.get("STACK") or LOCAL
    if action == "down":
        return down(stack)
    if action == "serve":
        if stack not in (LOCAL, DEMO):
            raise ToolError(f"make serve deploys only the stack {DEMO}. For {stack}: make up STACK={stack}")
        return up(_in_sandbox(DEMO))
    target = _target(stack, action)
    return up(target) if action == "up" else preview(target)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except ToolError as failure:
        sys.exit(str(failure))

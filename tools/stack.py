"""What the make targets do that act on a stack."""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pulumi_inference import cli
from pulumi_inference.adopt.pulumi_cli import PulumiCli
from pulumi_inference.facts.untyped import dig, mapping
from pulumi_inference.loading.adoptions import records_folder
from pulumi_inference.loading.stack_file import read_config, stack_path
from pulumi_inference.reading.errors import LocatedError
from tools import toolchain
from tools.curl import curl
from tools.guardian import run_guarded
from tools.installs import ToolError, conda, say
from tools.sandbox import CONTEXT, ROOT, Sandbox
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


def _start(sandbox: Sandbox) -> None:
    sandbox.install()
    say("Starting the sandbox cluster")
    sandbox.start()


def _in_sandbox(stack: str) -> Target:
    problems: list[LocatedError] = []
    config = read_config(stack_path(ROOT / "stacks", stack), problems).value
    if problems:
        raise ToolError("\n".join(map(str, problems)))
    sandbox = _sandbox(stack)
    _start(sandbox)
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


def _models_by_url(target: Target) -> dict[str, str]:
    """Returns the URL of each running service with its model's name, from the stack's outputs."""
    command = target.command("stack", "output", "--json")
    done = subprocess.run(command, cwd=ROOT, env=target.environment, stdout=subprocess.PIPE, text=True)
    services = json.loads(done.stdout or "{}").get("services", {})
    # A secret among the inputs hides the outputs that follow from it.
    shown = (one for one in mapping(services).values() if isinstance(dig(one, "modelNames"), list))
    return {one["url"]: one["modelNames"][0] for one in shown if one["url"]}


def up(target: Target) -> int:
    """Runs the update, and says how to ask its services."""
    unattended = ["--yes", "--skip-preview", "--suppress-outputs"] if target.sandbox else []
    if status := run_guarded(target.command("up", "--refresh", *unattended), ROOT, target.environment):
        if target.sandbox:
            say("make status says what is wrong. If the stack is locked and no update runs: make unlock")
        return status
    models_by_url = _models_by_url(target)
    if target.sandbox:
        kubectl = conda(toolchain.CONTROL_PLANE) / "kubectl"
        print(f"\n{target.sandbox.description} To look around:\n")
        print(f"  export KUBECONFIG={shlex.quote(str(target.sandbox.kubeconfig))}")
        print(f"  {shlex.quote(str(kubectl))} get deployments,leaderworkersets,pods --all-namespaces\n")
    if isinstance(target.sandbox, ServingSandbox):
        demo.wait_for_answers(target.sandbox, models_by_url)
        print(demo.instructions(target.sandbox, models_by_url))
    elif models_by_url:
        print("On a real cluster, these would get an answer:" if target.sandbox else "To ask:")
        print("\n".join(curl(url, model) for url, model in models_by_url.items()))
    return 0


def _sandbox_flags(sandbox: Sandbox) -> list[str]:
    return ["--kubeconfig", str(sandbox.kubeconfig), "--context", CONTEXT]


def ask_cluster(action: str, stack: str, arguments: list[str]) -> int:
    """Runs `status` or `doctor`. It needs no Pulumi, and only `doctor` starts the sandbox."""
    if _is_for_sandbox(stack):
        sandbox = _sandbox(stack)
        if action == "doctor":
            _start(sandbox)
        elif not sandbox.pid("kube-apiserver"):
            raise ToolError(f"The sandbox does not run. To start it: make up STACK={stack}")
        arguments = [*_sandbox_flags(sandbox), *arguments]
    return cli.run([action, "--stack", stack, *arguments])


def adopt(stack: str, arguments: list[str]) -> int:
    """Runs `adopt` with the Pulumi that `make up` uses. On the sandbox it does not ask."""
    if not (service := os.environ.get("SERVICE")):
        raise ToolError("Name the service: make adopt SERVICE=NAMESPACE/NAME")
    target = _target(stack, "adopt")
    if target.sandbox:
        arguments = [*_sandbox_flags(target.sandbox), "--yes", *arguments]
    pulumi = PulumiCli(target.command, target.environment)
    return cli.run(["adopt", service, "--stack", stack, *arguments], pulumi=pulumi)


def unlock(stack: str) -> int:
    """Removes the lock that a killed update has left on a stack of the sandbox."""
    if not _is_for_sandbox(stack):
        raise ToolError(
            f"make unlock is for the sandbox. For your own cluster: pulumi cancel --stack {stack}"
        )
    target = _in_sandbox(stack)
    return run_guarded(target.command("cancel", "--yes"), ROOT, target.environment)


def preview(target: Target) -> int:
    """Prints the report. Pulumi's own output stays in preview.json."""
    extra = ["--expect-no-changes"] if os.environ.get("EXPECT_NO_CHANGES") else []
    command = target.command("preview", "--json", "--show-sames", "--refresh", *extra)
    with PREVIEW_FILE.open("w") as file:
        status = run_guarded(command, ROOT, target.environment | SKIP_CHECKPOINTS, file)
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
    for name in (LOCAL, DEMO):
        shutil.rmtree(records_folder(ROOT / "stacks", name), ignore_errors=True)
    say("The sandbox and its state are gone.")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "action", choices=("up", "serve", "down", "preview", "status", "doctor", "adopt", "unlock")
    )
    options, arguments = parser.parse_known_args()
    action, stack = options.action, os.environ.get("STACK") or LOCAL
    if action in ("status", "doctor"):
        return ask_cluster(action, stack, [*filter(None, [os.environ.get("SERVICE")]), *arguments])
    if action == "adopt":
        return adopt(stack, arguments)
    if arguments:
        raise ToolError(f"make {action} takes no ARGS")
    if action == "unlock":
        return unlock(stack)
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

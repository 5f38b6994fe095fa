"""What the make targets do that act on a stack."""

import argparse
import os
import shlex
import shutil
import sys

from pulumi_inference import cli
from pulumi_inference.adopt.pulumi_cli import PulumiCli
from pulumi_inference.loading.adoptions import records_folder
from tools import several_stacks, toolchain
from tools.curl import curl
from tools.guardian import run_guarded
from tools.installs import ToolError, conda, say
from tools.sandbox import CONTEXT, ROOT, Sandbox
from tools.sandbox_stack import SKIP_CHECKPOINTS
from tools.serving import demo
from tools.serving.sandbox import ServingSandbox
from tools.targets import (
    DEMO,
    LOCAL,
    Target,
    in_sandbox,
    is_for_sandbox,
    models_by_url,
    preview_command,
    report_flags,
    sandbox_of,
    start,
    target_of,
)

PREVIEW_FILE = ROOT / "preview.json"


def up(target: Target) -> int:
    """Runs the update, and says how to ask its services."""
    unattended = ["--yes", "--skip-preview", "--suppress-outputs"] if target.is_unattended else []
    if status := run_guarded(target.command("up", "--refresh", *unattended), ROOT, target.environment):
        if target.sandbox:
            say("make status says what is wrong. If the stack is locked and no update runs: make unlock")
        return status
    models = models_by_url(target)
    if target.sandbox:
        kubectl = conda(toolchain.CONTROL_PLANE) / "kubectl"
        print(f"\n{target.sandbox.description} To look around:\n")
        print(f"  export KUBECONFIG={shlex.quote(str(target.sandbox.kubeconfig))}")
        print(f"  {shlex.quote(str(kubectl))} get deployments,leaderworkersets,pods --all-namespaces\n")
    if isinstance(target.sandbox, ServingSandbox):
        demo.wait_for_answers(target.sandbox, models)
        print(demo.instructions(target.sandbox, models))
    elif models:
        print("On a real cluster, these would get an answer:" if target.sandbox else "To ask:")
        print("\n".join(curl(url, model) for url, model in models.items()))
    return 0


def _sandbox_flags(sandbox: Sandbox) -> list[str]:
    return ["--kubeconfig", str(sandbox.kubeconfig), "--context", CONTEXT]


def ask_cluster(action: str, stack: str, arguments: list[str]) -> int:
    """Runs `status` or `doctor`. It needs no Pulumi, and only `doctor` starts the sandbox."""
    if is_for_sandbox(stack):
        sandbox = sandbox_of(stack)
        if action == "doctor":
            start(sandbox)
        elif not sandbox.pid("kube-apiserver"):
            raise ToolError(f"The sandbox does not run. To start it: make up STACK={stack}")
        arguments = [*_sandbox_flags(sandbox), *arguments]
    return cli.run([action, "--stack", stack, *arguments])


def adopt(stack: str, arguments: list[str]) -> int:
    """Runs `adopt` with the Pulumi that `make up` uses. On the sandbox it does not ask."""
    if not (service := os.environ.get("SERVICE")):
        raise ToolError("Name the service: make adopt SERVICE=NAMESPACE/NAME")
    target = target_of(stack, "adopt")
    if target.sandbox:
        arguments = [*_sandbox_flags(target.sandbox), "--yes", *arguments]
    pulumi = PulumiCli(target.command, target.environment)
    return cli.run(["adopt", service, "--stack", stack, *arguments], pulumi=pulumi)


def unlock(stack: str) -> int:
    """Removes the lock that a killed update has left on a stack of the sandbox."""
    if not is_for_sandbox(stack):
        raise ToolError(
            f"make unlock is for the sandbox. For your own cluster: pulumi cancel --stack {stack}"
        )
    target = in_sandbox(stack)
    return run_guarded(target.command("cancel", "--yes"), ROOT, target.environment)


def preview(target: Target) -> int:
    """Prints the report. Pulumi's own output stays in preview.json."""
    with PREVIEW_FILE.open("w") as file:
        status = run_guarded(preview_command(target), ROOT, target.environment | SKIP_CHECKPOINTS, file)
    if not PREVIEW_FILE.stat().st_size:
        return status or 1
    return cli.run(["impact", str(PREVIEW_FILE), *report_flags(1)]) or status


def down(stack: str) -> int:
    if not is_for_sandbox(stack):
        raise ToolError(
            f"make down removes only the sandbox. For your own cluster: pulumi destroy --stack {stack}"
        )
    sandbox_of(DEMO).remove()
    sandbox_of(LOCAL).remove()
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
    if len(stacks := list(dict.fromkeys(stack.replace(",", " ").split()))) > 1:
        if action not in ("up", "preview") or arguments:
            raise ToolError("Only make up and make preview take several stacks, and no ARGS")
        targets = {name: target_of(name, action) for name in stacks}
        return several_stacks.up(targets) if action == "up" else several_stacks.preview(targets)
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
        return up(in_sandbox(DEMO))
    target = target_of(stack, action)
    return up(target) if action == "up" else preview(target)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except ToolError as failure:
        sys.exit(str(failure))

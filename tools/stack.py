"""The make targets that act on stacks. They call `pulumi-inference`, and start the sandbox if needed."""

import argparse
import os
import shlex
import shutil
import sys
from pathlib import Path

from pulumi_inference import cli
from pulumi_inference.automation.command import RunOptions
from pulumi_inference.cli.streams import text_stream
from pulumi_inference.cli.up import print_requests
from pulumi_inference.loading.adoptions import records_folder
from pulumi_inference.loading.project_file import read_project
from pulumi_inference.loading.stack_file import read_config
from pulumi_inference.reading.errors import LocatedError
from tools import toolchain
from tools.installs import ToolError, conda, say
from tools.sandbox import CONTEXT, ROOT, Sandbox
from tools.sandbox_stack import SandboxStack
from tools.serving import demo
from tools.serving.sandbox import ServingSandbox

LOCAL, DEMO = "local", "demo"
_SWITCHES = {
    "preview": {"FAIL_ON_OUTAGE": "--fail-on-outage", "EXPECT_NO_CHANGES": "--expect-no-changes"},
    "up": {"FAIL_ON_OUTAGE": "--fail-on-outage", "YES": "--yes"},
}


def _sandbox_of(stack: str) -> Sandbox:
    """Returns a stack's sandbox. The demo has its own, so that no other stack's pods become processes."""
    folder = Path(os.environ.get("SANDBOX_FOLDER") or ROOT / ".sandbox").resolve()
    return ServingSandbox(folder.with_name(f"{folder.name}-serving")) if stack == DEMO else Sandbox(folder)


def _is_for_sandbox(stack: str) -> bool:
    return stack in (LOCAL, DEMO) or bool(os.environ.get("SANDBOX"))


def _has_backend() -> bool:
    home = Path(os.environ.get("PULUMI_HOME") or Path.home() / ".pulumi")
    variables = ("PULUMI_BACKEND_URL", "PULUMI_ACCESS_TOKEN")
    return any(map(os.environ.get, variables)) or (home / "credentials.json").exists()


def _start(sandbox: Sandbox) -> None:
    sandbox.install()
    say("Starting the sandbox cluster")
    sandbox.start()


def _in_sandbox(stack: str) -> SandboxStack:
    problems: list[LocatedError] = []
    project = read_project(problems)
    config = read_config(project, stack, project.stack_file(stack), problems)
    if not config.file.exists():
        problems.append(LocatedError(str(config.file), "", "does not exist"))
    if config.environment.value:
        problems.append(config.environment.problem("the sandbox's backend cannot open ESC environments"))
    if problems:
        raise ToolError("\n".join(map(str, problems)))
    _start(sandbox := _sandbox_of(stack))
    sandbox_stack = SandboxStack(sandbox, ROOT, stack)
    sandbox_stack.configure(config.own.value)
    return sandbox_stack


def _run_options(stack: str, action: str) -> RunOptions:
    """Returns how Pulumi runs a stack: in the sandbox, or with the user's own cluster and backend."""
    os.environ["PATH"] += f"{os.pathsep}{toolchain.pulumi().parent}"
    if not _is_for_sandbox(stack):
        # In CI a missing backend is a mistake, and a report against an empty sandbox would hide it.
        if action != "preview" or _has_backend() or os.environ.get("CI"):
            return RunOptions(ends_with_parent=True)
        say(
            f"You are not logged in to Pulumi, so {stack} is previewed against the sandbox, "
            "not its own cluster."
        )
    in_sandbox = _in_sandbox(stack)
    return RunOptions(in_sandbox.environment, in_sandbox.config_file, ends_with_parent=True)


def _after_update(stack: str, models: dict[str, str]) -> None:
    """Says how to reach the stack's services, and its sandbox if it has one."""
    if _is_for_sandbox(stack):
        sandbox, kubectl = _sandbox_of(stack), conda(toolchain.CONTROL_PLANE) / "kubectl"
        print(f"\n{sandbox.description} To look around:\n")
        print(f"  export KUBECONFIG={shlex.quote(str(sandbox.kubeconfig))}")
        print(f"  {shlex.quote(str(kubectl))} get deployments,leaderworkersets,pods --all-namespaces\n")
        if isinstance(sandbox, ServingSandbox):
            demo.wait_for_answers(sandbox, models)
            print(demo.instructions(sandbox, models))
            return
        if models:
            print("On a real cluster, these would get an answer:")
    print_requests(stack, models)


def run_pulumi(action: str, stacks: list[str], arguments: list[str]) -> int:
    """Runs `preview` or `up`, with make's variables as flags. On the sandbox, `up` does not ask."""
    flags = [flag for variable, flag in _SWITCHES[action].items() if os.environ.get(variable)]
    if max_bytes := os.environ.get("MAX_BYTES"):
        flags.append(f"--max-bytes={max_bytes}")
    is_sandbox_update = action == "up" and all(map(_is_for_sandbox, stacks))
    flags += ["--output-dir=."] if action == "preview" else ["--yes"] if is_sandbox_update else []
    status = cli.run(
        [action, *(f"--stack={stack}" for stack in stacks), *flags, *arguments],
        run_options={stack: _run_options(stack, action) for stack in stacks},
        after_update=_after_update,
    )
    if status == cli.FAILURE and is_sandbox_update:
        say("On the sandbox, use make status. If the stack is locked and no update runs: make unlock")
    return status


def ask_cluster(action: str, stack: str, arguments: list[str]) -> int:
    """Runs `status`, `doctor` or `adopt`. Only `status` does not start the sandbox."""
    if service := os.environ.get("SERVICE"):
        arguments = [service, *arguments]
    elif action == "adopt":
        raise ToolError("Name the service: make adopt SERVICE=NAMESPACE/NAME")
    run_options = {stack: _run_options(stack, action)} if action == "adopt" else {}
    if _is_for_sandbox(stack):
        sandbox = _sandbox_of(stack)
        if action == "doctor":
            _start(sandbox)
        elif not sandbox.pid("kube-apiserver"):
            raise ToolError(f"The sandbox does not run. To start it: make up STACK={stack}")
        unasked = ["--yes"] if action == "adopt" else []
        arguments = ["--kubeconfig", str(sandbox.kubeconfig), "--context", CONTEXT, *unasked, *arguments]
    return cli.run([action, "--stack", stack, *arguments], run_options=run_options)


def unlock(stack: str) -> int:
    """Removes the lock that a killed update has left on a stack of the sandbox."""
    if not _is_for_sandbox(stack):
        raise ToolError(
            f"make unlock is for the sandbox. For your own cluster: pulumi cancel --stack {stack}"
        )
    done = _in_sandbox(stack).run("cancel", "--yes")
    say((done.stdout + done.stderr).strip())
    return done.returncode


def down(stack: str) -> int:
    if not _is_for_sandbox(stack):
        raise ToolError(
            f"make down removes only the sandbox. For your own cluster: pulumi destroy --stack {stack}"
        )
    for name in (DEMO, LOCAL):
        _sandbox_of(name).remove()
        shutil.rmtree(records_folder(ROOT / "stacks", name), ignore_errors=True)
    say("The sandbox and its state are gone.")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "action", choices=("up", "serve", "down", "preview", "status", "doctor", "adopt", "unlock")
    )
    options, arguments = parser.parse_known_args()
    action = options.action
    stacks = list(dict.fromkeys(os.environ.get("STACK", "").replace(",", " ").split())) or [LOCAL]
    if action in ("up", "preview"):
        return run_pulumi(action, stacks, arguments)
    stack, *others = stacks
    if others:
        raise ToolError("Only make up and make preview take several stacks")
    if action in ("status", "doctor", "adopt"):
        return ask_cluster(action, stack, arguments)
    if arguments:
        raise ToolError(f"make {action} takes no ARGS")
    if action != "serve":
        return unlock(stack) if action == "unlock" else down(stack)
    if stack not in (LOCAL, DEMO):
        raise ToolError(f"make serve deploys only the stack {DEMO}. For {stack}: make up STACK={stack}")
    return run_pulumi("up", [DEMO], [])


if __name__ == "__main__":
    sys.stdout, sys.stderr = text_stream(sys.stdout), text_stream(sys.stderr)
    try:
        sys.exit(main())
    except ToolError as failure:
        sys.exit(str(failure))

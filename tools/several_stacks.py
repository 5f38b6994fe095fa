"""Previews or updates several stacks side by side, with one report."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, redirect_stdout

from pulumi_inference import cli
from tools.curl import curl
from tools.guardian import guarded, outlasting_ctrl_c
from tools.installs import ToolError, say
from tools.sandbox import ROOT
from tools.sandbox_stack import SKIP_CHECKPOINTS
from tools.targets import Target, models_by_url, preview_command, report_flags


def _check_together(targets: dict[str, Target]) -> int:
    """No stack's own preview can see a clash with another."""
    return cli.run(["check", *(f"--stack={name}" for name in targets)])


def preview(targets: dict[str, Target]) -> int:
    """Prints the findings, and each stack's report. Pulumi's own output stays in preview.NAME.json."""
    files = {name: ROOT / f"preview.{name.rpartition('/')[2]}.json" for name in targets}
    with ExitStack() as running:
        previews = []
        for name, target in targets.items():
            output, environment = (
                running.enter_context(files[name].open("w")),
                target.environment | SKIP_CHECKPOINTS,
            )
            previews.append(
                running.enter_context(guarded(preview_command(target), ROOT, environment, stdout=output))
            )
        with outlasting_ctrl_c():
            statuses = [process.wait() for process in previews]
    with redirect_stdout(sys.stderr):
        if clashes := _check_together(targets):
            statuses.append(clashes)
    if clashes:
        print("**The stacks do not pass their checks together.** Run `make check` for the findings.\n")
    for name, file in files.items():
        if file.stat().st_size:
            statuses.append(cli.run(["impact", str(file), *report_flags(len(targets))]))
            print()
        else:
            print(f"## The preview of `{name}` did not run\n")
    return max(map(abs, statuses))


def _pass_on(name: str, process: subprocess.Popen[str]) -> int:
    for line in process.stdout or ():
        say(f"{name} | {line.rstrip()}")
    return process.wait()


def _is_confirmed(targets: dict[str, Target]) -> bool:
    if not sys.stdin.isatty():
        raise ToolError("There is no terminal on which to confirm the update. Set YES=1")
    return not preview(targets) and input(f"Update {', '.join(targets)}? [yes/no] ").strip() == "yes"


def up(targets: dict[str, Target]) -> int:
    """Updates all stacks. One that fails does not stop the others."""
    if status := _check_together(targets):
        return status
    if not all(target.is_unattended for target in targets.values()) and not _is_confirmed(targets):
        return 1
    flags = ("--refresh", "--yes", "--skip-preview", "--suppress-outputs")
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "errors": "replace"}
    with ExitStack() as running, ThreadPoolExecutor(len(targets)) as threads:
        updates = [
            running.enter_context(guarded(target.command("up", *flags), ROOT, target.environment, **streams))
            for target in targets.values()
        ]
        with outlasting_ctrl_c():
            statuses = dict(zip(targets, threads.map(_pass_on, targets, updates), strict=True))
    for name, status in statuses.items():
        print(f"\n{name}: {f'FAILED. make status STACK={name} says what is wrong' if status else 'updated'}")
        for url, model in {} if status else models_by_url(targets[name]).items():
            print(curl(url, model))
    return int(any(statuses.values()))

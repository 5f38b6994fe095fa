"""Compiles Go programs from their modules, and says how far it is."""

import json
import os
import re
import shutil
import subprocess
import time
from functools import cache
from pathlib import Path

from tools.installs import ToolError, conda, say

GO = ("go-nocgo ==1.26.3",)
OLDEST_GO = (1, 26)
# Nobody debugs these programs. All builds pass the same flags, so they share Go's build cache.
BUILD_FLAGS = ("-mod=mod", "-buildvcs=false", "-gcflags=all=-dwarf=false", "-ldflags=-s -w")
SECONDS_BETWEEN_REPORTS = 15


@cache
def _go_program() -> str:
    if installed := shutil.which("go"):
        answer = subprocess.run([installed, "version"], capture_output=True, text=True).stdout
        release = re.search(r"go(\d+)\.(\d+)", answer)
        if release and (int(release[1]), int(release[2])) >= OLDEST_GO:
            return installed
    return str(conda(GO) / "go")


def _environment() -> dict[str, str]:
    # The compiler is a Go program too, and is faster when it collects garbage less often.
    return os.environ | {"CGO_ENABLED": "0", "GOWORK": "off", "GOGC": "400"}


def go(*args: str, folder: Path) -> str:
    """Runs a Go command in the module at `folder`, and returns its output."""
    result = subprocess.run(
        [_go_program(), *args], cwd=folder, env=_environment(), capture_output=True, text=True
    )
    if result.returncode:
        raise ToolError(f"go {' '.join(args)} failed:\n{result.stderr[-2000:]}")
    return result.stdout


def new_module(folder: Path, *requirements: str) -> None:
    """Makes `folder` a module that requires these `path@version`s, and downloads them."""
    say("  downloading Go modules")
    go("mod", "init", "sandbox", folder=folder)
    go("get", *requirements, folder=folder)


def module_source(module: str, folder: Path) -> Path:
    """Returns the read-only source of a module that the one at `folder` requires."""
    return Path(json.loads(go("mod", "download", "-json", module, folder=folder))["Dir"])


def build(package: str, program: Path, folder: Path, *flags: str) -> None:
    """Compiles `package`, as the module at `folder` resolves it, into the file `program`."""
    listing = go(
        "list", *BUILD_FLAGS, "-deps", "-f={{if .Stale}}{{.ImportPath}}{{end}}", package, folder=folder
    )
    waiting = set(listing.split())
    total = len(waiting)
    errors = []
    reported = time.monotonic()
    command = [_go_program(), "build", *BUILD_FLAGS, *flags, "-v", "-o", str(program), package]
    with subprocess.Popen(command, cwd=folder, env=_environment(), stderr=subprocess.PIPE, text=True) as run:
        for line in run.stderr or ():
            if line.strip() in waiting:
                waiting.remove(line.strip())
            else:
                errors.append(line)
            if time.monotonic() - reported > SECONDS_BETWEEN_REPORTS:
                say(f"  {program.name}: {total - len(waiting)} of {total} packages compiled")
                reported = time.monotonic()
    if run.returncode:
        raise ToolError(f"go build {package} failed:\n{''.join(errors)[-2000:]}")

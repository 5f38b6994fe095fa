"""Runs the parts of the benchmark that are named, or all of them, and prints a Markdown table."""

import compileall
import os
import platform
import sys
import tempfile
from pathlib import Path

import pulumi_inference
from tools import toolchain
from tools.bench import check, engine
from tools.bench.timing import HEADER
from tools.installs import ToolError

PARTS = {
    "check": check.measure,
    "preview": engine.previews,
    "up": engine.first_updates,
    "change": engine.one_change,
}


def main(parts: list[str]) -> None:
    if unknown := set(parts) - set(PARTS):
        raise ToolError(f"{', '.join(unknown)}: choose among {', '.join(PARTS)}")
    if parts != ["check"]:
        toolchain.install_for_sandbox()
    # pip compiles a wheel's modules, but not a checkout's, and Python may be told not to store its own work.
    compileall.compile_dir(Path(pulumi_inference.__file__).parent, quiet=1)
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print(HEADER, flush=True)
    for part in parts:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](Path(scratch))


try:
    main(sys.argv[1:] or list(PARTS))
except ToolError as failure:
    sys.exit(str(failure))

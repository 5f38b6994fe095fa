"""Runs the parts of the benchmark that are named, or all of them, and prints a Markdown table."""

import os
import platform
import sys
import tempfile
from pathlib import Path

from tools import toolchain
from tools.bench import check, engine
from tools.installs import ToolError
from tools.sandbox import Sandbox

PARTS = ("check", "preview", "up")


def _with_cluster(parts: list[str], scratch: Path) -> None:
    toolchain.install_for_sandbox()
    sandbox = Sandbox(scratch / "sandbox")
    sandbox.start()
    try:
        if "preview" in parts:
            for count in (10, 50):
                engine.previews(scratch / f"preview-{count}", sandbox, count)
        if "up" in parts:
            for count in (5, 10, 20):
                engine.first_update(scratch / f"up-{count}", sandbox, count)
    finally:
        sandbox.remove()


def main(parts: list[str]) -> None:
    if unknown := set(parts) - set(PARTS):
        raise ToolError(f"{', '.join(unknown)}: choose among {', '.join(PARTS)}")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print("| Measure | Ours | Other | Ratio | At most | |\n|---|--:|--:|--:|--:|---|", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        if "check" in parts:
            check.measure(Path(scratch))
        if parts != ["check"]:
            _with_cluster(parts, Path(scratch))


try:
    main(sys.argv[1:] or list(PARTS))
except ToolError as failure:
    sys.exit(str(failure))

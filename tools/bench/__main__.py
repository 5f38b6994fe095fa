import os
import platform
import sys
import tempfile
from pathlib import Path

from tools import toolchain
from tools.bench import check, preview
from tools.sandbox import Sandbox


def main(parts: list[str]) -> None:
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print("| Measure | Ours | Other | Ratio | At most | |\n|---|--:|--:|--:|--:|---|", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        if "check" in parts:
            check.measure(Path(scratch))
        if counts := [int(part) for part in parts if part.isdigit()]:
            toolchain.install_for_sandbox()
            sandbox = Sandbox(Path(scratch, "sandbox"))
            sandbox.start()
            try:
                for count in counts:
                    preview.measure(Path(scratch, f"preview-{count}"), sandbox, count)
            finally:
                sandbox.remove()


try:
    main(sys.argv[1:] or ["check", "10", "50"])
except toolchain.ToolError as failure:
    sys.exit(str(failure))

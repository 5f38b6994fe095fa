"""The per-user cache of programs, and installing conda-forge packages into it.

Each part has a folder named after its version, so a second checkout costs nothing.
"""

import asyncio
import fcntl
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path


class ToolError(Exception):
    """A failure whose message is all that the user needs."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pulumi-inference"


def install_once(name: str, what: str, install: Callable[[Path], None]) -> Path:
    """Returns the part's folder, filling it first unless an earlier run finished doing so."""
    folder = cache_folder() / name
    done = folder / ".complete"
    if done.exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (folder.parent / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not done.exists():
            say(f"Installing {what}")
            started = time.monotonic()
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            install(folder)
            done.touch()
            say(f"  {name}: done in {time.monotonic() - started:.0f} s")
    return folder


def digest(*texts: str) -> str:
    """A short name for a part's recipe, so that a changed recipe is installed anew."""
    return hashlib.sha256(" ".join(texts).encode()).hexdigest()[:8]


def run(*command: str | Path) -> None:
    """Runs an installer, and shows its output only if it fails."""
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode:
        raise ToolError(f"{shlex.join(map(str, command))} failed:\n{result.stdout[-2000:]}")


def install_conda_packages(specs: tuple[str, ...], prefix: Path) -> None:
    """Installs these conda-forge packages, and all that they need, into `prefix`."""
    import rattler

    packages = cache_folder() / "packages"

    async def install() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=packages / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=packages, show_progress=sys.stderr.isatty())

    asyncio.run(install())


def conda(specs: tuple[str, ...]) -> Path:
    """Returns the bin folder of these conda-forge packages."""
    what = ", ".join(spec.replace("==", "") for spec in specs)
    name = f"{specs[0].split()[0]}-{digest(*specs)}"
    return install_once(name, what, lambda prefix: install_conda_packages(specs, prefix)) / "bin"

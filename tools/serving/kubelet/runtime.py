"""A stand-in for a container runtime: runs a command in a root file system of its own.

bubblewrap (https://github.com/containers/bubblewrap) makes the namespaces and the mounts.
"""

import asyncio
import contextlib
import json
import os
import shutil
import signal
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tools.installs import conda

BUBBLEWRAP = ("bubblewrap ==0.11.1",)
# What a container sees of this machine, in place of its image's base system. All of it is read-only.
_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/share", "/etc/ld.so.cache", "/sys")
_SHELL_TOOLS = ("/bin", "/sbin", "/usr/bin", "/usr/sbin", "/etc/alternatives")
# A container's own PATH need not lead to it.
_NSENTER = shutil.which("nsenter") or "nsenter"


class Mount(NamedTuple):
    """A folder or file of this machine, and where a container sees it."""

    target: str
    source: Path
    is_writable: bool = False


@dataclass(frozen=True)
class ProcessSpec:
    """All that is needed to start a container's process."""

    command: list[str]
    environment: dict[str, str]
    mounts: list[Mount]
    hostname: str
    user: int
    working_folder: str
    has_shell_tools: bool
    has_read_only_root: bool


def _bubblewrap_options(spec: ProcessSpec) -> Iterator[str]:
    yield from ("--unshare-user", "--uid", str(spec.user), "--cap-drop", "ALL")
    yield from ("--unshare-uts", "--hostname", spec.hostname)
    yield from ("--unshare-pid", "--as-pid-1", "--new-session")
    yield from ("--proc", "/proc", "--dev", "/dev", "--dir", "/tmp")
    for path in (*_LIBRARIES, *_SHELL_TOOLS) if spec.has_shell_tools else _LIBRARIES:
        yield from ("--ro-bind-try", path, path)
    # Sorted, so that a folder is mounted before what lies in it.
    for mount in sorted(spec.mounts):
        yield from ("--bind" if mount.is_writable else "--ro-bind", str(mount.source), mount.target)
    yield from ("--dir", spec.working_folder, "--chdir", spec.working_folder)
    if spec.has_read_only_root:
        yield from ("--remount-ro", "/")


class Process:
    """A running container. Its command is process 1, so all else in it ends with the command."""

    def __init__(self, spec: ProcessSpec, bubblewrap: asyncio.subprocess.Process, pid: int | None) -> None:
        self._spec, self._bubblewrap, self._pid = spec, bubblewrap, pid

    @classmethod
    async def start(cls, spec: ProcessSpec, pause_pid: int, log: Path) -> "Process":
        read_end, write_end = os.pipe()
        with log.open("a") as output:
            bubblewrap = await asyncio.create_subprocess_exec(
                *(_NSENTER, f"--target={pause_pid}", "--net", "--ipc"),
                *(str(conda(BUBBLEWRAP) / "bwrap"), "--info-fd", str(write_end), *_bubblewrap_options(spec)),
                *("--", *spec.command),
                env=spec.environment,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[write_end],
            )
        os.close(write_end)
        with os.fdopen(read_end) as pipe:
            info = await asyncio.to_thread(pipe.read)
        # There is none if bubblewrap failed early. Its message is then in the log.
        return cls(spec, bubblewrap, json.loads(info)["child-pid"] if info else None)

    async def wait(self) -> int:
        return await self._bubblewrap.wait()

    def send_signal(self, number: int) -> None:
        if self._pid and self._bubblewrap.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self._pid, number)

    async def execute(self, command: list[str]) -> tuple[int, str]:
        """Runs another command in the container, and returns its exit status and output."""
        process = await asyncio.create_subprocess_exec(
            *(_NSENTER, f"--target={self._pid}", "--user", "--mount", "--net", "--ipc", "--uts", "--pid"),
            *("--root", "--wd", "--preserve-credentials", "--", *command),
            env=self._spec.environment,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            start_new_session=True,
        )
        try:
            output, _ = await process.communicate()
        except asyncio.CancelledError:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise
        return await process.wait(), output.decode(errors="replace").strip()

"""How the Automation API starts Pulumi's CLI."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

from pulumi.automation import CommandResult, InvalidVersionError, OnOutput, PulumiCommand

from pulumi_inference.automation import guardian
from pulumi_inference.reading.errors import InvalidInputError, LocatedError


class PulumiError(Exception):
    """Pulumi has failed. The message is its standard error."""

    def __init__(self, result: CommandResult, *, is_logged: bool) -> None:
        super().__init__(result.stderr.strip())
        self.stdout = result.stdout
        self.is_logged = is_logged
        """Whether the caller has had the message already, line by line."""


class RunOptions(NamedTuple):
    """What Pulumi runs with, where that is not the user's own backend and stack file."""

    environment: Mapping[str, str] = os.environ
    config_file: Path | None = None
    ends_with_parent: bool = False
    """Whether Pulumi also ends when the process that started ours is killed."""


def wait_forwarding_interrupts(futures: Sequence[Future[Any]], commands: Sequence["GuardedCommand"]) -> bool:
    """Passes each Ctrl-C on, and waits while Pulumi saves its state. Returns whether there was one."""
    is_interrupted = False
    while not all(future.done() for future in futures):
        try:
            wait(futures, timeout=1)
        except KeyboardInterrupt:
            is_interrupted = True
            for command in commands:
                command.interrupt()
    return is_interrupted


def _read(stream: IO[str] | None, on_line: OnOutput | None) -> str:
    lines = []
    for line in stream or ():
        lines.append(line)
        if on_line:
            # Pulumi would block if we stopped reading because our own output has failed.
            with suppress(OSError):
                on_line(line.rstrip())
    return "".join(lines)


class GuardedCommand(PulumiCommand):
    """Runs the CLI so that it can be interrupted and ends with us, which the API's own class does not."""

    def __init__(self, options: RunOptions, on_start: Callable[[int], object] | None = None) -> None:
        """Raises InvalidInputError without a usable CLI. `on_start` gets the id of each process."""
        try:
            super().__init__()
        except (OSError, subprocess.SubprocessError, InvalidVersionError) as error:
            reason = "it is not on PATH" if isinstance(error, FileNotFoundError) else error
            message = f"cannot be run: {reason}. See https://www.pulumi.com/docs/install/"
            raise InvalidInputError([LocatedError("pulumi", "", message)]) from None
        self._options, self._on_start = options, on_start
        self._callers = [os.getpid(), *([os.getppid()] if options.ends_with_parent else [])]
        self._process: subprocess.Popen[str] | None = None
        self._is_interrupted = False

    def interrupt(self) -> None:
        """Cancels the run under way, as Ctrl-C does, and all later ones."""
        self._is_interrupted = True
        if self._process:
            self._process.send_signal(signal.SIGINT)

    def _command_line(self, args: list[str]) -> list[str]:
        flags = ["--non-interactive"]
        if args[0] in ("up", "preview") and "--refresh" not in args:
            # The API has no way to switch off a project's `refresh: always`.
            flags.append("--refresh=false")
        if self._options.config_file and args[0] in ("up", "preview", "refresh", "config"):
            flags.append(f"--config-file={self._options.config_file}")
        return [self.command, *args, *flags]

    def run(
        self,
        args: list[str],
        cwd: str,
        additional_env: Mapping[str, str],
        on_output: OnOutput | None = None,
        on_error: OnOutput | None = None,
    ) -> CommandResult:
        """Raises PulumiError."""
        if self._is_interrupted:
            raise KeyboardInterrupt
        # In a session of its own, it gets each Ctrl-C once, from us. A second one would skip its clean-up.
        self._process = process = subprocess.Popen(
            self._command_line(args),
            cwd=cwd,
            env={**self._options.environment, **additional_env},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
        guard = subprocess.Popen(
            [sys.executable, "-P", guardian.__file__, *map(str, (process.pid, *self._callers))],
            stdout=subprocess.DEVNULL,
            # If we are killed, Pulumi must not die of SIGPIPE before it has unlocked the stack.
            pass_fds=[pipe.fileno() for pipe in (process.stdout, process.stderr) if pipe],
            start_new_session=True,
        )
        with guard, process, ThreadPoolExecutor(2) as threads:
            if self._on_start:
                self._on_start(process.pid)
            stdout = threads.submit(_read, process.stdout, on_output)
            stderr = threads.submit(_read, process.stderr, on_error)
            if wait_forwarding_interrupts([stdout, stderr], [self]):
                raise KeyboardInterrupt
        result = CommandResult(stdout.result(), stderr.result(), process.returncode)
        if result.code:
            raise PulumiError(result, is_logged=on_error is not None)
        return result

"""Times commands in turn, so that a slow minute of the machine falls on all of them alike."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tools.installs import ToolError


class Command(NamedTuple):
    """A program to time, and where to run it."""

    words: Sequence[str | Path]
    folder: Path | None = None
    environment: dict[str, str] | None = None


class Run(NamedTuple):
    """The wall time and the peak memory of one run."""

    seconds: float
    megabytes: float


class Cost(NamedTuple):
    """The median time and the peak memory of several runs."""

    seconds: float
    spread: float
    """From the fastest round to the slowest, in seconds."""
    megabytes: float


def once(command: Command) -> Run:
    """Runs the command, which must succeed."""
    started = time.perf_counter()
    with subprocess.Popen(
        command.words,
        cwd=command.folder,
        env=command.environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise ToolError(f"{command.words[0]} failed:\n{output.decode()[-2000:]}")
    # macOS counts bytes, and Linux kilobytes.
    units_per_megabyte = 2**20 if sys.platform == "darwin" else 2**10
    return Run(time.perf_counter() - started, usage.ru_maxrss / units_per_megabyte)


def compare(commands: dict[str, Command], rounds: int) -> dict[str, Cost]:
    """Returns what each command costs. An extra first round warms the caches, and does not count."""
    runs = [{name: once(command) for name, command in commands.items()} for _ in range(rounds + 1)][1:]
    costs = {}
    for name in commands:
        seconds, memory = zip(*(run[name] for run in runs), strict=True)
        costs[name] = Cost(statistics.median(seconds), max(seconds) - min(seconds), max(memory))
    return costs


def row(what: str, ours: float, theirs: float, most: float, unit: str = "s") -> None:
    """Prints one row of the table. The target holds where `ours / theirs` is at most `most`."""
    verdict = "holds" if ours / theirs <= most else "MISSED"
    print(
        f"| {what} | {ours:.2f} {unit} | {theirs:.2f} {unit} | {ours / theirs:.3f} | {most:.2f} | "
        f"{verdict} |",
        flush=True,
    )

"""Times commands in turn, so that a slow minute of the machine falls on all of them alike."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from tools.installs import ToolError

HEADER = "| Measure | Ours | Other | Ratio | In single rounds | Target |\n|---|--:|--:|--:|--:|---|"


class Command(NamedTuple):
    """A program to time, and where to run it."""

    words: Sequence[str | Path]
    folder: Path | None = None
    environment: dict[str, str] | None = None
    prepare: Callable[[], None] | None = None
    """Runs before each round, and is not timed."""


class Run(NamedTuple):
    """The wall time and the peak memory of one run."""

    seconds: float
    megabytes: float


class Cost(NamedTuple):
    """The seconds of each round, and the peak memory of all."""

    rounds: list[float]
    megabytes: float

    @property
    def seconds(self) -> float:
        return statistics.median(self.rounds)


def once(command: Command) -> Run:
    """Runs the command, which must succeed."""
    if command.prepare:
        command.prepare()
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
    return {
        name: Cost([run[name].seconds for run in runs], max(run[name].megabytes for run in runs))
        for name in commands
    }


def row(what: str, ours: float, theirs: float, most: float | None, unit: str = "s", spread: str = "") -> None:
    """Prints one row of the table. The target holds where `ours / theirs` is at most `most`."""
    ratio = ours / theirs
    target = "" if most is None else f"{most:g}: {'holds' if ratio <= most else 'MISSED'}"
    print(
        f"| {what} | {ours:.2f} {unit} | {theirs:.2f} {unit} | {ratio:.3f} | {spread} | {target} |",
        flush=True,
    )


def ratio_row(what: str, ours: Cost, theirs: Cost, most: float) -> None:
    """Prints the medians, and the lowest and highest ratio within one round."""
    ratios = [mine / other for mine, other in zip(ours.rounds, theirs.rounds, strict=True)]
    row(what, ours.seconds, theirs.seconds, most, spread=f"{min(ratios):.2f} to {max(ratios):.2f}")

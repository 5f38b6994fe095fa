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
    words: Sequence[str | Path]
    folder: Path | None = None
    environment: dict[str, str] | None = None


class Cost(NamedTuple):
    seconds: float
    spread: float
    """From the fastest round to the slowest, in seconds."""
    megabytes: float


def once(command: Command) -> tuple[float, float]:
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
    return time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def compare(commands: dict[str, Command], rounds: int) -> dict[str, Cost]:
    """Medians, after one round that warms the caches."""
    runs = [{name: once(command) for name, command in commands.items()} for _ in range(rounds + 1)][1:]
    costs = {}
    for name in commands:
        seconds, memory = zip(*(run[name] for run in runs), strict=True)
        costs[name] = Cost(statistics.median(seconds), max(seconds) - min(seconds), max(memory))
    return costs


def row(what: str, ours: float, theirs: float, most: float, unit: str = "s") -> None:
    verdict = "holds" if ours / theirs <= most else "MISSED"
    print(
        f"| {what} | {ours:.2f} {unit} | {theirs:.2f} {unit} | {ours / theirs:.3f} | {most:.2f} | "
        f"{verdict} |",
        flush=True,
    )

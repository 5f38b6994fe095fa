"""What Pulumi's engine takes for our program: previews, first updates, and one changed service."""

import os
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pulumi_inference.automation.stack import SKIP_CHECKPOINTS
from tools.bench.programs import BARE, HELM, OURS, OURS_WITHOUT_LOOK_UPS, YAML, Program, new_sandbox
from tools.bench.timing import Command, compare, once, ratio_row, row

ROUNDS = int(os.environ.get("ROUNDS", 7))
FIRST_UPDATE_ROUNDS = 3
SERVICES_IN_A_STACK = 5
_UP = ("up", "--yes", "--skip-preview")


def _pulumi(program: Program, *arguments: str, checkpoints: bool) -> Command:
    stack = program.stack
    environment = stack.environment | ({} if checkpoints else SKIP_CHECKPOINTS)
    return Command(stack.command(*arguments), stack.project, environment)


def previews(scratch: Path) -> None:
    """Compares our first preview with the other programs'."""
    with new_sandbox(scratch / "sandbox") as sandbox:
        for count in (10, 50):
            programs = {
                kind: Program(sandbox, scratch / f"preview-{count}-{index}", kind, count)
                for index, kind in enumerate((OURS, BARE, HELM, YAML))
            }
            commands = {kind: _pulumi(one, "preview", checkpoints=False) for kind, one in programs.items()}
            costs = compare(commands, ROUNDS)
            for kind, most in ((BARE, 1.1), (HELM, 1), (YAML, 1)):
                ratio_row(f"`preview` of {count}, against {kind}", costs[OURS], costs[kind], most)


def _first_update(scratch: Path, stack_count: int, services_in_each: int) -> float:
    """Returns the seconds until the last of the stacks is updated. They run side by side, as in `make up`."""
    with new_sandbox(scratch / "sandbox") as sandbox, ThreadPoolExecutor(stack_count) as threads:
        programs = [
            Program(sandbox, scratch / f"team-{index}", OURS, services_in_each)
            for index in range(stack_count)
        ]
        started = time.perf_counter()
        list(threads.map(once, [_pulumi(program, *_UP, checkpoints=True) for program in programs]))
        return time.perf_counter() - started


def first_updates(scratch: Path) -> None:
    """Compares a fleet of small stacks, and one large stack, with one small stack."""
    small, fleet = [], []
    for index in range(FIRST_UPDATE_ROUNDS):
        small.append(_first_update(scratch / f"small-{index}", 1, SERVICES_IN_A_STACK))
        fleet.append(_first_update(scratch / f"fleet-{index}", 8, SERVICES_IN_A_STACK))
    one = statistics.median(small)
    row("First `up` of 40 in 8 stacks, against one of 5", statistics.median(fleet), one, 10)
    row("First `up` of 20 in one stack, against one of 5", _first_update(scratch / "large", 1, 20), one, None)


def one_change(scratch: Path) -> None:
    """Compares an update that changes one service among 20 with the bare program's."""
    with new_sandbox(scratch / "sandbox") as sandbox:
        commands = {}
        for index, kind in enumerate((OURS, OURS_WITHOUT_LOOK_UPS, BARE)):
            program = Program(sandbox, scratch / f"change-{index}", kind, 20)
            once(_pulumi(program, *_UP, checkpoints=False))
            update = _pulumi(program, *_UP, checkpoints=True)
            commands[kind] = update._replace(prepare=program.change_one_service)
        costs = compare(commands, ROUNDS)
        ratio_row(f"`up` of one changed service among 20, against {BARE}", costs[OURS], costs[BARE], 1.1)
        ratio_row(
            "The same, with `cluster.serviceAccounts` stated", costs[OURS_WITHOUT_LOOK_UPS], costs[BARE], 1.1
        )

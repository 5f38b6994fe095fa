"""Measures how often our verdict is that of real vLLM and the real picker, and prints a Markdown table."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pulumi_inference.engines.vllm import releases
from pulumi_inference.facts.images import format_version
from tools.agreement import with_picker, with_vllm
from tools.agreement.cases import Agreement
from tools.installs import ToolError, say
from tools.serving.images import llm_d
from tools.serving.sandbox import ServingSandbox


def _agreements(count: int, seed: int) -> Iterator[tuple[str, Agreement]]:
    for index, version in enumerate(releases.WITH_TABLES):
        yield f"vLLM {format_version(version)}", with_vllm.compare(version, count, seed + index)
    with tempfile.TemporaryDirectory() as scratch:
        sandbox = ServingSandbox(Path(scratch, "sandbox"))
        sandbox.install()
        try:
            sandbox.start()
            yield f"Picker {llm_d.VERSION.removeprefix('v')}", with_picker.compare(sandbox, count, seed)
        finally:
            sandbox.stop()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", nargs="?", type=int, default=1000, help="cases for each program")
    parser.add_argument("--seed", type=int, default=1000)
    options = parser.parse_args()
    print("| Program | Cases | It refuses | Of those, reported | False errors |\n|---|--:|--:|--:|--:|")
    holds = True
    for program, agreement in _agreements(options.count, options.seed):
        for case in agreement.missed:
            say(f"Missed: {case.description}\n  {' '.join(str(case.refusal).split())[:300]}")
        for case in agreement.false_errors:
            say(f"False error: {case.description}\n  {case.errors[0]}")
        reported = f"{len(agreement.refused) - len(agreement.missed)} ({agreement.reported_share:.1%})"
        cells = (program, len(agreement.cases), len(agreement.refused), reported, len(agreement.false_errors))
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
        holds &= agreement.holds
    return 0 if holds else 1


try:
    sys.exit(main())
except ToolError as failure:
    sys.exit(str(failure))

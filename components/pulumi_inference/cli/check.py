"""The command `check`."""

import argparse
import json
import sys

from pulumi_inference.cli.files import file_inputs
from pulumi_inference.cli.stack import plan_stacks, read_stacks
from pulumi_inference.loading.inputs import load
from pulumi_inference.plan import Plan, make_plan
from pulumi_inference.reading.errors import printable


def _plans(options: argparse.Namespace) -> dict[str, Plan]:
    """Returns them by stack. A single one has no name."""
    if inputs := file_inputs(options):
        return {"": make_plan(load(inputs))}
    plans = plan_stacks(read_stacks(options.stack))
    return plans if len(plans) > 1 else {"": plans[options.stack[0]]}


def _print_json(plans: dict[str, Plan]) -> None:
    findings = [
        {
            **({"stack": stack} if stack else {}),
            "id": id,
            "severity": severity,
            "service": service,
            "path": problem.path,
            "message": problem.message if service else str(problem),
        }
        for stack, plan in plans.items()
        for id, severity, service, problem, _ in plan.findings
    ]
    print(json.dumps(findings, indent=2))
    for line in (line for plan in plans.values() for line in plan.unchecked):
        print(line, file=sys.stderr)


def _print_text(stack: str, plan: Plan) -> None:
    if stack:
        print(f"{printable(stack)}:")
    for finding in plan.findings:
        print(f"{finding.severity}: {finding}")
    for line in plan.unchecked:
        print(line)
    counts = {
        "service": len(plan.services),
        "error": len(plan.errors),
        "warning": len(plan.findings) - len(plan.errors),
    }
    print(
        ", ".join(f"{count} {word}" if count == 1 else f"{count} {word}s" for word, count in counts.items())
    )


def run(options: argparse.Namespace) -> bool:
    """Prints the findings, and tells whether none of them fails the command."""
    plans = _plans(options)
    for notice in dict.fromkeys(notice for plan in plans.values() for notice in plan.notices):
        print(f"note: {notice}", file=sys.stderr)
    if options.json:
        _print_json(plans)
    else:
        for stack, plan in plans.items():
            _print_text(stack, plan)
    return not any(plan.errors or (options.strict and plan.findings) for plan in plans.values())

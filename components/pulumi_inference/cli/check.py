"""The command `check`."""

import argparse
import json
import sys

from pulumi_inference.cli.stack import STACKS, load_arguments
from pulumi_inference.loading.services import Loaded
from pulumi_inference.loading.stack_file import read_config, stack_path
from pulumi_inference.plan import Plan, make_plan, plan_together
from pulumi_inference.reading.errors import InvalidInputError, LocatedError, printable


def _cluster_of(stack: str) -> str:
    config = read_config(stack_path(STACKS, stack), []).value
    return repr([config.get(f"kubernetes:{key}") for key in ("context", "kubeconfig")])


def _plans(options: argparse.Namespace) -> dict[str, Plan]:
    """Returns them by stack. A single one has no name."""
    names = list(dict.fromkeys(options.stack or [""]))
    if len(names) == 1:
        return {"": make_plan(load_arguments(options, names[0]))}
    clusters: dict[str, dict[str, Loaded]] = {}
    problems: list[LocatedError] = []
    for name in names:
        try:
            clusters.setdefault(_cluster_of(name), {})[name] = load_arguments(options, name)
        except InvalidInputError as error:
            problems += error.problems
    if problems:
        raise InvalidInputError(problems)
    plans = {name: plan for stacks in clusters.values() for name, plan in plan_together(stacks).items()}
    if len(clusters) > 1:
        groups = "; ".join(" with ".join(stacks) for stacks in clusters.values())
        print(printable(f"note: grouped by kubernetes:context, as {groups}"), file=sys.stderr)
    return {name: plans[name] for name in names}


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

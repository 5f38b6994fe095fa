"""The command `up`."""

import argparse
import shlex
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

from pulumi_inference.automation.command import PulumiError
from pulumi_inference.automation.stack import PulumiStack, in_parallel
from pulumi_inference.cli.confirm import is_confirmed
from pulumi_inference.cli.curl import curl
from pulumi_inference.cli.preview import preview_all
from pulumi_inference.cli.pulumi_stacks import open_stacks
from pulumi_inference.facts.untyped import dig, mapping
from pulumi_inference.impact.planned_changes import differences, planned_changes
from pulumi_inference.reading.errors import InvalidInputError, LocatedError, printable
from pulumi_inference.reading.files import read_text


def _objections(
    stacks: Sequence[PulumiStack], options: argparse.Namespace, reviewed: list[str] | None
) -> list[str]:
    """Previews the stacks where that is needed, and returns the reasons not to update them."""
    if options.yes and reviewed is None and not options.fail_on_outage:
        return []
    outputs, is_fine = preview_all(stacks, [], options)
    if not is_fine:
        return [
            "the preview has failed, or shows an outage"
            if options.fail_on_outage
            else "the preview has failed"
        ]
    if reviewed is not None:
        pairs = zip(stacks, (planned_changes(output.document) for output in outputs), strict=True)
        if lines := [line for stack, changes in pairs for line in differences(stack.name, reviewed, changes)]:
            return [*lines, f"the changes are not those of {options.reviewed_plan}. Review them again"]
    if not (options.yes or is_confirmed(f"Update {', '.join(stack.name for stack in stacks)}?")):
        return ["the update was not confirmed"]
    return []


def _models_by_url(services: Any) -> dict[str, str]:
    # A secret among the inputs hides the outputs that follow from it.
    shown = (one for one in mapping(services).values() if isinstance(dig(one, "modelNames"), list))
    return {one["url"]: one["modelNames"][0] for one in shown if one.get("url") not in (None, "", "[secret]")}


def _update(stack: PulumiStack, *, is_alone: bool) -> dict[str, str] | None:
    """Returns the model's name by URL for each running service, or None if the update has failed."""
    prefix = "" if is_alone else f"{printable(stack.name)} | "

    def log(line: str) -> None:
        # One write, so that the lines of several stacks do not mix.
        (sys.stdout if is_alone else sys.stderr).write(f"{prefix}{line}\n")

    def log_error(line: str) -> None:
        sys.stderr.write(f"{prefix}{line}\n")

    try:
        result = stack.api.up(
            refresh=True, suppress_outputs=True, show_secrets=False, on_output=log, on_error=log_error
        )
    except PulumiError as error:
        if not error.is_logged:
            log_error(str(error))
        return None
    return _models_by_url(result.outputs["services"].value) if "services" in result.outputs else {}


def print_requests(_stack: str, models: dict[str, str]) -> None:
    for url, model in models.items():
        print(printable(curl(url, model)))


def run(options: argparse.Namespace) -> bool:
    """Updates all stacks at once. One that fails does not stop the others."""
    reviewed = read_text(options.reviewed_plan).splitlines() if options.reviewed_plan else None
    stacks, errors = open_stacks(options)
    if not (options.yes or sys.stdin.isatty()):
        message = "is required without a terminal on which to confirm the update. For make, set YES=1"
        raise InvalidInputError([LocatedError("--yes", "", message)])
    if errors := errors or _objections(stacks, options, reviewed):
        for error in errors:
            print(f"error: {printable(error)}", file=sys.stderr)
        print("No stack was updated.", file=sys.stderr)
        return False
    results = in_parallel(stacks, partial(_update, is_alone=len(stacks) == 1))
    for stack, models in zip(stacks, results, strict=True):
        failed = f"FAILED. For the cause: pulumi-inference status --stack {shlex.quote(stack.name)}"
        print("\n" + printable(f"{stack.name}: {failed if models is None else 'updated'}"))
        if models is not None:
            (options.after_update or print_requests)(stack.name, models)
    return None not in results

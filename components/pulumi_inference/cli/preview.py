"""The command `preview`."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from pulumi_inference.automation.stack import PreviewOutput, PulumiStack, in_parallel
from pulumi_inference.cli.pulumi_stacks import open_stacks
from pulumi_inference.impact.assess import assess
from pulumi_inference.impact.planned_changes import planned_changes
from pulumi_inference.impact.preview import Preview, preview_of
from pulumi_inference.impact.report import report
from pulumi_inference.reading.errors import InvalidInputError, LocatedError, printable, without_credentials


def _write(file: Path, text: str) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InvalidInputError(
            [LocatedError(str(file), "", f"cannot be written: {error.strerror}")]
        ) from None


def _preview_of(stack: PulumiStack, output: PreviewOutput) -> Preview:
    preview = preview_of(document := output.document)
    preview.stack = stack.name
    if not document or (output.has_failed and not document.get("changeSummary") and not preview.errors):
        preview.errors = [without_credentials(output.stderr) or "Pulumi ended before it printed a preview"]
    return preview


def preview_all(
    stacks: Sequence[PulumiStack], errors: list[str], options: argparse.Namespace, *flags: str
) -> tuple[list[PreviewOutput], bool]:
    """Prints one report for all stacks. Returns Pulumi's outputs, and whether all is well.

    :param errors: From checking the stacks together. They get a section of their own.
    """
    outputs = in_parallel(stacks, lambda stack: stack.preview("--show-sames", "--refresh", *flags))
    impacts = [assess(Preview(errors=errors))] if errors else []
    for stack, output in zip(stacks, outputs, strict=True):
        for line in output.stderr.splitlines():
            print(printable(f"{stack.name} | {line}"), file=sys.stderr)
        impacts.append(assess(_preview_of(stack, output)))
    # Each section but the last is followed by an empty line.
    max_bytes = (options.max_bytes + 1) // len(impacts) - 1
    sys.stdout.write("\n".join(report(impact, max_bytes) for impact in impacts))
    has_errors = any(output.has_failed for output in outputs) or any(one.preview.errors for one in impacts)
    return outputs, not (has_errors or (options.fail_on_outage and any(one.outages for one in impacts)))


def run(options: argparse.Namespace) -> bool:
    if options.save_plan:
        # An earlier plan must not pass for this one's, if the preview fails.
        _write(options.save_plan, "")
    try:
        stacks, errors = open_stacks(options)
    except InvalidInputError as error:
        # The report may be all that the reader of a pull request sees.
        sys.stdout.write(report(assess(Preview(errors=list(map(str, error.problems)))), options.max_bytes))
        raise
    flags = ["--expect-no-changes"] if options.expect_no_changes else []
    outputs, is_fine = preview_all(stacks, errors, options, *flags)
    if options.output_dir:
        for stack, output in zip(stacks, outputs, strict=True):
            name = f"preview.{stack.name.rpartition('/')[2]}.json" if len(stacks) > 1 else "preview.json"
            _write(options.output_dir / name, output.stdout)
    if options.save_plan and is_fine:
        changes = (line for output in outputs for line in planned_changes(output.document))
        _write(options.save_plan, "".join(f"{line}\n" for line in changes))
    return is_fine

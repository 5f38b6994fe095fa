"""The input that `render` and `check` are given: files, or a stack."""

import argparse
from pathlib import Path

from pulumi_inference.loading.inputs import Inputs, from_argument, load
from pulumi_inference.loading.services import Loaded
from pulumi_inference.loading.stack_file import read_stack
from pulumi_inference.reading.errors import LocatedError
from pulumi_inference.reading.files import read_mapping

STACKS = Path("stacks")


def load_arguments(options: argparse.Namespace, stack: str | None) -> Loaded:
    if stack:
        if options.files or options.namespace or options.settings:
            options.parser.error("--stack takes the place of files, --namespace and --settings")
        return load(read_stack(STACKS, stack))
    if not options.files:
        options.parser.error("give files, or --stack")
    problems: list[LocatedError] = []
    settings = (
        read_mapping(options.settings, problems) if options.settings else from_argument(None, "--settings")
    )
    files = [from_argument({"file": file}, file) for file in options.files]
    beside = options.settings.parent if options.settings else Path()
    return load(
        Inputs(files, from_argument(options.namespace, "--namespace"), settings, Path(), beside, problems)
    )

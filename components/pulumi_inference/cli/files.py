"""The input of `render` and `check` where it is given as files."""

import argparse
from pathlib import Path

from pulumi_inference.loading.inputs import Inputs, from_argument
from pulumi_inference.reading.errors import LocatedError
from pulumi_inference.reading.files import read_mapping


def file_inputs(options: argparse.Namespace) -> Inputs | None:
    """Returns None where `--stack` is given instead."""
    if options.stack:
        if options.files or options.namespace or options.settings:
            options.parser.error("--stack takes the place of files, --namespace and --settings")
        return None
    if not options.files:
        options.parser.error("give files, or --stack")
    problems: list[LocatedError] = []
    settings = (
        read_mapping(options.settings, problems) if options.settings else from_argument(None, "--settings")
    )
    files = [from_argument({"file": file}, file) for file in options.files]
    beside = options.settings.parent if options.settings else Path()
    return Inputs(files, from_argument(options.namespace, "--namespace"), settings, Path(), beside, problems)

"""The `pulumi-inference` command.

Each command is the module of its name. Its `run` takes the options, and returns whether it succeeded.
"""

import argparse
import os
import sys
from importlib import import_module
from typing import NoReturn

from pulumi_inference.cli.parser import build_parser
from pulumi_inference.cli.streams import text_stream
from pulumi_inference.cluster.address import ClusterError
from pulumi_inference.reading.errors import InvalidInputError, printable

SUCCESS, FAILURE, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130


def run(arguments: list[str] | None = None, **overrides: object) -> int:
    """Runs one command, and returns its exit status. `overrides` are options that no flag can give."""
    options = argparse.Namespace(**vars(build_parser().parse_args(arguments)) | overrides)
    try:
        # Imported only now, since imports are most of the time that a small `check` takes.
        return SUCCESS if import_module(f"{__name__}.{options.command}").run(options) else FAILURE
    except InvalidInputError as error:
        for problem in error.problems:
            print(f"error: {problem}", file=sys.stderr)
        return BAD_INPUT
    except ClusterError as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        return FAILURE
    except KeyboardInterrupt:
        print("error: interrupted", file=sys.stderr)
        return INTERRUPTED


def main() -> NoReturn:
    """The program's entry point."""
    # Pydantic would read the metadata of every installed package in search of plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    sys.stdout, sys.stderr = text_stream(sys.stdout), text_stream(sys.stderr)
    sys.exit(run())

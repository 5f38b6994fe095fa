"""Rewrites the tables of vLLM's flags, each from the real parser of its release."""

import json
import sys

from pulumi_inference.engines.vllm import releases, tables
from pulumi_inference.facts.images import Version, format_version
from tools.agreement.runner import table_lines
from tools.agreement.vllm_releases import run_program
from tools.installs import ToolError, say


def table_text(version: Version) -> str:
    return table_lines(json.loads(run_program("describe_flags", format_version(version))))


def main() -> None:
    for version in releases.WITH_TABLES:
        say(f"Asking vLLM {format_version(version)}")
        tables.file_of(version).write_text(table_text(version))


if __name__ == "__main__":
    try:
        main()
    except ToolError as failure:
        sys.exit(str(failure))

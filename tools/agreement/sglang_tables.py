"""Rewrites the tables of SGLang's flags, each from the real parser of its release."""

import json
import sys

from pulumi_inference.engines.sglang import releases, tables
from pulumi_inference.facts.images import Version, format_version
from tools.agreement.runner import run_with_pod_python, table_lines
from tools.installs import ToolError, say
from tools.serving.images import sglang


def ask_parser(version: Version, *arguments: str, text: str = "") -> str:
    return run_with_pod_python("sglang_parser", sglang.folders(format_version(version)), text, *arguments)


def table_text(version: Version) -> str:
    return table_lines(json.loads(ask_parser(version, "describe")))


if __name__ == "__main__":
    try:
        for release in releases.WITH_TABLES:
            say(f"Asking SGLang {format_version(release)}")
            tables.file_of(release).write_text(table_text(release))
    except ToolError as failure:
        sys.exit(str(failure))

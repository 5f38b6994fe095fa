"""The question before a command changes a cluster."""

import sys

from pulumi_inference.reading.errors import printable


def is_confirmed(question: str) -> bool:
    print(f"{printable(question)} Type yes: ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")

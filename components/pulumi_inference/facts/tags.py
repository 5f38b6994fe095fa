"""The id in front of a finding. Pulumi's log carries only text, so the impact report reads it back."""

import re

_TAG = re.compile(r"\[([\w-]+)\] ")


def tagged(id: str, text: str) -> str:
    return f"[{id}] {text}"


def id_in(line: str) -> str | None:
    """Returns the id of a finding, and None for a line that another program logged."""
    tag = _TAG.match(line)
    return tag[1] if tag else None

"""A preview's changes as lines of text, so that an update can be compared with the reviewed plan."""

import hashlib
import json
from typing import Any

from pulumi_inference.facts.untyped import mapping
from pulumi_inference.render.gitops import without_live_count

_CHANGES = ("create", "update", "replace", "delete", "import")


def planned_changes(preview: dict[str, Any]) -> list[str]:
    """Returns URN, operation and a digest for each. An object's content may hold what a log must not."""
    lines = []
    for step in (step for step in preview.get("steps", ()) if step["op"] in _CHANGES):
        content = json.dumps(without_live_count(mapping(step, "newState", "inputs")), sort_keys=True)
        lines.append(f"{step['urn']} {step['op']} {hashlib.sha256(content.encode()).hexdigest()[:16]}")
    return sorted(lines)


def differences(stack: str, reviewed: list[str], current: list[str]) -> list[str]:
    """Returns how a stack's changes differ from the reviewed ones, which may cover other stacks too.

    A stack without changes never differs, so an update can be run again after it has succeeded.
    """
    own = {line for line in reviewed if line.startswith(f"urn:pulumi:{stack.rpartition('/')[2]}::")}
    if not current:
        return []
    return [
        *(f"not reviewed: {line}" for line in current if line not in own),
        *(f"no longer planned: {line}" for line in sorted(own.difference(current))),
    ]

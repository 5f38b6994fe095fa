"""Prints a line for each change in preview.json, so that two previews can be compared with diff."""

import hashlib
import json
import sys
from pathlib import Path
from typing import Any

from pulumi_inference.facts.untyped import mapping
from pulumi_inference.render.gitops import without_live_count

_CHANGES = ("create", "update", "replace", "delete")


def planned_changes(preview: dict[str, Any]) -> list[str]:
    """A digest stands for each object's new content, which may hold what a log must not."""
    lines = []
    for step in (step for step in preview.get("steps", ()) if step["op"] in _CHANGES):
        content = json.dumps(without_live_count(mapping(step, "newState", "inputs")), sort_keys=True)
        lines.append(f"{step['urn']} {step['op']} {hashlib.sha256(content.encode()).hexdigest()[:16]}")
    return sorted(lines)


if __name__ == "__main__":
    for line in planned_changes(json.loads(Path(sys.argv[1]).read_bytes())):
        print(line)

"""Compares our objects with upstream's, field by field.

A table of deliberate differences maps the title of a row in the manual to a rule that recognises it.
"""

from pulumi_inference.reading.merge import MERGE_KEYS
from tests.support import ROOT

ORDERED = ("env", "containers", "initContainers")


def ends(path, *keys):
    return path[-len(keys) :] == keys


def differences(ours, theirs, path, server_defaults):
    """Yields the path and both values of each field that differs."""
    if ours == theirs or (ours is None and theirs in ({}, [], server_defaults.get(path[-1]))):
        return
    key = MERGE_KEYS.get(path[-1], "name")
    if isinstance(ours or theirs, list) and all(
        isinstance(item, dict) and key in item for item in (ours or []) + (theirs or [])
    ):
        ours, theirs = ({str(item[key]): item for item in items or ()} for items in (ours, theirs))
        if [name for name in ours if name in theirs] != [name for name in theirs if name in ours] and path[
            -1
        ] in ORDERED:
            yield (*path, "order"), list(ours), list(theirs)
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        ours, theirs = ({str(index): item for index, item in enumerate(items)} for items in (ours, theirs))
    elif path[-1] in ("annotations", "seccompProfile"):
        ours, theirs = ours or {}, theirs or {}
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for name in ours | theirs:
            yield from differences(ours.get(name), theirs.get(name), (*path, name), server_defaults)
    else:
        yield path, ours, theirs


def assert_only_deliberate(ours, theirs, deliberate, server_defaults=None):
    """Both are manifests by kind and name."""
    found = [
        difference
        for key in ours | theirs
        for difference in differences(ours.get(key), theirs.get(key), key, server_defaults or {})
    ]
    assert found, "our own labels alone differ, so the comparison is broken"
    unlisted = [str(one) for one in found if not any(rule(*one) for rule in deliberate.values())]
    assert not unlisted, "\n".join(unlisted)


def missing_from_manual(deliberate):
    page = (ROOT / "docs" / "differences.md").read_text()
    return [title for title in deliberate if page.count(f"| {title} |") != 1]

"""Reads the conditions in an object's status."""

from typing import Any

from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.untyped import dig, mappings


def condition(status: Any, name: str) -> Manifest:
    """Returns the condition of this type, or an empty one."""
    return next((entry for entry in mappings(dig(status, "conditions")) if entry.get("type") == name), {})


def is_true(status: Any, name: str) -> bool:
    return condition(status, name).get("status") == "True"


def is_false(status: Any, name: str) -> bool:
    """A condition that nobody has reported is neither true nor false."""
    return condition(status, name).get("status") == "False"

"""What the modules that judge a picker's config and flags give back."""

from typing import NamedTuple


class Objection(NamedTuple):
    """One thing that a picker refuses, or passes over."""

    reason: str
    """What is wrong, where, and the fix."""
    is_fatal: bool = True
    """False where the picker starts, and passes over what was written."""
    hides_routing: bool = False
    """Whether it leaves open which plugins and profiles there are, and so which pods get which requests."""

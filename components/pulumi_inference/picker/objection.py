"""What the modules that judge a picker's config and flags give back."""

from typing import NamedTuple


class Objection(NamedTuple):
    reason: str
    """What is wrong, where, and the fix."""
    is_fatal: bool = True
    """False where the picker starts, and passes over what was written."""

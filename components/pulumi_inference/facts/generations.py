"""The generations that the setting `defaults` names, and all that differs between them.

An upgrade of this package restarts no working pod, so a better default belongs to a new generation.
Code asks `Generation.includes`, and never compares the number. The manual's list is made from `Change`.
"""

from dataclasses import dataclass
from enum import Enum


class Change(Enum):
    """One difference: the first generation that has it, and its row in the manual."""

    NEWEST_IMAGES = (
        2,
        "The default images are KServe's newest: llm-d-cuda v0.9.0, picker and sidecar v0.10.0, and the "
        "latency predictors 0.9.0.",
    )
    NEW_ERRORS = (
        2,
        "The [checks](checks.md#all-checks) that generation 1 holds to warnings can give errors.",
    )

    def __init__(self, since: int, description: str) -> None:
        self.since = since
        self.description = description


@dataclass(frozen=True)
class Generation:
    """A set of defaults. It has the changes of all earlier generations too."""

    number: int

    def includes(self, change: Change) -> bool:
        return self.number >= change.since


FIRST = Generation(1)
NEWEST = Generation(max(change.since for change in Change))
NEWER_DEFAULTS_EXIST = (
    f"newer defaults exist. Set `defaults: {NEWEST.number}` in the settings to take them, which rolls "
    f"every pod, or `defaults: {FIRST.number}` to keep these"
)

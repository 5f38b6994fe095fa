"""What a check is."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Literal, NamedTuple

from pulumi_inference.checks.stack import Stack
from pulumi_inference.reading.errors import FieldPath
from pulumi_inference.render.rendered import Rendered

Severity = Literal["error", "warning"]


@dataclass(frozen=True)
class Violation:
    """What a rule found in one service: the field, and a message."""

    field: FieldPath
    """Its path in the service's document, such as `("spec", "replicas")`."""
    message: str
    """What would happen, and the fix."""
    _: KW_ONLY
    uncertain: bool = False
    """It may not happen, so it is no more than a warning."""


class Unchecked(NamedTuple):
    """What a rule gives in place of a verdict, where it lacks facts."""

    setting: str
    """The setting that would supply them."""


Rule = Callable[[Rendered, Stack], Iterable[Violation | Unchecked]]


class Check(NamedTuple):
    """A rule, with what the manual and the waivers know it by."""

    id: str
    severity: Severity
    summary: str
    rule: Rule


CHECKS: dict[str, Check] = {}


def check(id: str, severity: Severity) -> Callable[[Rule], Rule]:
    """Registers a rule. Its docstring becomes its row in the manual."""

    def register(rule: Rule) -> Rule:
        CHECKS[id] = Check(id, severity, " ".join((rule.__doc__ or "").split()), rule)
        return rule

    return register


COUNT_LOST, KIND_MISSING = "count-lost", "kind-missing"
PREVIEW_WARNINGS = (COUNT_LOST, KIND_MISSING)
"""The ids of findings that only a preview or an update can give. They are waived like those of the checks."""

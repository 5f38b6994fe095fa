"""What a check is."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from pulumi_inference.checks.stack import Stack
from pulumi_inference.facts.generations import Change
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.spec.problems import FieldPath, Problem

Severity = Literal["error", "warning"]


class Hit(NamedTuple):
    field: FieldPath | Problem
    """A path in the service, or a place that is already traced to its file."""
    message: str
    """What would happen, and the fix."""
    doubt: bool = False
    """It may not happen, so it is no more than a warning."""


Rule = Callable[[Rendered, Stack], Iterable[Hit]]


class Check(NamedTuple):
    id: str
    severity: Severity
    summary: str
    rule: Rule
    errors_need: Change | None
    """Without this change in the chosen defaults, the check gives warnings at most."""


CHECKS: dict[str, Check] = {}


def check(id: str, severity: Severity, *, errors_need: Change | None = None) -> Callable[[Rule], Rule]:
    """Registers a rule. Its docstring becomes its row in the manual."""

    def register(rule: Rule) -> Rule:
        CHECKS[id] = Check(id, severity, " ".join((rule.__doc__ or "").split()), rule, errors_need)
        return rule

    return register

"""Runs every check on every service, and applies waivers."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from pulumi_inference.checks import (  # noqa: F401  Importing a module registers its checks.
    ascend,
    capacity,
    disaggregation,
    ignored,
    layout,
    model,
    probes,
    references,
    routing,
    scaling,
    volumes,
)
from pulumi_inference.checks.registry import CHECKS, Check, Severity
from pulumi_inference.checks.stack import Stack
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.spec.loaded import Loaded
from pulumi_inference.spec.problems import Problem, Remark, printable


class Finding(NamedTuple):
    id: str
    severity: Severity
    service: str
    """Its name, with the namespace where the name alone is ambiguous; empty for a file as a whole."""
    problem: Problem
    owner: Rendered | None

    def __str__(self) -> str:
        about = f"{printable(self.service)}: " if self.service else ""
        return f"[{self.id}] {about}{self.problem}"


def _findings(check: Check, rendered: Rendered, stack: Stack) -> Iterator[tuple[Severity, Problem]]:
    locate = rendered.service.locate
    for field, message, doubt in check.rule(rendered, stack):
        problem = (
            field._replace(message=message) if isinstance(field, Problem) else locate(Remark(field, message))
        )
        yield "warning" if doubt or stack.settings.errors_as_warnings else check.severity, problem


def run_checks(loaded: Loaded, services: list[Rendered], only: Collection[str] = CHECKS) -> list[Finding]:
    stack = Stack(loaded.settings, services)
    findings = [Finding(ignored.NO_EFFECT, "warning", "", note, None) for note in loaded.notes]
    namespaces = Counter(name for name, _ in {(r.service.name, r.service.namespace) for r in services})
    checks = [CHECKS[id] for id in sorted(only)]
    for rendered in services:
        service = rendered.service
        name = service.key if namespaces[service.name] > 1 else service.name
        waived = {id for id, waiver in service.waivers.items() if waiver.message.strip()}
        for check in () if service.stopped else checks:
            if check.id not in waived:
                found = dict.fromkeys(_findings(check, rendered, stack))
                findings += (
                    Finding(check.id, severity, name, problem, rendered) for severity, problem in found
                )
    return sorted(findings, key=lambda finding: finding.severity != "error")

"""Runs every check on every service, and applies waivers."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from pulumi_inference.checks import (  # noqa: F401  Importing a module registers its checks.
    ascend,
    capacity,
    disaggregation,
    engine,
    ignored,
    layout,
    memory,
    model,
    picker,
    picker_startup,
    probes,
    references,
    routing,
    scaling,
    sidecar,
    volumes,
)
from pulumi_inference.checks.registry import CHECKS, Check, Hit, Severity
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


def _located(hit: Hit, check: Check, rendered: Rendered, stack: Stack) -> tuple[Severity, Problem]:
    field, message, doubt = hit
    is_too_new = check.errors_need is not None and not stack.settings.includes(check.errors_need)
    is_lenient = doubt or is_too_new or stack.settings.errors_as_warnings
    severity: Severity = "warning" if is_lenient else check.severity
    if isinstance(field, Problem):
        return severity, field._replace(message=message)
    return severity, rendered.service.locate(Remark(field, message))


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
            if check.id not in waived and (hits := list(check.rule(rendered, stack))):
                found = dict.fromkeys(_located(hit, check, rendered, stack) for hit in hits)
                findings += (
                    Finding(check.id, severity, name, problem, rendered) for severity, problem in found
                )
    return sorted(findings, key=lambda finding: finding.severity != "error")

"""Runs every check on every service, and applies waivers."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from pulumi_inference.checks import (  # noqa: F401  Importing a module registers its checks.
    ascend,
    assumed,
    capacity,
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
from pulumi_inference.checks.api import CHECKS, Check, Severity, Violation
from pulumi_inference.checks.stack import Stack
from pulumi_inference.engines.vllm import rules  # noqa: F401
from pulumi_inference.facts import tags
from pulumi_inference.loading.services import Loaded
from pulumi_inference.reading.errors import FieldError, LocatedError, printable
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.spec.settings import Settings


class Finding(NamedTuple):
    """A violation, traced to its file and given its final severity."""

    id: str
    severity: Severity
    service: str
    """Its name, with the namespace where the name alone is ambiguous; empty for a file as a whole."""
    problem: LocatedError
    owner: Rendered | None

    def __str__(self) -> str:
        about = f"{printable(self.service)}: " if self.service else ""
        return tags.tagged(self.id, f"{about}{self.problem}")


def _severity(violation: Violation, check: Check, settings: Settings) -> Severity:
    is_too_new = not all(map(settings.includes, filter(None, (check.errors_need, violation.errors_need))))
    return "warning" if violation.uncertain or is_too_new or settings.errors_as_warnings else check.severity


def _run_check(check: Check, rendered: Rendered, stack: Stack) -> Iterator[tuple[Severity, LocatedError]]:
    if check.id == ignored.NO_EFFECT:
        # Loading has traced its notes already, some of them to other files than the service's.
        yield from (("warning", note) for note in rendered.service.notes)
    for violation in check.rule(rendered, stack):
        problem = rendered.service.locate(FieldError(violation.field, violation.message))
        yield _severity(violation, check, stack.settings), problem


def run_checks(loaded: Loaded, services: list[Rendered], only: Collection[str] = CHECKS) -> list[Finding]:
    """Returns the findings of the checks with these ids, errors first."""
    stack = Stack(loaded.settings, services)
    findings = [Finding(ignored.NO_EFFECT, "warning", "", note, None) for note in loaded.notes]
    identities = {(rendered.service.name, rendered.service.namespace) for rendered in services}
    namespace_counts = Counter(name for name, _ in identities)
    checks = [CHECKS[id] for id in sorted(only)]
    for rendered in services:
        service = rendered.service
        if service.stopped:
            continue
        name = service.key if namespace_counts[service.name] > 1 else service.name
        for check in checks:
            if not service.waives(check.id):
                for severity, problem in dict.fromkeys(_run_check(check, rendered, stack)):
                    findings.append(Finding(check.id, severity, name, problem, rendered))
    return sorted(findings, key=lambda finding: finding.severity != "error")

"""Runs every check on every service, and applies waivers."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from pulumi_inference.ascend import checks as ascend  # noqa: F401
from pulumi_inference.checks import (  # noqa: F401  Importing a module registers its checks.
    adopted,
    assumed,
    capacity,
    containers,
    downloads,
    engine,
    facts,
    ignored,
    keda,
    layout,
    memory,
    misread_flags,
    model,
    picker,
    picker_startup,
    probes,
    references,
    routing,
    scaling,
    sglang,
    sidecar,
    vllm,
    volumes,
)
from pulumi_inference.checks.api import CHECKS, Check, Severity, Unchecked, Violation
from pulumi_inference.checks.stack import Neighbour, Stack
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

    @property
    def identity(self) -> tuple[str, ...]:
        """What stays the same when more facts change only the figures in its message."""
        return self.id, self.severity, self.service, self.problem.where, self.problem.path

    def __str__(self) -> str:
        about = f"{printable(self.service)}: " if self.service else ""
        return tags.tagged(self.id, f"{about}{self.problem}")


def _severity(violation: Violation, check: Check, settings: Settings) -> Severity:
    return "warning" if violation.uncertain or settings.errors_as_warnings else check.severity


class Verdict(NamedTuple):
    """What the checks made of a stack."""

    findings: list[Finding]
    """Errors first."""
    notices: list[str]
    """Stated facts that nothing used."""
    unchecked: list[str]


def _own_checks(loaded: Loaded) -> dict[str, Check]:
    if not loaded.settings.checks:
        return {}
    from pulumi_inference.checks.own import load_own_checks

    return load_own_checks(loaded)


def _located(
    check: Check, violations: list[Violation], rendered: Rendered, settings: Settings
) -> Iterator[tuple[Severity, LocatedError]]:
    if check.id == ignored.NO_EFFECT:
        # Loading has traced its notes already, some of them to other files than the service's.
        yield from (("warning", note) for note in rendered.service.notes)
    for violation in violations:
        problem = rendered.service.locate(FieldError(violation.field, violation.message))
        yield _severity(violation, check, settings), problem


def further_findings(known: list[Finding], with_more_facts: list[Finding]) -> list[Finding]:
    """Returns those that only more facts have shown."""
    seen = {one.identity for one in known}
    return [one for one in with_more_facts if one.identity not in seen]


def run_checks(
    loaded: Loaded,
    services: list[Rendered],
    only: Collection[str] | None = None,
    neighbours: Sequence[Neighbour] = (),
) -> Verdict:
    """Runs our checks and the organisation's own, or only those of ours with these ids."""
    checks = CHECKS | _own_checks(loaded) if only is None else {id: CHECKS[id] for id in only}
    stack = Stack(loaded.settings, services, checks.keys(), neighbours)
    unmatched, unused = facts.unmatched(loaded, services)
    findings = [Finding(ignored.NO_EFFECT, "warning", "", note, None) for note in (*loaded.notes, *unmatched)]
    gaps = facts.Gaps()
    identities = {(rendered.service.name, rendered.service.namespace) for rendered in services}
    namespace_counts = Counter(name for name, _ in identities)
    in_order = [checks[id] for id in sorted(checks)]
    for rendered in services:
        service = rendered.service
        if service.stopped:
            continue
        name = service.key if namespace_counts[service.name] > 1 else service.name
        for check in in_order:
            if service.waivers and service.waives(check.id):
                continue
            violations = []
            for result in check.rule(rendered, stack):
                if isinstance(result, Unchecked):
                    gaps.add(result.setting, check.id, name)
                else:
                    violations.append(result)
            if violations or check.id == ignored.NO_EFFECT:
                for severity, problem in dict.fromkeys(_located(check, violations, rendered, stack.settings)):
                    findings.append(Finding(check.id, severity, name, problem, rendered))
    findings.sort(key=lambda finding: finding.severity != "error")
    return Verdict(findings, list(map(str, unused)), list(gaps.lines()))

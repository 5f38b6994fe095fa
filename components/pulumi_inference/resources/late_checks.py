"""Runs the checks once more when the Outputs among the arguments are known, before any child changes."""

from collections.abc import Awaitable, Callable

from pulumi_inference.checks.run import Finding, further_findings
from pulumi_inference.plan import Plan
from pulumi_inference.reading.errors import InvalidInputError

INVALID_OUTPUT = "invalid-output"


async def with_late_findings(
    plan: Plan, plan_with_values: Callable[[], Awaitable[Plan]], *, are_all_known: bool
) -> Plan:
    """Returns the plan for the report. Its manifests stay those with placeholders, as in a first preview."""
    try:
        late = await plan_with_values()
    except InvalidInputError as error:
        faults = [Finding(INVALID_OUTPUT, "error", "", problem, None) for problem in error.problems]
        return plan._replace(findings=[*faults, *plan.findings])
    owners = dict(zip(late.services, plan.services, strict=True))
    further = [
        finding._replace(owner=finding.owner and owners[finding.owner])
        for finding in further_findings(plan.findings, late.findings)
    ]
    notices = [] if are_all_known else ["some Outputs are not known yet, so the update runs the checks again"]
    return plan._replace(
        findings=[*further, *plan.findings], unchecked=late.unchecked, notices=[*plan.notices, *notices]
    )

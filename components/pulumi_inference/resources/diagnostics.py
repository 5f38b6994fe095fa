"""Shows findings in Pulumi's output, each on its service."""

from collections.abc import Callable
from functools import cache

import pulumi

from pulumi_inference.loading.services import Service
from pulumi_inference.plan import Plan
from pulumi_inference.reading.placeholders import PATTERN
from pulumi_inference.resources import sdk


@cache
def _say_once(notice: str) -> None:
    """Logs a notice once, however many components a program has."""
    pulumi.log.info(notice)


def report(
    plan: Plan, urn_of: Callable[[Service], pulumi.Output[str]], *, has_namespaces: bool = False
) -> None:
    """Logs the plan's notices and findings. Raises RunError where one is an error.

    :param has_namespaces: Whether namespaces were registered before the checks could run.
    """
    for notice in (*plan.notices, *plan.unchecked):
        _say_once(PATTERN.sub("<output>", notice))
    for finding in plan.findings:
        owner = sdk.resource_with_urn(urn_of(finding.owner.service)) if finding.owner else None
        log = pulumi.log.error if finding.severity == "error" else pulumi.log.warn
        log(PATTERN.sub("<output>", str(finding)), owner)
    if failed := dict.fromkeys(f"{one.id} on {one.service or one.problem.where}" for one in plan.errors):
        outcome = "only namespaces may have changed" if has_namespaces else "nothing was changed"
        raise pulumi.RunError(f"checks failed, so {outcome}: {', '.join(failed)}")

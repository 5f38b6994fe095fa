"""The one way through: load, render, check. The command line and the components both call it."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from pulumi_inference.checks.run import Finding, further_findings, run_checks
from pulumi_inference.checks.stack import Neighbour
from pulumi_inference.loading.services import Loaded
from pulumi_inference.render import adopted
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.render.service import render_all


class Plan(NamedTuple):
    """A stack's services, rendered and checked."""

    loaded: Loaded
    services: list[Rendered]
    findings: list[Finding]
    notices: list[str]
    """What the user should know, and that is no finding."""
    unchecked: list[str]
    """A line for each setting whose facts a check lacked."""

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def new_namespaces(self) -> list[dict[str, Any]]:
        """The Namespace objects that the settings ask for."""
        wanted = {service.namespace for service in self.loaded.services} - {"default"}
        names = sorted(wanted) if self.loaded.settings.create_namespace else []
        return [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}} for name in names]


def make_plan(
    loaded: Loaded, only: Collection[str] | None = None, neighbours: Sequence[Neighbour] = ()
) -> Plan:
    """Renders the services, and runs all checks, or only those with these ids."""
    services = render_all(loaded)
    adoptions = [(one, one.service.adoption) for one in services if one.service.adoption]
    for rendered, adoption in adoptions:
        adopted.prepare(rendered, adoption, loaded)
    # The checks judge the pods that the stack describes, and not those that adopt has kept.
    verdict = run_checks(loaded, services, only, neighbours)
    for rendered, adoption in adoptions:
        adopted.keep(rendered, adoption, loaded)
    kept = [line for rendered, adoption in adoptions for line in adopted.notices(rendered, adoption, loaded)]
    is_monitored = loaded.settings.prometheus.pod_monitors or loaded.settings.prometheus.alerts
    unmonitored = [
        f"{rendered.service.key} runs on Ascend, where podMonitors and alerts have no effect"
        for rendered in services
        if is_monitored and rendered.ascend
    ]
    return Plan(
        loaded,
        services,
        verdict.findings,
        [*unmonitored, *kept, *map(str, loaded.passed_over), *verdict.notices],
        verdict.unchecked,
    )


def plan_together(stacks: Mapping[str, Loaded]) -> dict[str, Plan]:
    """Plans the stacks of one cluster, each with the others' names, routes, pools and budgets in view."""
    alone = {name: make_plan(loaded) for name, loaded in stacks.items()}
    if len(alone) == 1:
        return alone
    plans = {}
    for name, loaded in stacks.items():
        others = [
            Neighbour(other, plan.loaded.settings, plan.services)
            for other, plan in alone.items()
            if other != name
        ]
        plan = make_plan(loaded, neighbours=others)
        further = further_findings(alone[name].findings, plan.findings)
        # A neighbour can also settle a doubt, such as about a backend that it creates.
        known = {one.identity for one in alone[name].findings}
        kept = [one for one in plan.findings if one.identity in known]
        plans[name] = plan._replace(findings=sorted(further + kept, key=lambda one: one.severity != "error"))
    return plans

"""Runs every examination, and prints the verdicts with the settings that the cluster implies."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import yaml

from pulumi_inference.cluster import gateway
from pulumi_inference.cluster.client import ApiError, Kube
from pulumi_inference.cluster.doctor.kinds import examine_kinds
from pulumi_inference.cluster.doctor.nodes import examine_accelerators, node_pools
from pulumi_inference.cluster.doctor.references import examine_gateways, examine_references
from pulumi_inference.cluster.doctor.rights import examine_rights
from pulumi_inference.cluster.doctor.verdict import Verdict, warning
from pulumi_inference.cluster.kinds import GATEWAY
from pulumi_inference.facts.kinds import CLAIM
from pulumi_inference.facts.untyped import dig
from pulumi_inference.plan import Plan
from pulumi_inference.reading.errors import printable
from pulumi_inference.render.context import drop_empty

_EXAMINATIONS = {
    "the kinds": examine_kinds,
    "the gateways": examine_gateways,
    "Secrets, claims and accounts": examine_references,
    "your rights": examine_rights,
    "the accelerators": examine_accelerators,
}


def examine(kube: Kube, plan: Plan) -> Iterator[Verdict]:
    for subject, examination in _EXAMINATIONS.items():
        try:
            yield from examination(kube, plan)
        except ApiError as refusal:
            if refusal.status != 403:
                raise
            yield warning(f"{subject} could not be examined: {refusal}")


def found_settings(kube: Kube, plan: Plan) -> dict[str, Any]:
    """Returns what the cluster says of itself, in the form of `inference:settings`."""
    pools: list[dict[str, Any]] = []
    with suppress(ApiError):  # `examine` has said why.
        pools = node_pools(kube, plan)
    claims = {
        f"{rendered.namespace}/{name}": {"accessModes": modes}
        for rendered in plan.services
        for name in sorted(rendered.claim_names)
        if (modes := dig(kube.get_if_allowed(CLAIM, rendered.namespace, name), "spec", "accessModes"))
    }
    default, at_gateway = plan.loaded.settings.gateway, {}
    if live := kube.get_if_allowed(GATEWAY, default.namespace, default.name):
        origin = gateway.origin_at(live, gateway.Entrance(default.namespace, default.name, "", ()))
        at_gateway = default.dump_fields("name", "namespace") | {
            "className": live["spec"]["gatewayClassName"],
            "url": default.url or origin,
        }
    cluster = drop_empty({"nodePools": pools, "claims": claims})
    return drop_empty({"gateway": drop_empty(at_gateway), "cluster": cluster})


def print_report(kube: Kube, plan: Plan) -> list[Verdict]:
    verdicts = []
    for verdict in examine(kube, plan):
        print(printable(f"{verdict.level}: {verdict.text}"), flush=True)
        verdicts.append(verdict)
    if settings := found_settings(kube, plan):
        print("\n# For inference:settings. Raise `nodes` where a pool can grow.")
        print(yaml.safe_dump(settings, sort_keys=False, default_flow_style=None, width=110), end="")
    return verdicts

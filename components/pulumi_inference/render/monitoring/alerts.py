"""The PrometheusRule of a service: the few things that deserve a page.

The series that start with `kube_` are those of https://github.com/kubernetes/kube-state-metrics/tree/v2.18.0/docs/metrics/workload.
"""

from collections.abc import Iterator
from typing import NamedTuple

from pulumi_inference.facts import defaults, kinds, labels, names
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.roles import Role
from pulumi_inference.render.autoscaler import queries
from pulumi_inference.render.context import KServeContext
from pulumi_inference.render.model_server import ModelServer
from pulumi_inference.render.rendered import OWN

_SLOW_FIRST_TOKEN_SECONDS = 10
_MOST_ERRORS = 0.05
_WAITING_FOR_EACH_REPLICA = 5


class _Alert(NamedTuple):
    """One rule, about one workload."""

    name: str
    query: str
    seconds: int
    """How long the query must hold before the alert fires."""
    summary: str


class _Counts(NamedTuple):
    """Queries for a workload's counts of replicas."""

    wanted: str
    ready: str
    is_stuck: str


def _counts(workload: Manifest) -> _Counts:
    namespace, name = (queries.quoted(workload["metadata"][key]) for key in ("namespace", "name"))
    if workload["kind"] == kinds.DEPLOYMENT.kind:
        one = f"namespace={namespace},deployment={name}"
        return _Counts(
            f"max(kube_deployment_spec_replicas{{{one}}})",
            f"max(kube_deployment_status_replicas_available{{{one}}})",
            f'max(kube_deployment_status_condition{{{one},condition="Progressing",status="false"}}) == 1',
        )
    # A LeaderWorkerSet keeps its leaders in a StatefulSet of its own name.
    one = f"namespace={namespace},statefulset={name}"
    wanted = f"max(kube_statefulset_replicas{{{one}}})"
    updated = f"kube_statefulset_status_replicas_updated{{{one}}}"
    ready = f"max(kube_statefulset_status_replicas_ready{{{one}}})"
    return _Counts(wanted, ready, f"max({updated}) < {wanted} and max(changes({updated}[2m])) == 0")


def _about_replicas(workload: Manifest, start_seconds: int, *, sleeps: bool = False) -> Iterator[_Alert]:
    counts = _counts(workload)
    # Waking from zero takes as long as the model takes to load.
    for_seconds = start_seconds if sleeps else 120
    yield _Alert(
        "InferenceNoReadyReplica",
        f"{counts.ready} == 0 and {counts.wanted} > 0",
        for_seconds,
        "has no ready replica",
    )
    # A Deployment has waited for its own progress deadline already.
    for_seconds = 60 if workload["kind"] == kinds.DEPLOYMENT.kind else start_seconds
    yield _Alert(
        "InferenceRolloutStuck", counts.is_stuck, for_seconds, "has a rollout that makes no progress"
    )


def _about_requests(ctx: KServeContext, server: ModelServer) -> Iterator[_Alert]:
    metrics, pods = server.engine.metrics, queries.pods_of(server.manifest)
    failed = f'{pods.removesuffix("}")},{metrics.status_label}=~"5.."}}'
    errors, total = (f"sum(rate({metrics.http_requests}{selector}[5m]))" for selector in (failed, pods))
    yield _Alert(
        "InferenceErrors",
        f"{errors} / {total} > {_MOST_ERRORS}",
        300,
        f"fails over {_MOST_ERRORS:.0%} of its requests",
    )
    if server.role is not Role.PREFILL:
        limit = ctx.settings.prometheus.slow_first_token_seconds or _SLOW_FIRST_TOKEN_SECONDS
        buckets = f"sum by (le) (rate({metrics.time_to_first_token}_bucket{pods}[5m]))"
        yield _Alert(
            "InferenceSlowFirstToken",
            f"histogram_quantile(0.95, {buckets}) > {limit:g}",
            600,
            f"takes over {limit:g} s to the first token for more than 5% of its requests",
        )
    wanted = _counts(server.manifest).wanted
    depth = (
        server.scaling and server.scaling.keda and server.scaling.keda.queue_depth
    ) or _WAITING_FOR_EACH_REPLICA
    yield _Alert(
        "InferenceQueueAtMaximumScale",
        f"{queries.queue_depth(metrics, pods)} > {depth:g} * {wanted} and {wanted} >= {server.highest}",
        600,
        f"has over {depth:g} waiting requests for each replica, and cannot scale further",
    )


def _rule(ctx: KServeContext, workload: Manifest, alert: _Alert) -> Manifest:
    side = workload["metadata"]["labels"][labels.SIDE]
    return {
        "alert": alert.name,
        "expr": alert.query,
        "for": f"{alert.seconds}s",
        "labels": {"severity": "critical", "namespace": ctx.namespace, "service": ctx.name, "side": side},
        "annotations": {
            "summary": f"The {side} workload of {ctx.namespace}/{ctx.name} {alert.summary}.",
            "description": "`pulumi-inference status` names the cause and the next step.",
        },
    }


def add_alerts(ctx: KServeContext) -> None:
    rules = []
    for workload in ctx.rendered.of_kind(*kinds.WORKLOADS):
        if server := ctx.rendered.server_of(workload):
            start_seconds = defaults.start_seconds(server.leader.main)
            alerts = [
                *_about_replicas(workload, start_seconds, sleeps=server.sleeps),
                *_about_requests(ctx, server),
            ]
        else:
            alerts = [*_about_replicas(workload, defaults.STARTUP_SECONDS)]
        rules += [_rule(ctx, workload, alert) for alert in alerts]
    rule_labels = ctx.base_labels() | ctx.settings.prometheus.pod_monitor_labels
    body = {"spec": {"groups": [{"name": ctx.child(names.ALERTS), "rules": rules}]}}
    ctx.add(OWN, kinds.PROMETHEUS_RULE, names.ALERTS, rule_labels, body)

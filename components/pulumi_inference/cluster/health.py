"""Whether a service is healthy: its roles, its autoscalers, its route and its pool."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum

from pulumi_inference.ascend import motor
from pulumi_inference.ascend.cluster import sets
from pulumi_inference.cluster import downloads, gateway
from pulumi_inference.cluster.causes import Cause, causes_of, joined
from pulumi_inference.cluster.client import Kube
from pulumi_inference.cluster.conditions import condition, is_false, is_true
from pulumi_inference.cluster.kinds import GATEWAY
from pulumi_inference.cluster.rollout import Progress, diagnose
from pulumi_inference.facts import kinds, labels, workloads
from pulumi_inference.facts.kinds import Manifest, Trait
from pulumi_inference.facts.untyped import dig, mapping, mappings
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.spec.settings import Settings

_NOT_FOUND = Cause("NotFound", "the cluster has no such object", "run pulumi up.")


class State(StrEnum):
    """The verdicts, from the best to the worst. A service has the worst of its parts'."""

    STOPPED = "stopped"
    HEALTHY = "healthy"
    ASLEEP = "asleep"
    UNCONFIRMED = "unconfirmed"
    """The controller of an object has said nothing about it."""
    PROGRESSING = "progressing"
    STUCK = "stuck"
    UNHEALTHY = "unhealthy"

    @property
    def needs_attention(self) -> bool:
        return self in (State.STUCK, State.UNHEALTHY)


@dataclass(frozen=True)
class Part:
    """One object of a service, or one role of a set."""

    role: str
    """Such as decode, picker, autoscaler or route."""
    kind: str
    name: str
    state: State
    summary: str
    causes: list[Cause] = field(default_factory=list)
    progress: Progress | None = None
    """Set for a part that runs pods."""


@dataclass(frozen=True)
class Health:
    """All that `status` says of one service."""

    service: str
    url: str
    parts: list[Part]

    @property
    def state(self) -> State:
        return max((part.state for part in self.parts), key=list(State).index, default=State.STOPPED)


def role_of(rendered: Rendered, workload: Manifest) -> str:
    side = str(workload["metadata"]["labels"][labels.SIDE])
    return "decode" if side == "main" and rendered.prefill else side


def _live(kube: Kube, manifest: Manifest) -> Manifest | None:
    metadata = manifest["metadata"]
    live: Manifest | None = kube.get(kinds.kind_of(manifest), metadata["namespace"], metadata["name"])
    return live


def _part(role: str, manifest: Manifest, state: State, summary: str, *causes: Cause) -> Part:
    return Part(role, manifest["kind"], manifest["metadata"]["name"], state, summary, list(causes))


def _state(progress: Progress, causes: list[Cause]) -> State:
    if not progress.ready:
        return State.UNHEALTHY
    if any(cause.is_fault for cause in causes):
        return State.STUCK if progress.has_old_replicas else State.UNHEALTHY
    return State.PROGRESSING


def _of_workload(kube: Kube, rendered: Rendered, manifest: Manifest, live: Manifest) -> Part:
    progress, server = Progress.of(live), rendered.server_of(manifest)
    needed = 1 if workloads.elects_a_leader(manifest) else progress.wanted
    state, causes = State.HEALTHY, []
    if not progress.is_complete(needed):
        causes = diagnose(kube, live).causes
        state = _state(progress, causes)
        # A request waits at the picker while its service wakes.
        if server and server.sleeps and not any(cause.is_fault for cause in causes):
            state = State.PROGRESSING
    elif not progress.wanted and server and (server.sleeps or not server.highest):
        state = State.ASLEEP
    elif not progress.wanted:
        state = State.UNHEALTHY
        causes = [
            Cause("ScaledToZero", "someone has scaled it to zero", "scale it up, or state its replicas.")
        ]
    name = manifest["metadata"]["name"]
    return Part(role_of(rendered, manifest), manifest["kind"], name, state, str(progress), causes, progress)


def _failures(status: Manifest, names: tuple[str, ...], step: str) -> list[Cause]:
    failed = (condition(status, name) for name in names if is_false(status, name))
    return [Cause(one.get("reason") or one["type"], one.get("message", ""), step) for one in failed]


def _of_autoscaler(live: Manifest) -> Part:
    status, spec = mapping(live, "status"), live["spec"]
    lowest, highest = (spec.get(f"{end}Replicas", spec.get(f"{end}ReplicaCount")) for end in ("min", "max"))
    summary = f"keeps {spec['scaleTargetRef']['name']} between {lowest} and {highest}"
    if not status.get("conditions"):
        return _part("autoscaler", live, State.UNCONFIRMED, f"{summary}; its controller has not reported")
    step = "check that Prometheus scrapes the pods, and that the autoscaler reaches it."
    causes = _failures(status, ("AbleToScale", "ScalingActive", "Ready"), step)
    if is_true(status, "Fallback"):
        causes.append(Cause("Fallback", condition(status, "Fallback").get("message", ""), step))
    if "desiredReplicas" in status:
        summary += f", wants {status['desiredReplicas']}"
    if is_true(status, "Paused"):
        summary += ", paused"
    elif is_false(status, "Active"):
        summary += ", idle"
    return _part("autoscaler", live, State.UNHEALTHY if causes else State.HEALTHY, summary, *causes)


def _of_route_or_pool(live: Manifest, missing_gateways: list[gateway.Entrance]) -> Part:
    role = "route" if live["kind"] == kinds.HTTP_ROUTE.kind else "pool"
    # An InferencePool of the older group has `parent`, and a made-up one until a gateway reports.
    parents = mappings(dig(live, "status", "parents") or dig(live, "status", "parent"))
    step = "check the Gateway's listeners and allowedRoutes, and that it supports InferencePools."
    causes = [cause for parent in parents for cause in _failures(parent, ("Accepted", "ResolvedRefs"), step)]
    if role == "route":
        causes += [
            Cause(
                "NoMatchingParent",
                f"there is no Gateway {one.namespace}/{one.name}",
                "create it, or name another.",
            )
            for one in missing_gateways
        ]
    if causes:
        return _part(role, live, State.UNHEALTHY, "not accepted", *joined(causes))
    if any(is_true(parent, "Accepted") for parent in parents):
        return _part(role, live, State.HEALTHY, "accepted")
    return _part(role, live, State.UNCONFIRMED, "no gateway has reported on it")


def roles_of_set(kube: Kube, live: Manifest) -> Iterator[Part]:
    """Counts the instances of each role, and says why some are not ready."""
    instances, name = sets.instances_of(kube, live), live["metadata"]["name"]
    for role in (role for role in sets.roles_of(live).values() if role["replicas"]):
        existing = instances[role["name"]]
        waiting = [one for one in existing if not one.is_ready]
        wanted = max(len(existing), 1) if "scalingPolicy" in role else role["replicas"]
        progress = Progress(wanted, len(existing), len(existing), len(existing) - len(waiting), True)
        starting = [one for one in waiting if one.is_scheduled]
        if starting and sets.rollout_of(live) == motor.Rollout.ONE_AT_A_TIME:
            # The others wait for their turn.
            waiting = starting
        causes = joined(cause for one in waiting for pod in one.pods for cause in causes_of(kube, pod))
        state = State.HEALTHY if progress.is_complete(wanted) else _state(progress, causes)
        yield Part(role["name"], live["kind"], name, state, str(progress), causes, progress)


def _of_set(kube: Kube, rendered: Rendered, live: Manifest) -> list[Part]:
    if live.get("status"):
        return list(roles_of_set(kube, live))
    summary = "no operator has reported on it"
    if not rendered.service.waits:
        return [_part("set", live, State.UNCONFIRMED, summary)]
    cause = Cause("NoStatus", summary, f"install {kinds.INFER_SERVICE_SET.provided_by}, or read its log.")
    return [_part("set", live, State.UNHEALTHY, "not ready", cause)]


def _of_revisions(kube: Kube, rendered: Rendered, manifest: Manifest, set_name: str) -> list[Part]:
    """The files may describe a revision that has not been deployed, so the cluster is asked for all."""
    revisions = sets.sets_of(kube, rendered.namespace, set_name)
    if not revisions:
        return [_part("set", manifest, State.UNHEALTHY, "missing", _NOT_FOUND)]
    serving = [one for one in revisions if sets.is_behind(kube, one, set_name, motor.INFER_SERVICE)]
    parts = []
    for live in revisions:
        for part in _of_set(kube, rendered, live):
            if serving and live not in serving:
                state = State.STUCK if any(cause.is_fault for cause in part.causes) else State.PROGRESSING
                parts.append(replace(part, role=f"other {part.role}", state=state))
            else:
                parts.append(part)
    return parts


def _of_download(kube: Kube, job: Manifest) -> Part:
    """A download that fails takes no running pod away, so it is stuck at worst."""
    if not (live := _live(kube, job)):
        return _part("download", job, State.STUCK, "missing", _NOT_FOUND)
    if downloads.is_downloaded(live):
        return _part("download", job, State.HEALTHY, "complete")
    causes = downloads.causes_of_delay(kube, live)
    return _part("download", job, State.STUCK if causes else State.PROGRESSING, "not complete", *causes)


def health_of(kube: Kube, rendered: Rendered, settings: Settings) -> Health:
    """Finds out how a service's children are doing. It changes nothing."""
    entrances = gateway.entrances_of(rendered)
    gateways = {one: kube.get_if_allowed(GATEWAY, one.namespace, one.name, refused={}) for one in entrances}
    missing_gateways = [entrance for entrance, live in gateways.items() if live is None]
    parts = [_of_download(kube, rendered.download.job)] if rendered.download else []
    watched = (Trait.RUNS_PODS, Trait.SCALES_WORKLOAD, Trait.CARRIES_REQUESTS)
    for manifest in (one for trait in watched for one in rendered.of_kind(*kinds.with_trait(trait))):
        kind = kinds.kind_of(manifest)
        if kind is kinds.INFER_SERVICE_SET and rendered.set_with_revisions:
            parts += _of_revisions(kube, rendered, manifest, rendered.set_with_revisions.name)
        elif not (live := _live(kube, manifest)):
            role = role_of(rendered, manifest) if kind in kinds.WORKLOADS else kind.kind.lower()
            parts.append(_part(role, manifest, State.UNHEALTHY, "missing", _NOT_FOUND))
        elif kind in kinds.WORKLOADS:
            parts.append(_of_workload(kube, rendered, manifest, live))
        elif kind is kinds.INFER_SERVICE_SET:
            parts += _of_set(kube, rendered, live)
        elif Trait.SCALES_WORKLOAD in kind.traits:
            parts.append(_of_autoscaler(live))
        elif kind is not kinds.SERVICE:
            parts.append(_of_route_or_pool(live, missing_gateways))
    origins = (
        gateway.stated_origin(one, settings) or gateway.origin_at(gateways[one], one) for one in entrances
    )
    return Health(rendered.service.key, gateway.client_url(rendered, next(origins, "")), parts)

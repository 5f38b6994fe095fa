"""What the endpoint picker really does with each pod of the stack."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from pulumi_inference.checks.api import Violation, check
from pulumi_inference.checks.stack import Stack, pods_of
from pulumi_inference.facts import defaults, kinds, labels, workloads
from pulumi_inference.facts.images import Version
from pulumi_inference.facts.roles import Role
from pulumi_inference.picker import capabilities, loader, vocabulary
from pulumi_inference.picker.config import UnreadableError, flags_of, parse
from pulumi_inference.picker.stages import Stages, stages_of
from pulumi_inference.render.model_server import ModelServer, ServerPod
from pulumi_inference.render.rendered import Picker, Rendered
from pulumi_inference.spec.router import SCHEDULER


class _Member(NamedTuple):
    """A pod template that a pool selects."""

    server: ModelServer
    pod: ServerPod
    labels: dict[str, str]


@dataclass
class _Pool:
    """An InferencePool of the stack, with what its picker does."""

    name: str
    picker: Picker
    selector: dict[str, str]
    ports: list[int]
    refusals: tuple[str, ...]
    stages: Stages | None
    """None where the picker does not start, or what it does cannot be told."""
    members: list[_Member] = field(default_factory=list)

    def gets(self, stage: str) -> list[_Member]:
        """Returns the members that the picker sends this stage to."""
        return [member for member in self.members if self.stages and stage in self.stages.of(member.labels)]


@dataclass
class _Pools:
    """The stack's pools, by the service that makes each and by the pods that it selects."""

    by_service: dict[Rendered, _Pool] = field(default_factory=dict)
    by_pod: dict[ServerPod, list[tuple[_Pool, _Member]]] = field(default_factory=lambda: defaultdict(list))


@lru_cache(maxsize=64)
def _judged(text: str, version: Version) -> tuple[tuple[str, ...], Stages | None]:
    """Returns a config's refusals and stages. Cached, since most pickers of a fleet have the same."""
    try:
        config = parse(text)
    except UnreadableError as error:
        return (str(error),), None
    reasons = tuple(one.reason for one in loader.objections(config, version) if one.hides_routing)
    return reasons, None if reasons else stages_of(config, version)


def _pool(rendered: Rendered, picker: Picker) -> _Pool:
    (manifest,) = rendered.of_kind(kinds.POOL)
    spec = manifest["spec"]
    ports = (
        [port["number"] for port in spec["targetPorts"]]
        if "targetPorts" in spec
        else [spec["targetPortNumber"]]
    )
    selector = spec["selector"]["matchLabels"] if "targetPorts" in spec else spec["selector"]
    if picker.is_foreign:
        return _Pool(manifest["metadata"]["name"], picker, selector, ports, (), None)
    reasons, stages = _judged(picker.config_text, picker.version) if picker.config is not None else ((), None)
    if picker.config_text and picker.unreadable:
        reasons += (str(picker.unreadable),)
    if capabilities.REFUSES_METRIC_FLAGS.is_in(picker.version):
        gone = vocabulary.METRIC_FLAGS.keys() & flags_of(picker.pod.main)
        reasons += tuple(f"--{flag} is gone since 0.7" for flag in sorted(gone))
    return _Pool(manifest["metadata"]["name"], picker, selector, ports, reasons, None if reasons else stages)


def _pools(stack: Stack) -> _Pools:
    pools = _Pools()
    # Every selector holds the name label, so a pod need only be tried against the pools with its value.
    by_name = defaultdict(list)
    for rendered in stack.on_cluster:
        if rendered.picker:
            pool = pools.by_service[rendered] = _pool(rendered, rendered.picker)
            by_name[rendered.service.namespace, pool.selector[labels.NAME]].append(pool)
    for rendered in stack.on_cluster:
        for server, pod in pods_of(rendered):
            member = _Member(
                server, pod, workloads.pod_labels(server.manifest, pod.template, is_worker=pod.is_worker)
            )
            for pool in by_name.get((rendered.service.namespace, member.labels.get(labels.NAME, "")), ()):
                if workloads.selects(pool.selector, member.labels):
                    pool.members.append(member)
                    pools.by_pod[pod].append((pool, member))
    return pools


def _memberships(rendered: Rendered, stack: Stack) -> Iterator[tuple[_Pool, _Member]]:
    """Yields each pool that selects a pod of this service, with that pod."""
    return (membership for _, pod in pods_of(rendered) for membership in stack.index(_pools).by_pod[pod])


@check("picker-refuses", "error")
def picker_refuses(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The picker would refuse its config at start. For a picker of unknown version, a warning."""
    if pool := stack.index(_pools).by_service.get(rendered):
        version = ".".join(map(str, pool.picker.version))
        for reason in pool.refusals:
            yield Violation(
                pool.picker.config_path,
                f"picker {version} does not start: {reason}",
                uncertain=not pool.picker.version_is_known,
            )


@check("routing-unknown", "warning")
def routing_unknown(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """Where requests go cannot be told, as the picker's config is out of reach."""
    pool, router = stack.index(_pools).by_service.get(rendered), rendered.service.router
    if pool and not (pool.stages or pool.refusals or pool.picker.is_foreign):
        reason = pool.picker.unreadable or f"with {vocabulary.HEADER_HANDLER} the caller chooses the profile"
        yield Violation(pool.picker.config_path, f"cannot tell which pods get which requests: {reason}")
    elif router and router.pool_ref and rendered.prefill and not any(_memberships(rendered, stack)):
        message = "cannot tell whether prefill gets requests: no pool of this stack selects these pods"
        yield Violation((*SCHEDULER, "pool", "ref"), message)


@check("prefill-idle", "error")
def prefill_idle(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """Prefill pods would hold their accelerators and get no request."""
    if not rendered.prefill or rendered.ascend:
        return
    router, idle = rendered.service.router, "prefill pods get no request"
    pools = [pool for pool, _ in stack.index(_pools).by_pod[rendered.prefill.leader]]
    if not pools and not (router and router.scheduler):
        yield Violation(
            ("spec", "prefill"),
            f"{idle}, as no picker sends them any. Add router.scheduler: {{}}",
            uncertain=True,
        )
    for pool in pools:
        path = pool.picker.config_path if pool.picker is rendered.picker else ("spec", "prefill")
        uncertain = not pool.picker.version_is_known
        if pool.stages and pool.stages.prefill_idle:
            yield Violation(path, f"{idle}: {pool.stages.prefill_idle}", uncertain=uncertain)
        elif pool.stages and not pool.gets("prefill"):
            yield Violation(
                path,
                f"{idle}: the prefill profile lets no pod through, so decode does all the work",
                uncertain=uncertain,
            )
        elif (decoders := pool.gets("decode")) and not any(
            decoder.pod.sidecar_ports and decoder.pod.sidecar_ports[0] in pool.ports for decoder in decoders
        ):
            fix = f"Let {defaults.SIDECAR} listen there"
            yield Violation(
                path,
                f"{idle}: no decode pod has the routing sidecar on the pool's port {pool.ports[0]}. {fix}",
            )


@check("role-mismatch", "error")
def role_mismatch(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The picker would send a pod other stages than the role that it was deployed for."""
    own = stack.index(_pools).by_service.get(rendered)
    if own and own.stages and own.stages.decode_missing:
        message = (
            f"no profile has the exact name {own.stages.decode_missing!r}, so every request fails. Rename one"
        )
        yield Violation(own.picker.config_path, message)
    for server in rendered.servers:
        leader = server.leader
        if own and all(pool is not own for pool, _ in stack.index(_pools).by_pod[leader]):
            pod_labels = leader.template["metadata"]["labels"]
            missing = ", ".join(
                f"{key}: {value}" for key, value in own.selector.items() if pod_labels.get(key) != value
            )
            message = (
                f"the {server.role} pods are outside the pool {own.name}, which sends them nothing. "
                f"Set the label {missing}"
            )
            yield Violation(
                server.at("labels"),
                message,
                uncertain=bool(own.gets("prefill" if server.role is Role.PREFILL else "decode")),
            )
    for pool, (server, pod, pod_labels) in _memberships(rendered, stack):
        if not pool.stages or pod.view.is_headless:
            continue
        stage, other = ("prefill", "decode") if server.role is Role.PREFILL else ("decode", "prefill")
        path = server.at("labels")
        passed = pool.stages.of(pod_labels)
        uncertain = not pool.picker.version_is_known
        if failed := [test for test in pool.stages.conditions.get(stage, ()) if not test.passes(pod_labels)]:
            fix = " and ".join(test.advice(stage) for test in failed)
            yield Violation(
                path,
                f"the {server.role} pods get no {stage} request from the pool {pool.name}; {fix}",
                uncertain=uncertain,
            )
        elif other in passed and server.role is not Role.BOTH:
            fix = (
                "Change the label that the filters test"
                if pool.stages.conditions[other]
                else f"Add {other}-filter to that profile"
            )
            yield Violation(
                path,
                f"the {server.role} pods also get {other} requests from the pool {pool.name}. {fix}",
                uncertain=uncertain,
            )


@check("headless-in-pool", "error")
def headless_in_pool(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """A pool selects headless workers, which serve no HTTP."""
    for pool, (server, pod, _) in _memberships(rendered, stack):
        if pod.view.is_headless:
            message = (
                f"the pool {pool.name} selects the headless workers, so some connections are refused. Remove "
                f"{labels.KSERVE_COMPONENT} here, or add {labels.POD}: {labels.SERVER} to the pool's selector"
            )
            yield Violation(server.at("labels"), message)


@check("pool-port", "error")
def pool_port(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """A pool or the workload Service sends requests to a port on which the pod does not listen."""
    senders = [
        (f"the pool {pool.name}", pool.ports, member.pod) for pool, member in _memberships(rendered, stack)
    ]
    if not senders:
        senders.append(("the workload Service", [defaults.SERVING_PORT], rendered.main.leader))
    for sender, ports, pod in senders:
        if pod.ports_are_known and not pod.view.is_headless and ports[0] not in (open_ports := pod.listeners):
            message = (
                f"{sender} connects to port {ports[0]}, but the pod listens on "
                f"{min(open_ports, default='none')}. Make them the same"
            )
            yield Violation(
                pod.at("args") if "args" in pod.main else pod.path,
                message,
                uncertain=not pod.view.line.is_complete,
            )


@check("rank-ports", "error")
def rank_ports(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """A pool's port leads past the routing sidecar, or one of its further ports to nothing."""
    for pool, (server, pod, _) in _memberships(rendered, stack):
        annotations = pod.template["metadata"].get("annotations", {})
        narrows_ports = any(key.endswith("/active-ports") for key in annotations)
        if not pod.ports_are_known or pod.view.is_headless or narrows_ports:
            continue
        path = (*SCHEDULER, "pool", "spec", "targetPorts") if pool.picker is rendered.picker else pod.path
        for port in pool.ports[1:]:
            if pod.sidecar and port in pod.view.ports:
                message = (
                    f"port {port} of the {server.role} pods is the engine's, so its requests skip sidecar "
                    f"and prefill. With no --port of your own, the sidecar serves all ports"
                )
                yield Violation(path, message, uncertain=not pod.view.line.is_complete)
            elif port not in (pod.listeners if not pod.sidecar else _ports_behind_sidecar(pod)):
                message = (
                    f"no engine of the {server.role} pods answers on port {port}, so its requests fail. "
                    f"Give each local rank a port with {pod.engine.flag_names.port_for_each_rank}"
                )
                yield Violation(path, message, uncertain=not pod.view.line.is_complete)


def _ports_behind_sidecar(pod: ServerPod) -> range:
    """The sidecar's ports that have one of the engine's behind them."""
    return pod.sidecar_ports[: len(pod.view.ports)]

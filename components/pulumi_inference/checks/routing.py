"""What the endpoint picker really does with each pod of the stack."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from pulumi_inference.checks.registry import Hit, check
from pulumi_inference.checks.stack import Stack, pods_of
from pulumi_inference.facts import defaults, kinds, labels, picker, workloads
from pulumi_inference.facts.generations import Change
from pulumi_inference.facts.picker import Version
from pulumi_inference.render.rendered import Picker, Pod, Rendered, RenderedWorkload
from pulumi_inference.routing.source import UnreadableError, flags_of, parse
from pulumi_inference.routing.stages import Stages, stages_of
from pulumi_inference.routing.startup import refusals
from pulumi_inference.spec.router import SCHEDULER


class _Member(NamedTuple):
    workload: RenderedWorkload
    pod: Pod
    labels: dict[str, str]


@dataclass
class _Pool:
    name: str
    picker: Picker
    selector: dict[str, str]
    ports: list[int]
    refusals: tuple[str, ...]
    stages: Stages | None
    """None where the picker does not start, or what it does cannot be told."""
    members: list[_Member] = field(default_factory=list)

    def gets(self, stage: str) -> list[_Member]:
        return [member for member in self.members if self.stages and stage in self.stages.of(member.labels)]


@dataclass
class _Pools:
    by_service: dict[int, _Pool] = field(default_factory=dict)
    by_pod: dict[int, list[tuple[_Pool, _Member]]] = field(default_factory=lambda: defaultdict(list))


@lru_cache(maxsize=64)
def _judged(text: str, version: Version) -> tuple[tuple[str, ...], Stages | None]:
    """By text, since most pickers of a fleet have the same."""
    try:
        config = parse(text)
    except UnreadableError as error:
        return (str(error),), None
    reasons = tuple(refusals(config, version))
    return reasons, None if reasons else stages_of(config, version)


def _pool(rendered: Rendered, found: Picker) -> _Pool:
    (manifest,) = rendered.of_kind(kinds.POOL)
    spec = manifest["spec"]
    ports = (
        [port["number"] for port in spec["targetPorts"]]
        if "targetPorts" in spec
        else [spec["targetPortNumber"]]
    )
    selector = spec["selector"]["matchLabels"] if "targetPorts" in spec else spec["selector"]
    reasons, stages = _judged(found.config_text, found.version) if found.config is not None else ((), None)
    if found.config_text and found.unreadable:
        reasons += (found.unreadable,)
    if found.version >= (0, 7, 0):
        gone = picker.METRIC_FLAGS.keys() & flags_of(found.pod.main)
        reasons += tuple(f"--{flag} is gone since 0.7" for flag in sorted(gone))
    return _Pool(manifest["metadata"]["name"], found, selector, ports, reasons, None if reasons else stages)


def _pools(stack: Stack) -> _Pools:
    pools = _Pools()
    # Every selector holds the name label, so a pod need only be tried against the pools with its value.
    by_name = defaultdict(list)
    for rendered in stack.services:
        if rendered.picker:
            pool = pools.by_service[id(rendered)] = _pool(rendered, rendered.picker)
            by_name[rendered.service.namespace, pool.selector[labels.NAME]].append(pool)
    for rendered in stack.services:
        for workload, pod in pods_of(rendered):
            member = _Member(
                workload, pod, workloads.pod_labels(workload.manifest, pod.template, is_worker=pod.is_worker)
            )
            for pool in by_name.get((rendered.service.namespace, member.labels[labels.NAME]), ()):
                if workloads.selects(pool.selector, member.labels):
                    pool.members.append(member)
                    pools.by_pod[id(pod)].append((pool, member))
    return pools


def _memberships(rendered: Rendered, stack: Stack) -> Iterator[tuple[_Pool, _Member]]:
    return (found for _, pod in pods_of(rendered) for found in stack.index(_pools).by_pod[id(pod)])


def _is_headless(pod: Pod) -> bool:
    return pod.engine.has("headless")


@check("picker-refuses", "error")
def picker_refuses(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """The picker would refuse its config at start. For a picker of unknown version, a warning."""
    if pool := stack.index(_pools).by_service.get(id(rendered)):
        version = ".".join(map(str, pool.picker.version))
        for reason in pool.refusals:
            yield Hit(
                pool.picker.config_path,
                f"picker {version} does not start: {reason}",
                not pool.picker.version_is_known,
            )


@check("routing-unknown", "warning")
def routing_unknown(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """Where requests go cannot be told, as the picker's config is out of reach."""
    pool, document = stack.index(_pools).by_service.get(id(rendered)), rendered.service.document
    router = document.spec.router if document else None
    if pool and not pool.stages and not pool.refusals:
        reason = pool.picker.unreadable or f"with {picker.HEADER_HANDLER} the caller chooses the profile"
        yield Hit(pool.picker.config_path, f"cannot tell which pods get which requests: {reason}")
    elif (
        router and router.pool_ref and len(rendered.workloads) > 1 and not any(_memberships(rendered, stack))
    ):
        message = "cannot tell whether prefill gets requests: no pool of this stack selects these pods"
        yield Hit((*SCHEDULER, "pool", "ref"), message)


@check("prefill-idle", "error")
def prefill_idle(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """Prefill pods would hold their accelerators and get no request."""
    if len(rendered.workloads) < 2:
        return
    assert rendered.service.document
    router, idle = rendered.service.document.spec.router, "prefill pods get no request"
    pools = [pool for pool, _ in stack.index(_pools).by_pod[id(rendered.workloads[1].pods[0])]]
    if not pools and not (router and router.scheduler):
        yield Hit(
            ("spec", "prefill"),
            f"{idle}, as no picker sends them any. Add router.scheduler: {{}}",
            doubt=True,
        )
    for pool in pools:
        path = pool.picker.config_path if pool.picker is rendered.picker else ("spec", "prefill")
        doubt = not pool.picker.version_is_known
        if pool.stages and pool.stages.prefill_idle:
            yield Hit(path, f"{idle}: {pool.stages.prefill_idle}", doubt)
        elif pool.stages and not pool.gets("prefill"):
            yield Hit(
                path, f"{idle}: the prefill profile lets no pod through, so decode does all the work", doubt
            )
        elif (decoders := pool.gets("decode")) and not any(
            m.pod.sidecar_port in pool.ports for m in decoders
        ):
            fix = f"Let {defaults.SIDECAR} listen there"
            yield Hit(
                path,
                f"{idle}: no decode pod has the routing sidecar on the pool's port {pool.ports[0]}. {fix}",
            )


@check("role-mismatch", "error")
def role_mismatch(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """The picker would send a pod other stages than the role that it was deployed for."""
    own = stack.index(_pools).by_service.get(id(rendered))
    if own and own.stages and own.stages.decode_missing:
        message = (
            f"no profile has the exact name {own.stages.decode_missing!r}, so every request fails. Rename one"
        )
        yield Hit(own.picker.config_path, message)
    for workload in rendered.workloads:
        server = workload.pods[0]
        if own and all(pool is not own for pool, _ in stack.index(_pools).by_pod[id(server)]):
            found = server.template["metadata"]["labels"]
            missing = ", ".join(
                f"{key}: {value}" for key, value in own.selector.items() if found.get(key) != value
            )
            message = (
                f"the {workload.role} pods are outside the pool {own.name}, which sends them nothing. "
                f"Set the label {missing}"
            )
            yield Hit(
                (*workload.side.path, "labels"),
                message,
                doubt=bool(own.gets(workload.role.replace("both", "decode"))),
            )
    for pool, (workload, pod, found) in _memberships(rendered, stack):
        if not pool.stages or _is_headless(pod):
            continue
        stage, other = ("prefill", "decode") if workload.role == "prefill" else ("decode", "prefill")
        path, passed, doubt = (
            (*workload.side.path, "labels"),
            pool.stages.of(found),
            not pool.picker.version_is_known,
        )
        if failed := [test for test in pool.stages.conditions.get(stage, ()) if not test.passes(found)]:
            fix = " and ".join(test.advice(stage) for test in failed)
            yield Hit(
                path,
                f"the {workload.role} pods get no {stage} request from the pool {pool.name}; {fix}",
                doubt,
            )
        elif other in passed and workload.role != "both":
            fix = (
                "Change the label that the filters test"
                if pool.stages.conditions[other]
                else f"Add {other}-filter to that profile"
            )
            yield Hit(
                path,
                f"the {workload.role} pods also get {other} requests from the pool {pool.name}. {fix}",
                doubt,
            )


@check("headless-in-pool", "error")
def headless_in_pool(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """A pool selects headless workers, which serve no HTTP."""
    for pool, (workload, pod, _) in _memberships(rendered, stack):
        if _is_headless(pod):
            message = (
                f"the pool {pool.name} selects the headless workers, so some connections are refused. Remove "
                f"{labels.KSERVE_COMPONENT} here, or add {labels.POD}: {labels.SERVER} to the pool's selector"
            )
            yield Hit((*workload.side.path, "labels"), message)


@check("pool-port", "error")
def pool_port(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """A pool or the workload Service sends requests to a port on which the pod does not listen."""
    senders = [
        (f"the pool {pool.name}", pool.ports, member.pod) for pool, member in _memberships(rendered, stack)
    ]
    if rendered.workloads and not senders:
        senders.append(("the workload Service", [defaults.SERVING_PORT], rendered.workloads[0].pods[0]))
    for sender, ports, pod in senders:
        if pod.ports_are_known and not _is_headless(pod) and ports[0] not in (open_ports := pod.listeners):
            message = (
                f"{sender} connects to port {ports[0]}, but the pod listens on "
                f"{min(open_ports, default='none')}. Make them the same"
            )
            yield Hit(pod.at("args") if "args" in pod.main else pod.path, message, not pod.engine.complete)


@check("rank-ports", "error", errors_need=Change.NEW_ERRORS)
def rank_ports(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """A pool's port leads past the routing sidecar, or one of its further ports to nothing."""
    for pool, (workload, pod, _) in _memberships(rendered, stack):
        annotations = pod.template["metadata"].get("annotations", {})
        narrows_ports = any(key.endswith("/active-ports") for key in annotations)
        if not pod.ports_are_known or _is_headless(pod) or narrows_ports:
            continue
        path = (*SCHEDULER, "pool", "spec", "targetPorts") if pool.picker is rendered.picker else pod.path
        for port in pool.ports[1:]:
            if pod.sidecar and port in pod.engine_ports:
                message = (
                    f"port {port} of the {workload.role} pods is the engine's, so its requests skip sidecar "
                    f"and prefill. With `defaults: 2` and no --port of your own, the sidecar serves all ports"
                )
                yield Hit(path, message, doubt=not pod.engine.complete)
            elif port not in (pod.listeners if not pod.sidecar else _ports_behind_sidecar(pod)):
                message = (
                    f"no engine of the {workload.role} pods answers on port {port}, so its requests fail. "
                    "Give each local rank a port with --data-parallel-multi-port-external-lb"
                )
                yield Hit(path, message, doubt=not pod.engine.complete)


def _ports_behind_sidecar(pod: Pod) -> range:
    """The sidecar's ports that have one of the engine's behind them."""
    return pod.sidecar_ports[: len(pod.engine_ports)]

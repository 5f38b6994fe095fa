"""Accelerators and pods against the parallel sizes that the engine ends up with."""

import math
from collections.abc import Iterator

from pulumi_inference.checks.registry import Hit, check
from pulumi_inference.checks.stack import Stack, pods_of
from pulumi_inference.engine.sizes import (
    LOCAL,
    SIZE_FLAGS,
    Sizes,
    is_balanced_outside,
    uses_ray,
)
from pulumi_inference.facts import accelerators
from pulumi_inference.render.rendered import Pod, Rendered, RenderedWorkload
from pulumi_inference.spec.layout import claimed_devices


def _held(rendered: Rendered, stack: Stack, pod: Pod) -> int | None:
    """The engine's accelerators; None where a claim of the user's own hides the number."""
    count = accelerators.requested(pod.main, stack.settings.cluster.accelerator_resources)[1]
    if count or not (claims := pod.main.get("resources", {}).get("claims")):
        return count
    assert rendered.service.document
    return claimed_devices(rendered.service.document) or None if len(claims) == 1 else None


def _needed(workload: RenderedWorkload, pod: Pod, sizes: Sizes) -> int:
    if uses_ray(pod.engine):
        return math.ceil(sizes.total / workload.layout.size)
    return math.ceil(sizes.total / sizes.nodes) if sizes.nodes > 1 else sizes.local * sizes.per_rank


def _counts(stack: Stack) -> dict[int, list[tuple[RenderedWorkload, Pod, Sizes, int, int]]]:
    """By service: each pod that can be judged, with the accelerators that it holds and needs."""
    return {
        id(rendered): [
            (workload, pod, pod.sizes, held, _needed(workload, pod, pod.sizes))
            for workload, pod in pods_of(rendered)
            if pod.sizes and (held := _held(rendered, stack, pod)) is not None
        ]
        for rendered in stack.services
    }


@check("accelerators-too-few", "error")
def too_few(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """A pod has fewer accelerators than the engine's parallel sizes need."""
    for workload, pod, sizes, held, needed in stack.index(_counts)[id(rendered)]:
        if 0 < held < needed:
            spread = (
                "" if workload.layout.multi_node else ", or spread the ranks with `worker` and `parallelism`"
            )
            message = (
                f"{sizes} needs {needed} accelerators in each {workload.side.name} pod, which has {held}, "
                f"so the engine never starts. Request {needed}{spread}"
            )
            yield Hit(workload.origin_of(pod, *SIZE_FLAGS, LOCAL), message, not pod.engine.complete)


@check("accelerators-idle", "warning")
def idle(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """A pod holds more accelerators than the engine uses."""
    for _, pod, sizes, held, needed in stack.index(_counts)[id(rendered)]:
        if held > needed and pod.engine.complete:
            fix = (
                f"raise the tensor size to {sizes.tensor * held // needed}"
                if needed and held % needed == 0
                else "raise a parallel size"
            )
            message = (
                f"the pod holds {held} accelerators and the engine uses {needed} ({sizes}). "
                f"Request {needed}, or {fix}"
            )
            yield Hit(pod.at("resources"), message)


@check("accelerators-none", "warning")
def none(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """A pod requests no accelerator, though its image or the rest of its group expects one."""
    for workload, pod, _, held, needed in stack.index(_counts)[id(rendered)]:
        is_for_accelerators = (
            pod.main["image"] == stack.settings.image("vllm") or workload.layout.accelerators
        )
        if not held and needed and is_for_accelerators:
            hint = "; a worker inherits nothing from `template`" if pod.is_worker else ""
            message = (
                "the pod requests no accelerator, so the engine may find none. "
                f"Set a limit such as nvidia.com/gpu: {needed}{hint}"
            )
            yield Hit(pod.at("resources"), message)


@check("group-size", "error")
def group_size(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """The engine expects another number of pods than a replica has."""
    for workload in rendered.workloads:
        leader, size = workload.pods[0], workload.layout.size
        engine, sizes = leader.engine, leader.sizes
        if workload.layout.multi_node and size == 1:
            message = (
                "all ranks fit the leader, so no worker ever runs. Remove `worker`, or raise a parallel size"
            )
            yield Hit((*workload.side.path, "worker"), message, doubt=True)
        if not sizes or not sizes.local or uses_ray(engine):
            continue
        expected = sizes.nodes if sizes.nodes > 1 else math.ceil(sizes.data / sizes.local)
        if expected != size:
            outcome = "waits for the others for ever" if expected > size else "has no rank for the others"
            message = (
                f"the engine expects {expected} pods ({sizes}), but a replica has {size}, so it {outcome}. "
                "State the sizes under `parallelism`, with `worker`, and the group follows them"
            )
            elsewhere = is_balanced_outside(engine) or engine.has("data-parallel-hybrid-lb")
            doubt = not engine.complete or elsewhere or (expected < size and not engine.launched)
            yield Hit(workload.origin_of(leader, *SIZE_FLAGS, LOCAL), message, doubt)


@check("parallel-flags", "error")
def parallel_flags(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """Parallel flags that vLLM refuses, or on which leader and worker disagree."""
    for workload, pod in pods_of(rendered):
        engine, leader = pod.engine, workload.pods[0]
        if not (sizes := pod.sizes):
            continue
        path, doubt = (
            workload.origin_of(pod, *SIZE_FLAGS, LOCAL),
            not (engine.complete and leader.engine.complete),
        )
        if sizes.total % sizes.nodes:
            yield Hit(
                path,
                f"vLLM refuses {sizes.nodes} nodes for {sizes.total} ranks ({sizes}). "
                "Make one divide the other",
                doubt,
            )
        if sizes.local > sizes.data:
            yield Hit(
                path, f"vLLM refuses {sizes.local} local ranks out of {sizes.data}. Lower --{LOCAL}", doubt
            )
        if engine.has("headless") and engine.has("data-parallel-hybrid-lb"):
            message = (
                "vLLM refuses hybrid balancing on a headless pod. Remove the flag, "
                "or give the workers a `command`"
            )
            yield Hit(workload.origin_of(pod, "data-parallel-hybrid-lb"), message, doubt)
        if pod.is_worker and (leaders := leader.sizes) and leaders[:5] != sizes[:5]:
            is_workers_flag = path != (*workload.side.path, "parallelism")
            message = (
                f"the leader runs {leaders} and its workers {sizes}, so the group never forms. "
                "State sizes under `parallelism`"
            )
            yield Hit(workload.origin_of(pod if is_workers_flag else leader, *SIZE_FLAGS), message, doubt)


@check("flag-overridden", "warning")
def flag_overridden(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """A flag of the user's replaces one that follows from a field of the service."""
    for _, pod in pods_of(rendered):
        for name, ours in pod.engine.overridden.items():
            theirs = pod.engine.flags[name]
            follows_field = "parallel" in name or name in ("served-model-name", "nnodes") or "lora" in name
            if follows_field and theirs.values != ours.values:
                was = " ".join(ours.values) or "on"
                yield Hit(
                    pod.at(theirs.origin),
                    f"--{name} replaces the value that follows from the service ({was}). Keep one of the two",
                )


@check("shell-quoting", "error")
def shell_quoting(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """`args` or `VLLM_ADDITIONAL_ARGS` would not survive the shell that parses them."""
    for _, pod in pods_of(rendered):
        engine = pod.engine
        if engine.syntax_error:
            field = "args" if engine.syntax_error.startswith("args") else "env"
            yield Hit(
                pod.at(field),
                f"{engine.syntax_error}, so the pod exits at once. Wrap the value in single quotes",
            )
        for name, flag in engine.flags.items() if engine.launched else ():
            value = engine.text(name) or ""
            if value.startswith("{") and name != "chat-template" and engine.mapping(name) is None:
                message = (
                    f"--{name} reaches vLLM as {value[:60]}, which is no JSON. "
                    "Wrap the value in single quotes"
                )
                yield Hit(pod.at(flag.origin), message, doubt=not name.endswith(("config", "overrides")))

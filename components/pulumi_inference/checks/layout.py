"""Accelerators and pods against the parallel sizes that the engine ends up with."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from pulumi_inference.checks.api import Violation, check
from pulumi_inference.checks.stack import Stack, pods_of
from pulumi_inference.engines.base import Sizes
from pulumi_inference.facts import accelerators
from pulumi_inference.render.model_server import ModelServer, ServerPod
from pulumi_inference.render.rendered import Rendered


class _Count(NamedTuple):
    """The accelerators that one pod holds, and those that its engine needs."""

    server: ModelServer
    pod: ServerPod
    sizes: Sizes
    held: int
    needed: int


@lru_cache(maxsize=1)
def _counts(rendered: Rendered) -> list[_Count]:
    """Returns each pod of which both numbers are known."""
    counts = []
    for server, pod in pods_of(rendered):
        needed = pod.view.accelerators_needed(server.pods_per_replica)
        if pod.view.sizes and needed is not None and pod.accelerators is not None:
            counts.append(_Count(server, pod, pod.view.sizes, pod.accelerators, needed))
    return counts


@check("accelerators-too-few", "error")
def too_few(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """A pod has fewer accelerators than the engine's parallel sizes need."""
    for server, pod, sizes, held, needed in _counts(rendered):
        if 0 < held < needed:
            spread = (
                "" if server.asks_for_workers else ", or spread the ranks with `worker` and `parallelism`"
            )
            message = (
                f"{sizes} needs {needed} accelerators in each {server.name} pod, which has {held}, "
                f"so the engine never starts. Request {needed}{spread}"
            )
            path = server.flag_path(pod, pod.view.sizes_origin)
            yield Violation(path, message, uncertain=not pod.view.line.is_complete)


@check("accelerators-idle", "warning")
def idle(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """A pod holds more accelerators than the engine uses."""
    for _, pod, sizes, held, needed in _counts(rendered):
        if held > needed and pod.view.line.is_complete:
            fix = "raise a parallel size"
            if needed and held % needed == 0:
                fix = f"raise the tensor size to {sizes.tensor * held // needed}"
            message = (
                f"the pod holds {held} accelerators and the engine uses {needed} ({sizes}). "
                f"Request {needed}, or {fix}"
            )
            yield Violation(pod.at("resources"), message)


@check("accelerators-none", "warning")
def none(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """A pod requests no accelerator, though its image or the rest of its group expects one."""
    for server, pod, _, held, needed in _counts(rendered):
        if held or not needed:
            continue
        has_default_image = pod.main["image"] == stack.settings.image(pod.engine.image_key)
        if has_default_image or any(other.accelerators for other in server.pods):
            hint = "; a worker inherits nothing from `template`" if pod.is_worker else ""
            message = (
                "the pod requests no accelerator, so the engine may find none. "
                f"Set a limit such as nvidia.com/gpu: {needed}{hint}"
            )
            yield Violation(pod.at("resources"), message)


@check("group-size", "error")
def group_size(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The engine expects another number of pods than a replica has."""
    for server in rendered.servers:
        view, size = server.leader.view, server.pods_per_replica
        if server.asks_for_workers and size == 1:
            message = (
                "all ranks fit the leader, so no worker ever runs. Remove `worker`, or raise a parallel size"
            )
            yield Violation(server.at("worker"), message, uncertain=True)
        if (expected := view.expected_pods) is None or expected == size:
            continue
        outcome = "waits for the others for ever" if expected > size else "has no rank for the others"
        message = (
            f"the engine expects {expected} pods ({view.sizes}), but a replica has {size}, so it {outcome}. "
            "State the sizes under `parallelism`, with `worker`, and the group follows them"
        )
        may_use_workers_otherwise = expected < size and not view.line.uses_launcher
        uncertain = not view.line.is_complete or view.is_balanced_outside or may_use_workers_otherwise
        yield Violation(server.flag_path(server.leader, view.sizes_origin), message, uncertain=uncertain)


@check("accelerators-sliced", "warning")
def sliced(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """Several ranks are to share their work over MIG slices, between which NCCL does not work."""
    for server, pod, sizes, _, _ in _counts(rendered):
        if sizes.per_rank > 1 and "/mig-" in (resource := accelerators.requested(pod.main)[0]):
            message = (
                f"{sizes} cannot be spread over slices of {resource}, so the engine may never start. "
                "Use whole GPUs, or one slice for each replica"
            )
            yield Violation(server.flag_path(pod, pod.view.sizes_origin), message)


@check("worker-image", "warning")
def worker_image(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The leader and the workers of a group run different images."""
    for server, pod in pods_of(rendered):
        leaders, workers = server.leader.main["image"], pod.main["image"]
        if leaders != workers:
            message = (
                f"the workers run {workers} and their leader {leaders}, so the group may never form. "
                "Name one image in both: `worker` inherits nothing from `template`"
            )
            yield Violation(pod.at("image"), message)

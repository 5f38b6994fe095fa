"""What Motor's pods would find out only after they have been scheduled."""

import math
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from pulumi_inference.ascend import motor
from pulumi_inference.ascend.loading.motor_set import MotorSet
from pulumi_inference.ascend.motor import DEPLOY, OPTIONS, whole_number
from pulumi_inference.checks.api import Violation, check
from pulumi_inference.checks.stack import Stack
from pulumi_inference.engines.base import Sizes
from pulumi_inference.engines.vllm.kv_transfer import connectors
from pulumi_inference.loading.services import MotorService
from pulumi_inference.render.rendered import Rendered

if TYPE_CHECKING:
    from pulumi_inference.ascend.spec.user_config import EngineRole, EngineSection


def _engines(rendered: Rendered) -> Iterator[tuple[MotorSet, "EngineRole"]]:
    """Yields the engine roles that have instances."""
    if isinstance(rendered.service, MotorService):
        motor_set = rendered.service.motor
        yield from ((motor_set, engine) for engine in motor_set.config.engines if engine.instances)


@check("ascend-image", "error")
def ascend_image(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The image is empty, as in Motor's own examples."""
    if not isinstance(rendered.service, MotorService):
        return
    motor_set = rendered.service.motor
    if not re.fullmatch(r"[!-~]+", motor_set.config.motor_deploy_config.image_name or ""):
        message = "is empty or no image name, so no pod starts. Name a MindIE Motor image"
        yield Violation(motor_set.origin((DEPLOY, "image_name")), message)


@check("ascend-npus", "error")
def ascend_npus(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """A pod asks for more NPUs than a node has, or for a share that the hardware handles badly."""
    for motor_set, engine in _engines(rendered):
        hardware, path = motor_set.config.hardware, motor_set.origin((DEPLOY, engine.keys.npus))
        whole = hardware.npus_per_node
        if engine.npus > whole:
            message = (
                f"a pod asks for {engine.npus} NPUs and a node has {whole}, so it stays Pending. "
                f"Use more pods of {whole}"
            )
            yield Violation(path, message)
        elif (
            hardware.family == "A3"
            and engine.npus < whole
            and (engine.pods > 1 or (engine.npus > 1 and engine.npus % 2))
        ):
            message = (
                "on A3 the scheduler takes 1 or an even number of NPUs for one pod, "
                f"and all {whole} for each of several. Use such a count"
            )
            yield Violation(path, message, uncertain=True)
        elif hardware.uses_host_network and engine.npus < whole:
            message = (
                f"pods on the host's network may share a node and clash on its ports. Take all {whole} NPUs"
            )
            yield Violation(path, message, uncertain=True)


class _Misfit(NamedTuple):
    """What happens to an instance whose sizes do not fit its pods."""

    outcome: str
    uncertain: bool = False
    fix: str = "Make pods x NPUs equal its ranks"


def _has_endpoint_for_each_rank(section: "EngineSection") -> bool:
    if section.enable_multi_endpoints is not None:
        return section.enable_multi_endpoints
    return section.option("enable_multi_endpoints") is not False


def _misfit(engine: "EngineRole", sizes: Sizes) -> _Misfit | None:
    """Tells how the parallel sizes fail to fill an instance's pods and NPUs."""
    has_endpoints, npus = _has_endpoint_for_each_rank(engine.section), engine.pods * engine.npus
    if sizes.total > npus:
        return _Misfit(f"needs {sizes.total} NPUs, so the instance never assembles")
    if sizes.nodes > 1 and sizes.context % sizes.nodes == 0:
        if has_endpoints and engine.pods < (pods := sizes.data * sizes.nodes):
            return _Misfit(f"needs {pods} pods, so the instance never assembles")
        return None
    if engine.npus < sizes.per_rank:
        nodes = math.ceil(sizes.per_rank / engine.npus)
        fix = f"Set enable_multi_endpoints: false, and in engine_config nnodes: {nodes} and a master_port"
        if has_endpoints:
            return _Misfit(f"needs {sizes.per_rank} NPUs in one pod, so the pod fails at start", fix=fix)
        if sizes.nodes != nodes or engine.section.option("master_port") is None:
            outcome = f"spans {nodes} pods, which get no rank and wait for each other for ever"
            return _Misfit(outcome, fix=fix)
    endpoints = engine.pods * min(sizes.data, engine.npus // sizes.per_rank)
    if has_endpoints and endpoints != sizes.data:
        outcome = f"gives {endpoints} endpoints for {sizes.data} ranks, so the instance may never assemble"
        return _Misfit(outcome, uncertain=endpoints > sizes.data)
    if not has_endpoints and (pods := math.ceil(sizes.total / engine.npus)) != engine.pods:
        return _Misfit(f"fills {pods} pods, so the instance may never assemble", uncertain=True)
    if sizes.total < npus:
        return _Misfit(f"leaves {npus - sizes.total} NPUs idle", uncertain=True)
    return None


@check("ascend-parallel", "error")
def ascend_parallel(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """Parallel sizes that do not fit an instance's pods and NPUs. Idle NPUs are a warning."""
    for (motor_set, engine), server in zip(_engines(rendered), rendered.servers, strict=False):
        for flag in server.view.unreadable_sizes:
            path = motor_set.origin((engine.keys.section, "engine_config", flag.replace("-", "_")))
            message = "must be a whole number from 1, or the engine exits at its start"
            yield Violation(path, message)
        if (sizes := server.view.sizes) and (misfit := _misfit(engine, sizes)):
            message = (
                f"on {engine.pods} x {engine.npus} NPUs, the engine ({sizes}) {misfit.outcome}. {misfit.fix}"
            )
            path = motor_set.origin((DEPLOY, engine.keys.npus))
            yield Violation(path, message, uncertain=misfit.uncertain)


@check("ascend-kv-port", "warning")
def ascend_kv_port(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """A KV port lies among those that the NPU transport takes for itself."""
    for motor_set, engine in _engines(rendered):
        first = motor.TRANSPORT_FIRST_PORT
        end = first + motor.TRANSPORT_PORTS_PER_NPU * motor_set.config.hardware.npus_per_node
        path = motor_set.origin((engine.keys.section, "engine_config", "kv_transfer_config", "kv_port"))
        for connector in connectors(engine.section.transfer()):
            port = whole_number(connector.get("kv_port"))
            if isinstance(port, int) and first <= port < end:
                message = (
                    f"the transport takes ports {first} to {end - 1} at random, "
                    f"so starts fail on port {port} now and then. Use {end} or above"
                )
                yield Violation(path, message, uncertain=True)


@check("ascend-kv-pool", "warning")
def ascend_kv_pool(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The KV store is written in a form that the image's release of Motor does not know."""
    if not isinstance(rendered.service, MotorService):
        return
    motor_set, config = rendered.service.motor, rendered.service.motor.config
    is_older = motor.is_older_than_3_1(config.image_of(motor.KV_STORE if config.kv_store else motor.KV_POOL))
    old_key, new_key = map(motor.section_of, (motor.KV_POOL, motor.KV_STORE))
    if motor_set.raw_config.get(old_key) and not (is_older or motor_set.scripts):
        message = (
            f"in an image from July 2026 or later, its pod exits with `Unknown ROLE=kv_pool`. For those, "
            f"call it {new_key}, with backend: mooncake"
        )
        yield Violation(motor_set.origin((old_key,)), message, uncertain=True)
    elif config.kv_store and motor_set.raw_config.get(new_key) and is_older:
        message = f"is newer than the image, whose scripts do not know ROLE=kv_store. Call it {old_key}"
        yield Violation(motor_set.origin((new_key,)), message, uncertain=True)


@check("ascend-rollout", "error")
def ascend_rollout(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """`OneAtATime` cannot carry this set. An image without a readiness probe is a warning."""
    for (motor_set, engine), server in zip(_engines(rendered), rendered.servers, strict=False):
        path, is_stepwise = (
            motor_set.origin((OPTIONS, "rolloutStrategy")),
            rendered.replaces_set_by(motor.Rollout.ONE_AT_A_TIME),
        )
        if is_stepwise and "scalingPolicy" in server.manifest:
            message = f"the autoscaler of {engine.role} would put back each instance that is stopped"
            yield Violation(path, f"{message}. Remove its scaling, or take BlueGreen")
        elif is_stepwise and engine.instances < 2:
            message = f"{engine.role} has one instance, so stopping it is an outage"
            yield Violation(path, f"{message}. Add one, or take BlueGreen or Recreate")
        if is_stepwise and server is rendered.main and not rendered.service.waits:
            yield Violation(
                path, "an update that does not wait would stop all instances at once. Let it wait"
            )
        is_gapless = rendered.replaces_set_by(motor.Rollout.BLUE_GREEN, motor.Rollout.ONE_AT_A_TIME)
        if (
            is_gapless
            and server is rendered.main
            and motor.is_older_than_3_1(motor_set.config.image_of(engine.role))
        ):
            message = (
                "has no readiness probe for engines, so a change stops the old instances before the model "
                "has loaded. Take Motor 3.1 or later"
            )
            yield Violation(motor_set.origin((DEPLOY, "image_name")), message, uncertain=True)

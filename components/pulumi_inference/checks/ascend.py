"""What Motor's pods would find out only after they have been scheduled."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from pulumi_inference.checks.registry import Hit, check
from pulumi_inference.checks.stack import Stack
from pulumi_inference.engine.command_line import CommandLine, Flag
from pulumi_inference.engine.sizes import Sizes, sizes_of
from pulumi_inference.facts import kinds, motor
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.routing.source import mapping, mappings
from pulumi_inference.spec.loaded import MotorSet
from pulumi_inference.spec.motor import DEPLOY, Engine, whole_number
from pulumi_inference.spec.problems import FieldPath, Remark

_LEGACY_SIZES = {
    "dp_size": "data_parallel_size",
    "tp_size": "tensor_parallel_size",
    "pp_size": "pipeline_parallel_size",
}


def running_engines(rendered: Rendered) -> Iterator[tuple[MotorSet, Engine, Manifest]]:
    if (motor_set := rendered.service.motor) and rendered.children:
        (found,) = rendered.of_kind(kinds.INFER_SERVICE_SET)
        roles = {role["name"]: role for role in found["spec"]["template"]["roles"]}
        yield from (
            (motor_set, engine, roles[engine.role]) for engine in motor_set.config.engines if engine.instances
        )


def command_line_of(engine: Engine) -> CommandLine:
    """Motor hands `engine_config` to vLLM as flags."""
    legacy = mapping(engine.section.legacy_model.get("parallel_config"))
    options = {
        new: legacy[old] for old, new in _LEGACY_SIZES.items() if old in legacy
    } | engine.section.engine_config
    flags = {
        key.replace("_", "-"): Flag([value if isinstance(value, str) else json.dumps(value)], "engine_config")
        for key, value in options.items()
        if value is not False and value is not None
    }
    return CommandLine(flags, is_vllm=True)


def _hit(motor_set: MotorSet, path: FieldPath, message: str, doubt: bool = False) -> Hit:
    return Hit(motor_set.locate(Remark(path, message)), message, doubt)


@check("ascend-image", "error")
def ascend_image(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """The image is empty, as in Motor's own examples."""
    motor_set = rendered.service.motor
    if motor_set and not re.fullmatch(r"[!-~]+", motor_set.config.motor_deploy_config.image_name or ""):
        yield _hit(
            motor_set,
            (DEPLOY, "image_name"),
            "is empty or no image name, so no pod starts. Name a MindIE Motor image",
        )


@check("ascend-npus", "error")
def ascend_npus(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """A pod asks for more NPUs than a node has, or for a share that the hardware handles badly."""
    for motor_set, engine, _ in running_engines(rendered):
        hardware, path = motor_set.config.hardware, (DEPLOY, engine.keys.npus)
        whole = hardware.npus_per_node
        if engine.npus > whole:
            message = (
                f"a pod asks for {engine.npus} NPUs and a node has {whole}, so it stays Pending. "
                f"Use more pods of {whole}"
            )
            yield _hit(motor_set, path, message)
        elif (
            hardware.family == "A3"
            and engine.npus < whole
            and (engine.pods > 1 or (engine.npus > 1 and engine.npus % 2))
        ):
            message = (
                "on A3 the scheduler takes 1 or an even number of NPUs for one pod, "
                f"and all {whole} for each of several. Use such a count"
            )
            yield _hit(motor_set, path, message, doubt=True)
        elif hardware.family == "A5" and engine.npus < whole:
            message = (
                f"pods on the host's network may share a node and clash on its ports. Take all {whole} NPUs"
            )
            yield _hit(motor_set, path, message, doubt=True)


def _misfit(engine: Engine, sizes: Sizes) -> tuple[str, bool] | None:
    """What is wrong, and whether that is in doubt."""
    multi = engine.section.enable_multi_endpoints
    multi = engine.section.option("enable_multi_endpoints") is not False if multi is None else multi
    if sizes.total > engine.pods * engine.npus:
        return f"needs {sizes.total} NPUs, so the instance never assembles", False
    if sizes.nodes > 1 and sizes.context % sizes.nodes == 0:
        needed = sizes.data * sizes.nodes
        return (
            (f"needs {needed} pods, so the instance never assembles", False)
            if multi and engine.pods < needed
            else None
        )
    if multi and engine.npus < sizes.per_rank:
        return (
            f"needs {sizes.per_rank} NPUs in one pod unless enable_multi_endpoints is false, "
            "so the pod fails at start",
            False,
        )
    endpoints = engine.pods * min(sizes.data, engine.npus // sizes.per_rank)
    if multi and endpoints != sizes.data:
        return (
            f"gives {endpoints} endpoints for {sizes.data} ranks, so the instance may never assemble",
            endpoints > sizes.data,
        )
    if not multi and (needed := math.ceil(sizes.total / engine.npus)) != engine.pods:
        return f"fills {needed} pods, so the instance may never assemble", True
    return (
        (f"leaves {engine.pods * engine.npus - sizes.total} NPUs idle", True)
        if sizes.total < engine.pods * engine.npus
        else None
    )


@check("ascend-parallel", "error")
def ascend_parallel(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """Parallel sizes that do not fit an instance's pods and NPUs. Idle NPUs are a warning."""
    for motor_set, engine, _ in running_engines(rendered):
        if (sizes := sizes_of(command_line_of(engine))) and (misfit := _misfit(engine, sizes)):
            message = (
                f"on {engine.pods} x {engine.npus} NPUs, the engine ({sizes}) {misfit[0]}. "
                "Make pods x NPUs equal its ranks"
            )
            yield _hit(motor_set, (DEPLOY, engine.keys.npus), message, misfit[1])


def _kv_ports(transfer: dict[str, Any]) -> Iterator[Any]:
    yield whole_number(transfer.get("kv_port"))
    for connector in mappings(mapping(transfer.get("kv_connector_extra_config")).get("connectors")):
        yield from _kv_ports(connector)


@check("ascend-kv-port", "warning")
def ascend_kv_port(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """A KV port lies among those that the NPU transport takes for itself."""
    for motor_set, engine, _ in running_engines(rendered):
        first = motor.TRANSPORT_FIRST_PORT
        end = first + motor.TRANSPORT_PORTS_PER_NPU * motor_set.config.hardware.npus_per_node
        for port in _kv_ports(engine.section.transfer()):
            if isinstance(port, int) and first <= port < end:
                message = (
                    f"the transport takes ports {first} to {end - 1} at random, "
                    f"so starts fail on port {port} now and then. Use {end} or above"
                )
                yield _hit(
                    motor_set,
                    (engine.keys.section, "engine_config", "kv_transfer_config", "kv_port"),
                    message,
                    doubt=True,
                )

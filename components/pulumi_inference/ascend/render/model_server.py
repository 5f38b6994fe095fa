"""Describes an engine role of an InferServiceSet as a `ModelServer`."""

from dataclasses import dataclass

from pulumi_inference.ascend import motor
from pulumi_inference.ascend.loading.motor_set import MotorSet
from pulumi_inference.ascend.motor import DEPLOY, OPTIONS
from pulumi_inference.ascend.spec.user_config import EngineRole
from pulumi_inference.engines.vllm.engine import VLLM
from pulumi_inference.engines.vllm.motor import read_section
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.render.model_server import ModelServer, ServerPaths, ServerPod
from pulumi_inference.render.pod import RolePod


@dataclass(frozen=True, eq=False, kw_only=True)
class _EnginePod(RolePod, ServerPod):
    """Its one container boots Motor, so the container tells nothing about the engine's flags."""


def model_server(motor_set: MotorSet, engine: EngineRole, manifest: Manifest) -> ModelServer:
    """Describes one engine role. `manifest` is its entry in the set."""
    bounds = manifest.get("scalingPolicy", {}).get("spec")
    instances = motor_set.origin((DEPLOY, engine.keys.instances))
    section = motor_set.origin((engine.keys.section,))
    pod = _EnginePod(
        template=manifest["spec"]["template"],
        path=motor_set.origin((OPTIONS, "roles", engine.role)),
        user_spec={},
        engine=VLLM,
        count=engine.pods,
        accelerators=engine.npus,
    )
    return ModelServer(
        name=engine.role,
        role=motor.ENGINE_ROLES[engine.role],
        manifest=manifest,
        pods=[pod],
        view=read_section(engine.section),
        lowest=bounds.get("minReplicas", 1) if bounds else engine.instances,
        highest=bounds["maxReplicas"] if bounds else engine.instances,
        paths=ServerPaths(root=section, replicas=instances, sizes=section, resources=instances),
    )

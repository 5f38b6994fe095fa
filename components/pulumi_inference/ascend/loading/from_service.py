"""Derives Motor's files from an `LLMInferenceService` with an `ascend` section."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pulumi_inference.ascend import motor
from pulumi_inference.ascend.loading.files import load_set
from pulumi_inference.ascend.loading.notes import set_notes
from pulumi_inference.ascend.motor import DEPLOY, OPTIONS
from pulumi_inference.ascend.spec.options import Ascend, SetOptions
from pulumi_inference.ascend.spec.rules import option_rules, set_name_problem, variable_rules
from pulumi_inference.engines.vllm.motor import across_pods, engine_config
from pulumi_inference.facts import defaults
from pulumi_inference.facts.names import MAIN_SLOT, WorkloadSlot
from pulumi_inference.loading.services import AscendService, KServeService
from pulumi_inference.reading.errors import FieldError, FieldPath
from pulumi_inference.reading.merge import merge
from pulumi_inference.spec.layout import Layout
from pulumi_inference.spec.scaling import Scaling
from pulumi_inference.spec.service import Document, Workload

ASCEND = ("spec", "ascend")
DEFAULT_QUEUE_DEPTH = 5
_COMMON_ENV = {"CANN_INSTALL_PATH": "/usr/local/Ascend", "MOTOR_LOG_ROOT_PATH": "/root/ascend/log"}


def _role(document: Document, slot: WorkloadSlot) -> str:
    """Returns Motor's name for the role of a workload."""
    role = slot.role(has_prefill=document.spec.prefill is not None)
    return next(name for name, known in motor.ENGINE_ROLES.items() if known is role)


def _placement(document: Document, workload: Workload, hardware: motor.Hardware) -> tuple[int, int]:
    """Pods of one instance, and NPUs of each."""
    layout = Layout.of(document, workload)._replace(accelerators=hardware.npus_per_node)
    if layout.multi_node and not layout.parallelism.data:
        pods = math.ceil(layout.ranks / hardware.npus_per_node)
    else:
        pods = layout.size
    return pods, math.ceil(layout.ranks / pods)


def _engine_section(
    document: Document, ascend: Ascend, role: str, workload: Workload, npus: int
) -> dict[str, Any]:
    sizes = Layout.of(document, workload).parallelism
    model_path = ascend.model_path or defaults.MODEL_PATH
    config = engine_config(document.model_name, model_path, motor.ENGINE_ROLES[role], sizes)
    pods_of_a_rank = math.ceil((sizes.tensor or 1) * (sizes.pipeline or 1) / npus)
    if pods_of_a_rank > 1:
        config |= across_pods(pods_of_a_rank, ascend.engine_config)
    section = {"engine_type": "vllm", "engine_config": merge(config, ascend.engine_config)}
    return section | {"enable_multi_endpoints": False} if pods_of_a_rank > 1 else section


def _scaling_policy(scaling: Scaling) -> dict[str, Any]:
    depth = (scaling.keda and scaling.keda.queue_depth) or DEFAULT_QUEUE_DEPTH
    target = {"type": "AverageValue", "averageValue": f"{math.ceil(depth * 1000)}m"}
    metric = {"type": "External", "external": {"metric": {"name": "num_requests_waiting"}, "target": target}}
    spec = {"minReplicas": scaling.lowest, "maxReplicas": scaling.highest, "metrics": [metric]}
    if scaling.wva and scaling.wva.hpa and scaling.wva.hpa.behavior:
        spec["behavior"] = scaling.wva.hpa.behavior
    return {"type": "HPA", "spec": spec}


def user_config(document: Document, ascend: Ascend, namespace: str) -> dict[str, Any]:
    deploy: dict[str, Any] = {
        "job_id": namespace,
        "image_name": ascend.image,
        "hardware_type": ascend.hardware_type,
    }
    if ascend.model_path:
        deploy["weight_mount_path"] = ascend.model_path
    config: dict[str, Any] = {
        "version": "v2.0",
        DEPLOY: deploy,
        "motor_controller_config": {},
        "motor_coordinator_config": {},
        OPTIONS: {"name": document.metadata.name, "roles": {}},
    }
    for slot, workload in document.spec.slots:
        role = _role(document, slot)
        keys = motor.ENGINES[role]
        pods, npus = _placement(document, workload, motor.HARDWARE[ascend.hardware_type])
        instances = workload.scaling.lowest if workload.scaling else workload.replicas or 1
        deploy |= {keys.instances: instances, keys.pods: pods, keys.npus: npus}
        config[keys.section] = _engine_section(document, ascend, role, workload, npus)
        if workload.scaling:
            config[OPTIONS]["roles"][role] = {"scalingPolicy": _scaling_policy(workload.scaling)}
    options = ascend.model_dump(by_alias=True, exclude_unset=True, include=set(SetOptions.model_fields))
    return dict(merge(merge(config, {OPTIONS: options}), ascend.user_config))


def env(ascend: Ascend) -> dict[str, Any]:
    return {motor.COMMON_ENV: _COMMON_ENV | ascend.env}


def origin(document: Document, path: FieldPath) -> FieldPath:
    """The field of the service that a key of the derived `user_config.json` comes from."""
    value: Any = document.spec.ascend.user_config if document.spec.ascend else {}
    for part in path:
        value = value.get(part) if isinstance(value, dict) else None
    if value is not None:
        return (*ASCEND, "userConfig", *path)
    if path[:1] == (OPTIONS,):
        return (*ASCEND, *path[1:])
    for slot, _ in document.spec.slots:
        keys = motor.ENGINES[_role(document, slot)]
        if path[-1:] == (keys.instances,):
            return (*slot.path, "replicas")
        if path[-1:] in ((keys.pods,), (keys.npus,)) or path == (keys.section,):
            return (*slot.path, "parallelism")
        if path[:2] == (keys.section, "engine_config"):
            return (*ASCEND, "engineConfig", *path[2:])
    named = {"image_name": (*ASCEND, "image"), "job_id": ("metadata", "namespace")}
    return named.get(str(path[-1]), ASCEND) if path else MAIN_SLOT.path


def ascend_rules(document: Document, ascend: Ascend) -> Iterator[FieldError]:
    yield from option_rules(ascend, ASCEND)
    yield from variable_rules(ascend.env, (*ASCEND, "env"))
    name = document.metadata.name
    if ascend.name is None and len(name) > motor.LONGEST_SET_NAME:
        yield FieldError(
            ("metadata", "name"), f"{set_name_problem(name[:63])}; give the set its own in ascend.name"
        )
    for slot, workload in document.spec.slots:
        field = ("scaling", "maxReplicas") if workload.scaling else ("replicas",)
        most = workload.scaling.highest if workload.scaling else workload.replicas
        if most is not None and not 1 <= most <= motor.MAX_INSTANCES:
            yield FieldError((*slot.path, *field), f"must be from 1 to {motor.MAX_INSTANCES} on Ascend")


def on_ascend(service: KServeService, section: Ascend, folder: Path) -> AscendService:
    """Derives Motor's files from a service with an `ascend` section."""
    origin_of = partial(origin, service.document)
    config = user_config(service.document, section, service.namespace)
    motor_set = load_set(config, env(section), folder, service.locate, origin_of)
    notes = sorted(service.locate(note._replace(path=origin_of(note.path))) for note in set_notes(motor_set))
    return AscendService(**vars(replace(service, notes=[*service.notes, *notes])), motor=motor_set)

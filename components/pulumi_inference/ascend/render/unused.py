"""Names the fields of an `LLMInferenceService` that Motor has no place for."""

from collections.abc import Iterable, Iterator

from pulumi_inference.ascend.loading.from_service import DEFAULT_QUEUE_DEPTH
from pulumi_inference.reading.errors import FieldError, FieldPath
from pulumi_inference.spec.base import Model
from pulumi_inference.spec.scaling import Scaling
from pulumi_inference.spec.service import ServedModel, Spec, Workload

_UNUSED = "has no effect on Ascend"
# Every other field is named, so a new one is never dropped silently.
_READ = frozenset(
    {"model", "storage_initializer", "prefill", "base_refs", "ascend"}
    | {"replicas", "scaling", "parallelism", "worker"}
    | {"uri", "name", "confidential", "criticality"}
)
_INSTEAD = {
    "router": "Motor's coordinator routes the requests",
    "tracing": "use ascend.userConfig",
    "lora": "use ascend.engineConfig",
    "template": "use ascend.roles and ascend.engineConfig",
    "labels": "the operator labels the pods",
    "annotations": "the operator annotates the pods",
    "kv_cache_offloading": "use kv_cache_store_config in ascend.userConfig",
    "availability": "the operator places the pods",
    "rollout_strategy": "use ascend.rolloutStrategy",
}


def _unread(section: Model, fields: Iterable[str], path: FieldPath) -> Iterator[FieldError]:
    for name in fields:
        if name not in _READ and name in section.model_fields_set and getattr(section, name):
            (key,) = section.dump_fields(name)
            message = f"{_UNUSED}: {_INSTEAD[name]}" if name in _INSTEAD else _UNUSED
            yield FieldError((*path, key), message)


def _scaling_fields(scaling: Scaling, path: FieldPath) -> Iterator[FieldError]:
    if keda := scaling.scaled_object:
        read = {"queueDepth"} if scaling.keda else set()
        for key in sorted(keda.model_dump(by_alias=True, exclude_unset=True).keys() - read):
            yield FieldError((*path, *scaling.form, key), _UNUSED)
    if scaling.wva:
        message = f"does not run on Ascend: the role scales at {DEFAULT_QUEUE_DEPTH} waiting requests"
        yield FieldError((*path, "wva"), message)


def unused_on_ascend(spec: Spec) -> Iterator[FieldError]:
    yield from _unread(
        spec, (name for name in Spec.model_fields if name not in Workload.model_fields), ("spec",)
    )
    yield from _unread(spec.model, ServedModel.model_fields, ("spec", "model"))
    if spec.ascend and spec.ascend.model_path:
        yield FieldError(("spec", "model", "uri"), f"{_UNUSED}: ascend.modelPath wins")
    for slot, workload in spec.slots:
        yield from _unread(workload, Workload.model_fields, slot.path)
        if workload.worker:
            yield FieldError(
                (*slot.path, "worker"), f"only lets an instance span nodes; its content {_UNUSED}"
            )
        if workload.scaling:
            yield from _scaling_fields(workload.scaling, (*slot.path, "scaling"))

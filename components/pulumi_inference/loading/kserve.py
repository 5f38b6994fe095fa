"""Loads one `LLMInferenceService`: configs, patch, template expressions, then validation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from pulumi_inference.engines.registry import engine_rules
from pulumi_inference.facts import labels, names
from pulumi_inference.facts.untyped import dig, mapping
from pulumi_inference.loading.pruning import REQUIRED_TERMS, without_stray_weights
from pulumi_inference.loading.services import KServeService
from pulumi_inference.reading.errors import (
    FieldError,
    FieldPath,
    InvalidInputError,
    LocatedError,
    did_you_mean,
)
from pulumi_inference.reading.files import Layered, Sourced
from pulumi_inference.reading.go_templates import Struct, expand
from pulumi_inference.reading.merge import merge
from pulumi_inference.spec.base import keys_of, model_in, validate
from pulumi_inference.spec.rules import ANNOTATIONS, service_rules
from pulumi_inference.spec.service import Document, Spec
from pulumi_inference.spec.settings import Settings
from pulumi_inference.spec.storage_container import StorageContainer

SYSTEM_NAMESPACE = "kserve"
_SET_BY_SERVER = frozenset(
    {"creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "finalizers", "generateName"}
    | {"generation", "managedFields", "ownerReferences", "resourceVersion", "selfLink", "uid"}
)
# Present, these switch something on. YAML reads one with nothing after the colon as absent.
_SWITCHES: tuple[FieldPath, ...] = (
    *(("spec", key) for key in ("worker", "prefill", "tracing", "router")),
    ("spec", "prefill", "worker"),
    ("spec", "router", "route"),
    ("spec", "router", "scheduler"),
)
_POOL = ("spec", "router", "scheduler", "pool", "spec")


@dataclass
class Configs:
    """The `LLMInferenceServiceConfig` documents of a stack."""

    by_name: dict[str, list[Sourced]] = field(default_factory=dict)
    used: dict[str, list[Sourced]] = field(default_factory=dict)

    def add(self, config: Sourced) -> LocatedError | None:
        """Registers a config, or returns why it cannot be used."""
        name, namespace = (dig(config.value, "metadata", key) for key in ("name", "namespace"))
        if not isinstance(name, str):
            return config.problem("is required", ("metadata", "name"))
        if dig(config.value, "spec", "baseRefs"):
            return config.problem("a config cannot inherit from other configs", ("spec", "baseRefs"))
        known = self.by_name.setdefault(name, [])
        twin = next(
            (other for other in known if dig(other.value, "metadata", "namespace") == namespace), None
        )
        if twin and twin.value.get("spec") != config.value.get("spec"):
            return config.problem(f"{twin.source.name} has another config of this name", ("metadata", "name"))
        if not twin:
            known.append(config)
        return None

    def find(self, name: str, namespace: str) -> Sourced | None:
        """Returns the config that a service in this namespace means by the name."""
        homes = {
            str(dig(config.value, "metadata", "namespace") or ""): config
            for config in self.by_name.get(name, ())
        }
        # Of other namespaces KServe sees only its own, whose name differs between installations.
        elsewhere = next(iter(homes.values())) if len(homes) == 1 else homes.get(SYSTEM_NAMESPACE)
        chosen = homes.get(namespace) or homes.get("") or elsewhere
        if chosen and chosen not in self.used.setdefault(name, []):
            self.used[name].append(chosen)
        return chosen

    def unused(self) -> Iterator[Sourced]:
        return (
            config
            for name, configs in self.by_name.items()
            for config in configs
            if config not in self.used.get(name, ())
        )


def _with_new_pool(document: dict[str, Any]) -> dict[str, Any]:
    """Turns a v1alpha1 `pool.spec` into the shape of v1alpha2."""
    pool = dict(mapping(document, *_POOL))
    if not pool:
        return document
    if mapping(pool, "selector") and not any(
        isinstance(value, dict | list) for value in pool["selector"].values()
    ):
        pool["selector"] = {"matchLabels": pool["selector"]}
    if "targetPortNumber" in pool:
        pool["targetPorts"] = [{"number": pool.pop("targetPortNumber")}]
    if isinstance(pool.get("extensionRef"), dict):
        picker = pool["endpointPickerRef"] = dict(pool.pop("extensionRef"))
        if "portNumber" in picker:
            picker["port"] = {"number": picker.pop("portNumber")}
    return _replaced(document, _POOL, pool)


def _replaced(value: dict[str, Any], path: tuple[str, ...], new: Any) -> dict[str, Any]:
    """Returns a copy with `new` at the path."""
    return value | {path[0]: _replaced(value[path[0]], path[1:], new) if path[1:] else new}


def _without_server_fields(document: dict[str, Any]) -> dict[str, Any]:
    """Drops what a cluster adds to an export, and nulls, which Kubernetes takes for absent."""
    own = {key: value for key, value in document.items() if key != "status"}
    if metadata := mapping(own, "metadata"):
        own["metadata"] = {key: value for key, value in metadata.items() if key not in _SET_BY_SERVER}
    return dict(merge({}, _with_new_pool(own)))


def _fields_of(model: type[BaseModel]) -> dict[str, Any]:
    """Returns a model's keys in the form of `Struct.fields`."""
    inner_models = {key: model_in(annotation) for key, annotation in keys_of(model).items()}
    return {key: partial(_fields_of, inner) if inner else None for key, inner in inner_models.items()}


def _scope(document: dict[str, Any], namespace: str, settings: Settings) -> dict[str, Any]:
    """Returns the fields that a template expression can name."""
    name, spec = str(dig(document, "metadata", "name") or ""), mapping(document, "spec")
    metadata = {
        "Name": name,
        "Namespace": namespace,
        "Labels": mapping(document, "metadata", "labels"),
        "Annotations": mapping(document, "metadata", "annotations"),
    }
    pool = dig(spec, "router", "scheduler", "pool", "ref", "name") or names.child_name(name, names.POOL)
    scope = metadata | {
        "ObjectMeta": metadata,
        "Spec": Struct(spec, partial(_fields_of, Spec)),
        "GlobalConfig": {
            "SystemNamespace": SYSTEM_NAMESPACE,
            "IngressGatewayName": settings.gateway.name,
            "IngressGatewayNamespace": settings.gateway.namespace,
            "EnableTLS": settings.tls is not None,
            "ModelBasedRoutingHeaderName": settings.gateway.model_header,
            "InferencePoolNamespacedName": f"{namespace}/{pool}",
        },
    }
    model_name = expand(dig(spec, "model", "name"), scope, (), []) or name
    named = spec | {"model": mapping(spec, "model") | {"name": model_name}}
    return scope | {"Spec": Struct(named, partial(_fields_of, Spec))}


def _expanded(
    document: dict[str, Any], scope: dict[str, Any], field_errors: list[FieldError]
) -> dict[str, Any]:
    """Returns the document with its template expressions expanded."""
    result = document | {"spec": expand(document.get("spec", {}), scope, ("spec",), field_errors)}
    for kind in ("labels", "annotations"):
        # Braces in metadata that we never pass on belong to some other tool.
        if entries := mapping(document, "metadata", kind):
            used = (*labels.PROPAGATED_LWS_ANNOTATIONS, labels.KSERVE_PREFIX)
            ours = {key: value for key, value in entries.items() if key.startswith(used)}
            result = _replaced(
                result, ("metadata", kind), entries | expand(ours, scope, ("metadata", kind), field_errors)
            )
    return result


def _rules(
    document: Document, settings: Settings, storage_containers: Sequence[StorageContainer]
) -> Iterator[FieldError]:
    yield from service_rules(document, settings, storage_containers)
    yield from engine_rules(document)
    if document.spec.ascend:
        from pulumi_inference.ascend.loading.from_service import ascend_rules

        yield from ascend_rules(document, document.spec.ascend)


def load_kserve(
    source: Sourced,
    patch: Sourced | None,
    folder: Path,
    configs: Configs,
    namespace: str,
    settings: Settings,
    storage_containers: Sequence[StorageContainer],
) -> KServeService:
    """Loads one service. Raises InvalidInputError with all that is wrong with it."""
    own = _without_server_fields(source.value)
    changes = _with_new_pool(patch.value) if patch else {}
    value = merge(own, changes) if changes else own
    stated = dig(value, "metadata", "namespace")
    namespace = stated if stated and isinstance(stated, str) else namespace
    stopped = labels.is_stopped(mapping(value, "metadata", "annotations"))

    field_errors: list[FieldError] = []
    layers = [source]
    inherited: dict[str, Any] = {}
    references = dig(value, "spec", "baseRefs")
    for index, reference in enumerate(references if isinstance(references, list) else ()):
        if not isinstance(name := dig(reference, "name"), str):
            continue
        if config := configs.find(name, namespace):
            layers.insert(1, config)
            inherited = merge(inherited, {"spec": _without_server_fields(config.value).get("spec", {})})
        else:
            message = (
                f"no LLMInferenceServiceConfig {name!r} is among the "
                f"files{did_you_mean(name, configs.by_name)}"
            )
            field_errors.append(FieldError(("spec", "baseRefs", index, "name"), message))
    incomplete = bool(field_errors)
    if inherited:
        value = merge(merge(inherited, own), changes)
    locate = Layered(value, (patch, *layers) if patch else tuple(layers)).problem

    as_text = str(value)
    pruned: list[FieldError] = []
    if REQUIRED_TERMS in as_text:
        value = without_stray_weights(value, pruned)
    if "{{" in as_text:
        value = _expanded(value, _scope(value, namespace, settings), field_errors)
    # Rules would only report what the missing config was meant to supply.
    document, invalid = validate(
        Document,
        value,
        lambda valid: () if incomplete or stopped else _rules(valid, settings, storage_containers),
    )
    unexpanded = {field_error.path for field_error in field_errors}
    field_errors = ([] if stopped else field_errors) + [
        field_error for field_error in invalid if field_error.path not in unexpanded
    ]
    if field_errors or not document:
        raise InvalidInputError(map(locate, field_errors))

    annotations = document.metadata.annotations
    waivers = {
        key.removeprefix(labels.WAIVE_PREFIX): FieldError((*ANNOTATIONS, key), reason)
        for key, reason in annotations.items()
        if key.startswith(labels.WAIVE_PREFIX)
    }
    notes = [
        source.problem("is null, which counts as absent; write {} to switch it on", path)
        for path in _SWITCHES
        if mapping(source.value, *path[:-1]).get(str(path[-1]), True) is None and dig(value, *path) is None
    ]
    waits = annotations.get(labels.WAIT, "").strip().lower() != "false"
    service = KServeService(
        name=document.metadata.name,
        namespace=namespace,
        locate=locate,
        waits=waits,
        is_protected=annotations[labels.PROTECT].lower() == "true" if labels.PROTECT in annotations else None,
        waivers=waivers,
        notes=[*notes, *map(locate, pruned)],
        document=document,
        storage_containers=storage_containers,
    )
    if document.spec.ascend and not stopped:
        from pulumi_inference.ascend.loading.from_service import on_ascend

        return on_ascend(service, document.spec.ascend, folder)
    return service

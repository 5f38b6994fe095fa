"""The rules between the fields of a service."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from pulumi_inference.facts import defaults, kinds, kubelet, labels, names, quantities, sources
from pulumi_inference.facts.names import WorkloadSlot
from pulumi_inference.facts.workloads import rollout_counts, with_default_limits
from pulumi_inference.reading.errors import FieldError, FieldPath, did_you_mean, not_one_of, shown
from pulumi_inference.spec.layout import Layout, claimed_devices, layout_rules
from pulumi_inference.spec.router import SCHEDULER, router_rules
from pulumi_inference.spec.scaling import scaling_rules
from pulumi_inference.spec.service import Document, KvCacheOffloading, Spec, Workload
from pulumi_inference.spec.settings import Settings
from pulumi_inference.spec.storage_container import StorageContainer, storage_container_for

MODEL_SCHEMES = (*sources.DOWNLOADED_SCHEMES, *sources.MOUNTED_SCHEMES)
ADAPTER_SCHEMES = (*sources.DOWNLOADED_SCHEMES, "pvc")
NAME = ("metadata", "name")
ANNOTATIONS = ("metadata", "annotations")


def service_rules(
    document: Document, settings: Settings, storage_containers: Sequence[StorageContainer]
) -> Iterator[FieldError]:
    """Yields all that is wrong between the fields of a service."""
    spec = document.spec
    yield from _name_rules(document, settings)
    has_own_source = storage_container_for(spec.model.uri, storage_containers) is not None
    yield from _model_rules(document, has_own_source=has_own_source)
    yield from _annotation_rules(document)
    for slot, workload in spec.slots:
        yield from _workload_rules(document, slot, workload, settings)
    if spec.scaling and spec.prefill and spec.prefill.scaling:
        main, prefill = spec.scaling.form, spec.prefill.scaling.form
        if main != prefill:
            message = f"uses {'.'.join(prefill)}, but spec.scaling uses {'.'.join(main)}; choose one for both"
            yield FieldError(("spec", "prefill", "scaling", prefill[0]), message, ("spec", "scaling"))
    if spec.router:
        yield from router_rules(spec.router)
    if spec.router and (scheduler := spec.router.scheduler):
        version = scheduler.annotations.get(labels.PICKER_VERSION)
        if version is not None and not re.fullmatch(r"v?[0-9]{1,6}(\.[0-9]{1,6}){2}([-+].*)?", version):
            yield FieldError(
                (*SCHEDULER, "annotations", labels.PICKER_VERSION), "must be a version such as 0.9.0"
            )
    yield from _container_rules(spec)


def _name_limits(document: Document, settings: Settings) -> Iterator[tuple[int, str]]:
    """Yields each limit on the length of the service's name, with its reason."""
    yield names.LONGEST, "it is a label value"
    if document.spec.ascend:
        return
    for slot, workload in document.spec.slots:
        scaling = workload.scaling
        if workload.worker is not None:
            most = scaling.highest if scaling else workload.replicas or 1
            surge = workload.rollout_strategy.max_surge if workload.rollout_strategy else 0
            last_group = most + rollout_counts(0, surge or 0, most)[1] - 1
            alone = Layout.of(document, workload, settings.cluster.accelerator_resources).size == 1
            longest = 52 if alone else 51 - len(str(last_group))
            reason = f"a label of the {slot.name} LeaderWorkerSet's pods would pass 63 characters"
            yield longest - len(slot.workload_suffix(True)), reason
        if scaling and scaling.scaled_object:
            suffix = slot.scaler_suffix("keda")
            yield names.LONGEST - len(f"keda-hpa-{suffix}"), f"KEDA derives keda-hpa-<name>{suffix} from it"


def _name_rules(document: Document, settings: Settings) -> Iterator[FieldError]:
    name = document.metadata.name
    if not name:
        yield FieldError(NAME, "is required")
    elif not re.fullmatch(r"[a-z]([-a-z0-9]*[a-z0-9])?", name):
        yield FieldError(
            NAME, f"{shown(name)} starts Service names, so it must be a-z, 0-9 and -, from a letter"
        )
    longest, reason = min(_name_limits(document, settings))
    if len(name) > longest:
        yield FieldError(NAME, f"has {len(name)} characters, but at most {longest} fit: {reason}")


def _uri_rules(uri: str, schemes: tuple[str, ...] | None, path: FieldPath) -> Iterator[FieldError]:
    scheme, separator, rest = uri.partition("://")
    claim, _, folder = rest.partition("/")
    if not uri:
        yield FieldError(path, "is required")
    elif not (separator and rest):
        yield FieldError(path, f"{shown(uri)} is not a URI such as hf://Qwen/Qwen3-8B")
    elif schemes and scheme not in schemes:
        yield FieldError(path, f"the scheme {not_one_of(scheme, schemes)}")
    elif schemes and scheme in sources.DOWNLOADED_SCHEMES and not sources.source_of(uri):
        yield FieldError(path, "names only a host. Add the path of an archive, a file or a git repository")
    elif scheme == "pvc" and not names.DNS_SUBDOMAIN.fullmatch(claim):
        yield FieldError(path, f"{shown(claim)} is not a claim's name")
    elif scheme == "pvc" and ".." in folder.split("/"):
        yield FieldError(path, "the folder must not contain '..'")


def _served_name_rules(name: str, path: FieldPath) -> Iterator[FieldError]:
    if name.startswith("-"):
        yield FieldError(path, "must not start with '-': the engine would take it for a flag")
    if len(name) > 256 or not name.isprintable():
        yield FieldError(path, "must be at most 256 printable characters")


def _model_rules(document: Document, *, has_own_source: bool) -> Iterator[FieldError]:
    model, path = document.spec.model, ("spec", "model")
    downloads = document.spec.storage_initializer.enabled
    yield from _uri_rules(
        model.uri, MODEL_SCHEMES if downloads and not has_own_source else None, (*path, "uri")
    )
    yield from _served_name_rules(model.name, (*path, "name"))
    taken = {document.model_name}
    for index, adapter in enumerate(model.listed_adapters):
        at = (*path, "lora", "adapters", index)
        if adapter.name in ("", ".", ".."):
            yield FieldError((*at, "name"), "is required, and cannot be '.' or '..'")
        elif adapter.name in taken:
            yield FieldError(
                (*at, "name"), f"{shown(adapter.name)} is the name of the model or of another adapter"
            )
        taken.add(adapter.name)
        yield from _served_name_rules(adapter.name, (*at, "name"))
        yield from _uri_rules(adapter.uri, ADAPTER_SCHEMES, (*at, "uri"))
        if not downloads and not adapter.uri.startswith("pvc://"):
            yield FieldError((*at, "uri"), "needs a download, but storageInitializer.enabled is false")
    key = model.confidential.resource_id if model.confidential and model.confidential.enabled else ""
    if key and not re.fullmatch(r"kbs://(/[a-zA-Z0-9_.-]+){3}", key):
        yield FieldError((*path, "confidential", "resourceId"), "must be kbs:///<repository>/<type>/<tag>")


def _annotation_rules(document: Document) -> Iterator[FieldError]:
    annotations = {key: value.strip() for key, value in document.metadata.annotations.items()}
    details = [
        key for key in (labels.DRA_COUNT, labels.DRA_SELECTOR, labels.DRA_CONTAINER) if key in annotations
    ]
    if details and labels.DRA_CLASS not in annotations:
        yield FieldError((*ANNOTATIONS, labels.DRA_CLASS), f"is required with {details[0]}")
    if labels.DRA_CLASS in annotations and not claimed_devices(document):
        yield FieldError((*ANNOTATIONS, labels.DRA_COUNT), "must be a whole number from 1")
    for key, pattern, wanted in (
        (labels.DRA_CLASS, names.DNS_SUBDOMAIN, "the name of a DeviceClass"),
        (labels.DRA_SELECTOR, r"(?s).+", "one CEL expression on each line"),
        (labels.DRA_CONTAINER, names.DNS_LABEL, "the name of a container"),
        (labels.STORAGE_SECRET, names.DNS_SUBDOMAIN, "the name of a Secret"),
        (labels.STOP, r"(?i)true|false|", '"true" or "false"'),
        (labels.WAIT, r"(?i)true|false", '"true" or "false"'),
        (labels.PROTECT, r"(?i)true|false", '"true" or "false"'),
    ):
        if key in annotations and not re.fullmatch(pattern, annotations[key]):
            yield FieldError((*ANNOTATIONS, key), f"must be {wanted}")


def _workload_rules(
    document: Document, slot: WorkloadSlot, workload: Workload, settings: Settings
) -> Iterator[FieldError]:
    yield from layout_rules(Layout.of(document, workload, settings.cluster.accelerator_resources), slot.path)
    if scaling := workload.scaling:
        path = (*slot.path, "scaling")
        if workload.replicas is not None:
            yield FieldError(path, "cannot be set together with replicas")
        yield from scaling_rules(scaling, path)
        direct = scaling.keda
        queries = bool(direct.queue_depth or direct.kv_cache_usage) if direct else bool(scaling.scaled_object)
        if queries and not settings.prometheus.url and not document.spec.ascend:
            yield FieldError(
                (*path, *scaling.form), "needs Prometheus' address: set prometheus.url in the settings"
            )
    if rollout := workload.rollout_strategy:
        kind = kinds.workload_kind(multi_node=workload.worker is not None)
        limits = with_default_limits(kind, rollout.dump_fields("max_unavailable", "max_surge"))
        # A Deployment rounds up to one by itself. LeaderWorkerSet refuses, at whatever count it has.
        fewest = 100 if workload.worker is None else workload.replicas or (scaling.lowest if scaling else 1)
        if rollout_counts(limits["maxUnavailable"], limits["maxSurge"], fewest) == (0, 0):
            message = "maxUnavailable and maxSurge both come to zero, so no rollout could start"
            yield FieldError((*slot.path, "rolloutStrategy"), message)
    if workload.kv_cache_offloading:
        yield from _offloading_rules(workload.kv_cache_offloading, (*slot.path, "kvCacheOffloading"))


def _offloading_rules(offloading: KvCacheOffloading, path: FieldPath) -> Iterator[FieldError]:
    if offloading.secondary and not quantities.parse(offloading.cpu):
        yield FieldError((*path, "cpu"), "must be above zero, as the other tiers are reached through it")
    for index, tier in enumerate(offloading.secondary):
        at, store = (*path, "secondary", index, "fileSystem"), tier.file_system
        if bool(store.empty_dir) == bool(store.pvc):
            yield FieldError(at, "set exactly one of emptyDir and pvc")
        if store.pvc and (store.pvc.spec is None) == (store.pvc.ref is None):
            yield FieldError((*at, "pvc"), "set exactly one of spec and ref")


def _container_rules(spec: Spec) -> Iterator[FieldError]:
    """A container without an image must be one that has a default."""
    pods: list[tuple[FieldPath, dict[str, Any] | None, tuple[str, ...]]] = [
        ((*slot.path, field), pod, ())
        for slot, workload in spec.slots
        for field, pod in (("template", workload.template), ("worker", workload.worker))
    ]
    if spec.router and (scheduler := spec.router.scheduler):
        beside_picker = (defaults.TOKENIZER, defaults.TRAINING_SERVER, defaults.PREDICTION_SERVER)
        pods.append(((*SCHEDULER, "template"), scheduler.template, beside_picker))
        if scheduler.tokenizer:
            pods.append(((*SCHEDULER, "tokenizer", "template"), scheduler.tokenizer.template, ()))
    for path, pod, own in pods:
        for field, known in (
            ("containers", (defaults.MAIN, *own, defaults.MODELCAR)),
            ("initContainers", (defaults.SIDECAR, defaults.DOWNLOADER, defaults.MODELCAR_INIT)),
        ):
            for index, container in enumerate((pod or {}).get(field, ())):
                name, at = container["name"], (*path, field, index)
                if not names.DNS_LABEL.fullmatch(name):
                    yield FieldError((*at, "name"), f"{shown(name)} is not a DNS label")
                elif name not in known and not container.get("image"):
                    message = (
                        f"is required: only {', '.join(known)} have a default{did_you_mean(name, known)}"
                    )
                    yield FieldError((*at, "image"), message)
                elif container.get("image") == "":
                    yield FieldError((*at, "image"), "must not be empty")
                yield from _resource_rules(container.get("resources", {}), (*at, "resources"))
                if oversized := kubelet.oversized_field(container):
                    yield FieldError((*at, *oversized), kubelet.TOO_LONG)


def _resource_rules(resources: dict[str, dict[str, str]], path: FieldPath) -> Iterator[FieldError]:
    limits = resources.get("limits", {})
    for name, request in resources.get("requests", {}).items():
        if "/" in name and limits.get(name) != request:
            yield FieldError(
                (*path, "limits", name), f"must equal the request ({request}), as for every device"
            )
        elif name in limits and quantities.parse(request) > quantities.parse(limits[name]):
            yield FieldError((*path, "requests", name), f"{request} is above the limit ({limits[name]})")

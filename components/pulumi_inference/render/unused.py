"""Names the fields of a service that reach no manifest."""

from collections.abc import Iterator

from pulumi_inference.facts import defaults, labels
from pulumi_inference.reading.errors import FieldError, FieldPath, dotted
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.spec.router import ROUTE, ROUTER, SCHEDULER, Router
from pulumi_inference.spec.rules import ANNOTATIONS
from pulumi_inference.spec.service import Document, Spec

_NOWHERE = "has no effect, in KServe or here"
_MODEL: FieldPath = ("spec", "model")


def _downloads(rendered: Rendered) -> list[str]:
    """Returns the arguments of every downloader."""
    return [word for pod in rendered.pods for word in pod.downloader.get("args", ())]


def _model_fields(document: Document, rendered: Rendered) -> Iterator[FieldError]:
    model, annotations = document.spec.model, document.metadata.annotations
    if model.criticality:
        yield FieldError((*_MODEL, "criticality"), _NOWHERE)
    for index, adapter in enumerate(model.lora.adapters if model.lora else ()):
        if adapter.criticality:
            yield FieldError((*_MODEL, "lora", "adapters", index, "criticality"), _NOWHERE)
    downloads = _downloads(rendered)
    is_downloaded = not {defaults.MODEL_PATH, defaults.TOKENIZER_MODEL_PATH}.isdisjoint(downloads)
    if (confidential := model.confidential) and confidential.enabled and not is_downloaded:
        yield FieldError(
            (*_MODEL, "confidential"),
            "does not decrypt the model: a mounted model does not pass the downloader",
        )
    if confidential and confidential.resource_id and not confidential.enabled:
        yield FieldError((*_MODEL, "confidential", "resourceId"), "has no effect while enabled is false")
    if labels.STORAGE_SECRET in annotations and not downloads:
        yield FieldError((*ANNOTATIONS, labels.STORAGE_SECRET), "has no effect: nothing is downloaded")
    if not any(word.startswith("s3://") for word in downloads):
        for key in (key for key in labels.S3_ANNOTATIONS.values() if key in annotations):
            yield FieldError((*ANNOTATIONS, key), "has no effect: nothing is downloaded from s3://")


def _router_fields(router: Router) -> Iterator[FieldError]:
    if router.ingress:
        yield FieldError((*ROUTER, "ingress"), _NOWHERE)
    if router.gateway and router.gateway.refs and not router.managed_route:
        yield FieldError(
            (*ROUTER, "gateway", "refs"), "has no effect without a route of ours; add `route: {}`"
        )
    if router.route and not router.managed_route:
        yield FieldError((*ROUTE, "http", "refs"), "creates no route: apply those HTTPRoutes yourself")
    if not (scheduler := router.scheduler):
        return
    if scheduler.config and scheduler.config.ref and scheduler.config.ref.optional:
        yield FieldError(
            (*SCHEDULER, "config", "ref", "optional"), "has no effect: a missing config is an error"
        )
    if router.pool_ref:
        for key in sorted(scheduler.model_fields_set - {"pool"}):
            yield FieldError((*SCHEDULER, key), "has no effect beside pool.ref, whose picker is yours")
        if scheduler.pool and scheduler.pool.spec:
            yield FieldError((*SCHEDULER, "pool", "spec"), "has no effect beside pool.ref")
        if not router.managed_route:
            yield FieldError((*SCHEDULER, "pool", "ref"), "gets no route without `route: {}`")


def _parallelism_fields(spec: Spec) -> Iterator[FieldError]:
    for slot, workload in spec.slots:
        if sizes := workload.parallelism:
            path = (*slot.path, "parallelism")
            if sizes.data_rpc_port and not sizes.data:
                yield FieldError((*path, "dataRPCPort"), "has no effect without data")
            if workload.worker is None and sizes.data_local not in (None, sizes.data):
                yield FieldError(
                    (*path, "dataLocal"),
                    f"has no effect without worker: all {sizes.data} ranks run in one pod",
                )
    if spec.tracing and not spec.tracing.exporter_endpoint and not (spec.router and spec.router.picker):
        yield FieldError(("spec", "tracing"), "has no effect with an empty exporterEndpoint")


def _metadata_fields(document: Document) -> Iterator[FieldError]:
    spec, metadata = document.spec, document.metadata
    has_group = any(workload.worker is not None for _, workload in spec.slots)
    passed = () if spec.ascend else labels.PROPAGATED_LABELS
    describing: list[FieldPath] = []
    for key, value in metadata.labels.items():
        if key.startswith((*passed, *labels.BOOKKEEPING_PREFIXES)):
            continue
        if labels.is_meant_to_act(key, value):
            message = "reaches no child, so nothing acts on it; spec.labels is for workloads and pods"
            yield FieldError(("metadata", "labels", key), message)
        else:
            describing.append(("metadata", "labels", key))
    describing += [
        (*ANNOTATIONS, key)
        for key, value in metadata.annotations.items()
        if not (labels.is_handled(key) or labels.is_meant_to_act(key, value))
    ]
    if describing:
        others = ", ".join(dotted(path[1:]) for path in describing[1:])
        also = f", nor do {others}" if others else ""
        yield FieldError(
            describing[0], f"reaches no child{also}; spec.labels and spec.annotations are for pods"
        )
    for key in metadata.annotations:
        if spec.ascend and key.startswith(
            (*labels.PROPAGATED_LWS_ANNOTATIONS, f"{labels.KSERVE_PREFIX}exp-dra-")
        ):
            yield FieldError((*ANNOTATIONS, key), "has no effect on Ascend")
        elif key.startswith(labels.LWS_PREFIX) and not has_group:
            yield FieldError((*ANNOTATIONS, key), "has no effect without worker")


def unused_fields(document: Document, rendered: Rendered) -> Iterator[FieldError]:
    yield from _metadata_fields(document)
    yield from _model_fields(document, rendered)
    if document.spec.ascend:
        from pulumi_inference.ascend.render.unused import unused_on_ascend

        yield from unused_on_ascend(document.spec)
        return
    yield from _parallelism_fields(document.spec)
    if document.spec.router:
        yield from _router_fields(document.spec.router)

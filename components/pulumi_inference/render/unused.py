"""Names the fields of a service that reach no manifest."""

from collections.abc import Iterator

from pulumi_inference.facts import defaults, kinds, labels, workloads
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.spec.ascend_config import DEFAULT_QUEUE_DEPTH
from pulumi_inference.spec.layout import container_named
from pulumi_inference.spec.problems import FieldPath, Remark
from pulumi_inference.spec.router import ROUTE, ROUTER, SCHEDULER, Router
from pulumi_inference.spec.service import Document, Spec
from pulumi_inference.spec.service_rules import ANNOTATIONS

_NOWHERE = "has no effect, in KServe or here"
_MODEL: FieldPath = ("spec", "model")


def _downloads(rendered: Rendered) -> list[str]:
    owners = [*rendered.of_kind(kinds.DEPLOYMENT, kinds.LWS)]
    owners += [
        role
        for found in rendered.of_kind(kinds.INFER_SERVICE_SET)
        for role in found["spec"]["template"]["roles"]
    ]
    pods = (template["spec"] for owner in owners for template, _ in workloads.pod_templates(owner))
    return [
        word
        for pod in pods
        for word in container_named(pod, defaults.DOWNLOADER, "initContainers").get("args", ())
    ]


def _model_fields(document: Document, rendered: Rendered) -> Iterator[Remark]:
    model, annotations = document.spec.model, document.metadata.annotations
    if model.criticality:
        yield Remark((*_MODEL, "criticality"), _NOWHERE)
    for index, adapter in enumerate(model.lora.adapters if model.lora else ()):
        if adapter.criticality:
            yield Remark((*_MODEL, "lora", "adapters", index, "criticality"), _NOWHERE)
    downloads = _downloads(rendered)
    if (confidential := model.confidential) and confidential.enabled and model.uri not in downloads:
        yield Remark(
            (*_MODEL, "confidential"), "does not decrypt the model: only hf:// and s3:// pass the downloader"
        )
    if confidential and confidential.resource_id and not confidential.enabled:
        yield Remark((*_MODEL, "confidential", "resourceId"), "has no effect while enabled is false")
    if labels.STORAGE_SECRET in annotations and not downloads:
        yield Remark((*ANNOTATIONS, labels.STORAGE_SECRET), "has no effect: nothing is downloaded")
    if not any(word.startswith("s3://") for word in downloads):
        for key in (key for key in labels.S3_ANNOTATIONS.values() if key in annotations):
            yield Remark((*ANNOTATIONS, key), "has no effect: nothing is downloaded from s3://")


def _router_fields(router: Router) -> Iterator[Remark]:
    if router.ingress:
        yield Remark((*ROUTER, "ingress"), _NOWHERE)
    if router.gateway and router.gateway.refs and not router.managed_route:
        yield Remark((*ROUTER, "gateway", "refs"), "has no effect without a route of ours; add `route: {}`")
    if router.route and not router.managed_route:
        yield Remark((*ROUTE, "http", "refs"), "creates no route: apply those HTTPRoutes yourself")
    if not (scheduler := router.scheduler):
        return
    if scheduler.config and scheduler.config.ref and scheduler.config.ref.optional:
        yield Remark((*SCHEDULER, "config", "ref", "optional"), "has no effect: a missing config is an error")
    if router.pool_ref:
        for key in sorted(scheduler.model_fields_set - {"pool"}):
            yield Remark((*SCHEDULER, key), "has no effect beside pool.ref, whose picker is yours")
        if scheduler.pool and scheduler.pool.spec:
            yield Remark((*SCHEDULER, "pool", "spec"), "has no effect beside pool.ref")
        if not router.managed_route:
            yield Remark((*SCHEDULER, "pool", "ref"), "gets no route without `route: {}`")


def _parallelism_fields(spec: Spec) -> Iterator[Remark]:
    for side, workload in spec.sides:
        if sizes := workload.parallelism:
            path = (*side.path, "parallelism")
            if sizes.data_rpc_port and not sizes.data:
                yield Remark((*path, "dataRPCPort"), "has no effect without data")
            if workload.worker is None and sizes.data_local not in (None, sizes.data):
                yield Remark(
                    (*path, "dataLocal"),
                    f"has no effect without worker: all {sizes.data} ranks run in one pod",
                )
    if spec.tracing and not spec.tracing.exporter_endpoint and not (spec.router and spec.router.picker):
        yield Remark(("spec", "tracing"), "has no effect with an empty exporterEndpoint")


def _not_on_ascend(document: Document) -> Iterator[Remark]:
    spec = document.spec
    gone = "has no effect on Ascend"
    for path, value, instead in (
        (ROUTER, spec.router, "Motor's coordinator routes the requests"),
        (("spec", "tracing"), spec.tracing, "use ascend.userConfig"),
        ((*_MODEL, "lora"), spec.model.lora, "use ascend.engineConfig"),
        ((*_MODEL, "uri"), spec.ascend and spec.ascend.model_path, "ascend.modelPath wins"),
    ):
        if value:
            yield Remark(path, f"{gone}: {instead}")
    for side, workload in spec.sides:
        for key, instead in (
            ("template", "use ascend.roles and ascend.engineConfig"),
            ("labels", "the operator labels the pods"),
            ("annotations", "the operator annotates the pods"),
            ("kv_cache_offloading", "use kv_cache_pool_config in ascend.userConfig"),
            ("rollout_strategy", "the operator never rolls pods"),
        ):
            yield from (
                Remark((*side.path, field), f"{gone}: {instead}")
                for field in workload.written(key)
                if getattr(workload, key)
            )
        if workload.worker:
            yield Remark((*side.path, "worker"), f"only lets an instance span nodes; its content {gone}")
        if scaling := workload.scaling:
            used = {"queueDepth"} if scaling.keda else set()
            keda = scaling.scaled_object
            ignored = sorted(keda.model_dump(by_alias=True, exclude_unset=True).keys() - used) if keda else []
            yield from (Remark((*side.path, "scaling", *scaling.form, key), gone) for key in ignored)
            if scaling.wva:
                message = f"does not run on Ascend: the role scales at {DEFAULT_QUEUE_DEPTH} waiting requests"
                yield Remark((*side.path, "scaling", "wva"), message)


def _metadata_fields(document: Document) -> Iterator[Remark]:
    spec, metadata = document.spec, document.metadata
    has_group = any(workload.worker is not None for _, workload in spec.sides)
    passed = () if spec.ascend else labels.PROPAGATED_LABELS
    for key in metadata.labels:
        if not key.startswith((*passed, *labels.BOOKKEEPING_PREFIXES)):
            yield Remark(
                ("metadata", "labels", key), "reaches no child; spec.labels is for workloads and pods"
            )
    for key in metadata.annotations:
        if spec.ascend and key.startswith(
            (*labels.PROPAGATED_LWS_ANNOTATIONS, f"{labels.KSERVE_PREFIX}exp-dra-")
        ):
            yield Remark((*ANNOTATIONS, key), "has no effect on Ascend")
        elif key.startswith(labels.LWS_PREFIX) and not has_group:
            yield Remark((*ANNOTATIONS, key), "has no effect without worker")


def unused_fields(document: Document, rendered: Rendered) -> Iterator[Remark]:
    yield from _metadata_fields(document)
    yield from _model_fields(document, rendered)
    if document.spec.ascend:
        yield from _not_on_ascend(document)
        return
    yield from _parallelism_fields(document.spec)
    if document.spec.router:
        yield from _router_fields(document.spec.router)

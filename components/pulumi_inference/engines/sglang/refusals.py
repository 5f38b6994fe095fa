"""The fields of a service that SGLang cannot carry out."""

from collections.abc import Iterator

from pulumi_inference.facts import defaults
from pulumi_inference.reading.errors import FieldError
from pulumi_inference.spec.layout import container_named
from pulumi_inference.spec.service import Document


def refusals(document: Document) -> Iterator[FieldError]:
    spec = document.spec
    if spec.ascend:
        yield FieldError(
            ("spec", "ascend"), "cannot be combined with SGLang, which Motor does not run in a set"
        )
    if ":" in document.model_name:
        yield FieldError(
            ("spec", "model", "name"), "must have no colon: SGLang reads an adapter's name after it"
        )
    has_own_command = bool(container_named(spec.template, defaults.MAIN).get("command"))
    if spec.prefill and not (spec.router and spec.router.scheduler) and not has_own_command:
        message = "needs router.scheduler: SGLang's decode answers only what the sidecar pairs with prefill"
        yield FieldError(("spec", "prefill"), message)
    for slot, workload in spec.slots:
        sizes = workload.parallelism
        if workload.kv_cache_offloading:
            message = (
                "configures vLLM's connector. For SGLang, pass --enable-hierarchical-cache and --hicache-size"
            )
            yield FieldError((*slot.path, "kvCacheOffloading"), message)
        if workload.scaling and workload.scaling.wva:
            yield FieldError(
                (*slot.path, "scaling", "wva"), "reads vLLM's metrics. For SGLang, use scaling.keda"
            )
        spans_pods = workload.worker is not None and sizes and (sizes.data or 1) > 1
        if sizes and spans_pods and not (sizes.expert or has_own_command):
            message = "SGLang spreads data-parallel ranks over pods only with `expert`. Use replicas instead"
            yield FieldError((*slot.path, "parallelism", "data"), message)

"""The record that `adopt` leaves beside a stack: the pods that it found running, and what they need."""

from collections.abc import Iterator
from typing import Any, Literal

from pulumi_inference.facts import kinds
from pulumi_inference.facts.untyped import dig, mappings
from pulumi_inference.reading.errors import FieldError
from pulumi_inference.spec.base import Model, ObjectName, Text

KEPT_KINDS = (
    *(kinds.SERVICE_ACCOUNT, kinds.ROLE, kinds.ROLE_BINDING, kinds.SECRET, kinds.CONFIG_MAP),
    *(kinds.CLAIM_TEMPLATE, kinds.POOL, kinds.OLD_POOL),
)
_ITS_PODS = {
    kinds.DEPLOYMENT.kind: ("template", "spec", "containers"),
    kinds.LWS.kind: ("leaderWorkerTemplate", "workerTemplate", "spec", "containers"),
    kinds.INFER_SERVICE_SET.kind: ("template", "roles"),
}


class KeptWorkload(Model):
    """The pod templates of one workload, as they ran."""

    kind: Literal["Deployment", "LeaderWorkerSet", "InferServiceSet"]
    name: ObjectName
    digest: Text
    """Of the templates that we rendered at the time."""
    spec: dict[str, Any]
    """The fields of the workload's spec that stand in place of ours."""


class KeptPods(Model):
    """The file `pods.yaml`."""

    keep_pods: bool
    """False moves the service to the pods that the stack describes."""
    input_digest: Text | None = None
    """Of what the user had written for the pods at the time. A record of format 2 has none."""
    workloads: list[KeptWorkload]
    children: list[dict[str, Any]]
    """The objects that the kept pods need, and that we do not make, or make otherwise."""


def kept_pods_rules(record: KeptPods) -> Iterator[FieldError]:
    for index, workload in enumerate(record.workloads):
        path = _ITS_PODS[workload.kind]
        if not mappings(dig(workload.spec, *path)):
            yield FieldError(("workloads", index, "spec", *path), "is required")
    known = [(kind.api_version, kind.kind) for kind in KEPT_KINDS]
    for index, child in enumerate(record.children):
        if (child.get("apiVersion"), child.get("kind")) not in known:
            yield FieldError(("children", index, "kind"), "is no kind that adopt keeps")
        if not isinstance(dig(child, "metadata", "name"), str):
            yield FieldError(("children", index, "metadata", "name"), "is required")

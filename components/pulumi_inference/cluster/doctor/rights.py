"""Whether whoever runs the doctor may deploy the stack."""

from collections.abc import Iterator

from pulumi_inference.cluster.client import Kube
from pulumi_inference.cluster.doctor.kinds import manifests_by_kind
from pulumi_inference.cluster.doctor.verdict import Verdict, error, fine, warning
from pulumi_inference.cluster.kinds import EVENT, POD, REPLICA_SET, STATEFUL_SET
from pulumi_inference.facts import kinds
from pulumi_inference.facts.kinds import Kind
from pulumi_inference.plan import Plan

_TO_KEEP = ("get", "list", "watch", "create", "patch")
_TO_GRANT = ("bind", "escalate")


def _may(kube: Kube, verb: str, kind: Kind, namespace: str) -> bool:
    """Asks as `kubectl auth can-i` does. The server stores nothing."""
    attributes = {"verb": verb, "group": kind.group, "resource": kind.plural, "namespace": namespace}
    review = {
        "apiVersion": "authorization.k8s.io/v1",
        "kind": "SelfSubjectAccessReview",
        "metadata": {},
        "spec": {"resourceAttributes": attributes},
    }
    return bool(kube.create(review)["status"]["allowed"])


def examine_rights(kube: Kube, plan: Plan) -> Iterator[Verdict]:
    needed: dict[tuple[Kind, str], tuple[str, ...]] = {}
    helpful: dict[tuple[Kind, str], tuple[str, ...]] = {}
    for kind, manifests in manifests_by_kind(plan).items():
        for namespace in sorted({manifest["metadata"].get("namespace", "") for manifest in manifests}):
            needed[kind, namespace] = _TO_KEEP if kind is kinds.NAMESPACE else (*_TO_KEEP, "delete")
            if kind in (kinds.ROLE, kinds.CLUSTER_ROLE):
                helpful[kind, namespace] = _TO_GRANT
            if kind in kinds.WORKLOADS:
                owner = STATEFUL_SET if kind is kinds.LWS else REPLICA_SET
                helpful |= {(one, namespace): ("list",) for one in (POD, EVENT, owner)}
    verdicts = []
    for rights, verdict in ((needed, error), (helpful, warning)):
        for (kind, namespace), verbs in rights.items():
            if lacking := [verb for verb in verbs if not _may(kube, verb, kind, namespace)]:
                place = f" in {namespace}" if namespace else ""
                verdicts.append(
                    verdict(f"you may not {', '.join(lacking)} {kind.plural}{place}. See the deployer's role")
                )
    yield from verdicts or [fine("you have the rights to deploy the stack")]

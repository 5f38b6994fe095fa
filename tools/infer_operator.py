"""A stand-in for MindCluster's infer-operator, with its faults. Run it with a kubeconfig as its argument.

As the real one does, it makes each role's Services and then its workloads, stops at a Service that it cannot
make, removes the highest instances, never updates what exists, and sets `Ready`:
https://github.com/Ascend/mind-cluster/tree/branch_v26.1.0/component/infer-operator/pkg/controller

It makes no InferService, InstanceSet, PodGroup or autoscaler, so the set itself owns the workloads.
"""

import sys
import time

from pulumi_inference.ascend.motor import OPERATOR_PREFIX
from pulumi_inference.cluster.address import ClusterAddress, ClusterError
from pulumi_inference.cluster.client import ApiError, Kube
from pulumi_inference.cluster.kinds import STATEFUL_SET
from pulumi_inference.facts import kinds
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.untyped import dig, mapping

_MANAGER = "infer-operator"
_SET_LABEL, _ROLE_LABEL, _INDEX_LABEL = (
    OPERATOR_PREFIX + key for key in ("inferservice-name", "instanceset-name", "instanceset-index")
)
_KINDS = {kind.kind: kind for kind in (kinds.DEPLOYMENT, STATEFUL_SET)}
_PAUSE_SECONDS = 0.5


def _metadata(one_set: Manifest, role: Manifest, name: str) -> Manifest:
    own = one_set["metadata"]
    owner = {key: one_set[key] for key in ("apiVersion", "kind")} | {key: own[key] for key in ("name", "uid")}
    return {
        "name": name,
        "namespace": own["namespace"],
        "labels": {_SET_LABEL: f"{own['name']}-0", _ROLE_LABEL: role["name"]},
        "ownerReferences": [owner | {"controller": True, "blockOwnerDeletion": True}],
    }


def _workload(one_set: Manifest, role: Manifest, name: str, index: int) -> Manifest:
    metadata = _metadata(one_set, role, name)
    metadata["labels"][_INDEX_LABEL] = str(index)
    template = role["spec"]["template"]
    pod_labels = mapping(template, "metadata", "labels") | metadata["labels"]
    labelled = template | {"metadata": mapping(template, "metadata") | {"labels": pod_labels}}
    return mapping(role, "workload") | {"metadata": metadata, "spec": role["spec"] | {"template": labelled}}


def _reconcile_role(kube: Kube, one_set: Manifest, role: Manifest, existing: dict[str, Manifest]) -> bool:
    """Returns whether all instances are ready. `existing` holds the namespace's objects by kind and name."""
    namespace, kind = one_set["metadata"]["namespace"], _KINDS[role["workload"]["kind"]]
    stem = f"{one_set['metadata']['name']}-0-{role['name']}"
    names = [f"{stem}-{index}" for index in range(role["replicas"])]
    for one in (one["metadata"] for one in existing.values() if one["kind"] == kind.kind):
        if one["name"].rpartition("-")[0] == stem and one["name"] not in names:
            kube.delete(kind, namespace, one["name"])
    for service in role.get("services", ()):
        name = f"{service['name']}-{stem}"
        if f"Service {name}" not in existing:
            body = {"metadata": _metadata(one_set, role, name), "spec": service["spec"]}
            kube.create({"apiVersion": "v1", "kind": "Service", **body}, _MANAGER)
    workloads = [
        existing.get(f"{kind.kind} {name}") or kube.create(_workload(one_set, role, name, index), _MANAGER)
        for index, name in enumerate(names)
    ]
    return all(dig(one, "status", "readyReplicas") == one["spec"]["replicas"] for one in workloads)


def _report(kube: Kube, one_set: Manifest, *, is_ready: bool) -> None:
    metadata = one_set["metadata"]
    status = {"observedGeneration": metadata["generation"], "replicas": 1, "readyReplicas": int(is_ready)}
    if status.items() <= mapping(one_set, "status").items():
        return
    ready = {
        "type": "Ready",
        "status": str(is_ready),
        "reason": "AllInferServicesReady" if is_ready else "ReplicasNotReady",
        "message": "from a stand-in for the operator",
        "lastTransitionTime": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
    }
    place = (kinds.INFER_SERVICE_SET, metadata["namespace"], metadata["name"])
    kube.patch(*place, {"status": status | {"conditions": [ready]}}, "status")


def reconcile(kube: Kube) -> None:
    """Goes once through all sets of the cluster."""
    for one_set in kube.items(kinds.INFER_SERVICE_SET):
        if "deletionTimestamp" in one_set["metadata"]:
            continue
        namespace, verdicts = one_set["metadata"]["namespace"], []
        listed = (one for kind in (*_KINDS.values(), kinds.SERVICE) for one in kube.items(kind, namespace))
        existing = {kinds.title(one): one for one in listed}
        for role in one_set["spec"]["template"]["roles"]:
            try:
                verdicts.append(_reconcile_role(kube, one_set, role, existing))
            except ApiError as error:
                print(f"{namespace}/{one_set['metadata']['name']}, {role['name']}: {error}", flush=True)
                verdicts.append(False)
        _report(kube, one_set, is_ready=all(verdicts))


def main(kubeconfig: str) -> None:
    kube = Kube(ClusterAddress(kubeconfig))
    while True:
        try:
            reconcile(kube)
        except ClusterError as error:
            print(error, flush=True)
        time.sleep(_PAUSE_SECONDS)


if __name__ == "__main__":
    main(sys.argv[1])

"""The writes that a change needs beside Pulumi's own. Each does nothing the second time."""

from pulumi_inference.cluster.client import JSON_PATCH, Kube
from pulumi_inference.cluster.managers import is_managed_by_pulumi
from pulumi_inference.facts import kinds, labels, names
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.names import WorkloadSlot
from pulumi_inference.facts.untyped import dig, mapping


def _place(manifest: Manifest) -> tuple[kinds.Kind, str, str]:
    return kinds.kind_of(manifest), manifest["metadata"]["namespace"], manifest["metadata"]["name"]


def scale(kube: Kube, workload: Manifest, replicas: int) -> None:
    kube.patch(*_place(workload), {"spec": {"replicas": replicas}})


def turn_create_into_apply(kube: Kube, workload: Manifest) -> None:
    """Gives the fields that the provider's create has set to the manager of its later applies.

    The provider does the same before its first update, but not before the preview of it. There a field that
    the change removes would stay, and the server would refuse a variable with both `value` and `valueFrom`:
    https://github.com/pulumi/pulumi-kubernetes/blob/v4.32.0/provider/pkg/await/await.go, fixCSAFieldManagers
    """
    # Without the annotation the manager has a random name, which only Pulumi's state knows.
    if dig(workload, "metadata", "annotations", labels.FIELD_MANAGER) != labels.PROVIDERS_MANAGER:
        return
    entries = workload["metadata"].get("managedFields", [])
    own = [index for index, entry in enumerate(entries) if entry["manager"] == labels.PROVIDERS_MANAGER]
    if [entries[index]["operation"] for index in own] != ["Update"]:
        return
    # A controller that writes the status may shift the entries meanwhile.
    path = f"/metadata/managedFields/{own[0]}"
    patch = [
        {"op": "test", "path": f"{path}/manager", "value": labels.PROVIDERS_MANAGER},
        {"op": "replace", "path": f"{path}/operation", "value": "Apply"},
    ]
    kube.patch(*_place(workload), patch, media=JSON_PATCH)


def count_of_predecessor(kube: Kube, workload: Manifest, slot: WorkloadSlot) -> int:
    """Returns the replicas of the workload of the other kind, which Pulumi deletes when the update ends."""
    own = workload["metadata"]["labels"]
    was_group = workload["kind"] != kinds.LWS.kind
    name = names.child_name(own[labels.SERVICE], slot.workload_suffix(was_group))
    old = kube.get_if_allowed(
        kinds.workload_kind(multi_node=was_group), workload["metadata"]["namespace"], name
    )
    theirs = mapping(old, "metadata", "labels")
    is_ours = all(theirs.get(key) == own[key] for key in (labels.SERVICE, labels.SIDE))
    return int(old["spec"]["replicas"]) if is_ours else 0


def remove_old_autoscaler(kube: Kube, workload: Manifest, slot: WorkloadSlot) -> bool:
    """Deletes the autoscaler of a workload that now has a stated count. Returns whether there still is one.

    Pulumi would delete it only when the update ends, and leave the count wherever the autoscaler had put it.
    """
    namespace, service = workload["metadata"]["namespace"], workload["metadata"]["labels"][labels.SERVICE]
    is_left = False
    for kind, suffix in ((kinds.HPA, "hpa"), (kinds.SCALED_OBJECT, "keda")):
        name = names.child_name(service, slot.scaler_suffix(suffix))
        old = kube.get_if_allowed(kind, namespace, name)
        if dig(old, "metadata", "labels", labels.NAME) == service and is_managed_by_pulumi(old):
            is_left = True
            if "deletionTimestamp" not in old["metadata"]:
                # In the foreground, so that KEDA's own HorizontalPodAutoscaler is gone before it is.
                kube.delete(kind, namespace, name, {"propagationPolicy": "Foreground"})
    return is_left

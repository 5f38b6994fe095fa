"""Ends the old owner's hold on the children: its references, the parent itself, and its managed fields."""

from collections.abc import Collection
from functools import partial, reduce
from typing import Any

from pulumi_inference.adopt.cluster import AdoptionError, Cluster, retry_on_conflict, wait_for
from pulumi_inference.adopt.found import KSERVE_GROUP
from pulumi_inference.adopt.server_defaults import without_defaults
from pulumi_inference.cluster.client import OWN_MANAGER
from pulumi_inference.facts import kinds, labels
from pulumi_inference.facts.kinds import Manifest, title
from pulumi_inference.facts.untyped import dig, mapping
from pulumi_inference.impact.causes import template_changes
from pulumi_inference.reading.errors import some_of

KSERVES_MANAGER = "manager"
_LEAVING = f"{OWN_MANAGER}-adopt"
_OLD_MANAGERS = (KSERVES_MANAGER, OWN_MANAGER, _LEAVING)
# Pulumi does not state these, and Kubernetes resets a field when it has no field manager left.
_STILL_NEEDED: dict[str, tuple[str, ...]] = {
    **{kind.kind: ("f:spec", "f:replicas") for kind in kinds.WORKLOADS},
    kinds.SECRET.kind: ("f:data",),
}


def _remove_from_metadata(cluster: Cluster, manifest: Manifest, key: str, is_unwanted: Any) -> None:
    def attempt() -> None:
        metadata = dig(cluster.live(manifest), "metadata") or {}
        rest = [item for item in metadata.get(key, ()) if not is_unwanted(item)]
        if len(rest) != len(metadata.get(key, ())):
            cluster.patch(
                manifest, {"metadata": {key: rest or None, "resourceVersion": metadata["resourceVersion"]}}
            )

    retry_on_conflict(title(manifest), attempt)


def cut_loose(cluster: Cluster, parent: Manifest, children: list[Manifest]) -> None:
    """Takes the parent out of its children's owners. KServe changes no object that it does not own."""
    for child in children:
        _remove_from_metadata(
            cluster, child, "ownerReferences", lambda owner: owner["uid"] == parent["metadata"]["uid"]
        )


def delete_parent(cluster: Cluster, parent: Manifest) -> None:
    """Deletes the parent without its children, whether KServe's controller still runs or not."""
    cluster.delete(parent, propagationPolicy="Orphan")
    # All that KServe's finalizer does is to delete the picker's ClusterRoleBinding, which is a leftover.
    _remove_from_metadata(cluster, parent, "finalizers", lambda name: KSERVE_GROUP in name)
    wait_for(f"the other finalizers of {title(parent)}", lambda: cluster.live(parent) is None)


def _union(one: Manifest, other: Manifest) -> Manifest:
    return {key: _union(one.get(key, {}), other.get(key, {})) for key in one | other}


def _split(fields: Manifest, path: tuple[str, ...]) -> tuple[Manifest, Manifest]:
    """Returns a set of fields without one path, and that path alone."""
    if not path or path[0] not in fields:
        return fields, {}
    rest, taken = _split(fields[path[0]], path[1:]) if path[1:] else ({}, fields[path[0]])
    if path[1:] and not taken:
        return fields, {}
    others = {key: value for key, value in fields.items() if key != path[0]}
    return others | ({path[0]: rest} if rest else {}), {path[0]: taken}


def _is_old(entry: Manifest, current: Collection[str]) -> bool:
    manager = entry["manager"]
    # A killed update leaves a manager whose random name no state remembers.
    is_stale = manager.startswith(labels.PROVIDERS_MANAGER) and manager not in current
    return not entry.get("subresource") and (
        manager in _OLD_MANAGERS or manager.startswith("kubectl") or is_stale
    )


def _hand_to_leaving_manager(cluster: Cluster, manifest: Manifest, current: Collection[str]) -> None:
    metadata = cluster.live(manifest)["metadata"]
    old = [entry for entry in metadata.get("managedFields", ()) if _is_old(entry, current)]
    if not old:
        return
    fields: Manifest = reduce(_union, (entry["fieldsV1"] for entry in old), {})
    # A field that names another controller's work is not ours to remove.
    for key in ("f:finalizers", "f:ownerReferences"):
        fields, _ = _split(fields, ("f:metadata", key))
    leaving, staying = _split(fields, _STILL_NEEDED.get(manifest["kind"], ()))
    entries = [entry for entry in metadata["managedFields"] if entry not in old]
    for manager, operation, owned in ((_LEAVING, "Apply", leaving), (OWN_MANAGER, "Update", staying)):
        if owned:
            header = {"apiVersion": manifest["apiVersion"], "manager": manager, "operation": operation}
            entries.append(header | {"fieldsType": "FieldsV1", "fieldsV1": owned})
    cluster.patch(
        manifest, {"metadata": {"managedFields": entries, "resourceVersion": metadata["resourceVersion"]}}
    )


def _pods_of(manifest: Manifest) -> Manifest:
    """LeaderWorkerSet's webhook adds empty fields, which change no pod."""
    pods = {key: dig(manifest, "spec", key) for key in ("template", "leaderWorkerTemplate", "networkConfig")}
    return mapping(without_defaults(pods))


def remove_old_fields(cluster: Cluster, manifest: Manifest, current: Collection[str]) -> None:
    """Removes the fields that only earlier managers have set. `current` are Pulumi's managers.

    One manager takes them all over and then applies nothing, so that the server drops what nobody else wants:
    https://kubernetes.io/docs/reference/using-api/server-side-apply/#field-management
    """
    hand_over = partial(_hand_to_leaving_manager, cluster, manifest, current)
    retry_on_conflict(title(manifest), hand_over)
    live = cluster.live(manifest)
    identity = {key: value for key, value in live["metadata"].items() if key in ("name", "namespace", "uid")}
    nothing = {"apiVersion": live["apiVersion"], "kind": live["kind"], "metadata": identity}
    without = cluster.kube.apply(nothing, _LEAVING, dry_run=True)
    if changes := list(template_changes(_pods_of(live), _pods_of(without))):
        raise AdoptionError(
            f"the pods of {title(manifest)} have changed since they were saved: {some_of(changes)}"
        )
    cluster.kube.apply(nothing, _LEAVING)

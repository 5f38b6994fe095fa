"""Finds a running service, with all that belongs to it."""

from collections.abc import Iterator
from typing import NamedTuple

from pulumi_inference.adopt.cluster import AdoptionError, Cluster
from pulumi_inference.ascend import motor
from pulumi_inference.cluster.client import ApiError
from pulumi_inference.facts import kinds, labels, names
from pulumi_inference.facts.kinds import Kind, Manifest
from pulumi_inference.facts.untyped import dig, mappings
from pulumi_inference.loading.finder import CONFIG, SERVICE
from pulumi_inference.loading.kserve import SYSTEM_NAMESPACE

KSERVE_GROUP = labels.KSERVE_PREFIX.rstrip("/")


class Found(NamedTuple):
    """A service as it ran before we touched it."""

    parent: Manifest | None
    """The LLMInferenceService. A set of Motor's has none."""
    configs: list[Manifest]
    children: list[Manifest]

    @classmethod
    def of(cls, manifests: list[Manifest]) -> "Found":
        """The reverse of `manifests`."""
        parent = next((one for one in manifests if one["kind"] == SERVICE), None)
        configs = [one for one in manifests if one["kind"] == CONFIG]
        return cls(parent, configs, [one for one in manifests if one["kind"] not in (SERVICE, CONFIG)])

    @property
    def manifests(self) -> list[Manifest]:
        return [*filter(None, [self.parent]), *self.configs, *self.children]

    def of_kind(self, *wanted: Kind) -> list[Manifest]:
        kind_names = [(kind.api_version, kind.kind) for kind in wanted]
        return [one for one in self.children if (one["apiVersion"], one["kind"]) in kind_names]

    def like(self, manifest: Manifest) -> Manifest | None:
        """Returns the child of the same kind and name."""
        return next((one for one in self.children if kinds.identity(one) == kinds.identity(manifest)), None)


def _children_of(cluster: Cluster, parent: Manifest, earlier: Found | None) -> Iterator[Manifest]:
    """A child that an interrupted run has already cut loose is known by its UID."""
    known = {child["metadata"]["uid"] for child in earlier.children} if earlier else set()
    for kind in (kind for kind in cluster.kinds.values() if kind.namespaced and kind.kind != "Event"):
        try:
            listed = cluster.kube.metadata_items(kind, parent["metadata"]["namespace"])
        except ApiError:
            if kind in kinds.KINDS.values():
                raise
            # Another platform's addition that we may not list loses its owner with the rest, and stays.
            continue
        for item in listed:
            owners = {owner["uid"] for owner in item["metadata"].get("ownerReferences", ())}
            if parent["metadata"]["uid"] in owners or item["metadata"]["uid"] in known:
                yield from filter(None, [cluster.live(item)])


def _configs_of(cluster: Cluster, parent: Manifest) -> Iterator[Manifest]:
    kind, own = cluster.kinds.get((KSERVE_GROUP, CONFIG)), parent["metadata"]["namespace"]
    for name in (reference["name"] for reference in mappings(dig(parent, "spec", "baseRefs"))):
        if kind and (config := cluster.kube.get(kind, own, name)):
            yield config
        elif kind:
            # KServe looks in its own namespace next, whose name differs between installations.
            others = cluster.kube.get_if_allowed(kind, SYSTEM_NAMESPACE, name)
            selected = {"fieldSelector": f"metadata.name={name}"}
            yield from [others] if others else cluster.kube.items_if_allowed(kind, "", **selected)


def _of_kserve(cluster: Cluster, parent: Manifest, earlier: Found | None) -> Found:
    namespace, name = parent["metadata"]["namespace"], parent["metadata"]["name"]
    children = list(_children_of(cluster, parent, earlier))
    binding = cluster.kube.get(
        kinds.CLUSTER_ROLE_BINDING, "", names.child_name(namespace, f"-{name}-epp-auth-rb")
    )
    # That name is ambiguous, and the binding has no owner.
    if dig(binding, "metadata", "labels", labels.NAME) == name:
        children.append(binding)
    return Found(parent, list(_configs_of(cluster, parent)), sorted(children, key=kinds.identity))


def _of_motor(cluster: Cluster, one_set: Manifest) -> Found:
    namespace, suffix = one_set["metadata"]["namespace"], motor.identity_suffix(one_set["metadata"]["name"])
    pods = (role["spec"]["template"]["spec"] for role in one_set["spec"]["template"]["roles"])
    claims = {
        dig(one, "persistentVolumeClaim", "claimName") or "" for pod in pods for one in pod.get("volumes", ())
    }
    others = [
        cluster.kube.get(kind, namespace, name)
        for kind, name in (
            (kinds.SERVICE_ACCOUNT, motor.ACCOUNT + suffix),
            (kinds.CLUSTER_ROLE, motor.cluster_role_name(namespace, suffix)),
            (kinds.CLUSTER_ROLE_BINDING, motor.binding_name(namespace, suffix)),
            (kinds.CONFIG_MAP, motor.CONFIG_MAP + suffix),
            *((kinds.CLAIM, name) for name in sorted(claims) if name.startswith(motor.CLAIM_PREFIX)),
        )
    ]
    return Found(None, [], [*filter(None, others), one_set])


def find(cluster: Cluster, namespace: str, name: str, earlier: Found | None) -> Found | None:
    """Returns the service as it runs. Once its parent is being deleted, only `earlier` can tell."""
    if earlier and not earlier.parent:
        return earlier
    kind = cluster.kinds.get((KSERVE_GROUP, SERVICE))
    parent = cluster.kube.get(kind, namespace, name) if kind else None
    if parent and "deletionTimestamp" not in parent["metadata"]:
        return _of_kserve(cluster, parent, earlier)
    if earlier:
        return earlier
    if parent:
        raise AdoptionError(f"the {SERVICE} {namespace}/{name} is being deleted")
    if one_set := cluster.kube.get(kinds.INFER_SERVICE_SET, namespace, name):
        return _of_motor(cluster, one_set)
    sets = [
        one["metadata"]["name"] for one in cluster.kube.items_if_allowed(kinds.INFER_SERVICE_SET, namespace)
    ]
    if sets or cluster.kube.get_if_allowed(kinds.CONFIG_MAP, namespace, motor.CONFIG_MAP):
        raise AdoptionError(
            f"{namespace} has no {SERVICE} {name}, and its sets are called {', '.join(sets)}"
            if sets
            else f"Motor runs in {namespace} without an InferServiceSet. Its pods cannot be kept, since only "
            "the operator's own pods can belong to a set. Deploy beside it, and move the clients"
        )
    return None

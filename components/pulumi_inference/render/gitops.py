"""Manifests for Argo CD or Flux, which apply all of them again and again."""

from pulumi_inference.facts import kinds, labels
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.untyped import dig

_KEPT_KINDS = (kinds.NAMESPACE.kind, kinds.CLAIM.kind)
# https://argo-cd.readthedocs.io/en/stable/user-guide/sync-options/
# https://fluxcd.io/flux/components/kustomize/kustomizations/#controlling-the-apply-behavior-of-resources
_NEVER_PRUNE = {
    "argocd.argoproj.io/sync-options": "Prune=false,Delete=false",
    "kustomize.toolkit.fluxcd.io/prune": "disabled",
}
_REPLACE = {
    "argocd.argoproj.io/sync-options": "Force=true,Replace=true",
    "kustomize.toolkit.fluxcd.io/force": "enabled",
}


def _annotated(manifest: Manifest, annotations: dict[str, str]) -> Manifest:
    metadata = manifest["metadata"]
    return manifest | {"metadata": metadata | {"annotations": annotations | metadata.get("annotations", {})}}


def without_live_count(manifest: Manifest) -> Manifest:
    """Leaves `replicas` out of a workload whose count belongs to the cluster."""
    if dig(manifest, "metadata", "annotations", labels.REPLICAS) != "live":
        return manifest
    return manifest | {"spec": {key: value for key, value in manifest["spec"].items() if key != "replicas"}}


def for_gitops(manifest: Manifest) -> Manifest | None:
    """Returns None for a Secret, whose content only Pulumi makes."""
    if manifest["kind"] == kinds.SECRET.kind:
        return None
    if manifest["kind"] in _KEPT_KINDS:
        return _annotated(manifest, _NEVER_PRUNE)
    if manifest["kind"] == kinds.JOB.kind:
        return _annotated(manifest, _REPLACE)
    return without_live_count(manifest)

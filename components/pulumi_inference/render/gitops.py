"""Manifests for Argo CD or Flux, which apply all of them again and again."""

from pathlib import Path

from pulumi_inference.facts import kinds, labels
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.untyped import dig
from pulumi_inference.render.stream import yaml_stream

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
_MARK = "# Written by pulumi-inference render.\n"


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


def _file_name(manifest: Manifest) -> str:
    metadata = manifest["metadata"]
    parts = (metadata.get("namespace"), manifest["kind"].lower(), metadata["name"])
    return "_".join(filter(None, parts)) + ".yaml"


def write_files(manifests: list[Manifest], folder: Path) -> None:
    """Writes a file for each object, and removes those of ours whose object is gone. Raises OSError."""
    folder.mkdir(parents=True, exist_ok=True)
    texts = {folder / _file_name(manifest): _MARK + yaml_stream([manifest]) for manifest in manifests}
    for file, text in texts.items():
        file.write_text(text, encoding="utf-8")
    for file in set(folder.glob("*.yaml")) - texts.keys():
        if file.read_bytes().startswith(_MARK.encode()):
            file.unlink()

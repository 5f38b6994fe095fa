"""Whether the cluster has each kind that a stack needs, in a release that knows each field."""

from collections.abc import Iterator
from typing import Any

from pulumi_inference.cluster.client import Kube, group_path
from pulumi_inference.cluster.doctor.verdict import Verdict, error, fine, warning
from pulumi_inference.cluster.kinds import CRD
from pulumi_inference.facts import kinds
from pulumi_inference.facts.kinds import Kind, Manifest
from pulumi_inference.facts.untyped import dig, mapping, mappings, named
from pulumi_inference.plan import Plan
from pulumi_inference.reading.errors import some_of

# From this minor release on, a pod can have a sidecar and a `sleep` hook without a feature gate.
_OLDEST_KUBERNETES = 30


def manifests_by_kind(plan: Plan) -> dict[Kind, list[Manifest]]:
    by_kind: dict[Kind, list[Manifest]] = {}
    for manifest in (
        *plan.new_namespaces,
        *(one for rendered in plan.services for one in rendered.manifests),
    ):
        by_kind.setdefault(kinds.kind_of(manifest), []).append(manifest)
    return by_kind


def _unknown_fields(value: Any, schema: Manifest, path: str) -> Iterator[str]:
    """Yields the fields that the server would drop or refuse, as its schema lacks them."""
    if isinstance(value, list):
        for item in value:
            yield from _unknown_fields(item, mapping(schema, "items"), f"{path}[]")
    elif isinstance(value, dict) and (known := mapping(schema, "properties")):
        for key, item in value.items():
            if key in known:
                yield from _unknown_fields(item, known[key], f"{path}.{key}")
            elif not schema.get("x-kubernetes-preserve-unknown-fields"):
                yield f"{path}.{key}"


def _release_of(crd: Manifest) -> str:
    stamps = mapping(crd, "metadata", "labels") | mapping(crd, "metadata", "annotations")
    keys = ("/bundle-version", "app.kubernetes.io/version", "operator.prometheus.io/version")
    return next((f" ({value})" for key, value in stamps.items() if key.endswith(keys)), "")


def _of_custom_kind(kube: Kube, kind: Kind, manifests: list[Manifest]) -> Verdict:
    name = f"{kind.kind} in {kind.api_version}"
    if not (crd := kube.get_if_allowed(CRD, "", f"{kind.plural}.{kind.group}")):
        return warning(f"{name} is installed, but its release is unknown without the right to get CRDs")
    schema = mapping(
        named(crd["spec"]["versions"], kind.api_version.partition("/")[2]), "schema", "openAPIV3Schema"
    )
    of_spec = mapping(schema, "properties", "spec")
    unknown = sorted({field for one in manifests for field in _unknown_fields(one["spec"], of_spec, "spec")})
    if kind is kinds.LWS and not dig(schema, "properties", "status", "properties", "observedGeneration"):
        unknown.append("status.observedGeneration")
    if unknown:
        return error(f"{name}{_release_of(crd)} does not know {some_of(unknown)}. Install {kind.provided_by}")
    return fine(f"{name}{_release_of(crd)} knows every field that the stack uses")


def examine_kinds(kube: Kube, plan: Plan) -> Iterator[Verdict]:
    server = kube.request("GET", "/version")
    if int(server["minor"].rstrip("+")) < _OLDEST_KUBERNETES:
        yield warning(
            f"Kubernetes {server['gitVersion']} is older than 1.{_OLDEST_KUBERNETES}, which our pods need"
        )
    else:
        yield fine(f"Kubernetes {server['gitVersion']}")
    for kind, manifests in manifests_by_kind(plan).items():
        if not named(mappings(dig(kube.find(group_path(kind)), "resources")), kind.plural):
            remedy = f"Install {kind.provided_by}" if kind.provided_by else "It needs a newer Kubernetes"
            yield error(f"the cluster has no {kind.kind} in {kind.api_version}. {remedy}")
        elif kind.provided_by:
            yield _of_custom_kind(kube, kind, manifests)

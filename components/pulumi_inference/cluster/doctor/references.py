"""Whether all exists that a stack names and does not create."""

from collections.abc import Iterator
from typing import Any

from pulumi_inference.cluster import gateway
from pulumi_inference.cluster.client import ApiError, Kube
from pulumi_inference.cluster.conditions import condition, is_false, is_true
from pulumi_inference.cluster.doctor.verdict import Verdict, error, fine, warning
from pulumi_inference.cluster.kinds import DEVICE_CLASS, GATEWAY
from pulumi_inference.facts import kinds
from pulumi_inference.facts.kinds import CLAIM, Kind, Manifest
from pulumi_inference.facts.untyped import dig, mapping, mappings
from pulumi_inference.plan import Plan
from pulumi_inference.reading.errors import some_of
from pulumi_inference.reading.placeholders import is_pending
from pulumi_inference.render.rendered import Rendered

# Under each of these keys, a manifest has a mapping that names an object of the kind.
_REFERENCES = {
    "secretKeyRef": kinds.SECRET,
    "secretRef": kinds.SECRET,
    "secret": kinds.SECRET,
    "configMapKeyRef": kinds.CONFIG_MAP,
    "configMapRef": kinds.CONFIG_MAP,
    "configMap": kinds.CONFIG_MAP,
    "persistentVolumeClaim": CLAIM,
}
_NAMES = {"serviceAccountName": kinds.SERVICE_ACCOUNT, "deviceClassName": DEVICE_CLASS}


def _named_in(value: Any) -> Iterator[tuple[Kind, str]]:
    for holder in mappings(value) if isinstance(value, list) else [mapping(value)]:
        for key, item in holder.items():
            if key in _REFERENCES and isinstance(item, dict) and not item.get("optional"):
                yield (
                    _REFERENCES[key],
                    item.get("name") or item.get("secretName") or item.get("claimName", ""),
                )
            elif key in _NAMES and isinstance(item, str):
                yield _NAMES[key], item
            elif key == "imagePullSecrets":
                yield from ((kinds.SECRET, secret.get("name", "")) for secret in mappings(item))
            else:
                yield from _named_in(item)


def _needed_by(rendered: Rendered) -> set[tuple[Kind, str]]:
    own = {(kinds.kind_of(manifest), manifest["metadata"]["name"]) for manifest in rendered.manifests}
    own |= {(kinds.SECRET, one["spec"]["secretName"]) for one in rendered.of_kind(kinds.CERTIFICATE)}
    needed = {*_named_in(rendered.manifests), *((lookup.kind, lookup.name) for lookup in rendered.lookups)}
    # Kubernetes makes this account with the namespace.
    return needed - own - {(kinds.SERVICE_ACCOUNT, "default")}


def _of_reference(kube: Kube, kind: Kind, namespace: str, name: str, users: list[str]) -> Verdict:
    what = f"{kind.kind} {f'{namespace}/' if kind.namespaced else ''}{name}"
    if is_pending(name):
        return warning(
            f"the name of a {kind.kind} of {some_of(users)} is encrypted, so it was not looked for"
        )
    try:
        if not kube.exists(kind, namespace, name):
            return error(f"{what} does not exist, and {some_of(users)} cannot start without it")
    except ApiError as refusal:
        return warning(f"{what} could not be looked for: {refusal}")
    if kind is CLAIM and (phase := dig(kube.get(kind, namespace, name), "status", "phase")) != "Bound":
        return warning(f"{what} is {phase}. That is fine only where its class waits for the first pod")
    return fine(f"{what} exists")


def examine_references(kube: Kube, plan: Plan) -> Iterator[Verdict]:
    for namespace in sorted({rendered.namespace for rendered in plan.services if rendered.children}):
        if (
            not plan.loaded.settings.create_namespace
            and kube.get_if_allowed(kinds.NAMESPACE, "", namespace, {}) is None
        ):
            yield error(f"the namespace {namespace} does not exist. Create it, or set createNamespace: true")
    users: dict[tuple[Kind, str, str], list[str]] = {}
    for rendered in plan.services:
        for kind, name in sorted(_needed_by(rendered), key=str):
            users.setdefault((kind, rendered.namespace, name), []).append(rendered.name)
    yield from (_of_reference(kube, *place, names) for place, names in users.items() if place[2])


def _admits(listener: Manifest, gateway_namespace: str, namespace: str, labels: dict[str, str]) -> bool:
    rule = mapping(listener, "allowedRoutes", "namespaces")
    if rule.get("from") == "Selector":
        # An expression is not judged.
        return mapping(rule, "selector", "matchLabels").items() <= labels.items()
    return rule.get("from") == "All" or namespace == gateway_namespace


def _of_gateway(kube: Kube, entrance: gateway.Entrance, namespace: str) -> Verdict:
    what = f"Gateway {entrance.namespace}/{entrance.name}"
    live = kube.get_if_allowed(GATEWAY, entrance.namespace, entrance.name, refused={})
    if live is None:
        return error(f"{what} does not exist. Create it, or name another in the setting `gateway`")
    if not live:
        return warning(f"you may not read {what}. Set gateway.url, or the output url is only a path")
    stated = mapping(kube.get_if_allowed(kinds.NAMESPACE, "", namespace), "metadata", "labels")
    labels = {"kubernetes.io/metadata.name": namespace} | stated
    if not any(
        _admits(one, entrance.namespace, namespace, labels) for one in gateway.listeners_of(live, entrance)
    ):
        return error(f"{what} has no HTTP listener that takes routes from {namespace}. See its allowedRoutes")
    status = live.get("status")
    if is_false(status, "Programmed"):
        return error(f"{what} is not programmed: {condition(status, 'Programmed').get('message')}")
    if not is_true(status, "Programmed"):
        return warning(
            f"no controller has programmed {what}. Check its class, {live['spec']['gatewayClassName']}"
        )
    return fine(f"{what} takes routes from {namespace}")


def examine_gateways(kube: Kube, plan: Plan) -> Iterator[Verdict]:
    uses = {(one, rendered.namespace) for rendered in plan.services for one in gateway.entrances_of(rendered)}
    yield from dict.fromkeys(_of_gateway(kube, *use) for use in sorted(uses))

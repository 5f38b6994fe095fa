"""Accelerators through Dynamic Resource Allocation, by KServe's annotations."""

from pulumi_inference.facts import kinds, labels, names
from pulumi_inference.render.context import KServeContext, drop_empty
from pulumi_inference.render.pods.parts import Fields
from pulumi_inference.render.rendered import OWN
from pulumi_inference.spec.layout import claimed_devices, container_named
from pulumi_inference.spec.rules import ANNOTATIONS

_CLAIM = "managed-device"


def add_claim_template(ctx: KServeContext) -> None:
    annotations = ctx.document.metadata.annotations
    if count := claimed_devices(ctx.document):
        lines = filter(None, map(str.strip, annotations.get(labels.DRA_SELECTOR, "").splitlines()))
        exactly = {
            "deviceClassName": annotations[labels.DRA_CLASS].strip(),
            "count": count if count > 1 else None,
            "selectors": [{"cel": {"expression": line}} for line in lines],
        }
        spec = {"spec": {"devices": {"requests": [{"name": "device", "exactly": drop_empty(exactly)}]}}}
        ctx.add(OWN, kinds.CLAIM_TEMPLATE, names.CLAIM_TEMPLATE, {}, {"spec": spec})


def claim_devices(ctx: KServeContext, pod: Fields) -> None:
    """Gives the managed claim to the named container of a merged pod, or else to its first."""
    if not claimed_devices(ctx.document):
        return
    name = ctx.document.metadata.annotations.get(labels.DRA_CONTAINER, "").strip()
    holder = container_named(pod, name) if name else pod["containers"][0]
    if not holder:
        ctx.note((*ANNOTATIONS, labels.DRA_CONTAINER), f"has no effect in pods without a container {name!r}")
        return
    for claims, claim in (
        (
            pod.setdefault("resourceClaims", []),
            {"resourceClaimTemplateName": ctx.child(names.CLAIM_TEMPLATE)},
        ),
        (holder.setdefault("resources", {}).setdefault("claims", []), {}),
    ):
        if all(known["name"] != _CLAIM for known in claims):
            claims.append({"name": _CLAIM, **claim})

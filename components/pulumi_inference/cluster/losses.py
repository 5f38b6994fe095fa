"""What runs now, and an update would take away although the user has not asked for that.

Such a loss follows from a default, so the files alone cannot show it.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pulumi_inference.facts import kinds, labels, names
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.untyped import dig
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.spec.settings import Settings

if TYPE_CHECKING:
    from pulumi_inference.cluster.client import Kube


def may_lose_variants(rendered: Rendered, settings: Settings) -> bool:
    """Tells whether the variant autoscaler scales the service, and nobody has said how it finds it."""
    return not settings.wva.discovery and any(one.scaling and one.scaling.wva for one in rendered.servers)


def variant_would_go(variant: Manifest) -> str:
    return (
        f"{kinds.title(variant)} would be deleted, and a variant autoscaler before v0.8 reads nothing else. "
        "In the settings, set wva.discovery to crd to keep it, or to annotations for a newer autoscaler"
    )


def lost_variants(kube: "Kube", rendered: Rendered, namespace: str) -> Iterator[str]:
    selector = f"{labels.NAME}={rendered.name}"
    variants = kube.items_if_allowed(kinds.VARIANT_AUTOSCALING, namespace, labelSelector=selector)
    return map(variant_would_go, variants)


def picker_with_our_count(rendered: Rendered) -> Manifest | None:
    """Returns the picker's Deployment where we state its count, and the user does not."""
    router, name = rendered.service.router, names.child_name(rendered.name, names.PICKER)
    if not (router and router.picker) or router.picker.replicas:
        return None
    pickers = (one for one in rendered.of_kind(kinds.DEPLOYMENT) if one["metadata"]["name"] == name)
    return next((one for one in pickers if _count_owner(one) == "stated"), None)


def _count_owner(workload: Manifest | None) -> object:
    return dig(workload, "metadata", "annotations", labels.REPLICAS)


def lost_pickers(kube: "Kube", picker: Manifest, namespace: str) -> Iterator[str]:
    live = kube.get_if_allowed(kinds.DEPLOYMENT, namespace, picker["metadata"]["name"])
    if _count_owner(live) == "live" and (count := live["spec"]["replicas"]) > picker["spec"]["replicas"]:
        yield (
            f"{kinds.title(picker)} would go from {count} to {picker['spec']['replicas']} replicas. "
            "State the count that you want in spec.router.scheduler.replicas"
        )

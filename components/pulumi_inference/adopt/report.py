"""Words the plan of an adoption."""

from collections.abc import Iterator

from pulumi_inference.adopt.keeping import own_labels
from pulumi_inference.adopt.obstacles import pool_groups
from pulumi_inference.adopt.server_defaults import without_defaults
from pulumi_inference.adopt.takeover import Takeover
from pulumi_inference.facts import kinds, workloads
from pulumi_inference.facts.kinds import Manifest, title
from pulumi_inference.facts.untyped import mapping
from pulumi_inference.impact.causes import template_changes
from pulumi_inference.reading.errors import printable

_FATES = {
    kinds.DEPLOYMENT.kind: "is made again with our selector, around the same pods",
    kinds.LWS.kind: "is taken over, with the same pods",
    kinds.INFER_SERVICE_SET.kind: "is taken over, with the same pods",
    kinds.SERVICE.kind: "is taken over, with the same address",
    kinds.SECRET.kind: "is taken over, with the same certificate",
}
_GITOPS_PREFIXES = (
    "argocd.argoproj.io/",
    "kustomize.toolkit.fluxcd.io/",
    "helm.toolkit.fluxcd.io/",
    "meta.helm.sh/",
)


def _name(manifest: Manifest) -> str:
    return title(manifest) + (
        f" ({kinds.OLD_POOL_GROUP})" if kinds.identity(manifest)[0] == kinds.OLD_POOL_GROUP else ""
    )


def _fates(takeover: Takeover) -> Iterator[tuple[str, str]]:
    found, leftovers = takeover.found, takeover.leftovers
    ours = {kinds.identity(child.manifest): child for child in takeover.adopted.children}
    if found.parent:
        yield title(found.parent), "is deleted, without its children"
    for running in found.children:
        if child := ours.pop(kinds.identity(running), None):
            usual = _FATES.get(running["kind"], "is taken over")
            yield _name(running), "is kept for as long as the running pods" if child.is_kept else usual
        else:
            yield _name(running), "is deleted" if running in leftovers else "stays as it is, without an owner"
    yield from ((_name(child.manifest), "is created") for child in ours.values())


def _template_pairs(running: Manifest, ours: Manifest) -> Iterator[tuple[str, Manifest, Manifest]]:
    if running["kind"] == kinds.INFER_SERVICE_SET.kind:
        own = {role["name"]: role["spec"]["template"] for role in ours["spec"]["template"]["roles"]}
        for role in running["spec"]["template"]["roles"]:
            if role.get("replicas") and role["name"] in own:
                yield f"The role {role['name']}", role["spec"]["template"], own[role["name"]]
        return
    places = ("",) if running["kind"] == kinds.DEPLOYMENT.kind else (", leaders", ", workers")
    for place, (theirs, _), (template, _) in zip(
        places, workloads.pod_templates(running), workloads.pod_templates(ours), strict=True
    ):
        metadata = mapping(theirs, "metadata")
        labelled = metadata | {"labels": metadata.get("labels", {}) | own_labels(template)}
        yield title(running) + place, theirs | {"metadata": labelled}, template


def _differences(takeover: Takeover) -> Iterator[str]:
    for ours in takeover.described.of_kind(*kinds.WORKLOADS, kinds.INFER_SERVICE_SET):
        running = takeover.found.like(ours)
        for name, theirs, own in _template_pairs(running, ours) if running else ():
            changes = list(template_changes(without_defaults(theirs), without_defaults(own)))
            yield f"  {name}:" if changes else f"  {name}: no difference"
            yield from (f"    {change}" for change in changes)


def _warnings(takeover: Takeover) -> Iterator[str]:
    found, adopted = takeover.found, takeover.adopted
    marks = [key for kind in ("labels", "annotations") for key in mapping(found.parent, "metadata", kind)]
    if mark := next((key for key in marks if key.startswith(_GITOPS_PREFIXES)), None):
        yield f"{mark} says that a tool applies this service. Stop that first, without deleting it"
    if any(one["kind"] == kinds.VARIANT_AUTOSCALING.kind for one in takeover.leftovers):
        yield "the VariantAutoscaling is deleted. If your variant autoscaler needs it, set wva.discovery: crd"
    before, after = (pool_groups(one.of_kind(kinds.HTTP_ROUTE)) for one in (found, adopted))
    if before != after and before and after:
        yield f"the route moves to the pool in {min(after)}. If your gateway cannot follow, set poolGroup"
    for server in adopted.servers:
        running = found.like(server.manifest) if "kind" in server.manifest else None
        if running and running["spec"]["replicas"] == 1 and server.leader.accelerators != 0:
            yield f"{title(running)} has one replica, so its later rollout needs a spare one, or is an outage"
    if not found.parent:
        yield "the operator never rolls pods, so the later move to our template makes a new set"
    yield f"{takeover.record.folder} will hold the pods' variables in the clear. Read it before you commit it"


def plan_text(takeover: Takeover) -> str:
    """Says what becomes of each child, and how our pods would differ from the running ones."""
    fates = list(_fates(takeover))
    width = max(len(name) for name, _ in fates)
    lines = [
        f"To adopt {takeover.key}:",
        *(f"  {name:{width}}  {fate}" for name, fate in fates),
        "",
        "No pod restarts. When you later move to our pods, these differ from the running ones:",
        *_differences(takeover),
        "",
        *(f"warning: {warning}" for warning in _warnings(takeover)),
    ]
    return "\n".join(map(printable, lines))

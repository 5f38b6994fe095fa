"""Decides what is kept of a running service: its pod templates, and the objects that those pods need."""

from collections.abc import Iterator

from pulumi_inference.adopt.found import Found
from pulumi_inference.adopt.server_defaults import as_written, without_defaults
from pulumi_inference.facts import kinds, labels, workloads
from pulumi_inference.facts.kinds import Kind, Manifest
from pulumi_inference.facts.untyped import dig, mappings
from pulumi_inference.loading.services import Loaded
from pulumi_inference.picker.config import flags_of
from pulumi_inference.render import adopted, rbac
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.spec.adoption import KeptPods, KeptWorkload
from pulumi_inference.spec.layout import all_containers

_EMPTY_CERTIFICATE = {"type": "kubernetes.io/tls", "data": {"ca.crt": "", "tls.crt": "", "tls.key": ""}}


def own_labels(template: Manifest) -> dict[str, str]:
    """Returns the labels by which our selectors know a template's pods."""
    return {key: template["metadata"]["labels"][key] for key in (labels.SERVICE, labels.SIDE, labels.POD)}


def _labelled(running: Manifest, ours: Manifest) -> Manifest:
    template: Manifest = without_defaults(running)
    metadata = template.setdefault("metadata", {})
    metadata["labels"] = metadata.get("labels", {}) | own_labels(ours)
    return template


def _kept_spec(running: Manifest, ours: Manifest) -> Manifest:
    if running["kind"] == kinds.INFER_SERVICE_SET.kind:
        return {"template": running["spec"]["template"]}
    pairs = zip(workloads.pod_templates(running), workloads.pod_templates(ours), strict=True)
    templates = [_labelled(theirs, own) for (theirs, _), (own, _) in pairs]
    if running["kind"] == kinds.DEPLOYMENT.kind:
        return {"template": templates[0]}
    both = {"leaderTemplate": templates[0], "workerTemplate": templates[1]}
    return {"leaderWorkerTemplate": running["spec"]["leaderWorkerTemplate"] | both}


def _named_by(pod: Manifest) -> Iterator[tuple[Kind, str]]:
    """Yields the objects that a pod spec names."""
    yield kinds.SERVICE_ACCOUNT, rbac.account_named_in(pod)
    for volume in pod.get("volumes", ()):
        yield kinds.SECRET, dig(volume, "secret", "secretName")
        for source in mappings(dig(volume, "projected", "sources")):
            yield kinds.SECRET, dig(source, "secret", "name")
    for claim in pod.get("resourceClaims", ()):
        yield kinds.CLAIM_TEMPLATE, claim.get("resourceClaimTemplateName")


def _watched_pool_groups(pod: Manifest) -> Iterator[str]:
    """A picker and a sidecar each watch the pool in one API group, which need not be the gateway's."""
    for flags in map(flags_of, all_containers(pod)):
        if flags.keys() & {"pool-name", "inference-pool"}:
            yield flags.get("pool-group", kinds.POOL_GROUP)


def _needed_children(found: Found) -> list[Manifest]:
    pods = [
        template["spec"]
        for workload in found.of_kind(*kinds.WORKLOADS)
        for template, _ in workloads.pod_templates(workload)
    ]
    named = {reference for pod in pods for reference in _named_by(pod)}
    for binding in found.of_kind(kinds.ROLE_BINDING):
        if any((kinds.SERVICE_ACCOUNT, subject["name"]) in named for subject in binding.get("subjects", ())):
            named |= {
                (kinds.ROLE_BINDING, binding["metadata"]["name"]),
                (kinds.ROLE, binding["roleRef"]["name"]),
            }
    groups = {group for pod in pods for group in _watched_pool_groups(pod)}
    return [
        *(
            child
            for kind, name in named
            for child in found.of_kind(kind)
            if child["metadata"]["name"] == name
        ),
        *(pool for pool in found.of_kind(kinds.POOL, kinds.OLD_POOL) if kinds.kind_of(pool).group in groups),
        *([] if found.parent else found.of_kind(kinds.CONFIG_MAP)),
    ]


def _adds_something(child: Manifest, rendered: Rendered) -> bool:
    own = next((one for one in rendered.manifests if kinds.identity(one) == kinds.identity(child)), None)
    if own is None or child["kind"] == kinds.CONFIG_MAP.kind:
        return True
    return any(item not in own[key] for key in ("rules", "subjects") for item in child.get(key, ()))


def kept_pods(found: Found, rendered: Rendered, loaded: Loaded) -> KeptPods:
    """Returns the record of a service. `rendered` is what the stack describes, without any record."""
    digests = adopted.digests(rendered, loaded)
    kept = [
        KeptWorkload(
            kind=ours["kind"],
            name=ours["metadata"]["name"],
            digest=digests[kinds.title(ours)],
            spec=_kept_spec(running, ours),
        )
        for ours in rendered.of_kind(*adopted.POD_OWNERS)
        if (running := found.like(ours))
    ]
    children = [
        as_written(child) | (_EMPTY_CERTIFICATE if child["kind"] == kinds.SECRET.kind else {})
        for child in sorted(_needed_children(found), key=kinds.identity)
        if _adds_something(child, rendered)
    ]
    return KeptPods.model_construct(
        keep_pods=True, input_digest=adopted.input_digest(rendered, loaded), workloads=kept, children=children
    )

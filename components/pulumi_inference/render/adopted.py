"""A service that `adopt` has taken over: the pods that ran then stand in place of ours, until released."""

import copy
import hashlib
import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pulumi_inference.facts import kinds, model_source, names, workloads
from pulumi_inference.facts.kinds import Manifest, Trait
from pulumi_inference.loading.adoptions import Adoption
from pulumi_inference.loading.services import Loaded
from pulumi_inference.reading import placeholders
from pulumi_inference.render.pod_inputs import pod_inputs
from pulumi_inference.render.rendered import OWN, ROUTER, Child, ParentComponent, Rendered, workload_parent
from pulumi_inference.render.service import render_service

if TYPE_CHECKING:
    from pulumi_inference.spec.adoption import KeptPods, KeptWorkload

POD_OWNERS = kinds.with_trait(Trait.RUNS_PODS)
_WITHIN_OWN_ACCELERATORS = {"maxSurge": 0, "maxUnavailable": "25%"}
_RIGHTS = {kinds.ROLE: "rules", kinds.ROLE_BINDING: "subjects"}
# Where we would put each child ourselves, so that it stays the same resource if the stack comes to need it.
_PLACES: dict[str, ParentComponent] = {
    **dict.fromkeys((names.PICKER_ACCOUNT, "-epp-role", "-epp-rb", names.POOL), ROUTER),
    **dict.fromkeys((names.CERTIFICATE, names.CLAIM_TEMPLATE), OWN),
    **{
        slot.workload_suffix(multi_node) + ending: workload_parent(slot.name)
        for slot in (names.MAIN_SLOT, names.PREFILL_SLOT)
        for multi_node in (False, True)
        for ending in ("", "-role", "-rb")
    },
}


def _digest(text: str) -> str:
    """`check` does not know encrypted values, so those do not count."""
    masked = placeholders.PATTERN.sub(placeholders.ENCRYPTED, text)
    return hashlib.sha256(masked.encode()).hexdigest()[:16]


def input_digest(rendered: Rendered, loaded: Loaded) -> str:
    """Returns a hash of what the user has written for the service's pods."""
    return _digest(pod_inputs(rendered.service, loaded.stated_settings or loaded.settings))


def _as_stated(rendered: Rendered, loaded: Loaded) -> Rendered:
    """Returns the service without what look-ups have added, which `check` does not know."""
    return render_service(rendered.service, loaded.stated_settings) if loaded.stated_settings else rendered


def digests(rendered: Rendered, loaded: Loaded) -> dict[str, str]:
    """Returns a hash of the pods that we render, for each workload by its kind and name."""
    hashes = {}
    for owner in _as_stated(rendered, loaded).of_kind(*POD_OWNERS):
        pods = owner["spec"].get("leaderWorkerTemplate") or owner["spec"]["template"]
        hashes[kinds.title(owner)] = _digest(json.dumps(pods, sort_keys=True))
    return hashes


def _kept_workloads(adoption: Adoption) -> dict[str, "KeptWorkload"]:
    record = adoption.record
    return {f"{one.kind} {one.name}": one for one in record.workloads} if record.keep_pods else {}


def _serves_another_model(ours: Manifest, kept: "KeptWorkload", rendered: Rendered) -> bool:
    if not rendered.server_of(ours):
        return False
    running = ours | {"spec": ours["spec"] | kept.spec}
    theirs, own = (workloads.pod_templates(workload)[0][0] for workload in (running, ours))
    name = rendered.service.model_name
    return (
        model_source.model_uri(theirs) != model_source.model_uri(own)
        or set(model_source.adapter_uris(theirs).values()) != set(model_source.adapter_uris(own).values())
        or (model_source.names_model(own, name) and not model_source.names_model(theirs, name))
    )


def _outdated(
    rendered: Rendered, record: "KeptPods", kept: dict[str, "KeptWorkload"], loaded: Loaded
) -> Iterator[tuple[str, bool]]:
    """Yields each kept workload that the user has changed, and whether that is certain.

    A new release can change the rendered pods too. Without `inputDigest`, a record cannot tell the two apart.
    """
    if record.input_digest == input_digest(rendered, loaded):
        return
    described = digests(rendered, loaded)
    for ours in rendered.of_kind(*POD_OWNERS):
        if not (workload := kept.get(title := kinds.title(ours))):
            continue
        if rendered.ascend:
            from pulumi_inference.ascend.render.adopted import has_another_config

            if record.input_digest or has_another_config(rendered, record):
                yield title, True
        elif described[title] != workload.digest:
            yield title, bool(record.input_digest) or _serves_another_model(ours, workload, rendered)


def prepare(rendered: Rendered, adoption: Adoption, loaded: Loaded) -> None:
    """Does what the checks must see: it fits the coming rollout into the service's own accelerators."""
    for server in rendered.servers:
        if server.manifest.get("kind") == kinds.DEPLOYMENT.kind and server.leader.accelerators != 0:
            strategy = {"type": "RollingUpdate", "rollingUpdate": dict(_WITHIN_OWN_ACCELERATORS)}
            server.manifest["spec"].setdefault("strategy", strategy)
    if rendered.children and (kept := _kept_workloads(adoption)):
        rendered.outdated_workloads = dict(_outdated(rendered, adoption.record, kept, loaded))


def _add_kept_child(rendered: Rendered, manifest: Manifest, common_labels: dict[str, str]) -> None:
    name = manifest["metadata"]["name"]
    suffix = next((one for one in _PLACES if names.child_name(rendered.name, one) == name), f"-kept-{name}")
    own_labels = common_labels | manifest["metadata"].get("labels", {})
    manifest["metadata"] |= {"namespace": rendered.namespace, "labels": own_labels}
    rendered.children.append(Child(_PLACES.get(suffix, OWN), suffix, manifest, is_kept=True))


def _keep_children(rendered: Rendered, adoption: Adoption, common_labels: dict[str, str]) -> None:
    """Kept pods serve until their rollout has ended, so what they need outlasts `keepPods`."""
    ours = {kinds.identity(manifest): manifest for manifest in rendered.manifests}
    for kept in copy.deepcopy(adoption.record.children):
        kind, own = kinds.kind_of(kept), ours.get(kinds.identity(kept))
        if not own and kind is not kinds.CONFIG_MAP:
            _add_kept_child(rendered, kept, common_labels)
        elif own and (key := _RIGHTS.get(kind)):
            own[key] = [*own[key], *(item for item in kept.get(key, ()) if item not in own[key])]


def keep(rendered: Rendered, adoption: Adoption, loaded: Loaded) -> None:
    """Puts the kept pod templates in place of ours, and adds what those pods need."""
    if not rendered.children:
        return
    kept = _kept_workloads(adoption)
    for owner in rendered.of_kind(*POD_OWNERS):
        if not (workload := kept.get(kinds.title(owner))):
            continue
        if owner["kind"] == kinds.INFER_SERVICE_SET.kind:
            from pulumi_inference.ascend.render.adopted import keep_set

            keep_set(owner, copy.deepcopy(workload.spec), rendered, adoption.record)
            continue
        owner["spec"] |= copy.deepcopy(workload.spec)
        if workloads.elects_a_leader(owner):
            # A standby picker is never ready, so a budget would never let the leader go.
            rendered.children = [child for child in rendered.children if not _is_pickers_budget(child)]
    _keep_children(rendered, adoption, loaded.settings.common_labels)


def _is_pickers_budget(child: Child) -> bool:
    is_budget = child.manifest["kind"] == kinds.DISRUPTION_BUDGET.kind
    return is_budget and child.parent == ROUTER


def notices(rendered: Rendered, adoption: Adoption, loaded: Loaded) -> Iterator[str]:
    """Says where the service stands, and the next step."""
    key, file = rendered.service.key, adoption.file
    if not adoption.record.keep_pods:
        yield f"{key} is released from the pods that adopt found. After its rollout, delete {file}"
        return
    yield f"{key} keeps the pods that adopt found. To move to ours, set keepPods: false in {file}"
    if not (adoption.record.input_digest or any(rendered.outdated_workloads.values())):
        line = f'inputDigest: "{input_digest(rendered, loaded)}"'
        yield (
            f"{key}: its record cannot tell your changes to the pods from a new release's. If you have made "
            f"none since the adoption, add the line `{line}` to {file}"
        )

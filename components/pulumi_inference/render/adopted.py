"""A service that `adopt` has taken over: the pods that ran then stand in place of ours, until released."""

import copy
import hashlib
import json
from typing import TYPE_CHECKING

from pulumi_inference.facts import kinds, labels, names, workloads
from pulumi_inference.facts.kinds import Manifest, Trait
from pulumi_inference.loading.adoptions import Adoption
from pulumi_inference.loading.services import Loaded
from pulumi_inference.reading import placeholders
from pulumi_inference.render.rendered import OWN, ROUTER, Child, ParentComponent, Rendered, workload_parent
from pulumi_inference.render.service import render_service

if TYPE_CHECKING:
    from pulumi_inference.spec.adoption import KeptWorkload

POD_OWNERS = kinds.with_trait(Trait.RUNS_PODS)
_WITHIN_OWN_ACCELERATORS = {"maxSurge": 0, "maxUnavailable": "25%"}
_KEPT_BOOT_STATE = "kept"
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


def _described_pods(owner: Manifest, rendered: Rendered) -> object:
    if owner["kind"] != kinds.INFER_SERVICE_SET.kind:
        return owner["spec"].get("leaderWorkerTemplate") or owner["spec"]["template"]
    roles = owner["spec"]["template"]["roles"]
    return [rendered.boot_state, *([role.get(key) for key in ("spec", "services")] for role in roles)]


def digests(rendered: Rendered, loaded: Loaded) -> dict[str, str]:
    """Returns a hash of the pods that the stack describes, for each workload by its kind and name.

    `check` knows neither looked-up objects nor encrypted values, so those do not count.
    """
    if loaded.stated_settings:
        rendered = render_service(rendered.service, loaded.stated_settings)
    hashes = {}
    for owner in rendered.of_kind(*POD_OWNERS):
        text = json.dumps(_described_pods(owner, rendered), sort_keys=True)
        masked = placeholders.PATTERN.sub(placeholders.ENCRYPTED, text)
        hashes[kinds.title(owner)] = hashlib.sha256(masked.encode()).hexdigest()[:16]
    return hashes


def _kept_workloads(adoption: Adoption) -> dict[str, "KeptWorkload"]:
    record = adoption.record
    return {f"{one.kind} {one.name}": one for one in record.workloads} if record.keep_pods else {}


def prepare(rendered: Rendered, adoption: Adoption, loaded: Loaded) -> None:
    """Does what the checks must see: it fits the coming rollout into the service's own accelerators."""
    for server in rendered.servers:
        if server.manifest.get("kind") == kinds.DEPLOYMENT.kind and server.leader.accelerators != 0:
            strategy = {"type": "RollingUpdate", "rollingUpdate": dict(_WITHIN_OWN_ACCELERATORS)}
            server.manifest["spec"].setdefault("strategy", strategy)
    if kept := _kept_workloads(adoption):
        described = digests(rendered, loaded)
        rendered.outdated_workloads = [
            title
            for title, workload in kept.items()
            if described.get(title, workload.digest) != workload.digest
        ]


def _keep_roles(one_set: Manifest, kept: Manifest, rendered: Rendered) -> None:
    """The operator acts on a role's count and its scaling policy without a restart, so those stay ours."""
    from pulumi_inference.ascend.render.boot_state import boot_digest

    ours = {role["name"]: role for role in one_set["spec"]["template"]["roles"]}
    for role in kept["template"]["roles"]:
        if (own := ours.get(role["name"])) and role.get("replicas"):
            role.pop("scalingPolicy", None)
            role.update({key: own[key] for key in ("replicas", "scalingPolicy") if key in own})
    one_set["spec"] |= kept
    rendered.boot_state = _KEPT_BOOT_STATE
    one_set["metadata"]["annotations"][labels.BOOT_DIGEST] = boot_digest(_KEPT_BOOT_STATE)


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
        if kind is kinds.CONFIG_MAP:
            if own and adoption.record.keep_pods:
                from pulumi_inference.ascend.render.config_map import CONFIG_KEY

                own["data"] = kept.get("data", {}) | {CONFIG_KEY: own["data"][CONFIG_KEY]}
        elif not own:
            _add_kept_child(rendered, kept, common_labels)
        elif key := _RIGHTS.get(kind):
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
            _keep_roles(owner, copy.deepcopy(workload.spec), rendered)
            continue
        owner["spec"] |= copy.deepcopy(workload.spec)
        if workloads.elects_a_leader(owner):
            # A standby picker is never ready, so a budget would never let the leader go.
            rendered.children = [child for child in rendered.children if not _is_pickers_budget(child)]
    _keep_children(rendered, adoption, loaded.settings.common_labels)


def _is_pickers_budget(child: Child) -> bool:
    is_budget = child.manifest["kind"] == kinds.DISRUPTION_BUDGET.kind
    return is_budget and child.parent == ROUTER


def notice(rendered: Rendered, adoption: Adoption) -> str:
    """Says where the service stands, and the next step."""
    key = rendered.service.key
    if adoption.record.keep_pods:
        return (
            f"{key} keeps the pods that adopt found. To move to ours, set keepPods: false in {adoption.file}"
        )
    return f"{key} is released from the pods that adopt found. After its rollout, delete {adoption.file}"

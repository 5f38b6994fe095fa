"""A set that `adopt` has taken over: the roles and the scripts that ran then stand in place of ours."""

from pulumi_inference.ascend.render.boot_state import boot_digest
from pulumi_inference.ascend.render.config_map import CONFIG_KEY, keys_that_need_new_pods
from pulumi_inference.facts import kinds, labels
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.untyped import mapping
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.spec.adoption import KeptPods

_KEPT_BOOT_STATE = "kept"
ADOPTED_DIGEST = boot_digest(_KEPT_BOOT_STATE)


def _kept_data(record: KeptPods) -> dict[str, str]:
    return next((mapping(one, "data") for one in record.children if one["kind"] == kinds.CONFIG_MAP.kind), {})


def has_another_config(rendered: Rendered, record: KeptPods) -> bool:
    """Tells whether the stack gives the kept pods a config that they would read only after a restart."""
    kept, (ours,) = _kept_data(record), rendered.of_kind(kinds.CONFIG_MAP)
    return CONFIG_KEY in kept and bool(keys_that_need_new_pods(kept, ours["data"]))


def keep_set(one_set: Manifest, kept: Manifest, rendered: Rendered, record: KeptPods) -> None:
    """The operator acts on a role's count and its scaling policy without a restart, so those stay ours."""
    ours = {role["name"]: role for role in one_set["spec"]["template"]["roles"]}
    for role in kept["template"]["roles"]:
        if (own := ours.get(role["name"])) and role.get("replicas"):
            role.pop("scalingPolicy", None)
            role.update({key: own[key] for key in ("replicas", "scalingPolicy") if key in own})
    one_set["spec"] |= kept
    one_set["metadata"]["annotations"][labels.BOOT_DIGEST] = ADOPTED_DIGEST
    rendered.ascend = rendered.ascend and rendered.ascend._replace(boot_state=_KEPT_BOOT_STATE)
    if data := _kept_data(record):
        (config_map,) = rendered.of_kind(kinds.CONFIG_MAP)
        config_map["data"] = data | {CONFIG_KEY: config_map["data"][CONFIG_KEY]}

"""What is particular to a set that Motor's deployer has made."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pulumi_inference.adopt.cluster import AdoptionError
from pulumi_inference.adopt.found import Found
from pulumi_inference.ascend import motor
from pulumi_inference.ascend.motor import OPTIONS
from pulumi_inference.ascend.render.config_map import CONFIG_KEY, differing_keys, hook_bodies
from pulumi_inference.cluster.conditions import is_true
from pulumi_inference.facts import kinds
from pulumi_inference.facts.kinds import Manifest, title
from pulumi_inference.facts.untyped import dig, mapping
from pulumi_inference.reading.errors import some_of
from pulumi_inference.render.rendered import Rendered

_EXPORT = re.compile(r"^\s*export (\w+)=(.*)$", re.M)


def _data(found: Found) -> dict[str, str]:
    data = next((mapping(one, "data") for one in found.of_kind(kinds.CONFIG_MAP)), {})
    if CONFIG_KEY not in data:
        raise AdoptionError(
            f"no ConfigMap {motor.CONFIG_MAP} holds a {CONFIG_KEY}, so Motor did not make this set"
        )
    return data


def _config_in(data: dict[str, str]) -> dict[str, Any]:
    try:
        return mapping(json.loads(data[CONFIG_KEY]))
    except ValueError as error:
        raise AdoptionError(
            f"{CONFIG_KEY} in the ConfigMap {motor.CONFIG_MAP} is not JSON: {error}"
        ) from None


def _exported(body: str) -> dict[str, str]:
    """The deployer writes text between double quotes, and anything else bare."""
    return {
        name: re.sub(r'\\([\\"`$])', r"\1", value[1:-1]) if value.startswith('"') else value
        for name, value in _EXPORT.findall(body)
        if name not in motor.FORCED_VARIABLES
    }


def _env_in(data: dict[str, str]) -> dict[str, dict[str, str]]:
    """The cluster holds no env.json, only the shell functions that the deployer has made of it."""
    bodies = {
        hook: body for key, text in data.items() if key.endswith(".sh") for hook, body in hook_bodies(text)
    }
    sections = {section: _exported(bodies[hook]) for section, hook in motor.HOOKS.items() if hook in bodies}
    common = sections.get(motor.COMMON_ENV, {})
    own = {
        section: {name: value for name, value in variables.items() if common.get(name) != value}
        for section, variables in sections.items()
    }
    if motor.section_of(motor.KV_STORE) in _config_in(data) and motor.POOL_ENV in own:
        own[motor.STORE_ENV] = own.pop(motor.POOL_ENV)
    return own | {motor.COMMON_ENV: common}


def files_of(found: Found) -> dict[str, str]:
    """Returns `user_config.json` and `env.json`, as the set runs with them."""
    data, name = _data(found), found.of_kind(kinds.INFER_SERVICE_SET)[0]["metadata"]["name"]
    config = _config_in(data) | ({} if name == "vllm" else {OPTIONS: {"name": name}})
    contents = {CONFIG_KEY: config, "env.json": _env_in(data)}
    return {file: json.dumps(value, indent=2, ensure_ascii=False) + "\n" for file, value in contents.items()}


def _running_roles(one_set: Manifest) -> dict[str, str]:
    """Returns the shape of each role that has an instance."""
    shapes = {}
    for role in (role for role in one_set["spec"]["template"]["roles"] if role.get("replicas")):
        limits = mapping(role["spec"]["template"]["spec"]["containers"][0], "resources", "limits")
        npus = sum(int(count) for name, count in limits.items() if name.startswith("huawei.com/"))
        bounds = mapping(role, "scalingPolicy", "spec")
        count = f"{bounds.get('minReplicas', 1)} to {bounds['maxReplicas']}" if bounds else role["replicas"]
        shapes[role["name"]] = f"{count} x {role['spec'].get('replicas', 1)} pods with {npus} NPUs"
    return shapes


def obstacles(found: Found, rendered: Rendered) -> Iterator[str]:
    """Yields each reason why the pods of a set cannot be kept."""
    (running,) = found.of_kind(kinds.INFER_SERVICE_SET)
    if not (described := rendered.of_kind(kinds.INFER_SERVICE_SET)):
        yield f"{title(running)} runs, and the stack describes another kind of workload"
        return
    if title(described[0]) != title(running):
        yield f"the stack describes {title(described[0])}, and a set cannot change its name"
    if running["spec"].get("replicas", 1) != 1:
        yield f"{title(running)} has several InferServices, and we would keep only the first"
    is_observed = dig(running, "status", "observedGeneration") == running["metadata"]["generation"]
    if (
        rendered.service.waits
        and rendered.ascend
        and rendered.ascend.can_become_ready
        and not (is_observed and is_true(running.get("status"), "Ready"))
    ):
        yield f"{title(running)} is in the middle of a change, or not healthy. Wait until it is Ready"
    theirs, ours = _running_roles(running), _running_roles(described[0])
    for role in (role for role in theirs | ours if theirs.get(role) != ours.get(role)):
        now, described_as = theirs.get(role, "no pod"), ours.get(role, "none")
        yield f"the role {role} has {now}, and the stack gives it {described_as}"
    own_config = _config_in(rendered.of_kind(kinds.CONFIG_MAP)[0]["data"])
    if keys := list(differing_keys(_config_in(_data(found)), own_config)):
        yield f"the pods would have to restart, since they run with other values of {some_of(keys)}"

"""Role discovery by the rules that llm-d's variant autoscaler proposed: labels only, never names."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from pulumi_inference.facts import labels, workloads
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.untyped import mapping, mappings, texts
from pulumi_inference.picker.config import (
    Config,
    UnreadableError,
    config_text,
    parse,
    plugin_name,
    plugins_of,
)

Role = Literal["prefill", "decode", "both", "unknown"]


@dataclass(frozen=True)
class RoleDiscovery:
    """How one pool's picker tells prefill pods from decode pods."""

    disaggregated: bool = False
    """False where the config has no role filter, or could not be read."""
    label: str = labels.ROLE
    """The pod label that holds the role."""
    prefill: tuple[str, ...] = ("prefill",)
    """The values that mean prefill."""
    decode: tuple[str, ...] = ("decode",)
    """The values that mean decode."""
    both: tuple[str, ...] = ("both",)
    """The values that mean both."""
    error: str | None = None
    """Why the config could not be read."""

    def role_of(self, workload: Manifest | None) -> Role:
        """The role of a Deployment or LeaderWorkerSet. Without disaggregation every pod does both."""
        if not self.disaggregated:
            return "both"
        if not (workload and self.label):
            return "unknown"
        template = workloads.pod_templates(workload)[0][0]
        value = template.get("metadata", {}).get("labels", {}).get(self.label)
        roles: dict[Role, tuple[str, ...]] = {
            "prefill": self.prefill,
            "decode": self.decode,
            "both": self.both,
        }
        return next((role for role, values in roles.items() if value in values), "unknown")


def _extract(config: Config) -> RoleDiscovery:
    """Reads the role label and its values from a config's filters."""
    if not (config.get("plugins") or config.get("schedulingProfiles")):
        raise UnreadableError("the config has neither plugins nor profiles")
    if plugins_of(config, "prefill-filter", "decode-filter"):
        return RoleDiscovery(disaggregated=True)
    filters = {
        plugin_name(plugin): mapping(plugin.get("parameters")) for plugin in plugins_of(config, "by-label")
    }
    label = ""
    values: dict[str, dict[str, None]] = {"prefill": {}, "decode": {}}
    for profile in mappings(config.get("schedulingProfiles")):
        sides = [side for side in values if side in str(profile.get("name")).lower()]
        if not sides:
            continue
        for reference in mappings(profile.get("plugins")):
            parameters = filters.get(str(reference.get("pluginRef")), {})
            listed = parameters.get("validValues") or []
            if parameters.get("label") and isinstance(parameters["label"], str) and listed == texts(listed):
                label = parameters["label"]
                for side in sides:
                    values[side] |= dict.fromkeys(listed)
    if not label:
        return RoleDiscovery()
    both = tuple(value for value in values["prefill"] if value in values["decode"])
    prefill, decode = (tuple(value for value in side if value not in both) for side in values.values())
    return RoleDiscovery(True, label, prefill, decode, both)


def _is_config_key(key: str) -> bool:
    key = key.lower()
    return key.endswith((".yaml", ".yml", ".json")) or key in ("config", "epp-config", "endpointpickerconfig")


def _picker_text(service_name: str, objects: list[Manifest]) -> str:
    """Returns the config of the picker behind a Service."""
    named = {(manifest["kind"], manifest["metadata"]["name"]): manifest for manifest in objects}
    if not (service := named.get(("Service", service_name))):
        raise UnreadableError(f"there is no Service {service_name}")
    if not (selector := service.get("spec", {}).get("selector")):
        raise UnreadableError(f"the Service {service_name} has no selector")
    pickers = (
        manifest
        for manifest in objects
        if manifest["kind"] == "Deployment"
        and workloads.selects(selector, manifest["metadata"].get("labels", {}))
    )
    if not (picker := next(pickers, None)):
        raise UnreadableError(f"no Deployment has the labels that the Service {service_name} selects")

    def read(name: str) -> dict[str, str] | None:
        return named.get(("ConfigMap", name), {}).get("data")

    pod = picker["spec"]["template"]["spec"]
    failure = UnreadableError("the picker has no --config-text, and mounts no ConfigMap with a config")
    try:
        if (text := config_text(pod, read)) is not None:
            return text
    except UnreadableError as error:
        failure = error
    for volume in pod.get("volumes", ()):
        data = read(volume.get("configMap", {}).get("name", "")) or {}
        if key := min(filter(_is_config_key, data), default=None):
            return data[key]
    raise failure


def discover_roles(
    pool: Manifest | None = None,
    objects: Iterable[Manifest] = (),
    *,
    config: Mapping[str, Any] | str | None = None,
) -> RoleDiscovery:
    """Reads the picker's config of one InferencePool.

    `config` is the config itself, as a mapping or as text. Without it, the pool leads to its picker
    among `objects` (Services, Deployments and ConfigMaps), and the picker to its `--config-text` or
    to a mounted ConfigMap. A config that cannot be read gives the defaults, with `error` set.
    """
    try:
        if config is None:
            spec = pool["spec"] if pool else {}
            name = (spec.get("endpointPickerRef") or spec.get("extensionRef") or {}).get("name")
            if not (pool and name):
                return RoleDiscovery()
            namespace = pool["metadata"].get("namespace")
            neighbours = [other for other in objects if other["metadata"].get("namespace") == namespace]
            config = _picker_text(name, neighbours)
        return _extract(parse(config) if isinstance(config, str) else dict(config))
    except UnreadableError as error:
        return replace(RoleDiscovery(), error=str(error))

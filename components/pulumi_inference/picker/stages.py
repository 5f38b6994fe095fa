"""Which pods a running picker sends each stage of a request to."""

from typing import Any, NamedTuple

from pulumi_inference.facts import labels
from pulumi_inference.facts.images import Version
from pulumi_inference.facts.untyped import mapping, mappings, texts
from pulumi_inference.picker import capabilities, vocabulary
from pulumi_inference.picker.config import Config, plugin_name, plugins_of


class Condition(NamedTuple):
    """One test of one pod label."""

    label: str
    values: tuple[str | None, ...]
    """None stands for a pod without the label."""
    negated: bool = False

    def passes(self, pod_labels: dict[str, str]) -> bool:
        return (pod_labels.get(self.label) in self.values) != self.negated

    def advice(self, role: str) -> str:
        """Says how a pod of this role would pass."""
        values = [value for value in self.values if value is not None]
        if self.negated:
            return (
                f"give {self.label} a value other than {', '.join(values)}" if values else f"set {self.label}"
            )
        if not values:
            return f"remove the label {self.label}"
        return f"set the label {self.label}: {role if role in values else values[0]}"


class Stages(NamedTuple):
    """The stages that a picker runs, and the pods that can get each."""

    conditions: dict[str, list[Condition]]
    """By stage that can run. A pod must pass all of a stage's conditions."""
    prefill_idle: str = ""
    """Why the prefill stage never runs."""
    decode_missing: str = ""
    """The name of the decode profile, where there is none of that name."""

    def of(self, pod_labels: dict[str, str]) -> set[str]:
        """Returns the stages that a pod with these labels gets."""
        return {
            stage
            for stage, tests in self.conditions.items()
            if all(test.passes(pod_labels) for test in tests)
        }


def _selector_conditions(selector: dict[str, Any]) -> list[Condition]:
    conditions = [
        Condition(key, (str(value),)) for key, value in mapping(selector.get("matchLabels")).items()
    ]
    for expression in mappings(selector.get("matchExpressions")):
        operator = expression.get("operator")
        values = (None,) if operator in ("Exists", "DoesNotExist") else tuple(texts(expression.get("values")))
        conditions.append(Condition(str(expression.get("key")), values, operator in ("NotIn", "Exists")))
    return conditions


def _conditions(plugin: dict[str, Any], version: Version) -> list[Condition]:
    """Returns what a filter asks of a pod's labels. Other plugins ask nothing."""
    kind, parameters = str(plugin.get("type")), mapping(plugin.get("parameters"))
    role_filters = (
        vocabulary.ROLE_FILTERS
        if capabilities.COMBINED_ROLES.is_in(version)
        else vocabulary.ROLE_FILTERS_BEFORE_0_7
    )
    if kind in role_filters:
        return [Condition(labels.ROLE, role_filters[kind])]
    if kind == "by-label":
        values = texts(parameters.get("validValues"))
        absent = [None] if parameters.get("allowsNoLabel") is True or "" in values else []
        return [Condition(str(parameters.get("label")), (*values, *absent))]
    return _selector_conditions(parameters) if kind in vocabulary.SELECTOR_FILTERS else []


def _profiles(config: Config, version: Version) -> dict[str, list[Condition]]:
    """Returns the conditions of each profile, by its name."""
    filters = {
        plugin_name(plugin): _conditions(plugin, version) for plugin in mappings(config.get("plugins"))
    }
    profiles = {
        str(profile.get("name")): [
            condition
            for reference in mappings(profile.get("plugins"))
            for condition in filters.get(str(reference.get("pluginRef")), ())
        ]
        for profile in mappings(config.get("schedulingProfiles"))
    }
    return profiles or {"default": [condition for conditions in filters.values() for condition in conditions]}


def _profile_name(plugin: dict[str, Any], stage: str) -> str:
    parameters = mapping(plugin.get("parameters"))
    return str(mapping(parameters.get("profiles")).get(stage) or parameters.get(f"{stage}Profile") or stage)


def prefill_decider(handler: dict[str, Any], version: Version) -> str:
    """Returns the name of the plugin that decides on a prefill; empty where there is none."""
    parameters = mapping(handler.get("parameters"))
    named = (
        mapping(parameters.get("deciders")).get("prefill")
        or parameters.get("prefillDeciderPluginName")
        or parameters.get("deciderPluginName")
    )
    if named or handler["type"] != vocabulary.PD_HANDLER or not capabilities.DECIDER_PLUGINS.is_in(version):
        return str(named or "")
    return (
        vocabulary.PREFIX_DECIDER
        if capabilities.PREFIX_DECIDER_IS_DEFAULT.is_in(version)
        else vocabulary.ALWAYS_DECIDER
    )


def _why_prefill_is_idle(
    config: Config, handler: dict[str, Any], profiles: list[str], version: Version
) -> str:
    """Returns why no request gets a prefill; empty where some do."""
    decider, profile = prefill_decider(handler, version), _profile_name(handler, "prefill")
    is_disagg = handler["type"] == vocabulary.DISAGG_HANDLER
    if is_disagg and not decider and mapping(handler.get("parameters")).get("stageOrder") != "prefill-first":
        return (
            f"{handler['type']} has no prefill decider; set deciders.prefill to {vocabulary.ALWAYS_DECIDER}"
        )
    for plugin in plugins_of(config, vocabulary.PREFIX_DECIDER):
        if plugin_name(plugin) == decider and not mapping(plugin.get("parameters")).get("nonCachedTokens"):
            return f"{decider} has nonCachedTokens 0, which means never; set it above 0"
    if profile not in profiles:
        return (
            f"no profile has the exact name {profile!r}; rename one, or name it in the handler's parameters"
        )
    if is_disagg and capabilities.HANDLER_WRITES_HEADERS.is_in(version):
        return ""
    if not any(
        _profile_name(plugin, "prefill") == profile
        for plugin in plugins_of(config, *vocabulary.HEADERS_PLUGINS)
    ):
        plugin_type = vocabulary.headers_plugin(version)
        return f"nothing writes the prefill header; declare {plugin_type} with prefillProfile {profile!r}"
    return ""


def stages_of(config: Config, version: Version) -> Stages | None:
    """Returns the stages of a config that the picker accepts. None where the caller chooses the profile."""
    profiles = _profiles(config, version)
    handler = next(iter(plugins_of(config, vocabulary.DISAGG_HANDLER, vocabulary.PD_HANDLER)), None)
    if plugins_of(config, vocabulary.HEADER_HANDLER):
        return None
    if not handler:
        idle = f"the config has no {vocabulary.DISAGG_HANDLER}; remove the config to get one that has"
        return Stages({"decode": next(iter(profiles.values()))}, idle)
    idle = _why_prefill_is_idle(config, handler, list(profiles), version)
    running = ["decode"] if idle else ["decode", "prefill"]
    live = {stage: _profile_name(handler, stage) for stage in running}
    conditions = {stage: profiles[name] for stage, name in live.items() if name in profiles}
    return Stages(conditions, idle, "" if "decode" in conditions else live["decode"])

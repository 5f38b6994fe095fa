"""The rules on how a config's plugins, profiles and handlers fit together. No table can state these."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from pulumi_inference.facts.images import Version
from pulumi_inference.facts.untyped import mapping, mappings
from pulumi_inference.picker import capabilities, vocabulary
from pulumi_inference.picker.config import Config, plugin_name, plugins_of
from pulumi_inference.picker.releases import release_of
from pulumi_inference.picker.shapes import value_at
from pulumi_inference.picker.stages import prefill_decider
from pulumi_inference.reading.errors import did_you_mean


def _outline(config: Config, version: Version) -> Iterator[str]:
    known = [vocabulary.OLD_API_VERSION]
    if capabilities.LLM_D_API_VERSION.is_in(version):
        known.append(vocabulary.API_VERSION)
    if config.get("apiVersion", known[0]) not in known:
        yield f"apiVersion must be {' or '.join(known)}"
    for key in ("plugins", "schedulingProfiles"):
        if (config.get(key) or []) != mappings(config.get(key)):
            yield f"{key} must be a list of mappings"


def _plugin(plugin: dict[str, Any]) -> Iterator[str]:
    kind, parameters = plugin.get("type"), mapping(plugin.get("parameters"))
    if not (kind and isinstance(kind, str)):
        yield "a plugin has no type"
    if kind == "by-label" and not (
        value_at(parameters, "label")
        and (value_at(parameters, "validValues") or value_at(parameters, "allowsNoLabel"))
    ):
        yield f"the plugin {plugin_name(plugin)} needs a label, and validValues or allowsNoLabel"


def _is_added_unasked(name: str, config: Config, version: Version) -> bool:
    if name == vocabulary.DEFAULT_PICKER:
        return not plugins_of(config, *vocabulary.PICKERS)
    release = release_of(version)
    return bool(release and name in release.plugins and release.plugins[name].is_implicit)


def _profiles(config: Config, names: list[str], version: Version) -> Iterator[str]:
    profiles = mappings(config.get("schedulingProfiles"))
    for name, count in Counter(str(profile.get("name") or "") for profile in profiles).items():
        if not name or count > 1:
            yield f"two profiles are named {name!r}" if name else "a profile has no name"
    for profile in profiles:
        for reference in mappings(profile.get("plugins")):
            name = str(reference.get("pluginRef"))
            if name not in names and not _is_added_unasked(name, config, version):
                yield f"pluginRef {name!r} names no plugin{did_you_mean(name, names)}"
    handlers = plugins_of(config, *vocabulary.HANDLERS)
    if len(handlers) > 1:
        yield f"there are {len(handlers)} profile handlers, and only one is allowed"
    elif len(profiles) > 1 and not handlers:
        yield f"several profiles need a profile handler, such as {vocabulary.DISAGG_HANDLER}"
    elif len(profiles) > 1 and handlers[0]["type"] in vocabulary.SINGLE_HANDLERS:
        yield f"{handlers[0]['type']} takes one profile, not {len(profiles)}; use {vocabulary.DISAGG_HANDLER}"


def _handler(handler: dict[str, Any], names: list[str], version: Version) -> Iterator[str]:
    parameters = mapping(handler.get("parameters"))
    if (
        parameters.keys() & {"profiles", "deciders"}
        and parameters.keys() & vocabulary.FLAT_HANDLER_PARAMETERS
    ):
        yield f"{handler['type']} mixes profiles or deciders with the older flat parameters"
    prefill = prefill_decider(handler, version)
    if "stageOrder" in parameters and not capabilities.STAGE_ORDER.is_in(version):
        yield f"stageOrder needs picker {capabilities.STAGE_ORDER.release}"
    elif parameters.get("stageOrder") == "prefill-first" and prefill:
        yield "stageOrder prefill-first allows no prefill decider"
    encode = mapping(parameters.get("deciders")).get("encode") or parameters.get("encodeDeciderPluginName")
    for decider in map(str, filter(None, (prefill, encode))):
        if decider not in names:
            yield f"the decider {decider!r} is not declared under plugins"
        elif not capabilities.PLUGINS_IN_ANY_ORDER.is_in(version) and names.index(decider) > names.index(
            plugin_name(handler)
        ):
            yield f"the decider {decider!r} must be listed before {handler['type']}"


def faults(config: Config, version: Version) -> Iterator[str]:
    """Yields each reason why the picker would not start."""
    yield from _outline(config, version)
    plugins = mappings(config.get("plugins"))
    names = [plugin_name(plugin) for plugin in plugins]
    for plugin in plugins:
        yield from _plugin(plugin)
    yield from (f"two plugins are named {name!r}" for name, count in Counter(names).items() if count > 1)
    yield from _profiles(config, names, version)
    for handler in plugins_of(config, vocabulary.DISAGG_HANDLER, vocabulary.PD_HANDLER):
        yield from _handler(handler, names, version)

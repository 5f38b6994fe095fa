"""Judges a config as the picker's loader does: its shape, gates, plugins and the references between them.

https://github.com/llm-d/llm-d-router/tree/v0.10.0/pkg/epp/config/loader
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from pulumi_inference.facts.images import Version
from pulumi_inference.facts.untyped import mapping, mappings, texts
from pulumi_inference.picker import go_values, parameters, vocabulary, wiring
from pulumi_inference.picker.config import Config, plugin_name, plugins_of
from pulumi_inference.picker.objection import Objection
from pulumi_inference.picker.releases import PluginType, Release, all_releases, release_of
from pulumi_inference.picker.shapes import UnknownKey, misfits, value_at, values_at
from pulumi_inference.reading.errors import did_you_mean
from pulumi_inference.reading.placeholders import is_pending

ALPHA_FLAG = "allow-experimental-plugins"
_KIND = "EndpointPickerConfig"
_BANDS = ("defaultPriorityBand", "defaultNegativePriorityBand", "priorityBands[]")


class _Reference(NamedTuple):
    """A field that names a plugin."""

    path: str
    role: str | None
    """What the plugin must be; None where any will do."""
    gate: str | None = None
    """The field is read only with this gate on."""
    replaced_by: str | None = None
    """The field is not read where this one is set."""


_REFERENCES = (
    _Reference("saturationDetector.pluginRef", "detector", replaced_by="flowControl.saturationDetector"),
    _Reference("flowControl.saturationDetector.pluginRef", "detector"),
    _Reference("parser.pluginRef", "parser", replaced_by="requestHandler.parsers"),
    _Reference("requestHandler.parsers[].pluginRef", "parser"),
    _Reference("data.sources[].pluginRef", "source"),
    _Reference("data.sources[].extractors[].pluginRef", "extractor"),
    _Reference("dataLayer.sources[].pluginRef", "source"),
    _Reference("dataLayer.sources[].extractors[].pluginRef", None),
    _Reference("dataLayer.discovery.pluginRef", "discovery"),
    _Reference("dataLayer.crossReplicaSyncerPluginRef", "syncer"),
    _Reference("flowControl.usageLimitPolicyPluginRef", "limit", vocabulary.FLOW_CONTROL),
    *(
        _Reference(f"flowControl.{band}.{role}PolicyRef", role, vocabulary.FLOW_CONTROL)
        for band in _BANDS
        for role in ("ordering", "fairness")
    ),
)
_ROLE_WORDS = {
    "detector": "saturation detector",
    "source": "data source",
    "discovery": "discovery plugin",
    "limit": "usage limit policy",
    "ordering": "ordering policy",
    "fairness": "fairness policy",
    "syncer": "cross-replica syncer",
    "prefix-producer": "producer of prefix matches",
    "load-producer": "producer of in-flight load",
    "latency-producer": "producer of predicted latency",
    "embeddings-producer": "producer of embedding cache matches",
}


def _strict_releases(up_to: Release) -> list[Release]:
    releases = all_releases()
    return [one for one in releases[: releases.index(up_to) + 1] if one.has_strict_parameters]


def _shape_objections(config: Config, release: Release) -> Iterator[Objection]:
    for key, value in config.items():
        departures = list(misfits({key: value}, release.config))
        fitting = [
            other.name
            for other in all_releases()
            if departures and not any(misfits({key: value}, other.config))
        ]
        history = f" (as written, {key} fits picker {', '.join(fitting)})" if fitting else ""
        for misfit in departures:
            if isinstance(misfit, UnknownKey):
                is_obsolete = misfit.path == key and key not in all_releases()[-1].config
                hides_routing = is_obsolete or key in ("plugins", "schedulingProfiles")
                yield Objection(
                    f"{parameters.unknown_key_reason(misfit)}{history}", hides_routing=hides_routing
                )
            else:
                yield Objection(f"{misfit.path} {misfit.complaint}{history}")
    if config.get("kind") not in (None, "", _KIND):
        yield Objection(f"kind must be {_KIND}")


def _gates_on(config: Config) -> set[str]:
    states = {}
    for gate in texts(config.get("featureGates")):
        name, _, value = gate.partition("=")
        states[name] = value.strip().lower() not in go_values.FALSE
    return {name for name, is_on in states.items() if is_on}


def _gate_objections(config: Config, release: Release) -> Iterator[Objection]:
    for gate in texts(config.get("featureGates")):
        name, *values = gate.split("=")
        if name not in release.gates:
            fix = did_you_mean(name, release.gates) or ". Remove it"
            is_nowhere = not any(name in other.gates for other in _strict_releases(up_to=release))
            hides_routing = release.has_strict_parameters and is_nowhere
            yield Objection(f"the feature gate {name!r} is unknown{fix}", hides_routing=hides_routing)
        elif values and not release.gates_take_values:
            yield Objection(f"the feature gate {name} takes no value. List its name alone to turn it on")
        elif values and not go_values.is_bool(values[0].strip().lower()):
            yield Objection(f"the feature gate {name} must be set to true or false, not {values[0]!r}")
    has_sources = mapping(config.get("data")).get("sources") is not None
    if release.data_gate_needs_sources and "dataLayer" in _gates_on(config) and not has_sources:
        yield Objection("the feature gate dataLayer needs data.sources. Add them, or remove the gate")


def _unregistered(kind: str, release: Release) -> Objection:
    others = [other.name for other in all_releases() if kind in other.plugins]
    fix = f"; picker {', '.join(others)} has it" if others else did_you_mean(kind, release.plugins)
    first_strict = next(one for one in all_releases() if one.has_strict_parameters)
    hides_routing = kind not in first_strict.plugins and (
        release.has_strict_parameters or kind in all_releases()[-1].plugins
    )
    return Objection(f"the plugin type {kind!r} is not registered{fix}", hides_routing=hides_routing)


def _plugin_objections(
    plugin: dict[str, Any], config: Config, version: Version, release: Release, allows_alpha: bool
) -> Iterator[Objection]:
    if not ((kind := plugin.get("type")) and isinstance(kind, str)):
        return
    if (first := vocabulary.FIRST_RELEASES.get(kind)) and not first.is_in(version):
        yield Objection(f"the plugin type {kind} needs picker {first.release}", hides_routing=True)
        return
    if kind not in release.plugins:
        yield _unregistered(kind, release)
        return
    if release.plugins[kind].is_alpha and not allows_alpha:
        yield Objection(f"the plugin type {kind} is alpha. Add --{ALPHA_FLAG} to the picker's args")
    if (needed := release.plugins[kind].needs) and not plugins_of(config, needed):
        yield Objection(f"the plugin type {kind} needs the data of {needed}. Declare that under plugins")
    # This scorer then leaves the work to the producer, and does not read its own parameters.
    if kind == vocabulary.PRECISE_SCORER and plugins_of(config, vocabulary.PRECISE_PRODUCER):
        return
    for objection in parameters.objections(kind, plugin.get("parameters"), release):
        yield objection._replace(reason=f"in the plugin {plugin_name(plugin)}, {objection.reason}")


def _picker_objections(config: Config, declared: dict[str, PluginType]) -> Iterator[Objection]:
    pickers = [name for name, plugin_type in declared.items() if "picker" in plugin_type.roles]
    profiles = mappings(config.get("schedulingProfiles"))
    if not profiles and len(pickers) > 1:
        yield Objection(
            f"without schedulingProfiles all plugins form one profile, which can have only one picker, not "
            f"{' and '.join(pickers)}. Remove all but one"
        )
    for profile in profiles:
        if None in (profile.get("plugins") or ()):
            yield Objection(f"the profile {profile.get('name')} has an empty entry. Remove it")
        named = [reference.get("pluginRef") for reference in mappings(profile.get("plugins"))]
        used = [str(name) for name in named if name in pickers]
        if len(used) > 1:
            yield Objection(
                f"the profile {profile.get('name')} can have only one picker, not {' and '.join(used)}. "
                "Remove all but one"
            )


def _role_objections(
    path: str, name: Any, role: str | None, available: dict[str, PluginType]
) -> Iterator[Objection]:
    if not (name and isinstance(name, str)) or is_pending(name):
        return
    if name not in available:
        fix = did_you_mean(name, available) or ". Declare it under plugins"
        yield Objection(f"{path} names {name!r}, which is no declared plugin{fix}")
    elif role and role not in available[name].roles:
        yield Objection(f"{path} names {name}, which is no {_ROLE_WORDS.get(role, role)}. Name one that is")


def _reference_objections(
    config: Config, release: Release, declared: dict[str, PluginType]
) -> Iterator[Objection]:
    implicit = {name: plugin_type for name, plugin_type in release.plugins.items() if plugin_type.is_implicit}
    available = implicit | declared
    gates = _gates_on(config)
    for dotted, role, gate, replaced_by in _REFERENCES:
        is_replaced = replaced_by and value_at(config, replaced_by)
        if not is_replaced and (gate is None or gate in gates):
            for path, name in values_at(config, dotted):
                yield from _role_objections(path, name, role, available)
    for plugin in mappings(config.get("plugins")):
        for dotted, role in release.plugins[plugin["type"]].references.items():
            name = value_at(plugin.get("parameters"), dotted)
            yield from _role_objections(f"{dotted} of {plugin_name(plugin)}", name, role, available)


def _flow_control_objections(config: Config) -> Iterator[Objection]:
    limits = [
        f"flowControl.{owner}{limit}"
        for owner in ("", *(f"{band}." for band in _BANDS))
        for limit in ("maxBytes", "maxRequests")
    ]
    for dotted in (*limits, "flowControl.defaultRequestTTL"):
        for path, value in values_at(config, dotted):
            if str(value).startswith("-"):
                yield Objection(f"{path} must not be negative")
    priorities = Counter(value or 0 for _, value in values_at(config, "flowControl.priorityBands[].priority"))
    for priority, count in priorities.items():
        if count > 1:
            yield Objection(f"flowControl.priorityBands has the priority {priority} twice. Keep one band")


def objections(config: Config, version: Version, *, allows_alpha: bool = False) -> list[Objection]:
    """Returns what this version objects to. It stops where later rules would only echo an earlier fault.

    Of a version before all tables, it returns only what hides the routing.
    """
    release, plugins = release_of(version) or all_releases()[0], mappings(config.get("plugins"))
    of_shape, reasons = list(_shape_objections(config, release)), list(_gate_objections(config, release))
    for plugin in plugins:
        reasons += _plugin_objections(plugin, config, version, release, allows_alpha)
    of_routing = [one for one in (*of_shape, *reasons) if one.hides_routing]
    of_routing += [Objection(reason, hides_routing=True) for reason in wiring.faults(config, version)]
    if of_routing or not release_of(version):
        return of_routing
    if of_shape:
        return of_shape
    if any(plugin.get("type") not in release.plugins for plugin in plugins):
        return reasons
    declared = {plugin_name(plugin): release.plugins[plugin["type"]] for plugin in plugins}
    reasons += _picker_objections(config, declared)
    reasons += _reference_objections(config, release, declared)
    if vocabulary.FLOW_CONTROL in _gates_on(config):
        reasons += _flow_control_objections(config)
    return reasons

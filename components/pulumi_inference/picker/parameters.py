"""Judges the parameters of one plugin, as its factory does."""

from collections.abc import Iterator
from typing import Any

from pulumi_inference.picker import vocabulary
from pulumi_inference.picker.objection import Objection
from pulumi_inference.picker.plugin_rules import RULES
from pulumi_inference.picker.releases import Release, all_releases
from pulumi_inference.picker.shapes import UnknownKey, misfits, values_at
from pulumi_inference.reading.errors import nearest

# Stricter than for a refusal: where a key is only passed over, it takes a near miss to be worth a warning.
_NEAR_MISS = 0.8


def _releases_with(key: UnknownKey, kind: str) -> list[str]:
    return [
        release.name
        for release in all_releases()
        if key.path == f"parameters.{key.key}"
        and kind in release.plugins
        and key.key in (release.plugins[kind].parameters or {})
    ]


def _unknown(key: UnknownKey, kind: str, release: Release) -> Iterator[Objection]:
    if not release.has_strict_parameters:
        if guess := nearest(key.key, key.known, _NEAR_MISS):
            yield Objection(f"{key.path} is unknown; did you mean {guess!r}?", is_fatal=False)
    elif others := _releases_with(key, kind):
        yield Objection(f"{key.path} exists only in picker {', '.join(others)}. Remove it")
    else:
        decides_roles = kind in vocabulary.ROLE_PLUGINS and key.path == f"parameters.{key.key}"
        yield Objection(unknown_key_reason(key), hides_routing=decides_roles)


def unknown_key_reason(key: UnknownKey) -> str:
    """Words the refusal of a key, with the one that was probably meant or else all that are known."""
    if guess := nearest(key.key, key.known):
        return f"{key.path} is unknown; did you mean {guess!r}?"
    return f"{key.path} is unknown. Remove it; the known keys are: {', '.join(key.known) or 'none'}"


def objections(kind: str, parameters: Any, release: Release) -> Iterator[Objection]:
    """Yields what `release` objects to in the parameters of a plugin of the type `kind`."""
    plugin_type = release.plugins[kind]
    if plugin_type.parameters is None:
        return
    # Unlike the config around them, parameters go through encoding/json, which ignores case:
    # https://pkg.go.dev/encoding/json#Unmarshal
    departures = list(misfits(parameters, plugin_type.parameters, "parameters", ignore_case=True))
    for misfit in departures:
        if isinstance(misfit, UnknownKey):
            yield from _unknown(misfit, kind, release)
        else:
            yield Objection(f"{misfit.path} {misfit.complaint}")
    for required in plugin_type.required:
        for path, value in values_at(parameters, required, "parameters"):
            if value in (None, "", []):
                yield Objection(f"{path} is required. Set it")
    if kind in RULES and all(isinstance(misfit, UnknownKey) for misfit in departures):
        yield from map(Objection, RULES[kind](parameters, release))

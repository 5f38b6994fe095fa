"""The facts of each picker release, read from the files in `tables/` when they are first needed.

The oldest file is complete, and each later one holds what changed. Their sections:

- `traits`: how the loader behaves. See `Release`.
- `config`: the shape of the config. `shapes.py` explains the notation.
- `gates`: the feature gates.
- `plugins`: each plugin type. See `PluginType`.
- `engines`: the engines whose metrics it knows unasked.
- `flags`, `sidecarFlags`: the type of each flag. `flags.py` explains the notation.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from pulumi_inference.facts.images import Version
from pulumi_inference.picker.capabilities import Capability
from pulumi_inference.picker.shapes import Shape
from pulumi_inference.reading import parsing

KNOWN = ((0, 7), (0, 8), (0, 9), (0, 10))
_TABLES = Path(__file__).with_name("tables")


class PluginType(NamedTuple):
    """What a release knows about one type of plugin."""

    roles: frozenset[str]
    """What it can serve as, such as `scorer`, `picker` or `parser`. The tables call this `is`."""
    parameters: dict[str, Shape] | None
    """None for a plugin that never reads its parameters."""
    required: tuple[str, ...]
    """The dotted paths of parameters that must not be missing or empty."""
    references: dict[str, str]
    """The parameters that name another plugin, each with the role it must have. The tables say `names`."""
    needs: str | None
    """A plugin type that must be declared beside it."""
    is_alpha: bool
    is_implicit: bool
    """The loader can add it unasked, so a reference to it needs no entry under `plugins`."""


@dataclass(frozen=True, eq=False)
class Release:
    """The config, plugins and flags of one release of the picker."""

    name: str
    config: dict[str, Shape]
    gates: frozenset[str]
    plugins: dict[str, PluginType]
    engines: frozenset[str]
    flags: dict[str, str]
    sidecar_flags: dict[str, str]
    has_strict_parameters: bool
    """An unknown parameter is fatal. Other releases pass over it."""
    gates_take_values: bool
    """A gate can be written as `name=false`."""
    data_gate_needs_sources: bool
    """The gate `dataLayer` is fatal without `data.sources`."""


def _plugin_type(entry: dict[str, Any]) -> PluginType:
    return PluginType(
        roles=frozenset(entry.get("is", ())),
        parameters=entry.get("parameters"),
        required=tuple(entry.get("required", ())),
        references=entry.get("names", {}),
        needs=entry.get("needs"),
        is_alpha=entry.get("alpha", False),
        is_implicit=entry.get("implicit", False),
    )


@cache
def _sections(index: int) -> dict[str, dict[str, Any]]:
    """Returns the sections of the release `KNOWN[index]`, with all earlier changes applied."""
    major, minor = KNOWN[index]
    (changes,), _ = parsing.parse((_TABLES / f"{major}.{minor}.yaml").read_text())
    sections = dict(_sections(index - 1)) if index else {}
    for section, changed in changes.items():
        merged = sections.get(section, {}) | changed
        sections[section] = {key: value for key, value in merged.items() if value is not None}
    return sections


@cache
def _release(index: int) -> Release:
    sections = _sections(index)
    traits = sections["traits"]
    return Release(
        name=".".join(map(str, KNOWN[index])),
        config=sections["config"],
        gates=frozenset(sections["gates"]),
        plugins={name: _plugin_type(entry) for name, entry in sections["plugins"].items()},
        engines=frozenset(sections["engines"]),
        flags=sections["flags"],
        sidecar_flags=sections["sidecarFlags"],
        has_strict_parameters="strictParameters" in traits,
        gates_take_values="gatesTakeValues" in traits,
        data_gate_needs_sources="dataGateNeedsSources" in traits,
    )


def release_of(version: Version) -> Release | None:
    """Returns the facts of a version: the newest for a later one, and None for one before all tables."""
    reached = [index for index, known in enumerate(KNOWN) if Capability((*known, 0)).is_in(version)]
    return _release(reached[-1]) if reached else None


def all_releases() -> list[Release]:
    """Returns every known release, oldest first."""
    return [_release(index) for index in range(len(KNOWN))]

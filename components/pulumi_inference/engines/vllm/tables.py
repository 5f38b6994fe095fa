"""The flags of `vllm serve` in each release, read from `flag_tables/` when they are first needed."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple, TypedDict

from pulumi_inference.facts.images import Version, format_version


class Entry(TypedDict, total=False):
    """A flag, or a key within the JSON that a flag takes."""

    section: str
    """Its part of vLLM's config, such as `ParallelConfig`. `Frontend` is the HTTP server."""
    aliases: list[str]
    negations: list[str]
    """The spellings that turn a switch off."""
    values: Literal["none", "optional", "several", "any"]
    """How many values it takes, where that is not one."""
    type: Literal["text", "text-or-json", "json", "size", "size-or-auto", "float", "int", "bool"]
    """A size is a whole number, or one such as `32k`."""
    takesNone: bool
    isNormalised: bool
    """Its value is read in lower case, with `_` for `-`."""
    choices: list[str]
    registered: list[str]
    """The choices that a plugin can add to."""
    keys: dict[str, "Entry"]
    gt: float
    ge: float
    lt: float
    le: float
    sharedByRanks: bool
    """The data-parallel ranks of a mixture of experts refuse to start unless they agree on it."""
    default: str | float
    """Only of those that ranks share."""


class Spelling(NamedTuple):
    """What one way of writing a flag stands for."""

    name: str
    is_negated: bool = False


@dataclass(frozen=True, eq=False)
class Table:
    """The flags of one release."""

    version: Version
    flags: dict[str, Entry]
    """By name, without dashes."""
    spellings: dict[str, Spelling]
    """With their dashes: names, negations and aliases."""

    def meanings(self, written: str) -> list[Spelling]:
        """Returns the flags that argparse takes a word for: its own, or all that it abbreviates."""
        if written in self.spellings:
            return [self.spellings[written]]
        return [meaning for spelling, meaning in self.spellings.items() if spelling.startswith(written)]


def file_of(version: Version) -> Path:
    return Path(__file__).with_name("flag_tables") / f"{format_version(version)}.json"


@cache
def table_of(version: Version) -> Table:
    flags: dict[str, Entry] = json.loads(file_of(version).read_text())
    spellings: dict[str, Spelling] = {}
    for name, entry in flags.items():
        spellings |= dict.fromkeys((f"--{name}", *entry.get("aliases", ())), Spelling(name))
        spellings |= dict.fromkeys(entry.get("negations", ()), Spelling(name, is_negated=True))
    return Table(version, flags, spellings)

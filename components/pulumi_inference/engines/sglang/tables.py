"""The flags of each release, from `flag_tables/`, and an argparse that reads them as SGLang's own does."""

import argparse
import json
import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple, NoReturn, TypedDict

from pulumi_inference.engines import launcher, shell
from pulumi_inference.engines.command_line import Origin, Word
from pulumi_inference.facts.images import Version, format_version
from pulumi_inference.reading.errors import nearest
from pulumi_inference.reading.placeholders import is_pending

_OPTION = re.compile(r"--?[A-Za-z_]")
_TYPES: dict[str, Callable[[str], object]] = {"int": int, "float": float, "json": json.loads}
_MAX_OBJECTIONS = 20


class Entry(TypedDict, total=False):
    """One flag."""

    aliases: list[str]
    values: int | str
    """argparse's `nargs`, where that is not one value."""
    type: str
    choices: list[str]
    retired: bool
    """The parser knows it only to refuse it."""


def file_of(version: Version) -> Path:
    return Path(__file__).with_name("flag_tables") / f"{format_version(version)}.json"


@cache
def table_of(version: Version) -> dict[str, Entry]:
    table: dict[str, Entry] = json.loads(file_of(version).read_text())
    return table


@cache
def _spellings(version: Version) -> dict[str, str]:
    return {
        one: name for name, entry in table_of(version).items() for one in (name, *entry.get("aliases", ()))
    }


def meanings(written: str, version: Version) -> list[str]:
    """Returns the flags that argparse takes a name for: its own, or all that it abbreviates."""
    spellings = _spellings(version)
    if written in spellings:
        return [spellings[written]]
    return sorted({name for spelling, name in spellings.items() if spelling.startswith(written)})


class _RefusedError(Exception):
    """argparse has refused a flag's values."""


class _Parser(argparse.ArgumentParser):
    """Raises where argparse would end the program."""

    def error(self, message: str) -> NoReturn:
        raise _RefusedError(message)


def _fault(name: str, entry: Entry, words: list[str]) -> str:
    """Words what is wrong with one flag's values. A value may be a credential, so none is repeated."""
    parser, count = _Parser(add_help=False), entry.get("values")
    if count == 0:
        parser.add_argument(f"--{name}", action="store_true")
    else:
        convert = _TYPES.get(entry.get("type", ""), str)
        parser.add_argument(f"--{name}", nargs=count, type=convert, choices=entry.get("choices"))
    try:
        return f"a word after --{name} belongs to no flag" if parser.parse_known_args(words)[1] else ""
    except _RefusedError as error:
        if count == 0 or "expected" in str(error):
            return f"--{name} takes no value" if count == 0 else f"--{name} needs a value"
        wanted = {"int": "a whole number", "float": "a number", "json": "JSON"}.get(entry.get("type", ""))
        return f"--{name} must be {wanted or 'one of ' + ', '.join(entry.get('choices', ()))}"


class Objection(NamedTuple):
    """One thing that SGLang's parser refuses."""

    flag: str
    origin: Origin
    reason: str


def _is_unknown(text: str) -> bool:
    return shell.UNKNOWN in text or launcher.INDEX_TIMES in text or is_pending(text)


def _objection(option: Word, values: list[str], version: Version) -> str:
    written, equals, value = option.text.partition("=")
    names = meanings(written[2:], version) if written.startswith("--") else []
    if len(names) > 1:
        return f"{written} is short for several flags. Write one out"
    if not names:
        meant = nearest(written.lstrip("-"), _spellings(version), cutoff=0.8)
        shown = written if re.fullmatch(r"--?[a-z][\w-]{0,60}", written) else "of that name"
        return f"there is no flag {shown}" + (f"; did you mean --{meant}?" if meant else "")
    entry = table_of(version)[names[0]]
    if entry.get("retired"):
        return f"--{names[0]} has been retired"
    if any(map(_is_unknown, (value, *values))):
        return ""
    return _fault(names[0], entry, [f"--{names[0]}{equals}{value}", *values])


def _options(words: tuple[Word, ...]) -> Iterator[tuple[Word, list[str]]]:
    starts = [index for index, word in enumerate(words) if _OPTION.match(word.text)]
    for start, end in zip(starts, [*starts[1:], len(words)], strict=False):
        yield words[start], [word.text for word in words[start + 1 : end]]


@lru_cache(maxsize=256)
def objections(words: tuple[Word, ...], version: Version) -> list[Objection]:
    """Reads the words after the program's name."""
    found: list[Objection] = []
    for option, values in list(_options(words))[:1000]:
        flag = option.text.partition("=")[0]
        if (
            len(found) < _MAX_OBJECTIONS
            and not _is_unknown(flag)
            and (reason := _objection(option, values, version))
        ):
            found.append(Objection(flag.lstrip("-"), option.origin, reason))
    return found

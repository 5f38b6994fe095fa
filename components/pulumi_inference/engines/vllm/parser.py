"""Reads a command line as `vllm serve` does, by the table of one release.

vLLM uses argparse, and first rewrites underscores, `-O3` and dotted keys:
https://github.com/vllm-project/vllm/blob/v0.23.0/vllm/utils/argparse_utils.py
"""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from pulumi_inference.engines import launcher, shell
from pulumi_inference.engines.command_line import Origin, Word
from pulumi_inference.engines.vllm import values
from pulumi_inference.engines.vllm.tables import Spelling, Table
from pulumi_inference.reading.errors import nearest, shown, some_of
from pulumi_inference.reading.placeholders import is_pending

_OPTION = re.compile(r"--?[A-Za-z_]|--[^\s]")
_MAX_OBJECTIONS = 20
_PLUGIN_FLAGS = {"tool-call-parser": "tool-parser-plugin", "reasoning-parser": "reasoning-parser-plugin"}
UNKNOWN = object()
"""The value of a flag that only the running pod knows, or that was refused."""


class Objection(NamedTuple):
    """One thing that vLLM refuses."""

    flag: str
    origin: Origin
    reason: str
    """What is wrong, and the fix."""
    is_final: bool = True
    """False where a flag that the running pod adds could still make it right."""
    is_no_json: bool = False


@dataclass(eq=False)
class Arguments:
    """What vLLM's parser makes of a command line. Pods with the same flags share one."""

    table: Table
    values: dict[str, Any] = field(default_factory=dict)
    """By the flag's name. The last of a name counts."""
    origins: dict[str, Origin] = field(default_factory=dict)
    objections: list[Objection] = field(default_factory=list)


@dataclass
class _Option:
    """A word that starts with a dash, and the words after it that do not."""

    written: str
    origin: Origin
    joined_value: str | None = None
    followers: list[Word] = field(default_factory=list)


def _is_unknown(text: str) -> bool:
    return (
        shell.UNKNOWN in text or text.startswith((launcher.LEADER, launcher.INDEX_TIMES)) or is_pending(text)
    )


def _option(word: Word, table: Table) -> _Option:
    written, equals, value = word.text.partition("=")
    if written.startswith("--"):
        name, dot, keys = written.partition(".")
        written = name.replace("_", "-") + dot + keys
    elif written.startswith("-O"):
        return _Option("--optimization-level", word.origin, word.text[2:].removeprefix("=") or None)
    elif (
        written[:2] in table.spellings
        and re.fullmatch(r"-\w\w+", word.text)
        and written not in table.spellings
    ):
        return _Option(written[:2], word.origin, written[2:])
    return _Option(written, word.origin, value if equals else None)


def _options(words: tuple[Word, ...], table: Table) -> list[_Option]:
    """Groups the words. The first group has no flag, and holds the words before one."""
    options = [_Option("", Origin.COMMAND)]
    for word in words:
        if _OPTION.match(word.text):
            options.append(_option(word, table))
        else:
            options[-1].followers.append(word)
    return options


def _why_unknown(written: str, meanings: list[Spelling], table: Table) -> str:
    if meanings:
        return (
            f"{written} is short for {some_of([f'--{meaning.name}' for meaning in meanings])}. Write one out"
        )
    name, space, _ = written.partition(" ")
    if space and table.meanings(name):
        return f"{name} and its value are one word. Put = between them"
    if not re.fullmatch(r"--?[a-z][a-z0-9-]{0,60}", name):
        return "a word starts with a dash and is no flag. If it is a value, join it to its flag with ="
    meant = nearest(f"--{name.lstrip('-')}", table.spellings, cutoff=0.8)
    # A removed --disable-x is spelt much like --enable-x, and means the opposite.
    if meant and not (name.startswith("--disable") and meant.startswith("--enable")):
        return f"there is no flag {name}; did you mean {meant}?"
    return f"there is no flag {name}. Remove it"


class _Parser:
    """Reads one option after another into `Arguments`."""

    def __init__(self, table: Table, *, has_model: bool) -> None:
        self.arguments = Arguments(table)
        self._has_model = has_model
        self._dotted: dict[str, Any] = {}

    def _refuse(self, flag: str, origin: Origin, reason: str, **options: bool) -> None:
        self.arguments.objections.append(Objection(flag, origin, reason, **options))

    def read(self, option: _Option) -> None:
        table = self.arguments.table
        written, dot, keys = option.written.partition(".")
        if not written:
            self._read_strays(option.followers, "")
        elif _is_unknown(written):
            return
        elif len(meanings := table.meanings(written)) != 1:
            self._refuse(written.lstrip("-"), option.origin, _why_unknown(written, meanings, table))
        elif dot:
            self._read_dotted(meanings[0].name, keys, option)
        else:
            self._read_flag(meanings[0], option)

    def _take(self, option: _Option, most: int) -> list[str]:
        """Returns the flag's values, and reports the words that are left over."""
        count = 0 if option.joined_value is not None else most
        self._read_strays(option.followers[count:], option.written, takes_value=most > 0)
        texts = [word.text for word in option.followers[:count]]
        return texts if option.joined_value is None else [option.joined_value]

    def _read_strays(self, words: list[Word], after: str, *, takes_value: bool = True) -> None:
        for word in words:
            # It may stand for flags, which the words after it belong to.
            if word.text.startswith(shell.UNKNOWN):
                return
            if not self._has_model:
                self._has_model = True
                continue
            reason = "a word belongs to no flag, and counts as a second model. Remove it"
            if after and word.origin is self.arguments.origins.get(after[2:], word.origin):
                fix = "Put a value with spaces in quotes" if takes_value else "The flag takes no value"
                reason = f"a word after {after} belongs to no flag. {fix}"
            self._refuse(after.lstrip("-"), word.origin, reason)
            return

    def _read_flag(self, meaning: Spelling, option: _Option) -> None:
        name, arguments = meaning.name, self.arguments
        entry = arguments.table.flags[name]
        count = entry.get("values")
        arguments.origins[name] = option.origin
        texts = self._take(option, {"none": 0, "several": 2**31, "any": 2**31}.get(count or "", 1))
        arguments.values[name] = UNKNOWN
        if count == "none" and texts:
            off = f", and --no-{name} turns it off" if "negations" in entry else ""
            self._refuse(name, option.origin, f"--{name} takes no value: alone it is on{off}")
        elif count in ("none", "optional", "any") and not texts:
            arguments.values[name] = not meaning.is_negated
        elif not texts:
            self._refuse(name, option.origin, f"--{name} needs a value. Add one")
        elif not any(map(_is_unknown, texts)):
            try:
                converted = [values.converted(text, entry) for text in texts]
                arguments.values[name] = converted if count in ("several", "any") else converted[0]
            except values.WrongValueError as error:
                is_no_json = isinstance(error, values.NoJsonError)
                self._refuse(name, option.origin, f"--{name} {error}", is_no_json=is_no_json)

    def _read_dotted(self, name: str, keys: str, option: _Option) -> None:
        """Reads `--flag.key=value`. vLLM joins all of a flag into one JSON value, which wins."""
        self.arguments.origins[name] = option.origin
        if not (texts := self._take(option, 1)):
            self._refuse(name, option.origin, f"{option.written} needs a value. Add one")
            return
        if "json" not in self.arguments.table.flags[name].get("type", "text"):
            if self.arguments.table.flags[name].get("type") != "text":
                self._refuse(name, option.origin, f"--{name} takes no JSON, so it has no key {shown(keys)}")
            return
        *parents, last = keys.removesuffix("+").split(".")
        holder = self._dotted.setdefault(name, {})
        for key in parents:
            if not isinstance(holder.get(key), dict):
                holder[key] = {}
            holder = holder[key]
        holder[last] = texts[0].split(",") if keys.endswith("+") else _dotted_value(texts[0])

    def finish(self, *, moves_model: bool) -> Arguments:
        arguments = self.arguments
        arguments.values |= self._dotted
        if moves_model and "model" in arguments.values and self._has_model:
            reason = "--model names a second model beside the one after `serve`. Remove it"
            self._refuse("model", arguments.origins["model"], reason)
        for name, value in arguments.values.items():
            for fault in _config_faults(name, value, arguments):
                self._refuse(name, arguments.origins[name], fault, is_final=False)
        return arguments


def _dotted_value(text: str) -> Any:
    if _is_unknown(text):
        return None
    for convert in (json.loads, values.size):
        with contextlib.suppress(ValueError, RecursionError):
            return convert(text)
    return text


def _config_faults(name: str, value: Any, arguments: Arguments) -> Iterator[str]:
    """Yields what the config classes refuse in the last value of a flag."""
    entry, given = arguments.table.flags[name], arguments.values
    # vLLM builds these parts of its config only where they are in use.
    is_unused = entry["section"] == "MultiModalConfig" or (
        entry["section"] == "LoRAConfig" and not given.get("enable-lora")
    )
    is_unused |= name == "tool-call-parser" and (
        "headless" in given or not given.get("enable-auto-tool-choice")
    )
    if value is UNKNOWN or is_unused:
        return
    if "keys" in entry:
        yield from values.json_faults(value, entry, f"--{name}")
    elif "registered" not in entry:
        yield from (f"--{name} {fault}" for fault in values.out_of_bounds(value, entry))
    elif not given.get(_PLUGIN_FLAGS.get(name, "")):
        faults = values.unregistered(value, entry, ignores_case=name in ("attention-backend", "quantization"))
        yield from (f"--{name} {fault}" for fault in faults)


@lru_cache(maxsize=256)
def parse(words: tuple[Word, ...], table: Table, *, has_model: bool, is_serve: bool = True) -> Arguments:
    """Reads the words after the program's name.

    :param has_model: Whether the model's folder stands before these words.
    :param is_serve: False for the module `api_server`, which takes the model as `--model`.
    """
    parser = _Parser(table, has_model=has_model)
    for option in _options(words, table):
        if len(parser.arguments.objections) >= _MAX_OBJECTIONS:
            break
        parser.read(option)
    return parser.finish(moves_model=is_serve)

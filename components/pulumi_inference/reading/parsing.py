"""YAML and JSON to plain data, within limits."""

import json
import math
import re
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from pulumi_inference.reading.errors import FieldPath

MAX_BYTES = 16 * 2**20
MAX_DEPTH = 64
MAX_VALUES = 1_000_000

# The base loader gives scalars no type, which we do ourselves.
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)

Words = dict[str, bool | None]
"""The plain scalars that are neither text nor numbers."""


def _spellings(words: Words) -> Words:
    return {
        spelling: value for word, value in words.items() for spelling in (word, word.title(), word.upper())
    }


AS_PULUMI = _spellings({"": None, "~": None, "null": None, "true": True, "false": False})
"""For stack files."""
AS_KUBECTL = AS_PULUMI | _spellings({"yes": True, "on": True, "no": False, "off": False})
"""For all other files. kubectl reads YAML 1.1, without dates or base 60."""
# Editors and web pages put these where a space was meant: in the indent, or after a dash or a key.
_ODD_SPACE = r"[ -]*(?:[\w./:-]{1,300}: ?)?([\u00a0\u2000-\u200b\u202f\u3000])| *(\t)"
_INTEGER = re.compile(r"[-+]?(0x[0-9a-fA-F_]{1,32}|0o?[0-7_]{1,32}|[0-9][0-9_]{0,31})")
_FLOAT = re.compile(r"[-+]?([0-9]{1,32}(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")
_CORE_TAGS = {f"tag:yaml.org,2002:{tag}" for tag in ("str", "int", "float", "bool", "null", "map", "seq")}


class ParseError(Exception):
    """A fault in a text, with its line where that is known."""

    def __init__(self, line: int | None, message: str) -> None:
        super().__init__(message)
        self.line = line


def odd_space_hint(line: str) -> str:
    """Returns the end of a message that names a wrong kind of space in the line, or nothing."""
    if not (odd := re.match(_ODD_SPACE, line)):
        return ""
    name = unicodedata.name(odd[1]).lower() if odd[1] else "tab"
    return f" (this line has a {name} where YAML needs a plain space)"


def _scalar(event: yaml.ScalarEvent, words: Words) -> Any:
    """Gives a scalar its type."""
    text = event.value
    if event.tag.endswith((":str", "!")) if event.tag else event.style:
        return text
    if text in words:
        return words[text]
    if text[0] in "0123456789+-.":
        if _INTEGER.fullmatch(text):
            digits = text.replace("_", "")
            octal = re.fullmatch(r"[-+]?0o?[0-7]+", digits)
            try:
                return int(digits, 8 if octal else 16 if "x" in digits else 10)
            except ValueError:
                return text
        if _FLOAT.fullmatch(text):
            return float(text)
    return text


class _Anchored(NamedTuple):
    """A value that an alias may repeat, with what it counts against the limits."""

    value: Any
    values: int
    height: int


class _Builder:
    """Builds from the parser's events, so that a limit stops the work before it is done."""

    def __init__(self, text: str, duplicates: list[ParseError], words: Words) -> None:
        self._words = words
        self._events: Iterator[Any] = yaml.parse(text, _Loader)
        self._duplicates = duplicates
        self._anchors: dict[str, _Anchored] = {}
        self._values = 0
        self._deepest = 0

    def documents(self) -> list[Any]:
        starts = (event for event in self._events if isinstance(event, yaml.DocumentStartEvent))
        return [self._value(next(self._events), 1) for _ in starts]

    def _count(self, event: Any, values: int, depth: int) -> None:
        self._values += values
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise ParseError(event.start_mark.line + 1, f"is nested deeper than {MAX_DEPTH} levels")
        if self._values > MAX_VALUES:
            message = f"holds more than {MAX_VALUES:,} values once its aliases are expanded"
            raise ParseError(event.start_mark.line + 1, message)

    def _value(self, event: Any, depth: int) -> Any:
        kind = type(event)
        if kind is yaml.AliasEvent:
            if event.anchor not in self._anchors:
                raise ParseError(
                    event.start_mark.line + 1, f"the alias *{event.anchor} has no anchor before it"
                )
            value, values, height = self._anchors[event.anchor]
            self._count(event, values, depth + height)
            return value
        if event.tag and event.tag != "!" and event.tag not in _CORE_TAGS:
            raise ParseError(event.start_mark.line + 1, f"the tag {event.tag} is not supported")
        values_before, deepest_before = self._values, self._deepest
        self._deepest = 0
        if kind is yaml.ScalarEvent:
            # Long text weighs more, or aliases could multiply it without bound.
            self._count(event, 1 + len(event.value) // 64, depth)
            value = _scalar(event, self._words)
        else:
            self._count(event, 1, depth)
            value = self._mapping(depth) if kind is yaml.MappingStartEvent else self._sequence(depth)
        if event.anchor:
            self._anchors[event.anchor] = _Anchored(
                value, self._values - values_before, self._deepest - depth
            )
        self._deepest = max(self._deepest, deepest_before)
        return value

    def _sequence(self, depth: int) -> list[Any]:
        items = []
        while type(event := next(self._events)) is not yaml.SequenceEndEvent:
            items.append(self._value(event, depth + 1))
        return items

    def _mapping(self, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        while type(event := next(self._events)) is not yaml.MappingEndEvent:
            line = event.start_mark.line + 1
            if type(event) is not yaml.ScalarEvent:
                raise ParseError(line, "a key must be plain text; put a value that starts with {{ in quotes")
            self._values += len(event.value) // 64
            value = self._value(next(self._events), depth + 1)
            if event.value == "<<" and not event.style:
                for source in value if isinstance(value, list) else [value]:
                    if not isinstance(source, dict):
                        raise ParseError(line, "the merge key << takes a mapping or a list of mappings")
                    inherited = source | inherited
                continue
            if event.value in own:
                self._duplicates.append(ParseError(line, f"duplicate key {event.value!r}"))
            own[event.value] = value
        return inherited | own if inherited else own


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise KeyError
    return mapping


def _within_limits(value: Any, depth: int = 1) -> int:
    """Counts the values of a JSON document, and raises where it holds what we refuse."""
    if depth > MAX_DEPTH:
        raise RecursionError
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("holds a number that is not finite")
    if isinstance(value, str):
        value.encode()  # Raises on half a surrogate pair.
    children = [*value.values(), "".join(value)] if isinstance(value, dict) else value
    return (
        1 + sum(_within_limits(child, depth + 1) for child in children) if isinstance(children, list) else 1
    )


def _json_documents(text: str) -> list[Any]:
    """Parses JSON documents that follow one another."""
    if text.count(",") + text.count("[") > MAX_VALUES:
        raise ValueError(f"holds more than {MAX_VALUES:,} values")
    decoder, blank = json.JSONDecoder(object_pairs_hook=_unique), re.compile(r"\s*")
    documents, position = [], 0
    while (gap := blank.match(text, position)) and gap.end() < len(text):
        document, position = decoder.raw_decode(text, gap.end())
        _within_limits(document)
        documents.append(document)
    return documents


def _open_brackets(text: str) -> int:
    return sum(map(text.count, "[{")) - sum(map(text.count, "]}"))


def parse(
    text: str, *, json_only: bool = False, words: Words = AS_KUBECTL
) -> tuple[list[Any], list[ParseError]]:
    """The documents of a text, and what is wrong with it."""
    # YAML parsers refuse some valid JSON, such as escaped surrogate pairs.
    if json_only or text.lstrip()[:1] in ("{", "["):
        try:
            return _json_documents(text), []
        except KeyError:
            pass  # A duplicate key: the YAML parser can tell its line.
        except RecursionError:
            return [], [ParseError(None, f"is nested deeper than {MAX_DEPTH} levels")]
        except json.JSONDecodeError as error:
            if json_only:
                return [], [ParseError(error.lineno, f"is not valid JSON: {error.msg}")]
        except ValueError as error:
            return [], [ParseError(None, str(error))]
    errors: list[ParseError] = []
    try:
        return _Builder(text, errors, words).documents(), errors
    except ParseError as error:
        return [], [*errors, error]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        reason = f"is not valid YAML: {error.problem}"
        lines = text.split("\n")
        # The parser may notice only on a later line that an earlier one never ended.
        for mark in filter(None, (error.problem_mark, error.context_mark)):
            for index in (mark.line, mark.line - 1):
                if 0 <= index < len(lines) and (hint := odd_space_hint(lines[index])):
                    return [], [*errors, ParseError(index + 1, reason + hint)]
        # Newer parsers have a depth limit of their own, which their look-ahead can reach before ours.
        if error.problem_mark and _open_brackets(text[: error.problem_mark.index]) > MAX_DEPTH:
            reason = f"is nested deeper than {MAX_DEPTH} levels"
        return [], [*errors, ParseError(line, reason)]
    except (yaml.YAMLError, UnicodeError) as error:
        return [], [ParseError(None, f"is not valid YAML: {str(error).splitlines()[0]}")]


def compose(text: str) -> list[yaml.Node]:
    """The node trees of a text that `parse` has accepted. They know their lines."""
    try:
        return list(yaml.compose_all(text, _Loader))
    except yaml.YAMLError:
        return []


def line_in(node: yaml.Node, path: FieldPath) -> int:
    """The line of the field, or of the nearest one around it."""
    line: int = node.start_mark.line
    for part in path:
        if isinstance(node, yaml.MappingNode) and (
            pairs := [pair for pair in node.value if pair[0].value == part]
        ):
            key, node = pairs[-1]
            line = key.start_mark.line
        elif isinstance(node, yaml.SequenceNode) and isinstance(part, int) and part < len(node.value):
            node = node.value[part]
            line = node.start_mark.line
        else:
            break
    return line + 1

"""The part of Go's template language that KServe documents use: https://pkg.go.dev/text/template"""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from pulumi_inference.facts.names import child_name
from pulumi_inference.reading.errors import FieldError, FieldPath, did_you_mean, shown
from pulumi_inference.reading.parsing import MAX_BYTES

_TOKEN = re.compile(r'\s*(`[^`]*`|"(?:\\.|[^"\\])*"|/\*.*?\*/|-?\}\}|[()]|[^\s()`"}]+)', re.S)
_ESCAPE = "for literal braces, wrap the text as {{` ... `}}"
_MAX_NESTING = 32
_TOO_LARGE = f"the document grows past {MAX_BYTES // 2**20} MiB"
_CONSTANTS = {"true": True, "false": False, "nil": None}


class TemplateError(Exception):
    """Says why an expression cannot be expanded."""


class Struct(NamedTuple):
    """A value in a template's scope whose fields are known, even where they are not set."""

    value: dict[str, Any]
    fields: Callable[[], dict[str, Any]]
    """Gives each field's name, with the same kind of function for the fields below it, or None."""


def _is_true(value: Any) -> bool:
    # A block that is present is a pointer in Go, and true even when it is empty.
    return isinstance(value, dict) or bool(value)


def _text(value: Any) -> str:
    if value is None or isinstance(value, dict | list):
        raise TemplateError("its value is not set, or is no plain value")
    return str(value).lower() if isinstance(value, bool) else str(value)


def _printf(form: Any, *values: Any) -> str:
    parts = re.split(r"%[sdv]", _text(form))
    if len(parts) != len(values) + 1:
        raise TemplateError("printf takes one value for each %s, %d or %v")
    if sum(len(_text(value)) for value in values) > MAX_BYTES // _MAX_NESTING:
        raise TemplateError(_TOO_LARGE)
    return "".join(part + _text(value) for part, value in zip(parts, (*values, ""), strict=True))


def _and(first: Any, *rest: Any) -> Any:
    values = (first, *rest)
    return next((value for value in values if not _is_true(value)), values[-1])


def _or(first: Any, *rest: Any) -> Any:
    values = (first, *rest)
    return next(filter(_is_true, values), values[-1])


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "ChildName": lambda parent, suffix: child_name(_text(parent), _text(suffix)),
    "and": _and,
    "or": _or,
    "not": lambda value: not _is_true(value),
    "eq": lambda left, right, *more: left in (right, *more),
    "ne": lambda left, right: left != right,
    "index": lambda mapping, key: dict.get(mapping, key, ""),
    "printf": _printf,
}


def _field(path: str, scope: dict[str, Any]) -> Any:
    """Looks up a field such as `.Spec.Model.Name`."""
    first, *rest = path[1:].split(".")
    if first not in scope:
        raise TemplateError(f"unknown field .{first}{did_you_mean(first, scope)}")
    root = scope[first]
    value, fields = root if isinstance(root, Struct) else (root, None)
    for part in rest:
        present = value if isinstance(value, dict) else {}
        known = fields() if fields else dict.fromkeys(present)
        key = next((key for key in known if key.lower() == part.lower()), None)
        # Where a struct's known fields end, as in a pod spec, a misspelt field looks like an absent one.
        if key is None and (fields or not isinstance(root, Struct)):
            raise TemplateError(f"unknown field {path}{did_you_mean(part, known)}")
        value, fields = (present.get(key), known[key]) if key else (None, None)
    return value


def _operands(tokens: Iterator[str], scope: dict[str, Any], depth: int) -> Iterator[Any]:
    """Yields the values up to the next closing bracket."""
    for token in tokens:
        if token == ")":
            return
        if token == "(":
            yield _evaluate(tokens, scope, depth + 1)
        elif token[0] == "`":
            yield token[1:-1]
        elif token[0] == '"':
            yield json.loads(token, strict=False)
        elif token[0] == ".":
            yield _field(token, scope)
        elif re.fullmatch(r"-?[0-9]{1,18}", token):
            yield int(token)
        elif token in _CONSTANTS or token in _FUNCTIONS:
            yield (_CONSTANTS | _FUNCTIONS)[token]
        else:
            raise TemplateError(f"unknown word {shown(token)}{did_you_mean(token, _FUNCTIONS)}; {_ESCAPE}")


def _evaluate(tokens: Iterator[str], scope: dict[str, Any], depth: int = 0) -> Any:
    """Returns the value of one operand, or calls it with the others."""
    if depth > _MAX_NESTING:
        raise TemplateError("it is nested too deeply")
    try:
        first, *arguments = _operands(tokens, scope, depth)
        if any(map(callable, arguments)):
            raise TypeError
        return first(*arguments) if arguments or callable(first) else first
    except (TypeError, ValueError):
        raise TemplateError(f"its arguments do not fit; {_ESCAPE}") from None


def _pieces(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each stretch of text, with the words of the action after it."""
    position, trim_next = 0, False
    while True:
        start = text.find("{{", position)
        stretch = text[position : start if start >= 0 else None]
        stretch = stretch.lstrip() if trim_next else stretch
        if start < 0:
            yield stretch, []
            return
        trims = text[start + 2 : start + 3] == "-" and text[start + 3 : start + 4].isspace()
        position, words = start + len("{{-" if trims else "{{"), []
        while (token := _TOKEN.match(text, position)) and token[1] not in ("}}", "-}}"):
            words.append(token[1])
            position = token.end()
        if not token or not words:
            raise TemplateError(f"{shown(text[start:])} is no complete expression; {_ESCAPE}")
        position, trim_next = token.end(), token[1] == "-}}"
        yield stretch.rstrip() if trims else stretch, words


class _Block(NamedTuple):
    """An open `if`."""

    is_active: bool
    """Whether the current branch reaches the output."""
    is_settled: bool
    """Whether later branches are ruled out."""


@dataclass
class _Room:
    """How much text the expressions of one document may still add."""

    characters: int = MAX_BYTES

    def take(self, text: str) -> str:
        self.characters -= len(text)
        if self.characters < 0:
            raise TemplateError(_TOO_LARGE)
        return text


def _expand_text(text: str, scope: dict[str, Any], room: _Room) -> str:
    """Expands the expressions of one string. Raises TemplateError."""
    output: list[str] = []
    blocks: list[_Block] = []
    for stretch, words in _pieces(text):
        active = not blocks or blocks[-1].is_active
        if active:
            output.append(stretch)
        if not words or words[0].startswith("/*"):
            continue
        try:
            if words[0] in ("else", "end") and not blocks:
                raise TemplateError("it has no {{ if }}")
            if words[0] == "if":
                taken = active and _is_true(_evaluate(iter(words[1:]), scope))
                blocks.append(_Block(taken, taken or not active))
            elif words == ["else"] or words[:2] == ["else", "if"]:
                settled = blocks.pop().is_settled
                taken = not settled and (len(words) == 1 or _is_true(_evaluate(iter(words[2:]), scope)))
                blocks.append(_Block(taken, settled or taken))
            elif words == ["end"]:
                blocks.pop()
            elif active:
                output.append(room.take(_text(_evaluate(iter(words), scope))))
        except TemplateError as error:
            raise TemplateError(f"cannot expand {shown('{{ ' + ' '.join(words) + ' }}')}: {error}") from None
    if blocks:
        raise TemplateError("an {{ if }} has no {{ end }}")
    return "".join(output)


def expand(value: Any, scope: dict[str, Any], path: FieldPath, field_errors: list[FieldError]) -> Any:
    """A copy with every string expanded. A list item that expands to nothing is left out."""
    room = _Room()

    def expanded(value: Any, path: FieldPath) -> Any:
        if isinstance(value, dict):
            return {key: expanded(item, (*path, key)) for key, item in value.items()}
        if isinstance(value, list):
            items = [expanded(item, (*path, index)) for index, item in enumerate(value)]
            return [item for item, original in zip(items, value, strict=True) if item != "" or original == ""]
        if isinstance(value, str) and "{{" in value and room.characters >= 0:
            try:
                return _expand_text(value, scope, room)
            except TemplateError as error:
                field_errors.append(FieldError(path, str(error)))
        return value

    return expanded(value, path)

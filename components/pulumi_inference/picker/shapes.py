"""Compares a value with the shape that the picker decodes it into.

A shape is written as one of:

- `string`, `bool`, `int`, `float`, `duration` (`30s`), `quantity` (`10Gi`) or `any`;
- a number with its bounds, such as `float >0 <=1`;
- the allowed texts, such as `http|https`, or `linear|` for a single one;
- `[shape]` for a list, `{key: shape}` for a mapping with these keys, `{"*": shape}` for one with any keys.
"""

import operator
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

from pulumi_inference.facts import quantities
from pulumi_inference.picker import go_values
from pulumi_inference.reading.errors import not_one_of, shown, wrong_type
from pulumi_inference.reading.placeholders import is_pending

Shape: TypeAlias = "str | list[Shape] | dict[str, Shape]"
ANY_KEY = "*"
_BOUNDS = {
    ">=": (operator.ge, "at least"),
    "<=": (operator.le, "at most"),
    ">": (operator.gt, "above"),
    "<": (operator.lt, "below"),
}


class WrongValue(NamedTuple):
    """A value of the wrong type, or outside its bounds."""

    path: str
    complaint: str
    """The rest of a sentence that starts with the path."""


class UnknownKey(NamedTuple):
    """A key that its mapping has no field for."""

    path: str
    key: str
    known: tuple[str, ...]


def _number_complaint(value: Any, shape: str) -> str | None:
    kind, *bounds = shape.split()
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    # YAML's 2.0 reaches the decoder as JSON's 2.
    if not is_number or (kind == "int" and value % 1):
        return wrong_type("a whole number" if kind == "int" else "a number", value)
    for bound in bounds:
        limit = bound.lstrip("<>=")
        holds, words = _BOUNDS[bound.removesuffix(limit)]
        if not holds(value, float(limit)):
            return f"must be {words} {limit}, not {shown(value)}"
    return None


def _is_quantity(text: str) -> bool:
    try:
        quantities.parse(text.strip().removeprefix("-"))
    except ValueError:
        return False
    return True


def _text_complaint(value: Any, shape: str) -> str | None:
    if not isinstance(value, str):
        return wrong_type("a duration such as 30s" if shape == "duration" else "text", value)
    # Most plugins take an empty text for their default.
    if not value or is_pending(value):
        return None
    if shape == "duration" and not go_values.is_duration(value):
        return f"must be a duration such as 30s or 1h30m, not {shown(value)}"
    if "|" in shape and value not in (choices := shape.removesuffix("|").split("|")):
        return f"is wrong: {not_one_of(value, choices)}"
    return None


def _scalar_complaint(value: Any, shape: str) -> str | None:
    if shape == "any":
        return None
    if shape == "bool":
        return None if isinstance(value, bool) else wrong_type("true or false", value)
    if shape == "quantity":
        fits = _is_quantity(str(value)) or (isinstance(value, str) and is_pending(value))
        return None if fits else wrong_type("a quantity such as 500 or 10Gi", value)
    if shape.split()[0] in ("int", "float"):
        return _number_complaint(value, shape)
    return _text_complaint(value, shape)


def _mapping_misfits(
    value: dict[str, Any], shape: dict[str, Shape], path: str, ignore_case: bool
) -> Iterator[WrongValue | UnknownKey]:
    by_lower_case = {key.lower(): key for key in shape} if ignore_case else {}
    for key, item in value.items():
        inner = f"{path}.{key}" if path else key
        field = key if key in shape else by_lower_case.get(key.lower(), ANY_KEY)
        if field in shape:
            yield from misfits(item, shape[field], inner, ignore_case=ignore_case)
        else:
            yield UnknownKey(inner, key, tuple(shape))


def misfits(
    value: Any, shape: Shape, path: str = "", *, ignore_case: bool = False
) -> Iterator[WrongValue | UnknownKey]:
    """Yields each place where `value` departs from `shape`. Null fits everything, as in Go."""
    if value is None:
        return
    if isinstance(shape, str):
        if complaint := _scalar_complaint(value, shape):
            yield WrongValue(path, complaint)
    elif isinstance(shape, list):
        if not isinstance(value, list):
            yield WrongValue(path, wrong_type("a list", value))
            return
        for index, item in enumerate(value):
            yield from misfits(item, shape[0], f"{path}[{index}]", ignore_case=ignore_case)
    elif isinstance(value, dict):
        yield from _mapping_misfits(value, shape, path, ignore_case)
    else:
        yield WrongValue(path, wrong_type("a mapping", value))


def values_at(value: Any, dotted: str, path: str = "") -> Iterator[tuple[str, Any]]:
    """Yields the path and value of a field such as `data.sources[].pluginRef`, for each item of a list.

    A missing field gives None, and a missing list gives nothing.
    """
    step, _, rest = dotted.partition(".")
    key = step.removesuffix("[]")
    fields = value if isinstance(value, dict) else {}
    content = next((item for name, item in fields.items() if name.lower() == key.lower()), None)
    inner = f"{path}.{key}" if path else key
    if key != step:
        for index, item in enumerate(content if isinstance(content, list) else ()):
            yield from values_at(item, rest, f"{inner}[{index}]") if rest else [(f"{inner}[{index}]", item)]
    elif rest:
        yield from values_at(content, rest, inner)
    else:
        yield inner, content


def value_at(value: Any, dotted: str) -> Any:
    """Returns a field that no list leads to, or None. As for `values_at`, case does not matter."""
    ((_, content),) = values_at(value, dotted)
    return content

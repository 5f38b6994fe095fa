"""Reads the value of a vLLM flag by its entry in the table, as vLLM's converters and config classes do."""

import json
import operator
import re
from collections.abc import Iterator
from typing import Any

from pulumi_inference.engines.vllm.tables import Entry
from pulumi_inference.reading.errors import did_you_mean, shown, some_of

# https://github.com/vllm-project/vllm/blob/v0.23.0/vllm/utils/argparse_utils.py, human_readable_int
_SIZE = re.compile(r"\s*([0-9]{1,18}\.[0-9]{1,18}(?=[kmgt])|[0-9]{1,18})([kmgtKMGT])\s*")
_UNITS = {unit: 1000**power for power, unit in enumerate("kmgt", 1)} | {
    unit: 1024**power for power, unit in enumerate("KMGT", 1)
}
_SIZE_IN_JSON = re.compile(r'("(?:[^"\\]|\\.)*")|(?<![\w.])[0-9][0-9.]{0,30}[kmgtKMGT]\b')
_BOUNDS = {
    "gt": (operator.gt, "above"),
    "ge": (operator.ge, "at least"),
    "lt": (operator.lt, "below"),
    "le": (operator.le, "at most"),
}
_WANTED = {
    "int": "a whole number",
    "float": "a number",
    "size": "a whole number, or one such as 32k",
    "size-or-auto": "a whole number, one such as 32k, or auto",
    "bool": "true or false",
    "text": "text",
    "json": "a JSON object",
}
# https://docs.pydantic.dev/latest/api/standard_library_types/#booleans
_BOOLEAN_TEXTS = ("0", "1", "off", "on", "f", "t", "false", "true", "n", "y", "no", "yes")


class WrongValueError(Exception):
    """Holds the rest of a sentence that starts with the flag."""


class NoJsonError(WrongValueError):
    """The value had to be JSON. It is not repeated, since it may hold a credential."""


def size(text: str) -> int:
    """Reads a number such as `32k`. Raises ValueError."""
    match = _SIZE.fullmatch(text)
    return int(float(match[1]) * _UNITS[match[2]]) if match else int(text)


def _json(text: str, *, takes_sizes: bool) -> Any:
    try:
        if takes_sizes:
            text = _SIZE_IN_JSON.sub(lambda match: match[1] or str(size(match[0])), text)
        return json.loads(text)
    except (ValueError, RecursionError):
        raise NoJsonError("is no JSON") from None


def _not_among(text: str, choices: list[str]) -> str:
    guess = "" if text.isdecimal() else did_you_mean(text, choices)
    return f"has no choice {shown(text)}{guess or f'. It takes {some_of(choices, 12)}'}"


def converted(text: str, entry: Entry) -> Any:
    """Returns what vLLM's parser makes of the text. Raises WrongValueError."""
    kind = entry["type"]
    if entry.get("takesNone") and text in ("", "None"):
        return None
    if kind == "json" or (kind == "text-or-json" and re.fullmatch(r"(?s)\s*\{.*\}\s*", text)):
        return _json(text, takes_sizes="keys" in entry)
    if kind == "size-or-auto" and text.strip().lower() == "auto":
        return -1
    if entry.get("isNormalised"):
        text = text.lower().replace("-", "_")
    convert: Any = {"int": int, "float": float, "size": size, "size-or-auto": size}.get(kind, str)
    try:
        value = convert(text)
    except ValueError:
        raise WrongValueError(f"must be {_WANTED[kind]}, not {shown(text)}") from None
    if "choices" in entry and str(value) not in entry["choices"]:
        raise WrongValueError(_not_among(text, entry["choices"]))
    return value


def out_of_bounds(value: Any, entry: Entry) -> Iterator[str]:
    """Yields the rest of a sentence for each bound that a number breaks."""
    if isinstance(value, int | float):
        for key, (holds, words) in _BOUNDS.items():
            limit: Any = entry.get(key)
            if limit is not None and not holds(value, limit):
                yield f"must be {words} {limit:g}, not {shown(value)}"


def unregistered(value: Any, entry: Entry, *, ignores_case: bool) -> Iterator[str]:
    """Yields the rest of a sentence where the value is none of the names that vLLM brings along."""
    if value and isinstance(value, str):
        spellings = {value, value.upper(), value.lower()} if ignores_case else {value}
        if spellings.isdisjoint(entry["registered"]):
            yield _not_among(value, entry["registered"])


def _fits(value: Any, kind: str) -> bool:
    """Tells whether pydantic, which converts where it can, takes a JSON value for this type."""
    if kind == "bool":
        return value in (0, 1) or str(value).lower() in _BOOLEAN_TEXTS
    if kind in ("int", "float"):
        try:
            return float(value).is_integer() or kind == "float"
        except (TypeError, ValueError, OverflowError):
            return False
    return isinstance(value, str if kind == "text" else dict)


def json_faults(value: Any, entry: Entry, path: str) -> Iterator[str]:
    """Yields a sentence for each fault of a JSON value. `path` names it, as in `--flag.key`."""
    if value is None:
        return
    if "choices" in entry and str(value) not in entry["choices"]:
        yield f"{path} {_not_among(str(value), entry['choices'])}"
    elif "type" in entry and not _fits(value, entry["type"]):
        yield f"{path} must be {_WANTED[entry['type']]}"
    elif "keys" in entry:
        for key, item in value.items():
            if key in entry["keys"]:
                yield from json_faults(item, entry["keys"][key], f"{path}.{key}")
            else:
                yield f"{path} has no key {shown(key)}{did_you_mean(key, entry['keys']) or '. Remove it'}"
    else:
        yield from (f"{path} {fault}" for fault in out_of_bounds(value, entry))


def is_harmless(flag: str, text: str, entry: Entry) -> bool:
    """Tells whether the text is a number, a switch or a name that vLLM knows, and so no credential."""
    if entry.get("values") == "none":
        return text in ("on", "true", "false")
    if entry["type"] in ("int", "float", "size", "size-or-auto"):
        return re.fullmatch(r"auto|(-?[0-9.]{1,12}[kmgtKMGT]? ?)+", text) is not None
    # Clients send a model's name with every request.
    return flag == "served-model-name" or text in (*entry.get("choices", ()), *entry.get("registered", ()))

"""Writes the files that follow from the models and the check registry. A test holds them current."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from pydantic import BaseModel

import pulumi_inference.checks.run  # noqa: F401  Registers the checks.
from pulumi_inference.ascend.spec.options import MotorOptions
from pulumi_inference.checks.api import CHECKS
from pulumi_inference.reading.placeholders import passes_through
from pulumi_inference.spec.base import Shape, model_in
from pulumi_inference.spec.descriptions import descriptions
from pulumi_inference.spec.service import Metadata, Spec, Workload
from pulumi_inference.spec.settings import Settings
from tools.sandbox import ROOT

_MARK = "<!-- From here on, written by `make generate`. -->"
_ARGS_HEAD = '''"""The components' arguments, for editors and type checkers. Written by `make generate`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict

if TYPE_CHECKING:
    from pulumi import Input
    from pulumi_kubernetes.core.v1 import PodSpecArgs
'''
_WORDS = {str: "text", int: "integer", float: "number", bool: "boolean", Any: "anything"}
_Place = tuple[str, ...]


class _Field(NamedTuple):
    """One field of a model, under the key that users write."""

    key: str
    annotation: Any
    description: str


def _fields(model: type[BaseModel]) -> Iterator[_Field]:
    for name, field in model.model_fields.items():
        shapes = [item for item in field.metadata if isinstance(item, Shape)]
        annotation = Annotated[field.annotation, shapes[0]] if shapes else field.annotation
        yield _Field(field.alias or name, annotation, descriptions(model)[name])


def _collect_places(
    model: type[BaseModel], path: _Place, places: dict[type[BaseModel], list[_Place]]
) -> None:
    """Adds to `places` where this model, and every model below it, stands in a document."""
    places.setdefault(model, []).append(path)
    for field in _fields(model):
        if inner := model_in(field.annotation):
            _collect_places(inner, (*path, field.key), places)


def _shape_of(annotation: Any) -> str:
    """Returns the name of the Kubernetes type that the annotation stands for, if any."""
    extras = get_args(annotation)[1:] if get_origin(annotation) is Annotated else ()
    return next((extra.shape for extra in extras if isinstance(extra, Shape)), "")


def _python_type(annotation: Any, text: str) -> str:
    """Returns the annotation as args.py spells it, with `text` in place of `str`."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if shape := _shape_of(annotation):
        special = {"PodSpec": "Mapping[str, Any] | PodSpecArgs", "quantity": "str | float"}
        return special.get(shape) or _python_type(arguments[0], text)
    if origin is Annotated:
        return _python_type(arguments[0], text)
    if origin in (Union, UnionType):
        return " | ".join(_python_type(argument, text) for argument in arguments)
    if origin is Literal:
        return f"Literal{list(arguments)}"
    if origin in (list, dict):
        inner = _python_type(arguments[-1], text)
        return f"Sequence[{inner}]" if origin is list else f"Mapping[str, {inner}]"
    if model_in(annotation):
        return f"{annotation.__name__}Args"
    return str({str: text, NoneType: "None", Any: "Any"}.get(annotation) or annotation.__name__)


def _text_type(key: str, places: list[_Place]) -> str:
    """Returns what args.py accepts as text under this key: an Output too, where it only passes through."""
    if key == "uri":
        return "str | Sequence[Input[str]]"
    # "X" stands for any key of a mapping.
    is_open = any(passes_through((*place, key)) or passes_through((*place, key, "X")) for place in places)
    return "Input[str]" if is_open else "str"


def args_module() -> str:
    """Returns the source of args.py."""
    places_by_model: dict[type[BaseModel], list[_Place]] = {}
    for root in (Metadata, Spec, Settings):
        _collect_places(root, (), places_by_model)
    text = _ARGS_HEAD
    for model, places in places_by_model.items():
        text += f"\n\nclass {model.__name__}Args(TypedDict, total=False):\n"
        for key, annotation, description in _fields(model):
            python_type = _python_type(annotation, _text_type(key, places))
            text += f'    {key}: {python_type}\n    """{description}"""\n'
    command = [str(Path(sys.executable).with_name("ruff")), "format", "-"]
    return subprocess.run(command, input=text, cwd=ROOT, capture_output=True, text=True, check=True).stdout


def _in_words(annotation: Any) -> str:
    """Returns a type as the manual names it."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if shape := _shape_of(annotation):
        return f"list of {shape[1:-1]}" if shape.startswith("[") else shape
    if origin is Annotated:
        return _in_words(arguments[0])
    if origin in (Union, UnionType):
        return " or ".join(_in_words(argument) for argument in arguments if argument is not NoneType)
    if origin is Literal:
        return ", ".join(f"`{value}`" for value in arguments)
    if origin in (list, dict):
        return f"{'list' if origin is list else 'map'} of {_in_words(arguments[-1])}"
    return _WORDS.get(annotation, "mapping")


def _rows(model: type[BaseModel], prefix: str, skip: set[str]) -> Iterator[str]:
    """Yields a table row for each field of the model, and of the models below it."""
    defaults = {field.alias: field.default for field in model.model_fields.values()}
    for key, annotation, description in _fields(model):
        if key in skip:
            continue
        if (
            isinstance(default := defaults[key], str | bool)
            and default != ""
            and "Default" not in description
        ):
            description += f" Default: `{str(default).lower() if isinstance(default, bool) else default}`."
        words = _in_words(annotation)
        yield f"| `{prefix}{key}` | {words} | {description.replace('<', '&lt;')} |"
        if (inner := model_in(annotation)) and inner is not Workload:
            yield from _rows(inner, f"{prefix}{key}{_step_into(words)}", set())


def _step_into(type_in_words: str) -> str:
    """Returns what stands between a key and the keys of its items."""
    if type_in_words.startswith("list"):
        return "[]."
    return ".*." if type_in_words.startswith("map of") else "."


def _table(title: str, model: type[BaseModel], skip: set[str] | None = None) -> str:
    return "\n".join(
        [f"## {title}", "", "| Key | Type | Meaning |", "|---|---|---|", *_rows(model, "", skip or set()), ""]
    )


def _checks_table() -> str:
    rows = [f"| `{id}` | {check.severity} | {check.summary} |" for id, check in sorted(CHECKS.items())]
    return "\n".join(["## All checks", "", "| Id | At worst | Finds |", "|---|---|---|", *rows, ""])


def generated() -> dict[Path, str]:
    """Returns the content that each generated file should have."""
    workload_keys = {field.key for field in _fields(Workload)}
    tables = {
        "spec.md": [
            _table("`metadata`", Metadata),
            _table("`spec` and `spec.prefill`", Workload),
            _table("`spec` alone", Spec, workload_keys),
            _table("`pulumi_inference` in a Motor file", MotorOptions),
        ],
        "stacks.md": [_table("All settings", Settings, {"defaults"})],
        "checks.md": [_checks_table()],
    }
    files = {ROOT / "components" / "pulumi_inference" / "args.py": args_module()}
    for name, parts in tables.items():
        page = ROOT / "docs" / name
        files[page] = "\n".join([page.read_text().partition(_MARK)[0] + _MARK, "", *parts])
    return files


if __name__ == "__main__":
    for file, content in generated().items():
        file.write_text(content)

"""The base of all models, shared field types, and validation that reports everything at once."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from types import UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel
from pydantic_core import ErrorDetails, InitErrorDetails, PydanticCustomError, core_schema

from pulumi_inference.facts import labels, names
from pulumi_inference.reading import placeholders
from pulumi_inference.reading.errors import (
    FieldError,
    FieldPath,
    did_you_mean,
    nearest,
    not_one_of,
    shown,
    wrong_type,
)
from pulumi_inference.spec import shapes


class Model(BaseModel):
    """The base of all that people write: camelCase keys, none unknown, no conversion of types."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        defer_build=True,
        extra="forbid",
        frozen=True,
        protected_namespaces=(),
        strict=True,
    )

    def dump_fields(self, *fields: str) -> dict[str, Any]:
        """These fields under their keys, without those that are absent."""
        return self.model_dump(by_alias=True, exclude_none=True, include=set(fields))


M = TypeVar("M", bound=BaseModel)


def _raise(field_errors: list[FieldError]) -> None:
    if field_errors:
        details = [
            InitErrorDetails(
                type=PydanticCustomError("field_error", "{text}", {"text": message}), loc=path, input=None
            )
            for path, message, _ in field_errors
        ]
        raise ValidationError.from_exception_data("shape", details)


@dataclass(frozen=True)
class Shape:
    """Marks a field as plain data that follows one of `shapes`."""

    shape: str

    def _conform(self, value: Any) -> Any:
        field_errors: list[FieldError] = []
        value = shapes.conform(value, self.shape, (), field_errors)
        _raise(field_errors)
        return value

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> core_schema.CoreSchema:
        return core_schema.no_info_plain_validator_function(self._conform)


def matching(pattern: str | re.Pattern[str], wanted: str) -> AfterValidator:
    """Makes a validator that takes only text of this pattern. `wanted` describes it in the message."""

    def check(text: str) -> str:
        if not (re.fullmatch(pattern, text) or placeholders.PATTERN.fullmatch(text)):
            raise ValueError(f"{shown(text)} is not {wanted}")
        return text

    return AfterValidator(check)


_NAME_PART = r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_KEY = re.compile(rf"([a-z0-9]([-a-z0-9.]{{0,251}}[a-z0-9])?/)?{_NAME_PART}")
_LABEL_VALUE = re.compile(f"({_NAME_PART})?")


def _metadata(*, are_labels: bool) -> AfterValidator:
    """Makes a validator for labels or annotations."""

    def check(mapping: dict[str, str]) -> dict[str, str]:
        field_errors = []
        for key, value in mapping.items():
            if not _KEY.fullmatch(key):
                field_errors.append(
                    FieldError((key,), "is not a valid key: an optional DNS name and /, then a short name")
                )
            elif are_labels and key.startswith(labels.OWN_PREFIX):
                field_errors.append(FieldError((key,), "is reserved, because selectors rest on it"))
            elif are_labels and not _LABEL_VALUE.fullmatch(value):
                field_errors.append(
                    FieldError((key,), f"{shown(value)} is no label value: up to 63 of A-Z a-z 0-9 - _ .")
                )
        _raise(field_errors)
        return mapping

    return AfterValidator(check)


INT32 = 2**31 - 1
Count = Annotated[int, Field(ge=0, le=INT32)]
Positive = Annotated[int, Field(ge=1, le=INT32)]
Port = Annotated[int, Field(ge=1, le=65535)]
Text = Annotated[str, Field(min_length=1)]
Quantity = Annotated[str, Shape("quantity")]
Labels = Annotated[dict[str, str], _metadata(are_labels=True)]
Annotations = Annotated[dict[str, str], _metadata(are_labels=False)]
ObjectName = Annotated[str, matching(names.DNS_SUBDOMAIN, "a valid object name (a-z, 0-9, - and .)")]
DnsLabel = Annotated[str, matching(names.DNS_LABEL, "a DNS label (up to 63 of a-z, 0-9 and -)")]
PodSpec = Annotated[dict[str, Any], Shape("PodSpec")]
Resources = Annotated[dict[str, Any], Shape("ResourceRequirements")]


class Reference(Model):
    """Names another object."""

    name: ObjectName
    """The name of the object."""


def model_in(annotation: Any) -> type[BaseModel] | None:
    """The model that a field holds, through optionals, lists and maps."""
    if get_origin(annotation) in (Union, UnionType, Annotated, list, dict):
        return next(filter(None, map(model_in, get_args(annotation))), None)
    return annotation if isinstance(annotation, type) and issubclass(annotation, BaseModel) else None


def keys_of(model: type[BaseModel]) -> dict[str, Any]:
    """Returns the type of each field, by its key in a file."""
    return {field.alias or name: field.annotation for name, field in model.model_fields.items()}


def _keys_at(model: type[BaseModel], path: FieldPath) -> list[str]:
    for part in path:
        model = model_in(keys_of(model).get(str(part))) or model
    return list(keys_of(model))


_WANTED = {
    "string_type": "text",
    "int_type": "a whole number",
    "float_type": "a number",
    "bool_type": "true or false",
    "list_type": "a list",
    "dict_type": "a mapping",
    "model_type": "a mapping",
}


def _field_error(model: type[BaseModel], error: ErrorDetails) -> FieldError:
    """Puts one of pydantic's errors in our words."""
    path, kind, value = tuple(error["loc"]), error["type"], error["input"]
    if kind == "extra_forbidden":
        keys = _keys_at(model, path[:-1])
        meant = nearest(str(path[-1]), keys)
        inside = [key for key in value if key in keys] if isinstance(value, dict) and not meant else []
        hint = f"; {inside[0]!r} belongs one level up" if inside else did_you_mean(str(path[-1]), keys)
        return FieldError(path, f"unknown key{hint}", (*path[:-1], meant) if meant else None)
    if kind in _WANTED:
        return FieldError(path, wrong_type(_WANTED[kind], value))
    if kind == "literal_error":
        return FieldError(path, not_one_of(value, re.findall(r"'([^']*)'", error["ctx"]["expected"])))
    if kind == "missing":
        return FieldError(path, "is required")
    if kind in ("field_error", "value_error"):
        return FieldError(path, error["msg"].removeprefix("Value error, "))
    if kind in ("string_too_short", "too_short"):
        return FieldError(path, "must not be empty")
    return FieldError(path, f"{error['msg'].replace('Input should', 'must')}, not {shown(value)}")


def _without(value: Any, path: FieldPath) -> tuple[Any, FieldPath]:
    """Drops the last key of the path that exists, and tells which that was."""
    if path and isinstance(value, dict) and path[0] in value:
        child, dropped = _without(value[path[0]], path[1:])
        rest = {key: item for key, item in value.items() if key != path[0]}
        return (rest | {path[0]: child} if dropped else rest), (path[0], *dropped)
    if path and isinstance(value, list) and isinstance(index := path[0], int) and index < len(value):
        child, dropped = _without(value[index], path[1:])
        if dropped:
            return [*value[:index], child, *value[index + 1 :]], (index, *dropped)
    return value, ()


def _overlap(one: FieldPath, other: FieldPath) -> bool:
    return one[: len(other)] == other[: len(one)]


_MAX_TO_SALVAGE, _MAX_TO_REPORT = 200, 500


def validate(
    model: type[M], value: Any, rules: Callable[[M], Iterable[FieldError]] = lambda _: ()
) -> tuple[M | None, list[FieldError]]:
    """The model, and all that is wrong with the value.

    Rules between fields need a model. So where fields are invalid, the rules run on the rest,
    and what they say about the missing parts is left out. Such a model comes with errors.
    """
    field_errors: list[FieldError] = []
    unknown: list[FieldPath] = []
    while True:
        try:
            valid = model.model_validate(value)
            break
        except ValidationError as failure:
            errors = failure.errors(include_url=False)
        failures = [_field_error(model, error) for error in errors[:_MAX_TO_REPORT]]
        if len(errors) > _MAX_TO_REPORT:
            failures.append(FieldError((), f"has {len(errors) - _MAX_TO_REPORT} more errors"))
        field_errors = field_errors or failures
        before = value
        for field_error in failures[:_MAX_TO_SALVAGE]:
            if not any(field_error.path[: len(gone)] == gone for gone in unknown if gone != field_error.path):
                value, dropped = _without(value, field_error.path)
                unknown += filter(None, (dropped, field_error.depends_on))
        if value is before or len(failures) > _MAX_TO_SALVAGE:
            return None, field_errors
    for field_error in rules(valid):
        if not any(
            _overlap(path, gone)
            for path in (field_error.path, field_error.depends_on)
            if path
            for gone in unknown
        ):
            field_errors.append(field_error)
    return valid, field_errors

"""Prints the table of `vllm serve`'s flags as JSON, from its own parser and config classes."""

import argparse
import contextlib
import dataclasses
import inspect
import io
import json
import types
import typing
from collections.abc import Callable
from typing import Any

from . import h100

h100.pose()

import vllm.config  # noqa: E402
from vllm.entrypoints.cli.serve import ServeSubcommand  # noqa: E402
from vllm.model_executor.layers.quantization import QUANTIZATION_METHODS  # noqa: E402
from vllm.reasoning import ReasoningParserManager  # noqa: E402
from vllm.tool_parsers import ToolParserManager  # noqa: E402
from vllm.utils.argparse_utils import FlexibleArgumentParser  # noqa: E402
from vllm.v1.attention.backends.registry import AttentionBackendEnum  # noqa: E402

Entry = dict[str, Any]
_COUNTS = {0: "none", "?": "optional", "+": "several", "*": "any"}
# The first of these texts that a flag takes tells its type.
_SAMPLES = (
    ("word", "text"),
    ("{}", "json"),
    ("auto", "size-or-auto"),
    ("1k", "size"),
    ("0.5", "float"),
    ("7", "int"),
)
_JSON_TYPES = {bool: "bool", int: "int", float: "float", str: "text"}


def _takes(convert: Callable[[str], object], text: str) -> bool:
    try:
        convert(text)
    except Exception:
        return False
    return True


def _numbers_in_order(choice: str) -> tuple[int, str]:
    return int(choice) if choice.isdecimal() else 0, choice


def _bounds(config: Any, name: str) -> Entry:
    field = getattr(config, "__pydantic_fields__", {}).get(name)
    rules = field.metadata if field else ()
    return {
        key: getattr(rule, key) for rule in rules for key in ("gt", "ge", "lt", "le") if hasattr(rule, key)
    }


def _alternatives(annotation: Any) -> list[Any]:
    is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    return (
        [one for one in typing.get_args(annotation) if one is not types.NoneType]
        if is_union
        else [annotation]
    )


def _keys(config: Any) -> dict[str, Entry] | None:
    """Describes the keys of a config class, which a flag takes as JSON. None where it may take any."""
    if getattr(config, "__pydantic_config__", {}).get("extra") != "forbid":
        return None
    decorators = config.__pydantic_decorators__
    if any(validator.info.mode != "after" for validator in decorators.model_validators.values()):
        return None
    # A validator may take more than the type says.
    converted = {name for validator in decorators.field_validators.values() for name in validator.info.fields}
    keys: dict[str, Entry] = {}
    for name, field in config.__pydantic_fields__.items():
        only, *others = _alternatives(field.annotation)
        keys[name] = {}
        if (
            others
            or name in converted
            or any(type(rule).__name__ == "SkipValidation" for rule in field.metadata)
        ):
            continue
        if typing.get_origin(only) is typing.Literal:
            keys[name] = {"choices": sorted(map(str, typing.get_args(only)))}
        elif dataclasses.is_dataclass(only) and (inner := _keys(only)):
            keys[name] = {"type": "json", "keys": inner}
        elif only in _JSON_TYPES:
            keys[name] = {"type": _JSON_TYPES[only], **_bounds(config, name)}
    return keys


def _json_keys(destination: str) -> dict[str, Entry] | None:
    for config in (vllm.config.VllmConfig, vllm.config.ParallelConfig, vllm.config.ModelConfig):
        if field := config.__pydantic_fields__.get(destination):
            return _keys(_alternatives(field.annotation)[0])
    return None


def _value(action: argparse.Action, section: str) -> Entry:
    """Describes what a flag takes as its value."""
    convert: Any = action.type or str
    kind = next((kind for sample, kind in _SAMPLES if _takes(convert, sample)), "json")
    if kind == "text" and not _takes(convert, "{word}"):
        kind = "text-or-json"
    entry: Entry = {"type": kind}
    if _takes(convert, "None") and convert("None") is None:
        entry["takesNone"] = True
    if kind == "text" and convert("A-B") == "a_b":
        entry["isNormalised"] = True
    if action.choices:
        entry["choices"] = sorted(set(map(str, action.choices)) - {"None"}, key=_numbers_in_order)
    if kind == "json" and (keys := _json_keys(action.dest)):
        entry["keys"] = keys
    # A section's flags may stand in several classes, such as PrefetchOffloadConfig under OffloadConfig.
    for config_name in (name for name in dir(vllm.config) if name.endswith(section)):
        entry |= _bounds(getattr(vllm.config, config_name), action.dest)
    return entry


def _enters_parallel_hash(destination: str) -> bool:
    """Data-parallel ranks compare a hash of their ParallelConfig, whose source lists what it leaves out."""
    config = vllm.config.ParallelConfig
    source = inspect.getsource(getattr(config, "compile_factors", None) or config.compute_hash)
    return destination in config.__pydantic_fields__ and f'"{destination}"' not in source


def _negations(parser: Any, action: argparse.Action, name: str) -> list[str]:
    """Returns the spellings that turn a switch off. Each is tried, since some are listed nowhere."""
    if not isinstance(action, argparse.BooleanOptionalAction):
        return []
    negations = []
    for spelling in dict.fromkeys((f"--no-{name[2:]}", *action.option_strings)):
        with contextlib.suppress(SystemExit), contextlib.redirect_stderr(io.StringIO()):
            if getattr(parser.parse_args([spelling]), action.dest) is False:
                negations.append(spelling)
    return negations


def _flags() -> dict[str, Entry]:
    parser = ServeSubcommand().subparser_init(FlexibleArgumentParser().add_subparsers())
    flags = {}
    for group in parser._action_groups:
        for action in (action for action in group._group_actions if action.option_strings):
            name = next(spelling for spelling in action.option_strings if spelling.startswith("--"))
            entry: Entry = {"section": group.title}
            if negations := _negations(parser, action, name):
                entry["negations"] = negations
            if aliases := [one for one in action.option_strings if one not in (name, *negations)]:
                entry["aliases"] = aliases
            if action.nargs is not None:
                entry["values"] = _COUNTS[action.nargs]
            if action.nargs != 0:
                entry |= _value(action, group.title)
            if _enters_parallel_hash(action.dest):
                entry["sharedByRanks"] = True
                if isinstance(action.default, str | int | float):
                    entry["default"] = action.default
            flags[name[2:]] = entry
    return flags


def main() -> None:
    flags = _flags()
    for name, registered in (
        ("tool-call-parser", ToolParserManager.list_registered()),
        ("reasoning-parser", ReasoningParserManager.list_registered()),
        ("quantization", QUANTIZATION_METHODS),
        ("attention-backend", [*AttentionBackendEnum.__members__, "AUTO"]),
    ):
        flags[name]["registered"] = sorted(registered)
    if "choices" not in flags["kv-cache-dtype"]:
        cache = vllm.config.cache
        flags["kv-cache-dtype"]["registered"] = sorted(
            {*cache.KV_CACHE_DTYPES, *cache.KV_CACHE_DTYPE_RECIPES}
        )
    print(json.dumps(flags))


if __name__ == "__main__":
    main()

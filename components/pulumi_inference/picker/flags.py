"""Reads a command line as the picker and its sidecar do, and judges it by a release's table.

Both use pflag: https://pkg.go.dev/github.com/spf13/pflag#hdr-Command_line_flag_syntax

A flag's type is `string`, `bool`, `int`, `ints` (with commas between), `duration`, `size` (`4MiB`), `level`
(of logging), `ciphers` (of TLS), or the allowed texts, such as `json|console`.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from pulumi_inference.facts import quantities
from pulumi_inference.picker import go_values
from pulumi_inference.picker.objection import Objection
from pulumi_inference.picker.releases import Release, all_releases
from pulumi_inference.reading.errors import did_you_mean, not_one_of, shown
from pulumi_inference.reading.placeholders import is_pending

# The only flag that can also be written with one dash.
_VERBOSITY = "v"
_EXCLUSIVE = (("pool-name", "endpoint-selector"), ("config-text", "config-file"))


def _is_integer_list(text: str) -> bool:
    return re.fullmatch(r"[-+]?[0-9]+(,[-+]?[0-9]+)*", text) is not None


def _is_level(text: str) -> bool:
    return re.fullmatch(r"debug|info|error|panic|\+?0*[1-9][0-9]*", text.lower()) is not None


def _is_size(text: str) -> bool:
    try:
        return not text or quantities.parse(re.sub(r"[Bb]$", "", text.strip())).denominator == 1
    except ValueError:
        return False


def _is_cipher_list(text: str) -> bool:
    return all(name.strip().startswith("TLS_") for name in text.split(",") if name.strip())


_TYPES: dict[str, tuple[Callable[[str], bool], str]] = {
    "bool": (go_values.is_bool, "true or false"),
    "int": (go_values.is_integer, "a whole number"),
    "ints": (_is_integer_list, "whole numbers with commas between"),
    "duration": (go_values.is_duration, "a duration such as 50ms or 2s"),
    "size": (_is_size, "a size such as 4MiB"),
    "ciphers": (_is_cipher_list, "names such as TLS_AES_128_GCM_SHA256, with commas between"),
    "level": (_is_level, "debug, info, error, panic or a number above 0"),
}


@dataclass
class CommandLine:
    """The flags that pflag reads from a list of words."""

    values: dict[str, str] = field(default_factory=dict)
    """The last value of each known flag."""
    unknown: list[str] = field(default_factory=list)
    """The names of the flags that the table lacks."""
    objections: list[Objection] = field(default_factory=list)
    """To how the known flags are written."""

    def is_on(self, name: str) -> bool:
        """Whether a boolean flag that is off by default is, or may be, turned on."""
        return self.values.get(name, "false") not in go_values.FALSE


def is_known_now(value: str) -> bool:
    """False for a value that the kubelet or Pulumi fills in later."""
    return "$(" not in value and not is_pending(value)


def _type_objections(name: str, value: str, kind: str) -> Iterator[Objection]:
    if kind in _TYPES and is_known_now(value):
        fits, wanted = _TYPES[kind]
        if not fits(value):
            yield Objection(f"--{name} must be {wanted}, not {shown(value)}")


def _choice_objections(name: str, value: str, kind: str) -> Iterator[Objection]:
    # The logger's flags ignore case, and the picker's own do not.
    choice = value.lower() if name.startswith("zap-") else value
    is_unset = name == "tls-min-version" and not value
    if "|" in kind and not is_unset and is_known_now(value) and choice not in kind.split("|"):
        yield Objection(f"--{name} is wrong: {not_one_of(value, kind.split('|'))}")


def _long_form(word: str, types: Mapping[str, str]) -> str:
    """Rewrites `-v`, `-v4` and `-v=4` with two dashes."""
    if _VERBOSITY not in types or not word.startswith(f"-{_VERBOSITY}"):
        return word
    value = word[2:].removeprefix("=")
    return f"--{_VERBOSITY}={value}" if word[2:] else f"--{_VERBOSITY}"


def read(words: list[str], types: Mapping[str, str]) -> CommandLine:
    """Reads the words after the program's name. Words that are no flags are passed over, as by pflag."""
    line = CommandLine()
    waiting = words[::-1]
    while waiting and (word := _long_form(waiting.pop(), types)) != "--":
        if not word.startswith("-") or word == "-":
            continue
        name, equals, value = word.removeprefix("-").removeprefix("-").partition("=")
        if name not in types:
            line.unknown.append(name)
            continue
        if not word.startswith("--"):
            line.objections.append(Objection(f"-{name} needs two dashes. Write --{name}"))
        if not equals and types[name] == "bool":
            value = "true"
            if waiting and waiting[-1] in go_values.FALSE:
                reason = f"--{name} takes no separate value, so it is on. Write --{name}=false"
                line.objections.append(Objection(reason, is_fatal=False))
        elif not equals and not waiting:
            line.objections.append(Objection(f"--{name} needs a value. Add one"))
            continue
        elif not equals:
            value = waiting.pop()
        line.values[name] = value
        line.objections += _type_objections(name, value, types[name])
        # The logger refuses each wrong value as it comes. The picker looks only at the last.
        if name.startswith("zap-"):
            line.objections += _choice_objections(name, value, types[name])
    for name, value in line.values.items():
        if not name.startswith("zap-"):
            line.objections += _choice_objections(name, value, types[name])
    return line


def _unknown_flag(name: str, release: Release) -> Objection:
    if others := [other.name for other in all_releases() if name in other.flags]:
        return Objection(f"--{name} exists only in picker {', '.join(others)}. Remove it")
    if " " in name:
        return Objection(f"{shown(f'--{name}')} is one word. Put = between the flag and its value")
    fix = did_you_mean(f"--{name}", (f"--{flag}" for flag in release.flags)) or ". Remove it"
    return Objection(f"the flag {shown(f'--{name}')} is unknown{fix}")


def _combination_objections(values: dict[str, str]) -> Iterator[Objection]:
    """https://github.com/llm-d/llm-d-router/blob/v0.10.0/pkg/epp/server/options.go, `Validate`."""
    for first, second in _EXCLUSIVE:
        if values.get(first) and values.get(second):
            yield Objection(f"--{first} and --{second} exclude each other. Remove --{second}")
    if not values.get("pool-name"):
        if not values.get("endpoint-selector"):
            yield Objection("--pool-name is missing. Add it, or leave the command to its default")
        elif not values.get("endpoint-target-ports"):
            yield Objection("--endpoint-selector needs --endpoint-target-ports. Add it")
    has_client_ca, has_certificate = values.get("metrics-client-ca-file"), values.get("metrics-cert-dir")
    if has_client_ca and not has_certificate:
        yield Objection("--metrics-client-ca-file needs --metrics-cert-dir. Add it")
    if has_certificate and not has_client_ca and values.get("metrics-endpoint-auth") in go_values.FALSE:
        yield Objection(
            "--metrics-cert-dir with --metrics-endpoint-auth=false needs --metrics-client-ca-file. Add it"
        )


def objections(line: CommandLine, release: Release) -> list[Objection]:
    """Returns what the picker of `release` objects to in a command line that was read with its flags."""
    reasons = [_unknown_flag(name, release) for name in line.unknown] + line.objections
    # A flag that seems missing may be the one that is misspelt.
    return reasons if line.unknown else [*reasons, *_combination_objections(line.values)]

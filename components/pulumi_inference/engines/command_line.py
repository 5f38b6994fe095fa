"""Reads the flags that an engine ends up with, wherever in its container each was written."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property, lru_cache
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from pulumi_inference.engines import launcher, shell
from pulumi_inference.facts import kubelet
from pulumi_inference.reading.placeholders import is_pending

_FLAG = re.compile(r"--?[A-Za-z]")
_SHELLS = ("sh", "bash", "dash", "zsh")


class Origin(StrEnum):
    """Where a flag was written. The last three values are the keys of a container."""

    SERVICE = "service"
    """We derived it from a field of the service."""
    COMMAND = "command"
    ARGS = "args"
    ENV = "env"


class Flag(NamedTuple):
    """One flag's values, and where it was written."""

    values: list[str]
    origin: Origin


class Word(NamedTuple):
    """One item of a command line as the engine gets it, and where it was written."""

    text: str
    origin: Origin


_word = lru_cache(maxsize=1024)(Word)


class ShellText(NamedTuple):
    """What the launcher's shell made of `args`, or of the variable with more flags."""

    script: shell.Script
    origin: Origin


class ShellFault(NamedTuple):
    """Text that the launcher's shell cannot parse."""

    origin: Origin
    description: str


@dataclass(frozen=True, eq=False)
class Syntax:
    """How one engine's program is started, and how it reads its flags."""

    starts_engine: Callable[[list[str]], bool]
    """Tells whether these words start the engine."""
    extra_variable: str
    """The variable whose value the launcher adds to the command line."""
    aliases: Mapping[str, str]
    """The long name of each short flag."""
    config_file_flag: str
    """The flag that names a file with more flags."""
    full_name: Callable[[str], str] = str
    """Gives the name that an abbreviated one stands for."""


@lru_cache(maxsize=1024)
def _split(word: str, syntax: Syntax) -> tuple[str, ...]:
    """Returns a flag's name, and the value after its `=` if it has one. Any other word has an empty name."""
    if not _FLAG.match(word):
        return ("",)
    name, *value = word.lstrip("-").split("=", 1)
    name = syntax.aliases.get(name, name).replace("_", "-")
    return syntax.full_name(name) if word.startswith("--") else name, *value


@lru_cache(maxsize=256)
def _json_object(text: str) -> dict[str, Any] | None:
    """The result is shared between callers, so it must not be changed."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


@dataclass
class CommandLine:
    """The flags of one engine process, as far as they can be told before its pod runs."""

    syntax: Syntax
    flags: dict[str, Flag] = field(default_factory=dict)
    """By name, without dashes. As in argparse, the last of a name counts."""
    overridden: dict[str, Flag] = field(default_factory=dict)
    """Flags of ours that one of the user's replaced."""
    starts_engine: bool = False
    """False where the container runs some other program."""
    uses_launcher: bool = False
    takes_args: bool = True
    """Whether more items in `args` would reach the engine."""
    is_complete: bool = True
    """False where the running pod may add flags."""
    shell_fault: ShellFault | None = None
    shell_texts: list[ShellText] = field(default_factory=list)
    _dotted: set[str] = field(default_factory=set)
    _added: list[tuple[list[str], Origin]] = field(default_factory=list)

    @cached_property
    def words(self) -> list[Word]:
        """All that was read, in its order. Under the launcher it starts after the model's folder."""
        return [_word(text, origin) for texts, origin in self._added for text in texts]

    def add(self, words: list[str], origin: Origin) -> None:
        """Reads more words, which come after those that were added before."""
        values: list[str] = []
        self._added.append((words, origin))
        for word in words:
            name, *joined_value = _split(word, self.syntax)
            if not name:
                values.append(word)
                continue
            values = joined_value
            # `--name` and `--no-name` are one flag.
            positive = name.removeprefix("no-")
            for spelling in (positive, f"no-{positive}"):
                earlier = self.flags.pop(spelling, None)
                if spelling in self.overridden:
                    self.overridden[name] = self.overridden.pop(spelling)
                elif earlier and earlier.origin is Origin.SERVICE:
                    self.overridden[name] = earlier
            self.flags[name] = Flag(values, origin)
            if name == self.syntax.config_file_flag:
                self.is_complete = False
            if "." in name:
                self._dotted.add(name.partition(".")[0])

    def has(self, name: str) -> bool:
        """Tells whether the flag is given, also in the dotted form `--name.key`."""
        return name in self.flags or name in self._dotted

    def text(self, name: str) -> str | None:
        """Returns a flag's first value; None where it has none, or only the running pod knows it."""
        flag = self.flags.get(name)
        return flag.values[0] if flag and flag.values and shell.UNKNOWN not in flag.values[0] else None

    def number(self, name: str, default: int | None = 1) -> int | None:
        """Returns a whole number: the default where the flag is absent, None where it cannot be read."""
        if name not in self.flags:
            return default
        text = self.text(name) or ""
        return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else None

    def decimal(self, name: str, default: float) -> float:
        """Returns a number: the default where the flag is absent or cannot be read."""
        text = self.text(name) or ""
        return float(text) if re.fullmatch(r"[0-9]{1,6}(\.[0-9]*)?|\.[0-9]+", text) else default

    def mapping(self, name: str) -> dict[str, Any] | None:
        """Returns a flag's value where that is a JSON object."""
        return _json_object(self.text(name) or "")

    def user_origin(self, *names: str) -> Origin | None:
        """Returns where the first of these flags that the user wrote stands."""
        origins = (self.flags[name].origin for name in names if name in self.flags)
        return next((origin for origin in origins if origin is not Origin.SERVICE), None)


def _variables(container: dict[str, Any], syntax: Syntax) -> dict[str, str]:
    """Returns the container's variables. With `envFrom`, one that is not listed may still be set."""
    known = {} if container.get("envFrom") else {syntax.extra_variable: ""}
    for variable in container.get("env", ()):
        value = variable.get("value", "")
        is_unknown = "valueFrom" in variable or is_pending(value)
        known[variable["name"]] = shell.UNKNOWN if is_unknown else kubelet.expanded(value, known)
    return known


@lru_cache(maxsize=256)
def _split_plain_text(text: str) -> shell.Script:
    return shell.split(text, {})


def _add_shell_text(line: CommandLine, text: str, origin: Origin, variables: dict[str, str]) -> None:
    """Adds the words that the launcher's shell makes of this text."""
    script = shell.split(text, variables) if "$" in text else _split_plain_text(text)
    line.shell_texts.append(ShellText(script, origin))
    line.add([word for command in script.commands for word in command], origin)
    if not script.complete or text == shell.UNKNOWN:
        line.is_complete = False
    if script.open_quote or script.operators:
        place = line.syntax.extra_variable if origin is Origin.ENV else origin
        fault = f"an unquoted {script.operators[0]!r}" if script.operators else "a quote that never closes"
        line.shell_fault = ShellFault(origin, f"{place} has {fault}")


def _read_launcher(
    syntax: Syntax, our_flags: list[str], args: list[str], variables: dict[str, str]
) -> CommandLine:
    """Reads our flags, then the extra variable's, then `args`, then those of ours that must win."""
    line = CommandLine(syntax, starts_engine=True, uses_launcher=True)
    last = [word for word in our_flags if word.startswith(launcher.LAST)]
    line.add([word for word in our_flags if word not in last], Origin.SERVICE)
    if extra := variables.get(syntax.extra_variable, shell.UNKNOWN):
        _add_shell_text(line, extra, Origin.ENV, variables)
    if joined_args := " ".join(args):
        _add_shell_text(line, joined_args, Origin.ARGS, variables)
    line.add([word.removeprefix(launcher.LAST) for word in last], Origin.SERVICE)
    return line


def _script_index(words: list[str]) -> int | None:
    """Returns the place of the script in a command such as `bash -c SCRIPT`."""
    if not words or PurePosixPath(words[0]).name not in _SHELLS:
        return None
    options = (index for index, word in enumerate(words[:-1]) if re.fullmatch(r"-[a-z]*c", word))
    return next((index + 1 for index in options), None)


def _read_script(
    syntax: Syntax, text: str, origin: Origin, arguments: list[str], variables: dict[str, str]
) -> CommandLine:
    """Reads a shell script. `arguments` follow it: first its `$0`, then what it can forward with `$@`."""
    forwards_arguments = bool(re.search(r"\$\{?[@*]", text))
    # The number in `2>&1` is no word of the command.
    script = shell.split(re.sub(r'"?\$\{?[@*]\}?"?|(?<=\s)[0-9](?=[<>])', "", text), variables)
    starts = [command for command in script.commands if syntax.starts_engine(command)]
    line = CommandLine(syntax, starts_engine=len(starts) == 1)
    line.takes_args = forwards_arguments and bool(arguments)
    line.is_complete = script.complete and line.starts_engine
    if line.starts_engine:
        line.add(starts[0], origin)
    if forwards_arguments:
        line.add(arguments[1:], Origin.ARGS)
    return line


def read(container: dict[str, Any], syntax: Syntax) -> CommandLine:
    """Reads a container that runs our launcher, a shell script, or a program directly."""
    variables = _variables(container, syntax)
    command = container.get("command", [])
    args = [kubelet.expanded(word, variables) for word in container.get("args", [])]
    if (our_flags := launcher.flags_in(command)) is not None:
        return _read_launcher(syntax, [kubelet.expanded(word, {}) for word in our_flags], args, variables)
    command = [kubelet.expanded(word, variables) for word in command]
    words = command + args
    if (index := _script_index(words)) is not None:
        origin = Origin.COMMAND if index < len(command) else Origin.ARGS
        return _read_script(syntax, words[index], origin, words[index + 1 :], variables)
    line = CommandLine(syntax, starts_engine=syntax.starts_engine(words))
    line.add(command, Origin.COMMAND)
    line.add(args, Origin.ARGS)
    return line


def with_launcher(container: dict[str, Any]) -> dict[str, Any]:
    """Returns the container under a launcher that adds no flag, so that reading it gives the user's alone."""
    return container | {"command": launcher.command("", [])}


def starts(container: dict[str, Any], syntax: Syntax, in_launcher: str) -> bool:
    """Tells whether a container starts an engine. `in_launcher` is text that only its launcher has."""
    command = container.get("command", [])
    return (
        in_launcher in command[2]
        if launcher.flags_in(command) is not None
        else read(container, syntax).starts_engine
    )

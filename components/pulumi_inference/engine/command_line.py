"""The flags that vLLM ends up with, wherever in the container each was written."""

import json
import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from pulumi_inference.engine import launcher, shell
from pulumi_inference.facts import kubelet
from pulumi_inference.spec.placeholders import is_pending

EXTRA_VARIABLE = "VLLM_ADDITIONAL_ARGS"
OURS = "ours"
_ALIASES = {
    "tp": "tensor-parallel-size",
    "pp": "pipeline-parallel-size",
    "dp": "data-parallel-size",
    "dpl": "data-parallel-size-local",
    "dpr": "data-parallel-start-rank",
    "dpn": "data-parallel-rank",
    "dpa": "data-parallel-address",
    "dpp": "data-parallel-rpc-port",
    "dcp": "decode-context-parallel-size",
    "pcp": "prefill-context-parallel-size",
    "ep": "enable-expert-parallel",
    "n": "nnodes",
    "r": "node-rank",
    "q": "quantization",
}
_FLAG = re.compile(r"--?[A-Za-z]")


@lru_cache(maxsize=1024)
def _split(word: str) -> tuple[str, ...]:
    """A flag's name and the value after its `=`, if any. Any other word has no name."""
    name, *value = word.lstrip("-").split("=", 1) if _FLAG.match(word) else [""]
    return _ALIASES.get(name, name).replace("_", "-"), *value


class Flag(NamedTuple):
    values: list[str]
    origin: str
    """`ours`, or the container's field: `command`, `args` or `env`."""


@dataclass
class CommandLine:
    flags: dict[str, Flag] = field(default_factory=dict)
    """By name, without dashes. As in vLLM, the last of a name counts."""
    overridden: dict[str, Flag] = field(default_factory=dict)
    """Flags of ours that one of the user's replaced."""
    is_vllm: bool = False
    launched: bool = False
    takes_args: bool = True
    """Whether more items in `args` would reach the engine."""
    complete: bool = True
    """False where the running pod may add flags."""
    syntax_error: str = ""
    _dotted: set[str] = field(default_factory=set)

    def add(self, words: list[str], origin: str) -> None:
        values: list[str] = []
        for word in words:
            name, *joined = _split(word)
            if not name:
                values.append(word)
                continue
            values = joined
            earlier = self.flags.pop(name.removeprefix("no-"), None)
            if earlier and earlier.origin == OURS:
                self.overridden[name] = earlier
            self.flags[name] = Flag(values, origin)
            self.complete &= name != "config"
            if "." in name:
                self._dotted.add(name.partition(".")[0])

    def has(self, name: str) -> bool:
        """Also in the dotted form, such as `--kv-transfer-config.kv_role`."""
        return name in self.flags or name in self._dotted

    def text(self, name: str) -> str | None:
        flag = self.flags.get(name)
        return flag.values[0] if flag and flag.values and shell.UNKNOWN not in flag.values[0] else None

    def number(self, name: str, default: int | None = 1) -> int | None:
        """The default where the flag is absent; None where its value cannot be read."""
        if name not in self.flags:
            return default
        text = self.text(name) or ""
        return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else None

    def decimal(self, name: str, default: float) -> float:
        """The default where the flag is absent, or its value cannot be read."""
        text = self.text(name) or ""
        return float(text) if re.fullmatch(r"[0-9]{1,6}(\.[0-9]*)?|\.[0-9]+", text) else default

    def mapping(self, name: str) -> dict[str, Any] | None:
        try:
            value = json.loads(self.text(name) or "")
        except (ValueError, RecursionError):
            return None
        return value if isinstance(value, dict) else None


def _variables(container: dict[str, Any]) -> dict[str, str]:
    known = {} if container.get("envFrom") else {EXTRA_VARIABLE: ""}
    for variable in container.get("env", ()):
        value = variable.get("value", "")
        unknown = "valueFrom" in variable or is_pending(value)
        known[variable["name"]] = shell.UNKNOWN if unknown else kubelet.expanded(value, known)
    return known


def _starts_vllm(words: list[str]) -> bool:
    names = [PurePosixPath(word).name for word in words[:12]]
    return ("vllm" in names and "serve" in names) or any(n.startswith("vllm.entrypoints") for n in names)


def _read_launched(ours: list[str], args: list[str], variables: dict[str, str]) -> CommandLine:
    line = CommandLine(is_vllm=True, launched=True)
    last = [word for word in ours if word.startswith(launcher.LAST)]
    line.add([word for word in ours if word not in last], OURS)
    for origin, text in (("env", variables.get(EXTRA_VARIABLE, shell.UNKNOWN)), ("args", " ".join(args))):
        if not text:
            continue
        script = shell.split(text, variables)
        words = [word for command in script.commands for word in command]
        line.add(words, origin)
        line.complete &= script.complete and text != shell.UNKNOWN
        if script.open_quote or script.operators:
            fault = (
                f"an unquoted {script.operators[0]!r}" if script.operators else "a quote that never closes"
            )
            line.syntax_error = f"{EXTRA_VARIABLE if origin == 'env' else origin} has {fault}"
    line.add([word.removeprefix(launcher.LAST) for word in last], OURS)
    return line


def read(container: dict[str, Any]) -> CommandLine:
    variables = _variables(container)
    command, args = container.get("command", []), container.get("args", [])
    args = [kubelet.expanded(word, variables) for word in args]
    if (ours := launcher.flags_in(command)) is not None:
        return _read_launched([kubelet.expanded(word, {}) for word in ours], args, variables)
    command = [kubelet.expanded(word, variables) for word in command]
    words = command + args
    at = next((i + 1 for i, word in enumerate(words[:-1]) if re.fullmatch(r"-[a-z]*c", word)), 0)
    if not (at and PurePosixPath(words[0]).name in ("sh", "bash", "dash", "zsh")):
        line = CommandLine(is_vllm=_starts_vllm(words))
        line.add(command, "command")
        line.add(args, "args")
        return line
    forwards = bool(re.search(r"\$\{?[@*]", words[at]))
    script = shell.split(re.sub(r'"?\$\{?[@*]\}?"?', "", words[at]), variables)
    starts = [command for command in script.commands if _starts_vllm(command)]
    line = CommandLine(is_vllm=len(starts) == 1, takes_args=forwards and len(words) > at + 1)
    line.complete = script.complete and line.is_vllm
    line.add(starts[0] if line.is_vllm else [], "command" if at < len(command) else "args")
    line.add(words[at + 2 :] if forwards else [], "args")
    return line

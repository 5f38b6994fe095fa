"""Splits text into words as bash would, as far as that can be told before the pod runs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

UNKNOWN = "\ue000"
"""Stands in a word for text that only the running pod knows."""
_EXPANSION = r"\$\{[^}]*\}|\$\w+|\$[@*]|\$\(+[^)]*\)+|`[^`]*`"
_PIECE = re.compile(
    rf"""(?P<space>[ \t]+|\\\n)|(?P<end>[\n;&|()<>])|'(?P<single>[^']*)'|"(?P<double>(?:\\.|[^"\\])*)"
    |\\(?P<escaped>.)|(?P<expansion>{_EXPANSION})|(?P<plain>[^\s;&|()<>'"\\$`]+|[^'"])""",
    re.S | re.X,
)
_IN_QUOTES = re.compile(rf'\\([$`"\\\n])|({_EXPANSION})')


@dataclass
class Script:
    """The commands of a shell text, each as its words."""

    commands: list[list[str]] = field(default_factory=lambda: [[]])
    complete: bool = True
    """False where an unknown value may add words."""
    operators: str = ""
    """Shell operators other than line ends."""
    open_quote: bool = False


def _value(expansion: str, variables: Mapping[str, str]) -> str:
    """Returns what `$NAME` or `${NAME:-default}` stands for."""
    name, _, default = expansion.strip("${}").partition(":-")
    return variables[name] or default if name in variables else UNKNOWN


def split(text: str, variables: Mapping[str, str]) -> Script:
    """Splits a text into commands and words, and fills in the variables."""
    script = Script()
    word: str | None = None

    def end_word() -> None:
        nonlocal word
        if word is not None:
            script.commands[-1].append(word)
        word = None

    def in_quotes(match: re.Match[str]) -> str:
        return _value(match[2], variables) if match[2] else match[1].strip("\n")

    position = 0
    while piece := _PIECE.match(text, position):
        kind, position = str(piece.lastgroup), piece.end()
        content = piece[kind]
        if kind in ("space", "end"):
            end_word()
            if kind == "end":
                script.operators += content.strip()
                script.commands.append([])
        elif kind == "plain" and word is None and content.startswith("#"):
            position = (text + "\n").index("\n", position)
        elif kind == "expansion":
            value = _value(content, variables)
            script.complete &= UNKNOWN not in value or word is not None
            for index, part in enumerate(re.split(r"\s+", value)):
                if index:
                    end_word()
                word = (word or "") + part if part else word
        else:
            word = (word or "") + (_IN_QUOTES.sub(in_quotes, content) if kind == "double" else content)
    end_word()
    script.open_quote = position < len(text)
    return script

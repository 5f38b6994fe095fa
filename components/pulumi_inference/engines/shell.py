"""Splits text into words as bash would, as far as that can be told before the pod runs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from pulumi_inference.facts.kubelet import LONGEST_COMMAND

UNKNOWN = "\ue000"
"""Stands in a word for text that only the running pod knows."""
# One that never closes takes the rest of the text, so that no later one searches it again.
_EXPANSION = r"\$\{[^}]*\}?|\$\w+|\$[@*]|\$\([^)]*\)*|`[^`]*`"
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
    comments: list["Comment"] = field(default_factory=list)
    unresolved: list[str] = field(default_factory=list)
    """The expansions whose value is not among the variables, as they were written."""


class Comment(NamedTuple):
    """Text from a `#` to the end of its line, which the shell drops."""

    text: str
    has_own_line: bool
    ends_text: bool


def split(text: str, variables: Mapping[str, str]) -> Script:
    """Splits a text into commands and words, and fills in the variables."""
    script = Script()
    word: str | None = None
    room = LONGEST_COMMAND

    def end_word() -> None:
        nonlocal word
        if word is not None:
            script.commands[-1].append(word)
        word = None

    def value_of(expansion: str) -> str:
        """Returns what `$NAME` or `${NAME:-default}` stands for."""
        nonlocal room
        name, _, default = expansion.strip("${}").partition(":-")
        if expansion.startswith("$(") and not expansion.endswith(")"):
            script.operators += "("
        if name not in variables or (expansion.startswith("${") and not expansion.endswith("}")):
            script.unresolved.append(expansion)
            return UNKNOWN
        room -= len(variables[name])
        return variables[name] or default if room > 0 else UNKNOWN

    def in_quotes(match: re.Match[str]) -> str:
        return value_of(match[2]) if match[2] else match[1].strip("\n")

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
            line_end = text.find("\n", position)
            position = len(text) if line_end < 0 else line_end
            comment = text[piece.start() : position]
            script.comments.append(Comment(comment, not script.commands[-1], ends_text=line_end < 0))
        elif kind == "expansion":
            value = value_of(content)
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

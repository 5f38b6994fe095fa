"""Bad input, and the words for it."""

import difflib
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

FieldPath = tuple[str | int, ...]
# Comparing is slow, and a file may have thousands of names that are each wrong.
_MOST_CHOICES = 600


class FieldError(NamedTuple):
    """Something to say about one field, before the field is traced to a file."""

    path: FieldPath
    message: str
    depends_on: FieldPath | None = None
    """Another field that the error was concluded from."""


class LocatedError(NamedTuple):
    """Something to say about one place in a file."""

    where: str
    """The file, with the line where it is known."""
    path: str
    message: str

    def __str__(self) -> str:
        return printable(": ".join(part for part in self if part))


class InvalidInputError(Exception):
    """Holds every problem of the input, not just the first."""

    def __init__(self, problems: Iterable[LocatedError]) -> None:
        self.problems = list(dict.fromkeys(problems))
        super().__init__("\n".join(map(str, self.problems)))


def printable(text: str) -> str:
    """Keeps users' text from moving the cursor or starting a line of its own."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]", lambda match: ascii(match[0])[1:-1], text)


_CREDENTIALS = r"""(?x)(?<=://)[^/\s'"]{1,512}(?=@)  # A URL's user and password.
    |(?<=Bearer[ ])[^\s'"]+
    |\b(?:hf_|sk-|ghp_|AKIA)[A-Za-z0-9_-]{16,}
    |(?i:(?<=token=)|(?<=key=)|(?<=secret=)|(?<=password=)|(?<=signature=)|(?<=sig=))[^\s'"&]+"""


@lru_cache(maxsize=256)
def without_credentials(text: str) -> str:
    """Hides what has the form of a credential, for a message that quotes the user's text."""
    return re.sub(_CREDENTIALS, "***", text)


def some_of(names: Sequence[str], most: int = 5) -> str:
    """Lists the first few names, and counts the rest."""
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


@lru_cache(maxsize=256)
def dotted(path: FieldPath) -> str:
    """Spells a path as in `spec.containers[0].limits["nvidia.com/gpu"]`."""
    text = ""
    for part in path:
        if isinstance(part, int):
            text += f"[{part}]"
        elif re.fullmatch(r"[\w-]+", part):
            text += f".{part}"
        else:
            text += f'["{part}"]'
    return text.removeprefix(".")


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Returns the choice that is spelt most like the word, if any is close enough."""
    by_folded = {choice.lower(): choice for choice in islice(choices, _MOST_CHOICES)}
    matches = difflib.get_close_matches(word[:200].lower(), by_folded, n=1, cutoff=cutoff)
    return by_folded[matches[0]] if matches else None


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Returns the end of a message that suggests a choice, or nothing."""
    guess = nearest(word, choices)
    return f"; did you mean {guess!r}?" if guess else ""


def not_one_of(value: object, choices: Iterable[str]) -> str:
    choices = list(choices)
    return f"{shown(value)} is not one of {', '.join(choices)}{did_you_mean(str(value), choices)}"


def shown(value: object) -> str:
    """Quotes a value for a message, cut to a readable length."""
    text = without_credentials(repr(value))
    return text if len(text) <= 60 else f"{text[:57]}..."


def wrong_type(wanted: str, value: object) -> str:
    """Says what type a value should have, and what it was read as."""
    if isinstance(value, bool):
        got = f"the boolean {str(value).lower()}"
    elif isinstance(value, int | float):
        got = f"the number {shown(value)}"
    elif isinstance(value, str):
        # Text in place of a list or a mapping is often a whole command line, or NAME=value.
        got = "text" if wanted in ("a list", "a mapping") else f"the text {shown(value)}"
    else:
        got = {dict: "a mapping", list: "a list", type(None): "null"}.get(type(value), type(value).__name__)
    hint = "; put it in quotes" if wanted == "text" and isinstance(value, int | float) else ""
    return f"must be {wanted}, but reads as {got}{hint}"

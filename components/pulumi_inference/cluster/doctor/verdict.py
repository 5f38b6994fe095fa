"""One line of the doctor's report."""

from typing import Literal, NamedTuple


class Verdict(NamedTuple):
    """What was looked at, and what came of it."""

    level: Literal["ok", "warning", "error"]
    text: str


def fine(text: str) -> Verdict:
    return Verdict("ok", text)


def warning(text: str) -> Verdict:
    return Verdict("warning", text)


def error(text: str) -> Verdict:
    return Verdict("error", text)

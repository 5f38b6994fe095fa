"""Kubernetes quantities."""

import math
import re
from fractions import Fraction
from functools import lru_cache

GIB = 2**30
_BINARY = {"Ki": 2**10, "Mi": 2**20, "Gi": GIB, "Ti": 2**40, "Pi": 2**50, "Ei": 2**60}
_DECIMAL = {"n": -9, "u": -6, "m": -3, "": 0, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15, "E": 18}
_FORM = re.compile(
    r"\+?([0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})([KMGTPE]i|[eE][-+]?[0-9]{1,2}|[numkMGTPE]?)"
)


@lru_cache(maxsize=1024)
def parse(text: str) -> Fraction:
    """Returns a quantity's value. Raises ValueError for any other text, negative numbers included."""
    match = _FORM.fullmatch(text)
    if not match:
        raise ValueError(f"{text!r} is not a quantity such as 4, 500m or 64Gi")
    number, suffix = Fraction(match[1]), match[2]
    if suffix in _BINARY:
        return number * _BINARY[suffix]
    return number * Fraction(10) ** (_DECIMAL[suffix] if suffix in _DECIMAL else int(suffix[1:]))


@lru_cache(maxsize=1024)
def canonical(text: str) -> str:
    """Returns the spelling that the API server would store. Any other shows as a diff on every run."""
    value = parse(text)
    if value == 0:
        return "0"
    fitting = [suffix for suffix, size in _BINARY.items() if text.endswith("i") and value % size == 0]
    if fitting:
        return f"{value // _BINARY[fitting[-1]]}{fitting[-1]}"
    digits, exponent = math.ceil(value * 10**9), -9
    while digits % 1000 == 0 and exponent < 18:
        digits, exponent = digits // 1000, exponent + 3
    return f"{digits}{next(suffix for suffix, power in _DECIMAL.items() if power == exponent)}"


def of_bytes(count: int) -> str:
    """Returns the canonical quantity for a number of bytes."""
    return canonical(f"{count // 1024}Ki" if count % 1024 == 0 else str(count))

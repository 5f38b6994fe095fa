"""The texts that Go's standard library reads as booleans, integers and durations."""

import re

# https://pkg.go.dev/strconv#ParseBool
TRUE = frozenset({"1", "t", "T", "true", "True", "TRUE"})
FALSE = frozenset({"0", "f", "F", "false", "False", "FALSE"})
# https://pkg.go.dev/strconv#ParseInt, with base 0
_INTEGER = re.compile(r"[-+]?(0[xX](_?[0-9a-fA-F])+|0[bB](_?[01])+|0[oO]?(_?[0-7])+|0|[1-9](_?[0-9])*)")
# https://pkg.go.dev/time#ParseDuration
_DURATION = re.compile(r"[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|\u00b5s|\u03bcs|ms|s|m|h))+)")


def is_bool(text: str) -> bool:
    return text in TRUE or text in FALSE


def is_integer(text: str) -> bool:
    return _INTEGER.fullmatch(text) is not None


def is_duration(text: str) -> bool:
    return _DURATION.fullmatch(text) is not None

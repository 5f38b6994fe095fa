"""What the kubelet makes of a container: it rewrites `$(NAME)` and `$$`, and mounts volumes by path.

https://kubernetes.io/docs/tasks/inject-data-application/define-interdependent-environment-variables/
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

# Linux starts no program with more: https://man7.org/linux/man-pages/man2/execve.2.html
LONGEST_WORD, LONGEST_COMMAND = 128 * 2**10, 6 * 2**20
TOO_LONG = (
    f"is too long once its variables are filled in: Linux starts no program with a word or a variable above "
    f"{LONGEST_WORD // 2**10} KiB, or with more than {LONGEST_COMMAND // 2**20} MiB in all"
)
_REFERENCE = re.compile(r"(\$\$|\$\([^)]*\))")


def literal(text: str) -> str:
    """Escapes a text, so that it reaches the container unchanged."""
    return re.sub(r"\$(?=[$(])", "$$", text) if "$" in text else text


def expanded(text: str, variables: Mapping[str, str]) -> str:
    """Returns what the container receives. A reference to a variable that is not given stays."""
    if "$" not in text:
        return text
    return "".join(_pieces(text, variables))


def _pieces(text: str, variables: Mapping[str, str]) -> Iterator[str]:
    # After the last bracket no reference can end, and looking for one there would take quadratic time.
    head, bracket, tail = text.rpartition(")")
    for index, piece in enumerate(_REFERENCE.split(head + bracket)):
        if index % 2 == 0:
            yield piece
        else:
            yield "$" if piece == "$$" else variables.get(piece[2:-1], piece)
    yield tail.replace("$$", "$")


def oversized_field(container: Mapping[str, Any]) -> tuple[str, int] | None:
    """Returns the key and the index of the first variable or word with which no program can start."""
    variables: dict[str, str] = {}
    total = 0
    for key in ("env", "command", "args"):
        for index, item in enumerate(container.get(key, ())):
            text = item.get("value", "") if key == "env" else item
            pieces = list(_pieces(text, variables)) if "$" in text else [text]
            length = sum(map(len, pieces))
            total += length
            if length > LONGEST_WORD or total > LONGEST_COMMAND:
                return key, index
            if key == "env":
                variables[item["name"]] = "".join(pieces)
    return None


def is_within(path: str, mount_path: str) -> bool:
    return f"{path}/".startswith(f"{mount_path.rstrip('/')}/")

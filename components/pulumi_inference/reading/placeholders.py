"""Stand-ins for values that are not known yet, such as Pulumi outputs.

A placeholder is a valid name, so it passes through validation and rendering as any text would.
"""

import re
from collections.abc import Callable
from typing import Any

from pulumi_inference.reading.errors import FieldPath

MARK = "pending-value-"
PATTERN = re.compile(rf"{MARK}([0-9]+)-x")
ENCRYPTED = "secret"
"""What the command line reads in place of a stack file's encrypted value."""

# Fields whose value is copied and never looked into, as the last keys of their path.
_PASS_THROUGH = (
    ("namespace",),
    ("image",),
    ("image_name",),
    ("job_id",),
    ("serviceAccountName",),
    ("secretName",),
    ("claimName",),
    ("env", "value"),
    ("prometheus", "url"),
    ("prometheus", "triggerAuthName"),
    ("tracing", "exporterEndpoint"),
    ("pvc", "ref", "name"),
    ("annotations", "serving.kserve.io/storageSecretName"),
    *((parent, "name") for parent in ("secretKeyRef", "secretRef", "configMapKeyRef", "configMapRef")),
    *((parent, "name") for parent in ("configMap", "imagePullSecrets")),
)


def placeholder(index: int) -> str:
    return f"{MARK}{index}-x"


def is_pending(text: str) -> bool:
    return MARK in text


def is_plain_text(value: str) -> bool:
    """Tells whether a value stands in the file, and does not come from a variable, a secret or an Output."""
    return value not in ("", ENCRYPTED) and "$" not in value and not is_pending(value)


def passes_through(path: FieldPath) -> bool:
    """Tells whether the field at this path may hold a placeholder."""
    keys = tuple(part for part in path if isinstance(part, str))
    parent = keys[-2] if len(keys) > 1 else ""
    if keys[-1:] == ("uri",):
        # The first part holds the scheme, which decides what is mounted and downloaded.
        return isinstance(path[-1], int) and path[-1] > 0
    if parent in ("images", "env") and keys[-1] not in ("name", "mirror"):
        return True
    return parent.endswith("_env") or any(keys[-len(end) :] == end for end in _PASS_THROUGH)


def map_strings(value: Any, change: Callable[[str], Any]) -> Any:
    """A copy in which `change` has replaced each string that holds a placeholder."""
    if isinstance(value, dict):
        return {key: map_strings(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_strings(item, change) for item in value]
    return change(value) if isinstance(value, str) and MARK in value else value

"""Stand-ins for values that are not known yet, such as Pulumi outputs.

A placeholder is a valid name, so it passes through validation and rendering as any text would.
"""

import re
from typing import Any

from pulumi_inference.facts import labels
from pulumi_inference.reading.errors import FieldPath

MARK = "pending-value-"
PATTERN = re.compile(rf"{MARK}([0-9]+)-x")
ENCRYPTED = "secret"
"""What the command line reads in place of a stack file's encrypted value."""

_NAMED_BY_LOOKUPS = (("namespace",), ("job_id",), ("serviceAccountName",), ("config", "ref", "name"))
# Fields whose text is copied, and decides neither which objects exist nor their shape, by their last keys.
_TEXTS = (
    *_NAMED_BY_LOOKUPS[:3],
    *((key,) for key in ("image", "image_name", "secretName", "claimName", "storageClassName")),
    *((key,) for key in ("priorityClassName", "runtimeClassName", "nodeName", "topologyKey")),
    *((key,) for key in ("sectionName", "hostname", "hostnames", "caBundleConfigMap")),
    *((parent, "name") for parent in ("secretKeyRef", "secretRef", "configMapKeyRef", "configMapRef")),
    *((parent, "name") for parent in ("configMap", "imagePullSecrets", "secret", "issuerRef")),
    *((parent, "name") for parent in ("gateway", "parentRefs", "authenticationRef")),
    *((parent, "value") for parent in ("env", "tolerations", "set", "add")),
    ("gateway", "refs", "name"),
    ("gateway", "url"),
    ("tolerations", "key"),
    ("matchExpressions", "values"),
    ("hostAliases", "ip"),
    ("hostPath", "path"),
    ("nfs", "server"),
    ("nfs", "path"),
    ("gangScheduling", "queue"),
    ("s3", "region"),
    ("prometheus", "url"),
    ("prometheus", "triggerAuthName"),
    ("tracing", "exporterEndpoint"),
    ("pvc", "ref", "name"),
    ("annotations", labels.STORAGE_SECRET),
)
_MAPPINGS = ("nodeSelector", "labels", "annotations", "commonLabels", "podMonitorLabels", "volumeAttributes")
"""Each value of these passes through, unless its key is one that we read."""
_KEYS_THAT_WE_READ = (labels.KSERVE_PREFIX, labels.OWN_PREFIX, labels.LWS_PREFIX, labels.PICKER_VERSION)


def placeholder(index: int) -> str:
    return f"{MARK}{index}-x"


def is_pending(text: str) -> bool:
    return MARK in text


def is_plain_text(value: str) -> bool:
    """Tells whether a value stands in the file, and does not come from a variable, a secret or an Output."""
    return value not in ("", ENCRYPTED) and "$" not in value and not is_pending(value)


def _keys(path: FieldPath) -> tuple[str, ...]:
    return tuple(part for part in path if isinstance(part, str))


def passes_through(path: FieldPath) -> bool:
    """Tells whether the text at this path may be a placeholder."""
    keys = _keys(path)
    parent = keys[-2] if len(keys) > 1 else ""
    if keys[-1:] == ("uri",):
        # The first part holds the scheme, which decides what is mounted and downloaded.
        return isinstance(path[-1], int) and path[-1] > 0
    if parent == "images" or (parent == "env" and keys[-1] != "name"):
        return True
    if parent in _MAPPINGS and not (keys[-1].startswith(_KEYS_THAT_WE_READ) or labels.is_set_by_us(keys[-1])):
        return True
    return parent.endswith(("_env", "_node_selector")) or any(keys[-len(end) :] == end for end in _TEXTS)


def for_whole(path: FieldPath, text: str) -> Any:
    """Returns a mapping or a list whose one entry stands for all its entries. None where none can."""
    # Of a service's own metadata, the keys decide what reaches a child.
    if path[-1] in _MAPPINGS and path[-2:-1] != ("metadata",):
        return {text: text}
    if path[-1] == "tolerations":
        return [{"key": text}]
    return [text] if path[-1] == "hostnames" or _keys(path)[-2:] == ("matchExpressions", "values") else None


def is_named_by_lookups(path: FieldPath) -> bool:
    """Tells whether a value is part of what is looked up, or of a logical name."""
    return any(_keys(path)[-len(end) :] == end for end in _NAMED_BY_LOOKUPS)

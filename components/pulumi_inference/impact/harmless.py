"""Which values a report may show. It lands in a pull request, so any other value is left out."""

import re
from typing import Any

from pulumi_inference.engines.registry import ENGINES

# Fields of a pod template that hold names, amounts and fixed words, by their dotted path.
_POD_FIELDS = re.compile(
    r"""(^|\.)(labels|nodeSelector|limits|requests)\.
    |(^|\.)(image|imagePullPolicy|restartPolicy|dnsPolicy|protocol|scheme|medium|sizeLimit|mountPath)$
    |(^|\.)(serviceAccount|scheduler|priorityClass|runtimeClass|claim|secret)Name$
    |\.(secretKeyRef|configMapKeyRef|configMap)\.(name|key)$""",
    re.VERBOSE,
)
_MOTOR_TEXTS = re.compile(r"(^|\.)(image_name|hardware_type|engine_type)$")
_MOTOR_NUMBERS = re.compile(r"(num|size|port|count|timeout|interval|ratio)$")
_URI = re.compile(r"(hf|s3|gs|pvc|oci|oci\+native)://[\w./:-]+(@sha256:[0-9a-f]+)?", re.ASCII)


def in_pod_template(name: str, value: Any) -> bool:
    # A variable or an annotation may be called like any field.
    if re.search(r"(^|\.)(annotations\.|env\..*\.value$)", name):
        return False
    return isinstance(value, int | float) or (isinstance(value, str) and bool(_POD_FIELDS.search(name)))


def as_flag(name: str, value: Any) -> bool:
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return any(engine.is_harmless(name, text) for engine in ENGINES.values())


def in_motor_config(name: str, value: Any) -> bool:
    is_named_harmless = _MOTOR_NUMBERS if isinstance(value, int | float) else _MOTOR_TEXTS
    return isinstance(value, bool) or bool(is_named_harmless.search(name)) or as_flag(name, value)


def as_uri(name: str, value: Any) -> bool:
    """A URI without a user, a password or a query."""
    return _URI.fullmatch(str(value)) is not None

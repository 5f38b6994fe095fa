"""Takes out of a live object what the API server has added, so that it reads as somebody wrote it."""

from typing import Any

from pulumi_inference.facts import images, labels
from pulumi_inference.facts.kinds import Manifest

_PROBE = {"timeoutSeconds": 1, "periodSeconds": 10, "successThreshold": 1, "failureThreshold": 3}
_CONTAINER = {
    "terminationMessagePath": "/dev/termination-log",
    "terminationMessagePolicy": "File",
    "resources": {},
}
# By the key under which a mapping, or a list of them, stands:
# https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/apis/core/v1/defaults.go
_DEFAULTS: dict[str, dict[str, Any]] = {
    "spec": {
        "dnsPolicy": "ClusterFirst",
        "restartPolicy": "Always",
        "schedulerName": "default-scheduler",
        "securityContext": {},
    },
    "containers": _CONTAINER,
    "initContainers": _CONTAINER,
    "fieldRef": {"apiVersion": "v1"},
    "httpGet": {"scheme": "HTTP"},
    **dict.fromkeys(("livenessProbe", "readinessProbe", "startupProbe"), _PROBE),
    **{source: {"defaultMode": 0o644} for source in ("secret", "configMap", "projected", "downwardAPI")},
}
_TOOLS_RECORDS = (*labels.BOOKKEEPING_PREFIXES, "deployment.kubernetes.io/")


def without_defaults(value: Any, key: str = "") -> Any:
    """Returns a pod template without the fields that the server would set to the same value again."""
    if isinstance(value, list):
        return [without_defaults(item, key) for item in value]
    if not isinstance(value, dict):
        return value
    defaults = _DEFAULTS.get(key, {})
    if defaults is _CONTAINER:
        image = value.get("image", "")
        tag = images.parse_image(image).tag
        is_latest = tag == "latest" or not (tag or "@" in image)
        defaults = defaults | {"imagePullPolicy": "Always" if is_latest else "IfNotPresent"}
    return {
        name: without_defaults(item, name)
        for name, item in value.items()
        if item is not None and (name not in defaults or item != defaults[name])
    }


def as_written(manifest: Manifest) -> Manifest:
    """Returns an object without its status, and without what servers and tools have noted in its metadata."""
    metadata = manifest["metadata"]
    clean = {key: metadata[key] for key in ("name", "namespace") if key in metadata}
    for key in ("labels", "annotations"):
        if own := {
            name: text for name, text in metadata.get(key, {}).items() if not name.startswith(_TOOLS_RECORDS)
        }:
            clean[key] = own
    return {key: value for key, value in manifest.items() if key != "status"} | {"metadata": clean}

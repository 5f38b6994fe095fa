"""Kubernetes' strategic merge, for patches, `baseRefs` and pod specs alike.

https://kubernetes.io/docs/tasks/manage-kubernetes-objects/update-api-object-kubectl-patch/
Nothing is changed in place: results share the parts that the merge did not touch.
"""

from typing import Any

MERGE_KEYS = {
    **dict.fromkeys(("containers", "initContainers", "ephemeralContainers", "env", "volumes"), "name"),
    **dict.fromkeys(("imagePullSecrets", "resourceClaims", "schedulingGates"), "name"),
    "volumeMounts": "mountPath",
    "volumeDevices": "devicePath",
    "ports": "containerPort",
    "hostAliases": "ip",
    "topologySpreadConstraints": "topologyKey",
}

# Under each field, the keys that exclude each other. Naming one drops the others of the layer below.
_HANDLERS = frozenset({"exec", "httpGet", "tcpSocket", "grpc", "sleep"})
_ONE_OF = {
    **dict.fromkeys(("livenessProbe", "readinessProbe", "startupProbe", "preStop", "postStart"), _HANDLERS),
    **dict.fromkeys(("spec", "prefill"), frozenset({"replicas", "scaling"})),
    "env": frozenset({"value", "valueFrom"}),
    "scaling": frozenset({"wva", "keda"}),
    "wva": frozenset({"hpa", "keda"}),
    "config": frozenset({"inline", "ref"}),
    "http": frozenset({"refs", "spec"}),
    "pool": frozenset({"ref", "spec"}),
    "resourceClaims": frozenset({"resourceClaimName", "resourceClaimTemplateName"}),
}
# Half of one of these over half of another would be neither.
_WHOLE = frozenset({"inline", "valueFrom", "seccompProfile"})
_CONTAINERS = (dict, list)


def merge(base: Any, override: Any, field: str = "") -> Any:
    """`override` over `base`. Null removes a key, and `$patch: delete` an item of a keyed list."""
    if isinstance(override, dict):
        if not isinstance(base, dict) or field in _WHOLE or _is_another_kind(base, override, field):
            base = {}
        chosen = _ONE_OF.get(field) if base else None
        if chosen and any(override.get(key) is not None for key in chosen):
            base = {key: value for key, value in base.items() if key in override or key not in chosen}
        result = dict(base)
        for key, value in override.items():
            if value is None:
                result.pop(key, None)
            else:
                result[key] = merge(base.get(key), value, key) if isinstance(value, _CONTAINERS) else value
        return result
    key = MERGE_KEYS.get(field)
    if key and isinstance(override, list) and _is_keyed(override, key):
        return _merge_keyed(base if isinstance(base, list) and _is_keyed(base, key) else [], override, field)
    return override


def _is_another_kind(base: dict[str, Any], override: dict[str, Any], field: str) -> bool:
    """Tells whether the override is another sort of volume or mount, which replaces the base."""
    if field == "volumes":
        return not override.keys() <= base.keys()
    return field == "volumeMounts" and override.get("name", base.get("name")) != base.get("name")


def _is_keyed(items: list[Any], key: str) -> bool:
    return all(isinstance(item, dict) and isinstance(item.get(key), (str, int)) for item in items)


def _merge_keyed(base: list[Any], override: list[Any], field: str) -> list[Any]:
    """Merges lists by key, in Kubernetes' order, on which `$(NAME)` references between variables depend."""
    key = MERGE_KEYS[field]
    place = {item[key]: index for index, item in enumerate(base)}
    named = {item[key] for item in override}
    waiting = [index for index, item in reversed(list(enumerate(base))) if item[key] not in named]
    result = []
    for item in override:
        index = place.get(item[key])
        while index is not None and waiting and waiting[-1] < index:
            result.append(base[waiting.pop()])
        if item.get("$patch") != "delete":
            result.append(merge(None if index is None else base[index], item, field))
    return result + [base[index] for index in reversed(waiting)]

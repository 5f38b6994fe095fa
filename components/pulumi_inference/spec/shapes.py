"""Validates the parts of a document that are Kubernetes' own types, such as pod specs.

They are tables, not models: a hundred more model classes would double the time of every command.
A shape is `string`, `int`, `bool`, `quantity`, `intOrString` or `any`; `[item]`; `{value}`;
`(one|of|these)`; or the name of a table. A `!` after it makes the field required.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

from pulumi_inference.facts import quantities
from pulumi_inference.reading.errors import FieldError, FieldPath, did_you_mean, not_one_of, wrong_type
from pulumi_inference.reading.merge import MERGE_KEYS

Table = dict[str, str]

_REFERENCE = {"group": "string", "kind": "string", "name": "string!", "namespace": "string", "port": "int"}
_MATCH_TYPE = "(Exact|RegularExpression)"
_CUSTOM: dict[str, Table] = {
    "HTTPRouteSpec": {"parentRefs": "[ParentRef]", "hostnames": "[string]", "rules": "[HTTPRouteRule]"},
    "ParentRef": _REFERENCE | {"sectionName": "string"},
    "HTTPRouteRule": {
        "name": "string",
        "matches": "[HTTPRouteMatch]",
        "filters": "[HTTPRouteFilter]",
        "backendRefs": "[HTTPBackendRef]",
        "timeouts": "HTTPRouteTimeouts",
        "retry": "{any}",
        "sessionPersistence": "{any}",
    },
    "HTTPRouteTimeouts": {"request": "string", "backendRequest": "string"},
    "HTTPRouteMatch": {
        "path": "HTTPPathMatch",
        "headers": "[HTTPValueMatch]",
        "queryParams": "[HTTPValueMatch]",
        "method": "(GET|HEAD|POST|PUT|DELETE|CONNECT|OPTIONS|TRACE|PATCH)",
    },
    "HTTPPathMatch": {"type": "(Exact|PathPrefix|RegularExpression)", "value": "string"},
    "HTTPValueMatch": {"type": _MATCH_TYPE, "name": "string!", "value": "string!"},
    "HTTPBackendRef": _REFERENCE | {"weight": "int", "filters": "[HTTPRouteFilter]"},
    "HTTPRouteFilter": {
        "type": "(RequestHeaderModifier|ResponseHeaderModifier|RequestMirror|RequestRedirect|URLRewrite"
        "|ExtensionRef|CORS|ExternalAuth)!",
        "requestHeaderModifier": "HTTPHeaderFilter",
        "responseHeaderModifier": "HTTPHeaderFilter",
        "requestMirror": "HTTPMirrorFilter",
        "requestRedirect": "HTTPRedirectFilter",
        "urlRewrite": "HTTPRewriteFilter",
        "extensionRef": "ExtensionRef",
        "cors": "HTTPCORSFilter",
        "externalAuth": "{any}",
    },
    "HTTPHeaderFilter": {"set": "[HTTPHeader]", "add": "[HTTPHeader]", "remove": "[string]"},
    "HTTPMirrorFilter": {"backendRef": "MirrorBackendRef!", "percent": "int", "fraction": "{int}"},
    "MirrorBackendRef": _REFERENCE,
    "HTTPRewriteFilter": {"hostname": "string", "path": "HTTPPathModifier"},
    "HTTPRedirectFilter": {
        "scheme": "(http|https)",
        "hostname": "string",
        "path": "HTTPPathModifier",
        "port": "int",
        "statusCode": "int",
    },
    "HTTPPathModifier": {
        "type": "(ReplaceFullPath|ReplacePrefixMatch)!",
        "replaceFullPath": "string",
        "replacePrefixMatch": "string",
    },
    "HTTPCORSFilter": {
        **dict.fromkeys(("allowOrigins", "allowMethods", "allowHeaders", "exposeHeaders"), "[string]"),
        "allowCredentials": "bool",
        "maxAge": "int",
    },
    "ExtensionRef": {"group": "string!", "kind": "string!", "name": "string!"},
    "InferencePoolSpec": {
        "selector": "PoolSelector",
        "targetPorts": "[PoolPort]",
        "endpointPickerRef": "EndpointPickerRef",
        "appProtocol": "(http|kubernetes.io/h2c)",
    },
    "PoolSelector": {"matchLabels": "{string}"},
    "PoolPort": {"number": "int!"},
    "EndpointPickerRef": {
        **dict.fromkeys(("group", "kind", "name"), "string"),
        "port": "PoolPort",
        "failureMode": "(FailOpen|FailClose)",
    },
    "KEDAAdvanced": {
        "restoreToOriginalReplicaCount": "bool",
        "horizontalPodAutoscalerConfig": "KEDAHPAConfig",
        "scalingModifiers": "KEDAScalingModifiers",
    },
    "KEDAHPAConfig": {"name": "string", "behavior": "HorizontalPodAutoscalerBehavior"},
    "KEDAScalingModifiers": dict.fromkeys(("formula", "target", "activationTarget", "metricType"), "string"),
    "KEDATrigger": {
        "type": "string!",
        "name": "string",
        "metadata": "{string}!",
        "metricType": "(AverageValue|Value|Utilization)",
        "useCachedMetrics": "bool",
        "authenticationRef": "KEDAAuthenticationRef",
    },
    "KEDAAuthenticationRef": {
        "name": "string!",
        "kind": "(TriggerAuthentication|ClusterTriggerAuthentication)",
    },
}
# Kubernetes requires these, but here a default or the operator supplies them.
_SUPPLIED = (
    ("PodSpec", "containers"),
    ("HTTPGetAction", "port"),
    ("GRPCAction", "port"),
    ("HorizontalPodAutoscalerSpec", "scaleTargetRef"),
)
_SCALARS: dict[str, tuple[tuple[type, ...], str]] = {
    "string": ((str,), "text"),
    "int": ((int,), "a whole number"),
    "bool": ((bool,), "true or false"),
    "intOrString": ((int, str), "a whole number or text"),
    "quantity": ((str, int, float), "a quantity"),
}
# Kubernetes takes the same key twice in these: one port over TCP and UDP, for example.
_MAY_REPEAT = ("ports", "topologySpreadConstraints")


@cache
def tables() -> dict[str, Table]:
    """Returns the fields of every named shape."""
    built_in: dict[str, Table] = json.loads(Path(__file__).with_name("kubernetes_shapes.json").read_text())
    for table, field in _SUPPLIED:
        built_in[table][field] = built_in[table][field].removesuffix("!")
    return built_in | _CUSTOM


@cache
def _required(table: str) -> tuple[str, ...]:
    return tuple(field for field, shape in tables()[table].items() if shape.endswith("!"))


def conform(value: Any, shape: str, path: FieldPath, field_errors: list[FieldError]) -> Any:
    """A copy with canonical quantities. What does not fit is added to `field_errors`."""
    shape = shape.removesuffix("!")
    if shape == "any":
        return value
    if shape in _SCALARS:
        return _scalar(value, shape, path, field_errors)
    if shape[0] == "(":
        if value not in (choices := shape[1:-1].split("|")):
            field_errors.append(FieldError(path, not_one_of(value, choices)))
        return value
    is_container = isinstance(value, list if shape[0] == "[" else dict)
    if not is_container:
        field_errors.append(FieldError(path, wrong_type("a list" if shape[0] == "[" else "a mapping", value)))
        return value
    if shape[0] == "[":
        _refuse_repeats(value, path, field_errors)
        return [conform(item, shape[1:-1], (*path, index), field_errors) for index, item in enumerate(value)]
    if shape[0] == "{":
        return {key: conform(item, shape[1:-1], (*path, key), field_errors) for key, item in value.items()}
    table, result = tables()[shape], {}
    for key, item in value.items():
        if key not in table:
            field_errors.append(FieldError((*path, key), f"unknown key{did_you_mean(key, table)}"))
        elif item is not None:
            result[key] = conform(item, table[key], (*path, key), field_errors)
    field_errors += [
        FieldError((*path, field), "is required") for field in _required(shape) if field not in result
    ]
    empty = (key for key in ("name", "mountPath") if result.get(key) == "" and key in _required(shape))
    field_errors += [FieldError((*path, key), "must not be empty") for key in empty]
    return result


def _scalar(value: Any, shape: str, path: FieldPath, field_errors: list[FieldError]) -> Any:
    types, wanted = _SCALARS[shape]
    if type(value) in (int, float) and path[-1:] == ("value",) and "env" in path:
        # It may be a password.
        field_errors.append(FieldError(path, "must be text, but reads as a number; put it in quotes"))
    elif type(value) not in types:
        field_errors.append(FieldError(path, wrong_type(wanted, value)))
    elif shape == "quantity":
        try:
            return quantities.canonical(str(value))
        except ValueError as error:
            field_errors.append(FieldError(path, str(error)))
    elif shape == "int" and not 0 <= value < 2**53 and path[-1:] != ("priority",):
        field_errors.append(FieldError(path, f"must be from 0 to {2**53 - 1}"))
    return value


def _refuse_repeats(items: list[Any], path: FieldPath, field_errors: list[FieldError]) -> None:
    key = MERGE_KEYS.get(str(path[-1])) if path and path[-1] not in _MAY_REPEAT else None
    if not key:
        return
    seen = set()
    for index, item in enumerate(items):
        if isinstance(item, dict) and isinstance(name := item.get(key), str):
            if name in seen:
                field_errors.append(FieldError((*path, index, key), f"{name!r} is listed twice"))
            seen.add(name)

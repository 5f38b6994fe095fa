"""Translates HTTPRoutes into Envoy's routes.

What their fields mean is in https://gateway-api.sigs.k8s.io/reference/spec/.
"""

import re
from collections.abc import Iterator

from pulumi_inference.facts import kinds
from pulumi_inference.facts.kinds import Manifest
from tools.serving.cluster import Objects
from tools.serving.gateway.backends import Backend, Picker, find_backend
from tools.serving.gateway.protos import typed

PICKER_FILTER = "envoy.filters.http.ext_proc"
_EVERY_PATH = {"type": "PathPrefix", "value": "/"}
_SECONDS = {"h": 3600, "m": 60, "s": 1, "ms": 0.001}


class _UnsupportedError(Exception):
    """A rule asks for something that the sandbox's gateway cannot do."""


def _duration(text: str) -> str:
    parts = re.findall(r"(\d+)(h|ms|m|s)", text)
    return f"{sum(int(number) * _SECONDS[unit] for number, unit in parts):.3f}s"


def _path_of(match: Manifest) -> tuple[str, str]:
    path = _EVERY_PATH | match.get("path", {})
    return path["type"], path["value"]


def _precedence(route: Manifest, match: Manifest) -> tuple[object, ...]:
    """Sorts the most specific match first, and among equals that of the oldest route."""
    path_type, path = _path_of(match)
    metadata = route["metadata"]
    return (
        not route["spec"].get("hostnames"),
        path_type != "Exact",
        -len(path),
        "method" not in match,
        -len(match.get("headers", [])),
        -len(match.get("queryParams", [])),
        metadata["creationTimestamp"],
        metadata["namespace"],
        metadata["name"],
    )


def _value_match(name: str, value: str, match_type: str = "Exact") -> Manifest:
    matcher = {"exact": value} if match_type == "Exact" else {"safe_regex": {"regex": value}}
    return {"name": name, "string_match": matcher}


def _value_matches(listed: list[Manifest]) -> list[Manifest]:
    return [_value_match(entry["name"], entry["value"], entry.get("type", "Exact")) for entry in listed]


def _match(match: Manifest, hostnames: list[str]) -> Manifest:
    headers = _value_matches(match.get("headers", []))
    if "method" in match:
        headers.append(_value_match(":method", match["method"]))
    if hostnames:
        names = "|".join(re.escape(name).replace(r"\*", ".+") for name in hostnames)
        headers.append(_value_match(":authority", f"({names})(:[0-9]+)?", "RegularExpression"))
    others = {"headers": headers, "query_parameters": _value_matches(match.get("queryParams", []))}
    match _path_of(match):
        case "Exact", path:
            return {"path": path, **others}
        case "PathPrefix", "/":
            return {"prefix": "/", **others}
        case "PathPrefix", path:
            return {"path_separated_prefix": path.rstrip("/"), **others}
        case _, pattern:
            return {"safe_regex": {"regex": pattern}, **others}


def _rewrite(rewrite: Manifest, match: Manifest) -> Manifest:
    host = {"host_rewrite_literal": rewrite["hostname"]} if "hostname" in rewrite else {}
    if "path" not in rewrite:
        return host
    prefix = re.escape(_path_of(match)[1].rstrip("/"))
    if rewrite["path"]["type"] == "ReplaceFullPath":
        pattern, replacement = "^.*$", rewrite["path"]["replaceFullPath"]
    elif replacement := rewrite["path"]["replacePrefixMatch"].rstrip("/"):
        pattern = f"^{prefix}"
    else:
        pattern, replacement = f"^{prefix}/?", "/"
    return {"regex_rewrite": {"pattern": {"regex": pattern}, "substitution": replacement}, **host}


def _ask_picker(picker: Picker) -> Manifest:
    """The picker reads the request, names the pod, and then sees the answer pass."""
    mode = {
        f"{side}_{part}_mode": "FULL_DUPLEX_STREAMED" if part == "body" else "SEND"
        for side in ("request", "response")
        for part in ("header", "body", "trailer")
    }
    overrides = {
        "processing_mode": mode,
        "grpc_service": {"envoy_grpc": {"cluster_name": picker.name, "authority": "picker"}},
        "failure_mode_allow": picker.fails_open,
    }
    return {PICKER_FILTER: typed("extensions.filters.http.ext_proc.v3.ExtProcPerRoute", overrides=overrides)}


def _weighted(backend: Backend | None, weight: int) -> Manifest:
    if not backend:
        return {"name": "missing", "weight": weight}
    filters = _ask_picker(backend.picker) if backend.picker else {}
    return {"name": backend.name, "weight": weight, "typed_per_filter_config": filters}


def _action(objects: Objects, namespace: str, rule: Manifest, match: Manifest) -> Manifest:
    references = [reference for reference in rule.get("backendRefs", []) if reference.get("weight", 1)]
    if not references:
        raise _UnsupportedError("a rule without a backend")
    if any(reference.get("filters") for reference in references):
        raise _UnsupportedError("filters on a backend")
    clusters = [
        _weighted(find_backend(objects, namespace, reference), reference.get("weight", 1))
        for reference in references
    ]
    action: Manifest = {
        "weighted_clusters": {"clusters": clusters},
        "cluster_not_found_response_code": "INTERNAL_SERVER_ERROR",
    }
    timeouts = rule.get("timeouts", {})
    if "request" in timeouts:
        action["timeout"] = _duration(timeouts["request"])
    if "backendRequest" in timeouts:
        action["retry_policy"] = {"per_try_timeout": _duration(timeouts["backendRequest"])}
    for route_filter in rule.get("filters", []):
        if route_filter["type"] != "URLRewrite":
            raise _UnsupportedError(f"the filter {route_filter['type']}")
        action |= _rewrite(route_filter["urlRewrite"], match)
    return action


def _rules(objects: Objects) -> Iterator[tuple[Manifest, Manifest]]:
    for route in objects.items(kinds.HTTP_ROUTE):
        for rule in route["spec"].get("rules", []):
            yield route, rule


def backends_of_routes(objects: Objects) -> list[Backend]:
    references = {
        (route["metadata"]["namespace"], repr(reference)): reference
        for route, rule in _rules(objects)
        for reference in rule.get("backendRefs", [])
    }
    backends = (
        find_backend(objects, namespace, reference) for (namespace, _), reference in references.items()
    )
    return list({backend.name: backend for backend in backends if backend}.values())


def envoy_routes(objects: Objects) -> Iterator[Manifest]:
    """Yields a route for each match of every HTTPRoute, whatever its Gateway. Envoy takes the first."""
    matches = [(route, rule, match) for route, rule in _rules(objects) for match in rule.get("matches", [{}])]
    for route, rule, match in sorted(matches, key=lambda entry: _precedence(entry[0], entry[2])):
        matcher = _match(match, route["spec"].get("hostnames", []))
        try:
            yield {"match": matcher, "route": _action(objects, route["metadata"]["namespace"], rule, match)}
        except _UnsupportedError as error:
            body = {"inline_string": f"The sandbox's gateway does not support {error}.\n"}
            yield {"match": matcher, "direct_response": {"status": 500, "body": body}}

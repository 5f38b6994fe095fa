"""KServe's default rules of an HTTPRoute, and their copies for adapters."""

import re
from typing import Any
from urllib.parse import quote

from pulumi_inference.facts import defaults, kinds, names
from pulumi_inference.facts.names import published_name
from pulumi_inference.render.context import KServeContext, drop_empty
from pulumi_inference.spec.router import MAX_MATCHES, MAX_MATCHES_PER_RULE

Rule = dict[str, Any]
ENDPOINTS = ("completions", "chat/completions", "responses", "messages")
_HEADER_VALUE = re.compile(r"[!-~]+( [!-~]+)*")


def backend(group: str, kind: str, name: str) -> dict[str, Any]:
    return {"group": group, "kind": kind, "name": name, "port": defaults.SERVING_PORT, "weight": 1}


def service_backend(service: str) -> dict[str, Any]:
    return backend("", kinds.SERVICE.kind, names.child_name(service, names.WORKLOAD_SERVICE))


def _rule(
    name: str, matches: list[dict[str, Any]], rewrite: dict[str, str] | None, target: dict[str, Any]
) -> Rule:
    filters = [{"type": "URLRewrite", "urlRewrite": {"path": rewrite}}] if rewrite else []
    return drop_empty({"name": name, "matches": matches, "filters": filters, "backendRefs": [target]})


def _prefix(path: str) -> list[dict[str, Any]]:
    return [{"path": {"type": "PathPrefix", "value": path}}]


def _prefix_rule(name: str, path: str, new_path: str, target: dict[str, Any]) -> Rule:
    return _rule(name, _prefix(path), {"type": "ReplacePrefixMatch", "replacePrefixMatch": new_path}, target)


def _exact_rule(name: str, path: str, new_path: str, target: dict[str, Any]) -> Rule:
    matches = [{"path": {"type": "Exact", "value": value}} for value in (path, f"{path}/")]
    return _rule(name, matches, {"type": "ReplaceFullPath", "replaceFullPath": new_path}, target)


def published_path(ctx: KServeContext) -> str:
    """Returns the path that holds the model's name, and that all services of a route group share."""
    return "/" + quote(published_name(ctx.namespace, ctx.document.model_name), safe="/!$&'()*+,;=:@")


def default_rules(ctx: KServeContext) -> list[Rule]:
    gateway, model = ctx.settings.gateway, published_name(ctx.namespace, ctx.document.model_name)
    pool = backend(ctx.settings.pool_group, kinds.POOL.kind, ctx.child(names.POOL))
    service = service_backend(ctx.name)
    private, public = f"/{ctx.namespace}/{ctx.name}", published_path(ctx)
    header = {"headers": [{"type": "Exact", "name": gateway.model_header, "value": model}]}
    exact = [
        {"path": {"type": "Exact", "value": f"/v1/{endpoint}{end}"}, **header}
        for endpoint in ENDPOINTS
        for end in ("", "/")
    ]

    # GKE's gateways rewrite only prefixes.
    endpoint_rule = _prefix_rule if gateway.is_gke else _exact_rule

    def by_path(prefix: str, ending: str) -> list[Rule]:
        return [
            endpoint_rule(
                f"v1-{endpoint.replace('/', '-')}-{ending}",
                f"{prefix}/v1/{endpoint}",
                f"/v1/{endpoint}",
                pool,
            )
            for endpoint in ENDPOINTS
        ]

    published = [
        *by_path(public, "publisher-path"),
        _prefix_rule("v1-publisher-path-catch-all", public, "/", service),
    ]
    if len(public) > 1000 or re.search(r"/\.{0,2}(/|$)", public):
        ctx.note(("spec", "model", "name"), "cannot stand in a URL, so the route has no /publishers paths")
        published = []
    rules = [
        *by_path(private, "path"),
        _rule("v1-model-routing", exact, None, pool),
        *published,
        _prefix_rule("v1-catch-all-path", private, "/", service),
        _rule("v1-catch-all-model-routing", [_prefix("/")[0] | header], None, service),
    ]
    has_timeouts = not gateway.refuses_timeouts if gateway.timeouts is None else gateway.timeouts
    # Zero means none. Envoy's default would cut a stream after 15 seconds.
    return (
        [rule | {"timeouts": {"request": "0s", "backendRequest": "0s"}} for rule in rules]
        if has_timeouts
        else rules
    )


def _model_in(match: dict[str, Any], header: str) -> str | None:
    return next((h["value"] for h in match.get("headers", ()) if h["name"].lower() == header.lower()), None)


def without_model_header(rules: list[Rule], header: str, only: str | None = None) -> list[Rule]:
    """Leaves out the matches on the header, or only those on one value of it."""
    kept = []
    for rule in rules:
        models = [(match, _model_in(match, header)) for match in rule.get("matches", ())]
        matches = [match for match, model in models if model is None or only not in (None, model)]
        if matches or not rule.get("matches"):
            kept.append(rule | drop_empty({"matches": matches}))
    return kept


def _for_model(match: dict[str, Any], header: str, model: str) -> dict[str, Any]:
    """Returns a copy of a match that tests the header for another model's name."""
    tests = [
        test | {"value": model} if test["name"].lower() == header.lower() else test
        for test in match["headers"]
    ]
    return match | {"headers": tests}


def _copies(matches: list[dict[str, Any]], header: str, models: list[str]) -> list[dict[str, Any]]:
    return [_for_model(match, header, model) for match in matches for model in models]


def _routes_for(rules: list[Rule], header: str, model: str, adapters: list[str]) -> list[list[Rule]]:
    """Repeats each match on the model's name for every adapter, in as many routes as that takes."""
    model_matches = [
        [match for match in rule.get("matches", ()) if _model_in(match, header) == model] for rule in rules
    ]
    matches_per_adapter = sum(map(len, model_matches))
    if not (adapters and matches_per_adapter):
        return [rules]
    pairs = list(zip(rules, model_matches, strict=True))
    used = sum(len(rule.get("matches", ())) for rule in rules)
    room_in_rules = [(MAX_MATCHES_PER_RULE - len(rule["matches"])) // len(own) for rule, own in pairs if own]
    in_first = min(*room_in_rules, (MAX_MATCHES - used) // matches_per_adapter)
    in_others = min(MAX_MATCHES_PER_RULE // max(map(len, model_matches)), MAX_MATCHES // matches_per_adapter)
    first_route = [
        rule | {"matches": rule["matches"] + _copies(own, header, adapters[:in_first])} if own else rule
        for rule, own in pairs
    ]
    routes = [first_route]
    for start in range(in_first, len(adapters), in_others):
        chunk = adapters[start : start + in_others]
        routes.append([rule | {"matches": _copies(own, header, chunk)} for rule, own in pairs if own])
    return routes


def with_adapters(ctx: KServeContext, rules: list[Rule]) -> list[list[Rule]]:
    """Returns the rules of each HTTPRoute. Adapters that pass the limits of one route go into more."""
    header = ctx.settings.gateway.model_header
    model, *adapters = (published_name(ctx.namespace, name) for name in ctx.engine.served_names(ctx.document))
    for name in (model, *adapters):
        if not _HEADER_VALUE.fullmatch(name):
            ctx.note(("spec", "model"), f"{name!r} cannot stand in a header, so no route matches it there")
    routes = _routes_for(rules, header, model, list(filter(_HEADER_VALUE.fullmatch, adapters)))
    if _HEADER_VALUE.fullmatch(model):
        return routes
    return [without_model_header(route, header, model) for route in routes]

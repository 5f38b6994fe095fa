"""The HTTPRoutes of a service, and the weights of its group."""

import re
from collections.abc import Sequence
from typing import Any

from pulumi_inference.facts import kinds, labels, names
from pulumi_inference.render.context import KServeContext, drop_empty
from pulumi_inference.render.rendered import ROUTER
from pulumi_inference.render.router import route_rules
from pulumi_inference.render.router.route_rules import Rule, backend, service_backend
from pulumi_inference.spec.router import Route, Router
from pulumi_inference.spec.service import Document
from pulumi_inference.spec.settings import Settings

_GATEWAY = {"group": kinds.HTTP_ROUTE.group, "kind": "Gateway"}


def route_of(document: Document) -> Route | None:
    return document.spec.router.managed_route if document.spec.router and not document.spec.ascend else None


def _inference_backend(document: Document, settings: Settings) -> dict[str, Any]:
    router, name = document.spec.router, document.metadata.name
    if not (router and router.scheduler):
        return service_backend(name)
    pool = router.pool_ref.name if router.pool_ref else names.child_name(name, names.POOL)
    return backend(settings.pool_group, kinds.POOL.kind, pool)


def _weight(member: Document) -> dict[str, int]:
    route = route_of(member)
    return {"weight": 0 if member.stopped or not route else route.weight or 0}


def _with_backends(ctx: KServeContext, rule: Rule, members: Sequence[Document]) -> Rule:
    """Points a rule at this service's backends, or on a shared path at those of all members, by weight."""
    private = f"/{ctx.namespace}/{ctx.name}/"
    paths = [f"{match.get('path', {}).get('value', '')}/" for match in rule.get("matches", ())]
    is_shared = bool(members) and not (paths and all(path.startswith(private) for path in paths))
    own = _inference_backend(ctx.document, ctx.settings)
    references = []
    for reference in rule.get("backendRefs", ()):
        kind, name = reference.get("kind", kinds.SERVICE.kind), reference["name"]
        if kind == kinds.POOL.kind and name in (ctx.child(names.POOL), own["name"]):
            targets = [_inference_backend(member, ctx.settings) for member in members]
            reference = own | reference | {key: own[key] for key in ("group", "kind", "name")}
        elif kind == kinds.SERVICE.kind and name == ctx.child(names.WORKLOAD_SERVICE):
            targets = [service_backend(member.metadata.name) for member in members]
        else:
            targets = []
        shares = [
            reference | target | _weight(member) for target, member in zip(targets, members, strict=False)
        ]
        references += shares if is_shared and shares else [reference]
    return drop_empty(rule | {"backendRefs": references})


def _parents(ctx: KServeContext, router: Router, user_spec: dict[str, Any]) -> list[dict[str, Any]]:
    if router.gateway and router.gateway.refs:
        return [
            _GATEWAY | ref.dump_fields("name", "namespace", "section_name") for ref in router.gateway.refs
        ]
    return user_spec.get("parentRefs") or [_GATEWAY | ctx.settings.gateway.dump_fields("name", "namespace")]


def _client_paths(ctx: KServeContext, rules: list[Rule], *, is_grouped: bool) -> list[str]:
    """Returns what stands before `/v1` in the paths of a route, the best for a client first.

    The model's path is the best: it passes a group's weights, and outlives a promotion or a new name.
    """
    matches = [match for rule in rules for match in rule.get("matches", [{}]) if "headers" not in match]
    paths = {match.get("path", {}).get("value", "/") for match in matches}
    bases = {re.sub(f"/v1(/({'|'.join(route_rules.ENDPOINTS)}))?$", "", path.rstrip("/")) for path in paths}
    published, private = route_rules.published_path(ctx), f"/{ctx.namespace}/{ctx.name}"
    ranked = sorted(
        bases, key=lambda base: (base != published, (base == private) == is_grouped, len(base), base)
    )
    return ranked or [""]


def add_routes(ctx: KServeContext, router: Router, route: Route, members: Sequence[Document]) -> None:
    """Adds the service's HTTPRoute, and more of them where its adapters need the room."""
    user_spec = drop_empty((route.http and route.http.spec) or {})
    rules = user_spec.get("rules") or route_rules.default_rules(ctx)
    if "rules" in user_spec or members or not router.picker:
        rules = [_with_backends(ctx, rule, members) for rule in rules]
    switched_on = ctx.document.spec.annotations.get(labels.MODEL_ROUTING, "true").lower() == "true"
    if switched_on and ctx.settings.gateway.model_routing:
        routes = route_rules.with_adapters(ctx, rules)
    else:
        routes = [route_rules.without_model_header(rules, ctx.settings.gateway.model_header)]
        if "rules" in user_spec and routes != [rules]:
            message = "its matches on the model header are left out, as model-based routing is off"
            ctx.note(("spec", "router", "route", "http", "spec", "rules"), message)
    route_labels = ctx.base_labels("router") | drop_empty({labels.ROUTING_GROUP: route.group})
    for number, rules in enumerate(routes, 1):
        spec = user_spec | {"parentRefs": _parents(ctx, router, user_spec), "rules": rules}
        suffix = names.ROUTE if number == 1 else f"{names.ROUTE}-{number}"
        ctx.add(ROUTER, kinds.HTTP_ROUTE, suffix, route_labels, {"spec": drop_empty(spec)})
    matches = [match for rule in routes[0] for match in rule.get("matches", ())]
    paths = [match["path"].get("value", "/") for match in matches if "path" in match]
    private = f"/{ctx.namespace}/{ctx.name}"
    is_served = any(f"{path}/".startswith(f"{private}/") for path in paths)
    ctx.rendered.url_path = private if is_served else min(paths, key=len, default="/")
    ctx.rendered.client_paths = _client_paths(ctx, routes[0], is_grouped=bool(members))

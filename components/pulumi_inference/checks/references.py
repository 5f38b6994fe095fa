"""Names within the stack: those that resolve to nothing, and those that are claimed twice."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from pulumi_inference.checks.api import Unchecked, Violation, check
from pulumi_inference.checks.facts import NO_VALUE_OF_OUTPUT
from pulumi_inference.checks.stack import Stack, pods_of
from pulumi_inference.facts import defaults, kinds, names
from pulumi_inference.loading.services import Service
from pulumi_inference.picker.config import MissingKeyError
from pulumi_inference.reading.errors import FieldPath, did_you_mean
from pulumi_inference.reading.placeholders import is_pending
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.spec.router import ROUTE, SCHEDULER, Route

_RULES = (*ROUTE, "http", "spec", "rules")
_SUFFIXES = {kinds.SERVICE.kind: names.WORKLOAD_SERVICE, kinds.POOL.kind: names.POOL}
_MAX_BACKENDS = 16


def _by_key(stack: Stack) -> dict[str, list[Rendered]]:
    services = defaultdict(list)
    for rendered in stack.on_cluster:
        services[rendered.service.key].append(rendered)
    return dict(services)


def _route_of(service: Service) -> Route | None:
    return service.router.managed_route if service.router else None


def _user_rules(rendered: Rendered) -> list[dict[str, Any]]:
    route = _route_of(rendered.service)
    return list(((route and route.http and route.http.spec) or {}).get("rules", ()))


class _NamedObject(NamedTuple):
    """An object that a service refers to, and where it does."""

    path: FieldPath
    namespace: str
    kind: str
    name: str


def _named_objects(rendered: Rendered) -> Iterator[_NamedObject]:
    service = rendered.service
    router = service.router
    if router and router.pool_ref:
        yield _NamedObject(
            (*SCHEDULER, "pool", "ref", "name"), service.namespace, kinds.POOL.kind, router.pool_ref.name
        )
    for index, rule in enumerate(_user_rules(rendered)):
        for place, backend in enumerate(rule.get("backendRefs", ())):
            is_default = backend["name"] == names.child_name(service.name, names.POOL)
            if backend.get("weight") != 0 and not is_default:
                path = (*_RULES, index, "backendRefs", place, "name")
                yield _NamedObject(
                    path,
                    backend.get("namespace", service.namespace),
                    backend.get("kind", "Service"),
                    backend["name"],
                )


@check("unresolved-reference", "error")
def unresolved_reference(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """A backend, a pool, a volume or a key that should be in the stack, and is not."""
    for path, namespace, kind, name in _named_objects(rendered):
        suffix = _SUFFIXES.get(kind)
        if not suffix or (namespace, kind, name) in stack.owners:
            continue
        parent = name.removesuffix(suffix)
        is_in_stack = f"{namespace}/{parent}" in stack.index(_by_key)
        if is_in_stack and (namespace, kind, real := names.child_name(parent, suffix)) in stack.owners:
            yield Violation(path, f"no {kind} has this name, so its requests fail. Write {real}")
        elif is_in_stack:
            yield Violation(
                path, f"{parent} is stopped or has no {kind}, so these requests fail. Name another"
            )
        elif name.endswith(suffix):
            known = [other for *place, other in stack.owners if place == [namespace, kind]]
            yield Violation(
                path,
                "no service of this stack creates this "
                f"{kind}{did_you_mean(name, known) or '; make sure it exists'}",
                uncertain=True,
            )
    picker = rendered.picker
    if picker and isinstance(picker.unreadable, MissingKeyError):
        yield Violation(
            picker.config_path, f"{picker.unreadable}, so the picker cannot start. Name a key that it has"
        )
    for pod in [pod for _, pod in pods_of(rendered)] + ([picker.pod] if picker else []):
        volumes = [volume["name"] for volume in pod.spec.get("volumes", ())]
        for container in pod.containers:
            for name in (
                mount["name"] for mount in container.get("volumeMounts", ()) if mount["name"] not in volumes
            ):
                message = (
                    f"there is no volume {name!r}, so Kubernetes refuses the "
                    f"pod{did_you_mean(name, volumes) or '; add it'}"
                )
                yield Violation(pod.at("volumeMounts", container=container["name"]), message)


@check("name-clash", "error")
def name_clash(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """Two services have one name, or would create one object."""
    service = rendered.service
    if len(namesakes := stack.index(_by_key)[service.key]) > 1:
        other = f", one{place}" if (place := stack.place_of(namesakes[0])) else ""
        message = f"the namespace {service.namespace} has two services of this name{other}. Rename one"
        yield Violation(("metadata", "name"), message)
        return
    for manifest in rendered.manifests:
        kind, name = manifest["kind"], manifest["metadata"]["name"]
        owners = stack.owners[manifest["metadata"].get("namespace", ""), kind, name]
        # Claims are applied as patches, so stacks can share the cache.
        if len(owners) > 1 and name != defaults.CACHE_CLAIM:
            rival = owners[1] if owners[0] is rendered else owners[0]
            message = f"creates the {kind} {name} too, so the update fails. Rename one"
            yield Violation(("metadata", "name"), f"{rival.name}{stack.place_of(rival)} {message}")
            return


class _Claim(NamedTuple):
    """Requests that a route answers."""

    path: str
    headers: str
    other_conditions: str
    host: str
    gateway: tuple[str, ...]


def _claims(rendered: Rendered) -> Iterator[_Claim]:
    """Each gateway, host and match that the service's routes answer."""
    for route in rendered.of_kind(kinds.HTTP_ROUTE):
        spec = route["spec"]
        matches = [match for rule in spec.get("rules", ()) for match in rule.get("matches", [{}])]
        for parent in spec["parentRefs"]:
            gateway = (
                parent.get("namespace", rendered.service.namespace),
                parent["name"],
                parent.get("sectionName", ""),
            )
            for host in spec.get("hostnames", [""]):
                for match in matches:
                    path = match.get("path", {})
                    headers = ",".join(
                        f"{header['name']}: {header['value']}" for header in match.get("headers", ())
                    )
                    rest = f"{path.get('type', 'PathPrefix')}{match.get('method')}{match.get('queryParams')}"
                    yield _Claim(path.get("value", "/"), headers, rest, host, gateway)


def _rivals(stack: Stack) -> dict[Rendered, tuple[Rendered, _Claim]]:
    """For each service an earlier one that answers the same request."""
    first: dict[_Claim, Rendered] = {}
    rivals: dict[Rendered, tuple[Rendered, _Claim]] = {}
    for rendered in stack.on_cluster:
        group = rendered.service.route_group
        for claim in _claims(rendered):
            other = first.setdefault(claim, rendered)
            # A route holds only those members of its group that are in its own stack.
            is_shared = group and group == other.service.route_group and not stack.place_of(other)
            if other.service.key != rendered.service.key and not is_shared:
                rivals.setdefault(rendered, (other, claim))
    return rivals


@check("route-clash", "error")
def route_clash(rendered: Rendered, stack: Stack) -> Iterator[Violation | Unchecked]:
    """Two services claim one route. Where only their model's name is the same, a warning."""
    routes = [route["spec"] for route in rendered.of_kind(kinds.HTTP_ROUTE)[:1]]
    if len(stack.on_cluster) > 1 and any(
        is_pending(f"{one['parentRefs']}{one.get('hostnames')}") for one in routes
    ):
        yield NO_VALUE_OF_OUTPUT
    if rival := stack.index(_rivals).get(rendered):
        other, (path, headers, *_) = rival
        is_by_model = "publishers/" in path + headers
        message = (
            f"{other.service.key}{stack.place_of(other)} answers {path}"
            f"{f' with {headers}' if headers else ''} too, and the gateway gives it all to the older route. "
            f"Put both in one route.group{' of one stack' if stack.place_of(other) else ''}, or change "
            + ("model.name" if is_by_model else "the match")
        )
        yield Violation(ROUTE, message, uncertain=is_by_model)


def _groups(stack: Stack) -> dict[tuple[str, str], list[Rendered]]:
    groups = defaultdict(list)
    for rendered in stack.services:
        if group := rendered.service.route_group:
            groups[group.namespace, group.name].append(rendered)
    return dict(groups)


@check("route-group", "error")
def route_group(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """A route group that cannot split traffic as its weights say."""
    if not (group := rendered.service.route_group):
        return
    named = stack.index(_groups)[group.namespace, group.name]
    members = [other.service for other in named if other.service.route_group == group]
    routes = [_route_of(member) for member in members if not member.stopped]
    if len(members) < len(named):
        message = (
            "its members serve different model or adapter names, and only those with the same share traffic"
        )
        yield Violation((*ROUTE, "group"), f"{message}. Give them the same", uncertain=True)
    elif len(members) == 1:
        yield Violation(
            (*ROUTE, "group"),
            "has no other member here, so the weight splits nothing. Deploy the members together",
            uncertain=True,
        )
    if len(members) > _MAX_BACKENDS:
        yield Violation(
            (*ROUTE, "group"),
            f"has {len(members)} members, and a route takes {_MAX_BACKENDS}. Split the group",
        )
    if not any(route and route.weight for route in routes):
        yield Violation(
            (*ROUTE, "weight"), "every running member has weight 0, so the shared paths fail. Raise one"
        )
    sleeps = any(server.sleeps for server in rendered.servers)
    if len(members) > 1 and (sleeps or not rendered.service.waits):
        yield Violation(
            (*ROUTE, "weight"),
            "is given while this member still loads, as nothing waits for it. Wait, and keep it above zero",
            uncertain=True,
        )


@check("route-timeouts", "error")
def route_timeouts(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """Timeouts on a gateway that refuses them, or none on one that then cuts streams."""
    gateway = stack.settings.gateway
    rules = [rule for route in rendered.of_kind(kinds.HTTP_ROUTE) for rule in route["spec"].get("rules", ())]
    path = _RULES if _user_rules(rendered) else ROUTE
    if gateway.refuses_timeouts and any("timeouts" in rule for rule in rules):
        yield Violation(path, f"{gateway.class_name} refuses a route with timeouts. Leave them out")
    elif "envoy" in gateway.class_name and not all("timeouts" in rule for rule in rules):
        yield Violation(
            path, "without timeouts Envoy cuts streams after 15 s. Set timeouts.request to 0s", uncertain=True
        )

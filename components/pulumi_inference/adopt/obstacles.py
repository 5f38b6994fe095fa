"""Compares what the stack describes with what runs. An adoption must change nothing that a client sees."""

from collections.abc import Iterator

from pulumi_inference.adopt.found import Found
from pulumi_inference.cluster import losses
from pulumi_inference.cluster.conditions import is_true
from pulumi_inference.cluster.rollout import Progress
from pulumi_inference.facts import kinds, labels, model_source, names, workloads
from pulumi_inference.facts.kinds import Manifest, Trait, title
from pulumi_inference.facts.untyped import dig, mapping, mappings
from pulumi_inference.impact import causes, harmless
from pulumi_inference.reading.errors import some_of
from pulumi_inference.render.model_server import ModelServer
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.spec.settings import Settings

_SCALERS = kinds.with_trait(Trait.SCALES_WORKLOAD)
_POOLS = (kinds.POOL, kinds.OLD_POOL)


def _of_parent(parent: Manifest, rendered: Rendered) -> Iterator[str]:
    if labels.is_stopped(mapping(parent, "metadata", "annotations")) or rendered.service.stopped:
        yield "the service is stopped, so it has no pod to keep. Delete it, and run pulumi up"
    generation = parent["metadata"]["generation"]
    if (dig(parent, "status", "observedGeneration") or generation) < generation:
        yield "KServe has not yet acted on the last change to the service. Wait for its rollout"
    if dig(parent, "spec", "router", "route", "group") or rendered.service.route_group:
        yield "it is in a route group, whose routes KServe would rewrite. Finish the canary first"


def _missing_and_extra(found: Found, rendered: Rendered) -> Iterator[str]:
    ours = set(map(kinds.identity, rendered.manifests))
    for running in found.of_kind(*kinds.WORKLOADS, kinds.SERVICE, kinds.HTTP_ROUTE):
        if kinds.identity(running) not in ours:
            yield f"{title(running)} runs, and the stack does not describe it"
    for workload in rendered.of_kind(*kinds.WORKLOADS):
        has_tokenizer_only = not rendered.server_of(workload) and workload["metadata"]["name"].endswith(
            names.TOKENIZER
        )
        if not (found.like(workload) or has_tokenizer_only):
            yield f"the stack describes {title(workload)}, which does not run"


def _of_rollout(running: Manifest, server: ModelServer | None) -> Iterator[str]:
    progress = Progress.of(running)
    needed = 1 if workloads.elects_a_leader(running) else progress.wanted
    # An autoscaler may ask for more than the cluster has.
    needed = server.lowest if server and server.scaling else needed
    partition = dig(running, "spec", "rolloutStrategy", "rollingUpdateConfiguration", "partition")
    if running["spec"].get("paused") or partition:
        yield f"the rollout of {title(running)} is paused. Resume it"
    elif not progress.is_complete(needed) or progress.existing > progress.wanted:
        yield f"{title(running)} is in the middle of a rollout, or not healthy: {progress}. Wait for it"


def _of_model(running: Manifest, ours: Manifest, rendered: Rendered) -> Iterator[str]:
    theirs, own = (workloads.pod_templates(workload)[0][0] for workload in (running, ours))
    uris = model_source.model_uri(theirs), model_source.model_uri(own)
    if uris[0] != uris[1]:
        change = causes.change("model.uri", *uris, harmless.as_uri)
        yield f"the stack describes another model for {title(ours)}: {change}"
    if set(model_source.adapter_uris(theirs).values()) != set(model_source.adapter_uris(own).values()):
        yield f"the stack describes other adapters for {title(ours)}"
    name = rendered.service.model_name
    if model_source.names_model(own, name) and not model_source.names_model(theirs, name):
        yield f"the stack calls the model {rendered.service.model_name}, and {title(ours)} does not"


def _of_group(running: Manifest, ours: Manifest) -> Iterator[str]:
    def shape(workload: Manifest) -> dict[str, object]:
        annotations = mapping(workload, "metadata", "annotations")
        return {
            "size": dig(workload, "spec", "leaderWorkerTemplate", "size"),
            "subGroupSize": dig(workload, "spec", "leaderWorkerTemplate", "subGroupPolicy", "subGroupSize"),
            "subdomainPolicy": dig(workload, "spec", "networkConfig", "subdomainPolicy") or "Shared",
            **{key: value for key, value in annotations.items() if key.startswith(labels.LWS_PREFIX)},
        }

    theirs, own = shape(running), shape(ours)
    for key in (key for key in theirs | own if theirs.get(key) != own.get(key)):
        yield f"the groups of {title(ours)} have {key} {theirs.get(key)}, and the stack gives {own.get(key)}"


def _bounds(scaler: Manifest) -> str:
    spec = scaler["spec"]
    lowest = spec.get("minReplicas", spec.get("minReplicaCount", int(scaler["kind"] == kinds.HPA.kind)))
    return f"from {lowest} to {spec.get('maxReplicas', spec.get('maxReplicaCount'))}"


def _of_count(running: Manifest, server: ModelServer, found: Found, rendered: Rendered) -> Iterator[str]:
    count, name = running["spec"]["replicas"], running["metadata"]["name"]
    theirs, ours = (
        next((_bounds(one) for one in scalers if one["spec"]["scaleTargetRef"]["name"] == name), None)
        for scalers in (found.of_kind(*_SCALERS), rendered.of_kind(*_SCALERS))
    )
    if theirs != ours:
        now, described = (f"scales {bounds}" if bounds else "has no autoscaler" for bounds in (theirs, ours))
        yield f"{title(running)} {now}, and in the stack it {described}"
    elif server.count_is_stated and count != server.lowest:
        yield f"{title(running)} has {count} replicas, and the stack states {server.lowest}"


def _of_service(running: Manifest, ours: Manifest) -> Iterator[str]:
    own = {port["port"]: port.get("appProtocol") for port in ours["spec"]["ports"]}
    for port in running["spec"]["ports"]:
        if port["port"] not in own:
            yield f"{title(ours)} would lose its port {port['port']}"
        elif port.get("appProtocol") != own[port["port"]]:
            yield f"{title(ours)} speaks {port.get('appProtocol')}. Make the setting tls agree with that"


def _matches(routes: list[Manifest]) -> Iterator[tuple[str, str, frozenset[str]]]:
    """Yields each match as its path's type and value, and its headers."""
    for rule in (rule for route in routes for rule in route["spec"].get("rules", ())):
        for match in rule.get("matches") or [{}]:
            headers = frozenset(f"{one['name']}: {one['value']}" for one in match.get("headers", ()))
            yield dig(match, "path", "type") or "PathPrefix", dig(match, "path", "value") or "/", headers


def _lost_paths(found: Found, rendered: Rendered) -> Iterator[str]:
    ours = list(_matches(rendered.of_kind(kinds.HTTP_ROUTE)))
    for _, path, headers in _matches(found.of_kind(kinds.HTTP_ROUTE)):
        if not any(
            own_headers <= headers
            and (own == path or (how == "PathPrefix" and f"{path}/".startswith(f"{own.rstrip('/')}/")))
            for how, own, own_headers in ours
        ):
            yield " with ".join([path, *sorted(headers)])


def _of_route(running: Manifest, ours: Manifest) -> Iterator[str]:
    theirs, own = (
        sorted(
            "/".join(
                filter(
                    None,
                    (
                        one.get("namespace", route["metadata"]["namespace"]),
                        one["name"],
                        one.get("sectionName"),
                    ),
                )
            )
            for one in route["spec"].get("parentRefs", ())
        )
        for route in (running, ours)
    )
    if theirs != own:
        yield f"{title(ours)} is on the gateway {some_of(theirs)}, and the stack names {some_of(own)}"
    if running["spec"].get("hostnames") != ours["spec"].get("hostnames"):
        yield f"{title(ours)} has other hostnames than the stack gives it"


def pool_groups(routes: list[Manifest]) -> set[str]:
    """Returns the API groups of the pools to which routes send requests."""
    rules = (rule for route in routes for rule in route["spec"].get("rules", ()))
    backends = (backend for rule in rules for backend in rule.get("backendRefs", ()))
    return {backend["group"] for backend in backends if backend.get("kind") == kinds.POOL.kind}


def _is_accepted(pool: Manifest | None) -> bool:
    parents = mappings(dig(pool, "status", "parents") or dig(pool, "status", "parent"))
    return any(is_true(parent, "Accepted") for parent in parents)


def _of_pool(ours: Manifest, found: Found) -> Iterator[str]:
    running = found.like(ours)
    for key in ("selector", "targetPorts", "targetPortNumber"):
        if running and running["spec"].get(key) != ours["spec"].get(key):
            yield f"{title(ours)} has another {key} than the stack gives it"
    accepted = next(filter(_is_accepted, found.of_kind(*_POOLS)), None)
    if accepted and not _is_accepted(running):
        yield f"the gateway accepts only the pool in {kinds.kind_of(accepted).group}. Set poolGroup to that"


def _of_child(ours: Manifest, found: Found, rendered: Rendered) -> Iterator[str]:
    kind, running, server = kinds.kind_of(ours), found.like(ours), rendered.server_of(ours)
    if kind in _POOLS:
        yield from _of_pool(ours, found)
    if kind is kinds.CERTIFICATE and found.of_kind(kinds.SECRET):
        yield "cert-manager would replace the certificate of the running pods. Set tls.issuerRef afterwards"
    if not running:
        return
    if kind in kinds.WORKLOADS:
        yield from _of_rollout(running, server)
    if server:
        yield from _of_model(running, ours, rendered)
        yield from _of_count(running, server, found, rendered)
    compare = {kinds.LWS: _of_group, kinds.SERVICE: _of_service, kinds.HTTP_ROUTE: _of_route}.get(kind)
    if compare:
        yield from compare(running, ours)


def obstacles(found: Found, parent: Manifest, rendered: Rendered, settings: Settings) -> Iterator[str]:
    """Yields each reason not to adopt a service of KServe's."""
    yield from _of_parent(parent, rendered)
    if rendered.service.stopped:
        return
    yield from _missing_and_extra(found, rendered)
    if losses.may_lose_variants(rendered, settings):
        yield from map(losses.variant_would_go, found.of_kind(kinds.VARIANT_AUTOSCALING))
    for ours in rendered.manifests:
        yield from _of_child(ours, found, rendered)
    if rendered.of_kind(kinds.HTTP_ROUTE) and (lost := list(_lost_paths(found, rendered))):
        yield f"the route would lose {len(lost)} of its matches, such as {lost[0]}"

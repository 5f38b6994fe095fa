"""`spec.router`."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field

from pulumi_inference.reading.errors import FieldError
from pulumi_inference.spec.base import (
    Annotations,
    DnsLabel,
    Labels,
    Model,
    ObjectName,
    PodSpec,
    Positive,
    Reference,
    Shape,
)

ROUTER = ("spec", "router")
ROUTE = (*ROUTER, "route")
SCHEDULER = (*ROUTER, "scheduler")
MAX_RULES, MAX_MATCHES_PER_RULE, MAX_MATCHES = 16, 64, 128


class Http(Model):
    """The HTTPRoutes of a service."""

    refs: list[Reference] = []
    """HTTPRoutes of your own. None is created then."""
    spec: Annotated[dict[str, Any], Shape("HTTPRouteSpec")] | None = None
    """An HTTPRoute spec, merged over the default one. `rules` replaces all default rules."""


class Route(Model):
    """How requests get from the gateway to the service."""

    http: Http | None = None
    """Changes or replaces the default HTTPRoute."""
    group: DnsLabel | None = None
    """Services of one stack and namespace with the same group split their shared paths by weight."""
    weight: Annotated[int, Field(ge=0, le=1_000_000)] | None = None
    """This service's share within its group."""


class GatewayReference(Reference):
    """Names a Gateway."""

    namespace: DnsLabel | None = None
    """Default: the service's namespace."""
    section_name: ObjectName | None = None
    """One listener of the Gateway. Default: all."""


class Gateway(Model):
    """The Gateways of a service."""

    refs: list[GatewayReference] = []
    """The Gateways that the route attaches to. Default: the one in the settings."""


class Ingress(Model):
    """KServe's section for Ingresses."""

    refs: list[GatewayReference] = []
    """Has no effect, in KServe or here."""


class ConfigReference(Reference):
    """Names one key of a ConfigMap."""

    key: str = ""
    """The key that holds the config. Default: epp."""
    optional: bool | None = None
    """Has no effect: a missing config is always an error."""


class PickerConfig(Model):
    """Where the picker's config comes from."""

    inline: dict[str, Any] | None = None
    """An EndpointPickerConfig, as a mapping."""
    ref: ConfigReference | None = None
    """A ConfigMap that holds an EndpointPickerConfig."""


class Pool(Model):
    """The InferencePool: the pods among which the picker chooses."""

    ref: Reference | None = None
    """An InferencePool of your own. No picker and no pool are created then."""
    spec: Annotated[dict[str, Any], Shape("InferencePoolSpec")] | None = None
    """An InferencePool spec, merged over the default one."""


class Tokenizer(Model):
    """The server that turns prompts into tokens for the picker."""

    template: PodSpec | None = None
    """A pod spec, merged over the tokenizer server's default one."""


class Scheduler(Model):
    """The endpoint picker, which chooses a pod for each request."""

    replicas: Positive | None = None
    """How many pickers run. Default: the live count, or 2 where requests need one."""
    labels: Labels = {}
    """Labels for the picker's Deployment and pods."""
    annotations: Annotations = {}
    """Annotations for the picker's pods."""
    template: PodSpec | None = None
    """A pod spec, merged over the picker's default one."""
    config: PickerConfig | None = None
    """The picker's config. Default: one that suits the service."""
    pool: Pool | None = None
    """Changes or replaces the default InferencePool."""
    tokenizer: Tokenizer | None = None
    """Runs the tokenizer as a Deployment of its own, for plugins that need one."""


class Router(Model):
    """All that lies between the gateway and the pods."""

    route: Route | None = None
    """Creates an HTTPRoute; `{}` is enough."""
    gateway: Gateway | None = None
    """The Gateways of the route. None is ever created."""
    ingress: Ingress | None = None
    """Has no effect, in KServe or here."""
    scheduler: Scheduler | None = None
    """Creates an endpoint picker and an InferencePool; `{}` is enough."""

    @property
    def pool_ref(self) -> Reference | None:
        return self.scheduler.pool.ref if self.scheduler and self.scheduler.pool else None

    @property
    def picker(self) -> Scheduler | None:
        """The scheduler, where we are the ones to run it."""
        return None if self.pool_ref else self.scheduler

    @property
    def managed_route(self) -> Route | None:
        return None if self.route and self.route.http and self.route.http.refs else self.route


def router_rules(router: Router) -> Iterator[FieldError]:
    if route := router.route:
        yield from _http_rules(route.http or Http(), router.gateway)
        if (route.group is None) != (route.weight is None):
            missing = "group" if route.group is None else "weight"
            yield FieldError((*ROUTE, missing), "is required: group and weight go together")
        if (route.group or route.weight is not None) and router.ingress:
            yield FieldError((*ROUTE, "group"), "cannot be used with ingress")
        if route.group and not router.managed_route:
            yield FieldError(
                (*ROUTE, "group"), "cannot be used with http.refs, as we would not own the route"
            )
    if router.scheduler and (config := router.scheduler.config):
        if (config.inline is None) == (config.ref is None):
            yield FieldError((*SCHEDULER, "config"), "set exactly one of inline and ref")
        if config.inline == {}:
            yield FieldError((*SCHEDULER, "config", "inline"), "must not be empty")


def _http_rules(http: Http, gateway: Gateway | None) -> Iterator[FieldError]:
    path, spec = (*ROUTE, "http"), http.spec or {}
    if http.refs and http.spec is not None:
        yield FieldError(path, "set refs or spec, not both")
    if http.refs and gateway and not gateway.refs:
        message = "routes of your own name their Gateway; remove `gateway` or give it refs"
        yield FieldError((*path, "refs"), message, (*ROUTER, "gateway"))
    if gateway and gateway.refs and spec.get("parentRefs"):
        parents = {
            (parent["name"], parent.get("namespace"), parent.get("sectionName"))
            for parent in spec["parentRefs"]
        }
        if parents != {(ref.name, ref.namespace, ref.section_name) for ref in gateway.refs}:
            yield FieldError((*path, "spec"), "parentRefs and gateway.refs name different Gateways")
    matches = [len(rule.get("matches", ())) for rule in spec.get("rules", ())]
    if (
        len(matches) > MAX_RULES
        or sum(matches) > MAX_MATCHES
        or max(matches, default=0) > MAX_MATCHES_PER_RULE
    ):
        limits = f"{MAX_RULES} rules, {MAX_MATCHES_PER_RULE} matches in a rule and {MAX_MATCHES} in all"
        yield FieldError((*path, "spec", "rules"), f"an HTTPRoute holds at most {limits}")

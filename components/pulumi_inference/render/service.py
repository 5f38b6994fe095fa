"""All children of a service."""

from collections.abc import Sequence

from pulumi_inference.facts.names import published_name
from pulumi_inference.loading.services import KServeService, Loaded, MotorService, RouteGroup, Service
from pulumi_inference.render.autoscaler.scaler import add_autoscaler
from pulumi_inference.render.certificate import add_certificate
from pulumi_inference.render.common_labels import add_common_labels
from pulumi_inference.render.context import Context, KServeContext
from pulumi_inference.render.monitoring.alerts import add_alerts
from pulumi_inference.render.pods import cache, devices
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.render.router.picker import add_picker
from pulumi_inference.render.router.route import add_routes
from pulumi_inference.render.unused import unused_fields
from pulumi_inference.render.workload.workload import add_workload, add_workload_service
from pulumi_inference.spec.service import Document
from pulumi_inference.spec.settings import Settings


def _add_children(ctx: KServeContext, members: Sequence[Document]) -> None:
    spec = ctx.document.spec
    devices.add_claim_template(ctx)
    for slot, workload in spec.slots:
        add_workload(ctx, slot, workload)
    add_workload_service(ctx)
    if spec.router and spec.router.picker:
        add_picker(ctx, spec.router.picker)
    if spec.router and spec.router.managed_route:
        add_routes(ctx, spec.router, spec.router.managed_route, members)
    for (slot, workload), server in zip(spec.slots, ctx.rendered.servers, strict=True):
        if workload.scaling:
            add_autoscaler(ctx, slot, server, workload.scaling)
    add_certificate(ctx)
    if ctx.settings.prometheus.alerts:
        add_alerts(ctx)
    served = ctx.engine.served_names(ctx.document)
    ctx.rendered.model_names = [*served, *(published_name(ctx.namespace, name) for name in served)]


def render_service(service: Service, settings: Settings, members: Sequence[Document] = ()) -> Rendered:
    """Renders one service. `members` are the services that share its routes, itself among them."""
    ctx = (
        KServeContext(service, settings) if isinstance(service, KServeService) else Context(service, settings)
    )
    if service.stopped:
        return ctx.rendered
    if settings.storage.cache and isinstance(ctx, KServeContext):
        cache.add_download(ctx, settings.storage.cache)
    if isinstance(service, MotorService):
        # Here, so that a check without Ascend does not wait for this import.
        from pulumi_inference.ascend.render.infer_service_set import add_set

        add_set(ctx, service.motor)
    elif isinstance(ctx, KServeContext):
        _add_children(ctx, members)
    if settings.common_labels:
        add_common_labels(ctx.rendered, settings.common_labels)
    if isinstance(service, KServeService):
        ctx.rendered.notes += unused_fields(service.document, ctx.rendered)
    return ctx.rendered


def _prefer_uncontested_paths(services: list[Rendered]) -> None:
    """Of services that claim one path and share no route group, only the oldest gets its requests."""
    claimants: dict[str, set[object]] = {}
    for rendered in services:
        for path in rendered.client_paths:
            claimants.setdefault(path, set()).add(rendered.service.route_group or rendered.service.key)
    for rendered in services:
        rendered.client_paths.sort(key=lambda path: len(claimants[path]) > 1)


def render_all(loaded: Loaded) -> list[Rendered]:
    """Renders the services of a stack, in their order."""
    members: dict[RouteGroup | None, list[Document]] = {None: []}
    for service in sorted(loaded.services, key=lambda service: service.name):
        if isinstance(service, KServeService) and service.route_group:
            members.setdefault(service.route_group, []).append(service.document)
    services = [
        render_service(service, loaded.settings, members[service.route_group]) for service in loaded.services
    ]
    _prefer_uncontested_paths(services)
    cache.share_downloads(services)
    return services

"""All children of a service."""

from collections.abc import Sequence

from pulumi_inference.render import devices
from pulumi_inference.render.ascend.infer_service_set import add_set
from pulumi_inference.render.autoscaler import add_autoscaler
from pulumi_inference.render.certificate import add_certificate
from pulumi_inference.render.context import Context
from pulumi_inference.render.engine_flags import published_name
from pulumi_inference.render.picker import add_picker
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.render.route import add_routes, route_of
from pulumi_inference.render.unused import unused_fields
from pulumi_inference.render.workload import add_workload, add_workload_service
from pulumi_inference.spec.loaded import Loaded, Service
from pulumi_inference.spec.service import Document
from pulumi_inference.spec.settings import Settings


def _add_children(ctx: Context, members: Sequence[Document]) -> None:
    spec = ctx.document.spec
    devices.add_claim_template(ctx)
    for side, workload in spec.sides:
        add_workload(ctx, side, workload)
    add_workload_service(ctx)
    if spec.router and spec.router.picker:
        add_picker(ctx, spec.router.picker)
    if spec.router and spec.router.managed_route:
        add_routes(ctx, spec.router, spec.router.managed_route, members)
    for rendered in ctx.rendered.workloads:
        if rendered.spec.scaling:
            add_autoscaler(ctx, rendered, rendered.spec.scaling)
    add_certificate(ctx)
    served = ctx.document.served_names
    ctx.rendered.model_names = [*served, *(published_name(ctx.namespace, name) for name in served)]


def render_service(service: Service, settings: Settings, members: Sequence[Document] = ()) -> Rendered:
    """`members` are the services that share this one's routes, itself among them."""
    ctx = Context(service, settings)
    if service.stopped:
        return ctx.rendered
    if service.motor:
        add_set(ctx, service.motor)
    else:
        _add_children(ctx, members)
    if service.document:
        ctx.rendered.notes += unused_fields(service.document, ctx.rendered)
    return ctx.rendered


def group_of(service: Service) -> tuple[str, ...] | None:
    """Services split traffic where namespace, group and served names are all the same."""
    route = route_of(service.document) if service.document else None
    if not (service.document and route and route.group):
        return None
    return service.namespace, route.group, *service.document.served_names


def render_all(loaded: Loaded) -> list[Rendered]:
    groups: dict[tuple[str, ...] | None, list[Document]] = {None: []}
    for service in sorted(loaded.services, key=lambda service: service.name):
        if service.document and (group := group_of(service)):
            groups.setdefault(group, []).append(service.document)
    return [
        render_service(service, loaded.settings, groups[group_of(service)]) for service in loaded.services
    ]

"""The Services of Motor's roles, and our stable Services, whose addresses outlast a set's revisions."""

from typing import Any

from pulumi_inference.ascend import motor
from pulumi_inference.ascend.loading.motor_set import MotorSet
from pulumi_inference.ascend.motor import POOL_SERVICE, STORE_SERVICE
from pulumi_inference.ascend.spec.sections import KvPool
from pulumi_inference.ascend.spec.user_config import exposure
from pulumi_inference.facts import kinds, labels
from pulumi_inference.facts.untyped import dig
from pulumi_inference.render.context import Context, drop_empty
from pulumi_inference.render.rendered import SET

CONDUCTOR_SERVICE = "kv-conductor"


def container_name(motor_set: MotorSet, role: str) -> str:
    return motor_set.name if role in motor.ENGINES else f"mindie-motor-{role}"


def app_label(motor_set: MotorSet, role: str) -> str:
    if role in motor.ENGINES:
        return motor_set.object_name
    return container_name(motor_set, role) + motor_set.revision_suffix


def own_host(ctx: Context, motor_set: MotorSet, service: str) -> str:
    """Returns the address that leads to this very set."""
    return ctx.host(motor.service_name(service, motor_set.object_name))


def stable_host(ctx: Context, motor_set: MotorSet, service: str) -> str:
    """Returns the address that leads to whichever revision serves."""
    return ctx.host(motor.service_name(service, motor_set.name))


def pool_of(motor_set: MotorSet) -> KvPool:
    return motor_set.config.kv_store or motor_set.config.kv_cache_pool_config or KvPool()


def target_port(motor_set: MotorSet, service: str) -> int:
    configured = dict.fromkeys((POOL_SERVICE, STORE_SERVICE), pool_of(motor_set).port)
    configured[CONDUCTOR_SERVICE] = motor_set.config.kv_conductor_config.http_server_port
    known = motor.SERVICES[service]
    moved = dig(motor_set.raw_config, motor.section_of(known.role), "api_config", known.port_key)
    return configured.get(service) or (moved if type(moved) is int and 0 < moved < 65536 else known.port)


def service_port(motor_set: MotorSet, service: str) -> int:
    options = motor_set.config.pulumi_inference.services.get(service)
    return (options and options.port) or target_port(motor_set, service)


def _further_ports(motor_set: MotorSet, service: str) -> dict[str, int]:
    if service == STORE_SERVICE and (store := motor_set.config.kv_store):
        return {"config-store": store.config_store_port, "metrics": store.metrics_port}
    return {"metrics": motor.KV_POOL_METRICS_PORT} if service == POOL_SERVICE else {}


def _spec(
    motor_set: MotorSet, service: str, kind: str, port: int, node_port: int | None = None
) -> dict[str, Any]:
    numbers = {"port": port, "targetPort": target_port(motor_set, service), "nodePort": node_port}
    ports = [drop_empty({"protocol": "TCP", **numbers})]
    if further := _further_ports(motor_set, service):
        ports = [
            {"name": "business", **ports[0]},
            *(
                {"name": name, "protocol": "TCP", "port": one, "targetPort": one}
                for name, one in further.items()
            ),
        ]
    selector = {"app": app_label(motor_set, motor.SERVICES[service].role)}
    return {"type": kind, "selector": selector, "sessionAffinity": "None", "ports": ports}


def services_of(motor_set: MotorSet, role: str) -> list[dict[str, Any]]:
    """Returns the Services that the operator is to make for a role."""
    services = []
    for name in (name for name, service in motor.SERVICES.items() if service.role == role):
        kind, node_port = exposure(motor_set.config, name)
        if motor_set.has_fixed_name:
            spec = _spec(motor_set, name, kind, service_port(motor_set, name), node_port)
        else:
            spec = _spec(motor_set, name, "ClusterIP", target_port(motor_set, name))
        services.append({"name": name, "spec": spec})
    return services


def add_stable_services(ctx: Context, motor_set: MotorSet) -> None:
    """Adds a Service for each address that is used from outside a set, under Motor's name for it.

    A NodePort has a Service of its own, named after the port. So it stays when the set is renamed.
    """
    config, own_labels = motor_set.config, {labels.SERVICE: motor_set.name}
    for service, known in motor.SERVICES.items():
        is_stated = service in config.pulumi_inference.services and known.role in config.roles
        if not (known.node_port or is_stated or service == motor.CONTROLLER_SERVICE):
            continue
        kind, node_port = exposure(config, service)
        name, port = motor.service_name(service, motor_set.name), service_port(motor_set, service)
        spec = _spec(motor_set, service, "ClusterIP" if kind == "NodePort" else kind, port)
        ctx.add(SET, kinds.SERVICE, f"-{name}", own_labels, {"spec": spec}, name=name)
        if node_port:
            ctx.add(
                SET,
                kinds.SERVICE,
                f"node-port-{node_port}",
                own_labels,
                {"spec": _spec(motor_set, service, "NodePort", port, node_port)},
                name=f"mindie-motor-node-port-{node_port}",
                annotations={labels.NODE_PORT_OF: name},
                is_shared=True,
            )

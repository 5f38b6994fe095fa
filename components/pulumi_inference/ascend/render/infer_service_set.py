"""The InferServiceSet, its ConfigMap and the controller's rights."""

from pulumi_inference.ascend import motor
from pulumi_inference.ascend.loading.motor_set import MotorSet
from pulumi_inference.ascend.motor import ACCOUNT, OPTIONS
from pulumi_inference.ascend.render import addresses, config_map, volumes
from pulumi_inference.ascend.render.boot_state import NO_REVISION, boot_digest, boot_state, revision_of
from pulumi_inference.ascend.render.model_server import model_server
from pulumi_inference.ascend.render.role_pods import pod_template
from pulumi_inference.ascend.spec.user_config import EngineRole, has_kv_pool
from pulumi_inference.facts import kinds, labels
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.render import rbac
from pulumi_inference.render.context import Context, drop_empty
from pulumi_inference.render.pod import RolePod
from pulumi_inference.render.pod_inputs import pod_inputs
from pulumi_inference.render.rendered import SET, RenderedSet


def _scaling_policy(ctx: Context, motor_set: MotorSet, engine: EngineRole) -> Manifest | None:
    options = motor_set.config.pulumi_inference.roles.get(engine.role)
    if options and options.scaling_policy:
        return options.scaling_policy.dump_fields("type", "spec")
    if not (scaling := motor_set.config.scaling_policy.get(engine.role)):
        return None
    scope = {
        "kubernetes_namespace": ctx.namespace,
        "infer_huawei_com_inferservice_name": f"{motor_set.object_name}-0",
    }
    metric = {
        "name": scaling.metric or motor.SCALING_METRICS[engine.role],
        "selector": {"matchLabels": scope},
    }
    key = "value" if scaling.target_type == "Value" else "averageValue"
    target = {"type": scaling.target_type, key: str(scaling.target)}
    spec = {
        "minReplicas": scaling.min_replicas,
        "maxReplicas": scaling.max_replicas or engine.instances,
        "metrics": [{"type": "External", "external": {"metric": metric, "target": target}}],
    }
    return {"type": "HPA", "spec": spec}


def _runs(motor_set: MotorSet, role: str) -> bool:
    """Tells whether a role without NPUs has its one instance."""
    config = motor_set.config
    if role in (motor.KV_POOL, motor.KV_STORE):
        is_elsewhere = config.kv_store and config.kv_store.master_server_address
        return has_kv_pool(config, motor_set.raw_config) and not is_elsewhere
    return role in motor.CONTROL_ROLES or config.kv_conductor_config.http_server_port > 0


def _role(ctx: Context, motor_set: MotorSet, name: str) -> Manifest:
    config, app = motor_set.config, addresses.app_label(motor_set, name)
    engine = next((engine for engine in config.engines if engine.role == name), None)
    if engine:
        pods, role_labels = engine.pods, {f"{motor.OPERATOR_PREFIX}gang-schedule": "true"}
    else:
        pods = 2 if name in motor.CONTROL_ROLES and config.has_standby(name) else 1
        role_labels = {"app": app} if name == "controller" else {}
    spec = {
        "replicas": pods,
        "podManagementPolicy": "Parallel" if engine else None,
        "selector": {"matchLabels": {"app": app}},
        "template": pod_template(ctx, motor_set, name, engine),
    }
    return drop_empty(
        {
            "name": name,
            "replicas": engine.instances if engine else int(_runs(motor_set, name)),
            "scalingPolicy": _scaling_policy(ctx, motor_set, engine) if engine and engine.instances else None,
            "services": addresses.services_of(motor_set, name),
            "workload": {"apiVersion": "apps/v1", "kind": "StatefulSet" if engine else "Deployment"},
            "metadata": drop_empty({"labels": role_labels}),
            "spec": drop_empty(spec),
        }
    )


def _roles(ctx: Context, motor_set: MotorSet) -> list[Manifest]:
    return [_role(ctx, motor_set, name) for name in motor_set.config.roles]


def _add_rights(ctx: Context, motor_set: MotorSet) -> None:
    ending = motor_set.suffix
    suffix, account = f"-controller{ending}", ACCOUNT + ending
    cluster_role = motor.cluster_role_name(ctx.namespace, ending)
    rules = [rbac.rule([""], [resource]) for resource in ("configmaps", "nodes", "pods")]
    binding = rbac.binding(ctx, kinds.CLUSTER_ROLE, cluster_role, account)
    ctx.add(SET, kinds.SERVICE_ACCOUNT, suffix, {}, {}, name=account)
    ctx.add(SET, kinds.CLUSTER_ROLE, suffix, {}, {"rules": rules}, name=cluster_role)
    ctx.add(
        SET, kinds.CLUSTER_ROLE_BINDING, suffix, {}, binding, name=motor.binding_name(ctx.namespace, ending)
    )


def _add_config_and_set(ctx: Context, motor_set: MotorSet, roles: list[Manifest], state: str) -> None:
    # With the revision in its logical name, a new set is created beside the old one, which goes last.
    has_revisions = not motor_set.has_fixed_name
    suffix = f"-{motor_set.object_name}" if has_revisions else ""
    own_labels = {labels.SERVICE: motor_set.name} if has_revisions else {}
    ctx.add(
        SET,
        kinds.CONFIG_MAP,
        f"-config{suffix}",
        own_labels,
        {"data": config_map.config_map_data(motor_set)},
        name=motor_set.config_map_name,
        is_of_revision=has_revisions,
    )
    annotations = {
        labels.BOOT_DIGEST: boot_digest(state),
        labels.ROLLOUT: str(motor_set.strategy) if has_revisions else "",
        labels.KEEPS_PODS: "" if has_revisions or motor_set.is_adopted else "true",
    }
    ctx.add(
        SET,
        kinds.INFER_SERVICE_SET,
        suffix,
        own_labels,
        # Addresses and selectors are fixed to the first InferService, so there can be only one.
        {"spec": {"replicas": 1, "template": {"roles": roles}}},
        name=motor_set.object_name,
        annotations=drop_empty(annotations),
        is_of_revision=has_revisions,
    )


def _describe(ctx: Context, motor_set: MotorSet, roles: list[Manifest]) -> None:
    rendered, by_name = ctx.rendered, {role["name"]: role for role in roles}
    running = [engine for engine in motor_set.config.engines if engine.instances]
    rendered.servers = [model_server(motor_set, engine, by_name[engine.role]) for engine in running]
    rendered.other_pods = [
        RolePod(
            template=role["spec"]["template"], path=motor_set.origin((OPTIONS, "roles", name)), user_spec={}
        )
        for name, role in by_name.items()
        if role["replicas"] and name not in motor.ENGINES
    ]
    host = addresses.stable_host(ctx, motor_set, motor.INFER_SERVICE)
    rendered.endpoint = f"http://{host}:{addresses.service_port(motor_set, motor.INFER_SERVICE)}"
    rendered.model_names = [config_map.model_name(motor_set)]


def add_set(ctx: Context, motor_set: MotorSet) -> None:
    motor_set = motor_set._replace(revision=NO_REVISION)
    roles = _roles(ctx, motor_set)
    if motor_set.has_fixed_name:
        # Its pods are not those that we render, so only a change by the user may count as one.
        state = pod_inputs(ctx.rendered.service, ctx.settings)
    else:
        state = boot_state(motor_set, roles, ctx.settings.common_labels)
        motor_set = motor_set._replace(revision=revision_of(state))
        roles = _roles(ctx, motor_set)
    _add_rights(ctx, motor_set)
    volumes.add_claims(ctx, motor_set)
    _add_config_and_set(ctx, motor_set, roles, state)
    if not motor_set.has_fixed_name:
        addresses.add_stable_services(ctx, motor_set)
    _describe(ctx, motor_set, roles)
    # A standby is never ready, and so neither is its set.
    has_standby = any(map(motor_set.config.has_standby, motor.CONTROL_ROLES))
    ctx.rendered.ascend = RenderedSet(
        motor_set.name, motor_set.strategy, motor_set.has_fixed_name, state, can_become_ready=not has_standby
    )

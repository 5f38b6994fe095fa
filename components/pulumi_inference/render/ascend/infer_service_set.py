"""The InferServiceSet, its ConfigMap and the controller's rights."""

import hashlib
import json
import re

from pulumi_inference.facts import kinds, labels, motor
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.motor import ACCOUNT, CONFIG_MAP, OPTIONS
from pulumi_inference.loading.services import MotorSet
from pulumi_inference.render import rbac
from pulumi_inference.render.ascend import addresses, config_map
from pulumi_inference.render.ascend.model_server import model_server
from pulumi_inference.render.ascend.role_pods import pod_template
from pulumi_inference.render.context import Context, drop_empty
from pulumi_inference.render.pod import RolePod
from pulumi_inference.render.rendered import SET
from pulumi_inference.spec.ascend.user_config import has_kv_pool


def boot_digest(state: str) -> str:
    return hashlib.sha256(state.encode()).hexdigest()[:16]


def _role(ctx: Context, motor_set: MotorSet, name: str) -> Manifest:
    config, app = motor_set.config, addresses.app_label(motor_set, name)
    engine = next((engine for engine in config.engines if engine.role == name), None)
    optional = {
        "kv-pool": has_kv_pool(config, motor_set.raw_config),
        "kv-conductor": config.kv_conductor_config.http_server_port > 0,
    }
    if engine:
        pods, role_labels = engine.pods, {"infer.huawei.com/gang-schedule": "true"}
    else:
        pods = 2 if name in motor.CONTROL_ROLES and config.has_standby(name) else 1
        role_labels = {"app": app} if name == "controller" else {}
    options = config.pulumi_inference.roles.get(name)
    policy = options.scaling_policy if options and engine and engine.instances else None
    spec = {
        "replicas": pods,
        "podManagementPolicy": "Parallel" if engine else None,
        "selector": {"matchLabels": {"app": app}},
        "template": pod_template(ctx, motor_set, name, engine),
    }
    return drop_empty(
        {
            "name": name,
            "replicas": engine.instances if engine else int(optional.get(name, True)),
            "scalingPolicy": policy and policy.dump_fields("type", "spec"),
            "services": addresses.services_of(motor_set, name),
            "workload": {"apiVersion": "apps/v1", "kind": "StatefulSet" if engine else "Deployment"},
            "metadata": drop_empty({"labels": role_labels}),
            "spec": drop_empty(spec),
        }
    )


def _boot_state(motor_set: MotorSet, data: dict[str, str]) -> str:
    """Returns what pods read from the ConfigMap only at their start."""
    config = config_map.without_live_keys(config_map.config_for_pods(motor_set))
    # This variable repeats north_config.name, which Motor takes up while it runs.
    hooks = re.sub(r'(?m)^  export NORTH_PLATFORM=".*\n', "", data[config_map.HOOKS_KEY])
    return json.dumps([config, hooks, motor_set.scripts], sort_keys=True)


def add_set(ctx: Context, motor_set: MotorSet) -> None:
    cluster_role = motor.cluster_role_name(ctx.namespace)
    rules = [rbac.rule([""], [resource]) for resource in ("configmaps", "nodes", "pods")]
    binding = rbac.binding(ctx, kinds.CLUSTER_ROLE, cluster_role, ACCOUNT)
    data = config_map.config_map_data(motor_set)
    ctx.add(SET, kinds.SERVICE_ACCOUNT, "-controller", {}, {}, name=ACCOUNT)
    ctx.add(SET, kinds.CLUSTER_ROLE, "-controller", {}, {"rules": rules}, name=cluster_role)
    ctx.add(
        SET,
        kinds.CLUSTER_ROLE_BINDING,
        "-controller",
        {},
        binding,
        name=motor.binding_name(ctx.namespace),
    )
    ctx.add(SET, kinds.CONFIG_MAP, "-config", {}, {"data": data}, name=CONFIG_MAP)
    rendered = ctx.rendered
    rendered.boot_state = _boot_state(motor_set, data)
    roles = {name: _role(ctx, motor_set, name) for name in motor.ROLES}
    running = [engine for engine in motor_set.config.engines if engine.instances]
    rendered.servers = [model_server(motor_set, engine, roles[engine.role]) for engine in running]
    rendered.other_pods = [
        RolePod(
            template=role["spec"]["template"], path=motor_set.origin((OPTIONS, "roles", name)), user_spec={}
        )
        for name, role in roles.items()
        if role["replicas"] and name not in motor.ENGINES
    ]
    rendered.has_coordinator = True
    # A standby is never ready, and so neither is its set.
    rendered.can_become_ready = not any(map(motor_set.config.has_standby, motor.CONTROL_ROLES))
    # Addresses and selectors are fixed to the first InferService, so there can be only one.
    spec = {"replicas": 1, "template": {"roles": list(roles.values())}}
    annotations = {labels.BOOT_DIGEST: boot_digest(rendered.boot_state)}
    ctx.add(
        SET, kinds.INFER_SERVICE_SET, "", {}, {"spec": spec}, name=motor_set.name, annotations=annotations
    )
    host, port = (
        addresses.host(ctx, motor_set, motor.INFER_SERVICE),
        addresses.service_port(motor_set, motor.INFER_SERVICE),
    )
    rendered.endpoint, rendered.model_names = f"http://{host}:{port}", [config_map.model_name(motor_set)]

"""The pod template of each of Motor's roles."""

from pulumi_inference.ascend import motor
from pulumi_inference.ascend.loading.motor_set import MotorSet
from pulumi_inference.ascend.motor import ACCOUNT, CONTROL_ROLES
from pulumi_inference.ascend.render.addresses import app_label, container_name, target_port
from pulumi_inference.ascend.render.role_variables import CONFIG_MAP_PATH, variables_of
from pulumi_inference.ascend.render.volumes import mount_all
from pulumi_inference.ascend.spec.options import RoleOptions
from pulumi_inference.ascend.spec.user_config import EngineRole
from pulumi_inference.facts import labels
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.reading.merge import merge
from pulumi_inference.render.context import Context, KServeContext, drop_empty
from pulumi_inference.render.pods import parts
from pulumi_inference.render.pods.parts import Fields
from pulumi_inference.render.pods.storage import attach_weights

_DRAIN_SECONDS, _SECONDS_TO_STOP = 120, 30
_ACCELERATOR_TYPE = "accelerator-type"


def _script(line: str) -> Fields:
    return {"exec": {"command": ["bash", "-c", f"$CONFIGMAP_PATH/{line}"]}}


def _drain(motor_set: MotorSet, pod: Fields, *arguments: int) -> None:
    stated = motor_set.config.pulumi_inference.drain_seconds
    seconds = _DRAIN_SECONDS if stated is None else stated
    line = " ".join(map(str, ("drain.sh", seconds, *arguments)))
    pod["containers"][0]["lifecycle"] = {"preStop": _script(line)}
    pod["terminationGracePeriodSeconds"] = seconds + _SECONDS_TO_STOP


def _shape_service_role(motor_set: MotorSet, role: str, pod: Fields) -> Manifest:
    """Completes the pod spec of a role without NPUs, and returns the template's metadata."""
    container = pod["containers"][0]
    container["securityContext"]["capabilities"] = {"drop": ["ALL"]}
    is_coordinator = role == "coordinator"
    container["resources"] = (
        parts.resources(("16", "4Gi"), ("64", "128Gi"))
        if is_coordinator
        else parts.resources(("4", "2Gi"), ("8", "4Gi"))
    )
    if role in CONTROL_ROLES:
        limits = {"timeoutSeconds": 30, **({"failureThreshold": 5} if is_coordinator else {})}
        for kind, times in (
            ("startup", {"failureThreshold": 100}),
            ("readiness", limits),
            ("liveness", limits),
        ):
            container[f"{kind}Probe"] = {**_script(f"probe.sh {kind}"), "periodSeconds": 10, **times}
        pod["tolerations"] = [
            {
                "key": f"node.kubernetes.io/{state}",
                "operator": "Exists",
                "effect": "NoExecute",
                "tolerationSeconds": 30,
            }
            for state in ("not-ready", "unreachable")
        ]
    if is_coordinator:
        _drain(motor_set, pod, target_port(motor_set, motor.INFER_SERVICE))
    if role == "controller":
        del pod["automountServiceAccountToken"]
        pod["serviceAccountName"] = ACCOUNT + motor_set.suffix
    app = app_label(motor_set, role)
    return {"labels": {"app": app} | ({} if is_coordinator else {"deploy-name": app})}


def _engines_selector(motor_set: MotorSet, role: str) -> dict[str, str]:
    deploy, hardware = motor_set.config.motor_deploy_config, motor_set.config.hardware
    selector = {"accelerator": hardware.accelerator}
    # From MindCluster 26.1, the device plugin does not set this label on A2 and A3.
    if hardware.family == "A5":
        selector[_ACCELERATOR_TYPE] = hardware.accelerator_type
    if deploy.enable_pd_heterogeneous and role in ("prefill", "decode"):
        selector[deploy.pd_heterogeneous_label_key] = getattr(deploy, f"pd_heterogeneous_{role}_label_value")
    return selector


def _shape_engine_role(ctx: Context, motor_set: MotorSet, engine: EngineRole, pod: Fields) -> Manifest:
    """Completes the pod spec of an engine role, and returns the template's metadata."""
    hardware = motor_set.config.hardware
    container, npus = pod["containers"][0], {hardware.resource: engine.npus}
    _drain(motor_set, pod)
    amounts = parts.resources(("16", "64Gi"), None)
    container["resources"] = {key: amounts.get(key, {}) | npus for key in ("requests", "limits")}
    pod["schedulerName"] = "volcano"
    pod["nodeSelector"] = _engines_selector(motor_set, engine.role)
    container["readinessProbe"] = {**_script("ready.sh"), "periodSeconds": 10, "timeoutSeconds": 30}
    if hardware.uses_host_network:
        pod |= {"hostNetwork": True, "dnsPolicy": "ClusterFirstWithHostNet"}
    ascend = ctx.document.spec.ascend if isinstance(ctx, KServeContext) else None
    if ascend:
        pod |= drop_empty({"serviceAccountName": ascend.service_account_name})
        if not ascend.model_path and isinstance(ctx, KServeContext):
            attach_weights(ctx, pod, container, {}, ascend.service_account_name or "default")
    pod_labels = {"fault-scheduling": "grace", "fault-retry-times": "10000", "app": motor_set.object_name}
    annotations = {
        "sp-block": "" if hardware.family == "A2" else str(engine.pods * engine.npus),
        "huawei.com/schedule_policy": hardware.schedule_policy,
    }
    pod_labels |= {} if hardware.family == "A5" else {"ring-controller.atlas": "ascend-910b"}
    return drop_empty({"labels": pod_labels, "annotations": drop_empty(annotations)})


def _place(pod: Fields, motors_selector: dict[str, str], own: RoleOptions) -> None:
    """Applies the node selector of Motor's config, and then the role's own options."""
    selector = pod.get("nodeSelector", {})
    if own.node_selector is not None:
        selector.pop(_ACCELERATOR_TYPE, None)
    pod["nodeSelector"] = drop_empty(selector | motors_selector | (own.node_selector or {}))
    stated = {toleration.get("key") for toleration in own.tolerations}
    pod["tolerations"] = [
        *(one for one in pod.get("tolerations", ()) if one["key"] not in stated),
        *own.tolerations,
    ]


def pod_template(ctx: Context, motor_set: MotorSet, role: str, engine: EngineRole | None) -> Manifest:
    config = motor_set.config
    container = {
        "name": container_name(motor_set, role),
        "image": config.image_of(role),
        "imagePullPolicy": "IfNotPresent",
        "command": ["/bin/bash", "-c", f"source {CONFIG_MAP_PATH}/boot.sh;"],
        "env": variables_of(ctx, motor_set, role),
        "securityContext": {"allowPrivilegeEscalation": False, "seccompProfile": {"type": "Unconfined"}},
        "volumeMounts": [],
    }
    pod: Fields = {
        "automountServiceAccountToken": False,
        "terminationGracePeriodSeconds": 0,
        "securityContext": {"fsGroup": 1001},
        "imagePullSecrets": [
            secret.dump_fields("name") for secret in config.pulumi_inference.image_pull_secrets
        ],
        "containers": [container],
        "initContainers": [],
        "volumes": [],
    }
    ascend = ctx.document.spec.ascend if isinstance(ctx, KServeContext) else None
    is_fetched = ascend is not None and not ascend.model_path
    mount_all(motor_set, role, pod, "" if is_fetched else config.motor_deploy_config.weight_mount_path)
    metadata = (
        _shape_engine_role(ctx, motor_set, engine, pod)
        if engine
        else _shape_service_role(motor_set, role, pod)
    )
    if config.hardware.family == "A5" and not config.hardware.uses_host_network:
        pod["dnsConfig"] = {"options": [{"name": "ndots", "value": "2"}]}
    metadata["labels"][labels.SERVICE] = motor_set.name
    own = config.pulumi_inference.roles.get(role)
    _place(pod, config.motor_deploy_config.node_selector(role), own or RoleOptions.model_construct())
    if own:
        changes = {
            "name": container["name"],
            **drop_empty(own.dump_fields("resources", "env", "env_from", "volume_mounts")),
        }
        pod = merge(pod, {"containers": [changes], "volumes": own.volumes})
    spec = parts.normalize_pod(pod)
    spec["containers"][0].setdefault("image", "")
    return {"metadata": metadata, "spec": spec}

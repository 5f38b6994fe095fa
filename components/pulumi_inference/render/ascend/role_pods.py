"""The pod template of each of Motor's roles."""

from pathlib import PurePosixPath

from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.motor import ACCOUNT, CONFIG_MAP, CONTROL_ROLES
from pulumi_inference.loading.services import MotorSet
from pulumi_inference.reading.merge import merge
from pulumi_inference.render.ascend.addresses import CONFIG_MAP_PATH, app_label, variables_of
from pulumi_inference.render.context import Context, KServeContext, drop_empty
from pulumi_inference.render.pods import parts
from pulumi_inference.render.pods.parts import Fields
from pulumi_inference.render.pods.storage import attach_weights
from pulumi_inference.spec.ascend.user_config import EngineRole

_HOST_PATHS = {
    "data": "/data",
    "queue-schedule": "/var/queue_schedule",
    "coredump": "/var/coredump",
    "mnt": "/mnt",
    "hccn-tool": "/usr/local/Ascend/driver/tools/hccn_tool",
    # Without it Mooncake starts cleanly and the model answers nonsense.
    "hccn-conf": "/etc/hccn.conf",
    "plog-path": "/root/ascend/log",
    "ascend-driver": "/usr/local/Ascend/driver",
    "host-lib64": "/usr/lib64",
    "hixlep": "/etc/hixlep",
}
_MADE_IF_MISSING = ("coredump", "plog-path")
_ENGINE_VOLUMES = (
    *("data", CONFIG_MAP, "queue-schedule", "dshm", "coredump", "mnt", "hccn-tool", "hccn-conf"),
    *("weight-mount", "plog-path"),
)
_A5_VOLUMES = ("host-lib64", "hixlep")


def _script(line: str) -> Fields:
    return {"exec": {"command": ["bash", "-c", f"$CONFIGMAP_PATH/{line}"]}}


def _mount_all(pod: Fields, volumes: list[str], weights: str = "") -> None:
    container = pod["containers"][0]
    taken = {PurePosixPath(_HOST_PATHS[name]) for name in volumes if name in _HOST_PATHS}
    for name in volumes:
        if name == CONFIG_MAP:
            parts.mount(
                pod, container, name, CONFIG_MAP_PATH, {"configMap": {"name": name, "defaultMode": 0o550}}
            )
        elif name == "dshm":
            parts.mount(
                pod, container, name, "/dev/shm", {"emptyDir": {"medium": "Memory", "sizeLimit": "4Gi"}}
            )
        elif name in _HOST_PATHS or (weights and PurePosixPath(weights) not in taken):
            path = _HOST_PATHS.get(name, weights)
            source = (
                {"path": path, "type": "DirectoryOrCreate"} if name in _MADE_IF_MISSING else {"path": path}
            )
            parts.mount(pod, container, name, path, {"hostPath": source}, readOnly=name == "data")


def _shape_service_role(motor_set: MotorSet, role: str, pod: Fields) -> Manifest:
    """Completes the pod spec of a role without NPUs, and returns the template's metadata."""
    container = pod["containers"][0]
    container["securityContext"]["capabilities"] = {"drop": ["ALL"]}
    is_coordinator = role == "coordinator"
    container["resources"] = (
        parts.resources(("16", "4Gi"), ("64", "8Gi"))
        if is_coordinator
        else parts.resources(("4", "2Gi"), ("8", "4Gi"))
    )
    if role in CONTROL_ROLES:
        patience = {"timeoutSeconds": 30, **({"failureThreshold": 5} if is_coordinator else {})}
        for kind, times in (
            ("startup", {"failureThreshold": 100}),
            ("readiness", patience),
            ("liveness", patience),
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
    if role == "controller":
        del pod["automountServiceAccountToken"]
        pod["serviceAccountName"] = ACCOUNT
    _mount_all(pod, [CONFIG_MAP, "coredump", "mnt" if role in CONTROL_ROLES else "ascend-driver"])
    app = app_label(motor_set, role)
    return {"labels": {"app": app} | ({} if is_coordinator else {"deploy-name": app})}


def _shape_engine_role(ctx: Context, motor_set: MotorSet, engine: EngineRole, pod: Fields) -> Manifest:
    """Completes the pod spec of an engine role, and returns the template's metadata."""
    deploy, hardware = motor_set.config.motor_deploy_config, motor_set.config.hardware
    container, is_a5 = pod["containers"][0], hardware.family == "A5"
    container["lifecycle"] = {"preStop": _script("prestop.sh")}
    amounts = parts.resources(("16", "64Gi"), ("64", "256Gi"))
    container["resources"] = {
        key: amount | {hardware.resource: engine.npus} for key, amount in amounts.items()
    }
    selector = {"accelerator": hardware.accelerator, "accelerator-type": hardware.accelerator_type}
    if deploy.enable_pd_heterogeneous and engine.role in ("prefill", "decode"):
        selector[deploy.pd_heterogeneous_label_key] = getattr(
            deploy, f"pd_heterogeneous_{engine.role}_label_value"
        )
    pod |= {"schedulerName": "volcano", "nodeSelector": selector, "terminationGracePeriodSeconds": 30}
    if is_a5:
        pod |= {"hostNetwork": True, "dnsPolicy": "ClusterFirstWithHostNet"}
    ascend = ctx.document.spec.ascend if isinstance(ctx, KServeContext) else None
    fetches = ascend is not None and not ascend.model_path
    _mount_all(
        pod,
        [*_ENGINE_VOLUMES, *(_A5_VOLUMES if is_a5 else ())],
        "" if fetches else deploy.weight_mount_path,
    )
    if ascend:
        pod |= drop_empty({"serviceAccountName": ascend.service_account_name})
        if fetches and isinstance(ctx, KServeContext):
            attach_weights(ctx, pod, container, {}, ascend.service_account_name or "default")
    pod_labels = {"fault-scheduling": "grace", "fault-retry-times": "10000", "app": motor_set.name}
    annotations = {
        "sp-block": "" if hardware.family == "A2" else str(engine.pods * engine.npus),
        "huawei.com/schedule_policy": hardware.schedule_policy,
    }
    pod_labels |= {} if is_a5 else {"ring-controller.atlas": "ascend-910b"}
    return drop_empty({"labels": pod_labels, "annotations": drop_empty(annotations)})


def pod_template(ctx: Context, motor_set: MotorSet, role: str, engine: EngineRole | None) -> Manifest:
    options = motor_set.config.pulumi_inference
    container = {
        "name": app_label(motor_set, role),
        "image": motor_set.config.motor_deploy_config.image_name,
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
        "imagePullSecrets": [secret.dump_fields("name") for secret in options.image_pull_secrets],
        "containers": [container],
        "initContainers": [],
        "volumes": [],
    }
    metadata = (
        _shape_engine_role(ctx, motor_set, engine, pod)
        if engine
        else _shape_service_role(motor_set, role, pod)
    )
    if own := options.roles.get(role):
        changes = {
            "name": container["name"],
            **drop_empty(own.dump_fields("resources", "env", "env_from", "volume_mounts")),
        }
        pod = merge(pod, {"containers": [changes], "volumes": own.volumes})
    spec = parts.normalize_pod(pod)
    spec["containers"][0].setdefault("image", "")
    return {"metadata": metadata, "spec": spec}

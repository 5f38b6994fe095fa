"""The volumes of Motor's pods, and the claims that `storage` asks for."""

from pathlib import PurePosixPath

from pulumi_inference.ascend import motor
from pulumi_inference.ascend.loading.motor_set import MotorSet
from pulumi_inference.ascend.motor import CONFIG_MAP, CONTROL_ROLES
from pulumi_inference.ascend.render.role_variables import CONFIG_MAP_PATH
from pulumi_inference.ascend.spec.sections import Storage
from pulumi_inference.facts import kinds
from pulumi_inference.render.context import Context, drop_empty
from pulumi_inference.render.pods import parts
from pulumi_inference.render.pods.parts import Fields
from pulumi_inference.render.rendered import SET

_SHARED_MEMORY, _WEIGHTS = "dshm", "weight-mount"
_HOST_PATHS = {
    "data": "/data",
    "queue-schedule": "/var/queue_schedule",
    "coredump": "/var/coredump",
    "mnt": "/mnt",
    # Without it Mooncake starts cleanly and the model answers nonsense.
    "hccn-conf": "/etc/hccn.conf",
    "plog-path": "/root/ascend/log",
    "ascend-driver": "/usr/local/Ascend/driver",
    "cache-path": "/root/.cache",
    "driver": "/driver",
    "varlog": "/var/log",
    "host-lib64": "/usr/lib64",
    "hixlep": "/etc/hixlep",
    "route-conf": "/lib/route.conf",
    "urma-admin": "/usr/bin/urma_admin",
    "hccl-rootinfo": "/etc/hccl_rootinfo.json",
}
_HOST_PATH_TYPES = {
    **dict.fromkeys(("coredump", "plog-path", "cache-path", "varlog"), "DirectoryOrCreate"),
    **dict.fromkeys(("urma-admin", "hccl-rootinfo"), "File"),
}
_OF_OLDER_A5 = ("host-lib64", "hixlep")
_OF_A5 = ("hixlep", "route-conf", "urma-admin", "hccl-rootinfo")


def _volumes_of(motor_set: MotorSet, role: str) -> list[str]:
    if role == motor.KV_STORE:
        return [CONFIG_MAP, "mnt", "coredump", "ascend-driver", "driver", "varlog"]
    if role == "coordinator":
        # It reads the tokenizer from the weights.
        return [CONFIG_MAP, "coredump", "mnt", _WEIGHTS]
    if role not in motor.ENGINES:
        return [CONFIG_MAP, "coredump", "mnt" if role in CONTROL_ROLES else "ascend-driver"]
    hardware = motor_set.config.hardware
    is_newer_a5 = hardware.family == "A5" and not hardware.uses_host_network
    return [
        *("data", CONFIG_MAP, "queue-schedule", _SHARED_MEMORY, "coredump", "mnt"),
        *("ascend-driver", "hccn-conf", _WEIGHTS, "plog-path", "cache-path"),
        *(_OF_A5 if is_newer_a5 else _OF_OLDER_A5 if hardware.uses_host_network else ()),
    ]


def _source_of(volume: Storage, name: str) -> Fields:
    if volume.type == "nfs":
        return {"nfs": {"server": volume.server, "path": volume.path}}
    if volume.type == "hostpath":
        return {"hostPath": drop_empty({"path": volume.path, "type": volume.host_path_type})}
    return {"persistentVolumeClaim": {"claimName": volume.claim_name or name}}


def _claim_name(motor_set: MotorSet, index: int) -> str:
    return f"{motor.CLAIM_PREFIX}-{index}{motor.identity_suffix(motor_set.name)}"


def mount_all(motor_set: MotorSet, role: str, pod: Fields, weights: str = "") -> None:
    """Mounts a role's volumes. `weights` is a folder on the nodes. A path is mounted only once."""
    container, config = pod["containers"][0], motor_set.config
    stored = list(enumerate(config.volumes)) if role in motor.ENGINES else []
    paths = [volume.mount_path or f"/mnt/store-{index}" for index, volume in stored]
    taken, names = set(map(PurePosixPath, paths)), _volumes_of(motor_set, role)
    if PurePosixPath(weights) in (PurePosixPath(_HOST_PATHS[name]) for name in names if name in _HOST_PATHS):
        weights = ""
    for name in names:
        if name == CONFIG_MAP:
            source = {"configMap": {"name": motor_set.config_map_name, "defaultMode": 0o550}}
            parts.mount(pod, container, name, CONFIG_MAP_PATH, source)
        elif name == _SHARED_MEMORY:
            size = config.motor_deploy_config.dshm_size or "256Gi"
            parts.mount(
                pod, container, name, "/dev/shm", {"emptyDir": {"medium": "Memory", "sizeLimit": size}}
            )
        elif (path := _HOST_PATHS.get(name, weights)) and PurePosixPath(path) not in taken:
            source = {"hostPath": drop_empty({"path": path, "type": _HOST_PATH_TYPES.get(name)})}
            is_read_only = name in ("data", "ascend-driver" if role in motor.ENGINES else _WEIGHTS)
            parts.mount(pod, container, name, path, source, readOnly=is_read_only)
    for (index, volume), path in zip(stored, paths, strict=True):
        source = _source_of(volume, _claim_name(motor_set, index))
        parts.mount(pod, container, f"{motor.CLAIM_PREFIX}-{index}", path, source, readOnly=volume.read_only)


def add_claims(ctx: Context, motor_set: MotorSet) -> None:
    for index, volume in enumerate(motor_set.config.volumes):
        if volume.storage_class_name:
            spec = {
                "accessModes": [volume.access_mode],
                "storageClassName": volume.storage_class_name,
                "resources": {"requests": {"storage": volume.size}},
            }
            ctx.add(
                SET, kinds.CLAIM, f"-store-{index}", {}, {"spec": spec}, name=_claim_name(motor_set, index)
            )

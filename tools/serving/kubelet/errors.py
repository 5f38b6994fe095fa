"""Why a container cannot start, and which parts of a pod spec the sandbox does not support."""

from pulumi_inference.facts.kinds import Manifest

_POD_FIELDS = (
    "activeDeadlineSeconds",
    "dnsConfig",
    "hostAliases",
    "hostIPC",
    "hostNetwork",
    "hostPID",
    "readinessGates",
    "resourceClaims",
    "setHostnameAsFQDN",
    "shareProcessNamespace",
)
_CONTAINER_FIELDS = ("restartPolicyRules", "volumeDevices")


class CannotStartError(Exception):
    """The container waits with this reason and message in its status, and is tried again."""

    def __init__(self, message: str, reason: str = "CreateContainerConfigError") -> None:
        super().__init__(message)
        self.reason = reason


def unsupported(what: str) -> CannotStartError:
    return CannotStartError(f"the sandbox does not support {what}")


def require_supported(pod_spec: Manifest, container: Manifest) -> None:
    for spec, fields in ((pod_spec, _POD_FIELDS), (container, _CONTAINER_FIELDS)):
        for field in fields:
            if spec.get(field):
                raise unsupported(field)
    if "postStart" in container.get("lifecycle", {}):
        raise unsupported("postStart")
    if any("subPathExpr" in mount for mount in container.get("volumeMounts", [])):
        raise unsupported("subPathExpr")

"""Parts of default pods, and the merge of the user's pod spec over one."""

from typing import Any

from pulumi_inference.engines.base import Engine
from pulumi_inference.facts import defaults, names
from pulumi_inference.reading.errors import FieldPath
from pulumi_inference.reading.merge import merge
from pulumi_inference.render.context import KServeContext
from pulumi_inference.spec.layout import all_containers, container_named

Fields = dict[str, Any]
CERTIFICATE_FOLDERS = f"{defaults.TLS_PATH}:/var/run/secrets/kubernetes.io/serviceaccount:/etc/pki/tls/certs"

# A webhook that passes a pod through Go's types drops these when they are zero, which shows as a diff.
_ZERO_IS_ABSENT = frozenset(
    {"readOnly", "hostNetwork", "hostPID", "hostIPC", "stdin", "stdinOnce", "tty", "hostPort"}
    | {"initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold"}
)
_MAPS = frozenset({"limits", "requests", "nodeSelector", "matchLabels", "labels", "annotations", "overhead"})
_DROPPED_WHEN_EMPTY = _ZERO_IS_ABSENT | _MAPS


def progress_deadline(template: Fields) -> Fields:
    """Returns the field of a Deployment's spec after which Kubernetes and Pulumi call a rollout failed."""
    main = container_named(template["spec"], defaults.MAIN)
    return {"progressDeadlineSeconds": defaults.start_seconds(main)}


def port(number: int, name: str = "") -> Fields:
    return {"containerPort": number, "protocol": "TCP"} | ({"name": name} if name else {})


def resources(requests: tuple[str, str], limits: tuple[str, str] | None = None) -> Fields:
    amounts = {"requests": requests, "limits": limits}
    return {key: {"cpu": pair[0], "memory": pair[1]} for key, pair in amounts.items() if pair}


def timing(delay: int = 0, period: int = 10, timeout: int = 1, failures: int = 3) -> Fields:
    """Returns a probe's times. Zero leaves a value to Kubernetes."""
    return {
        "initialDelaySeconds": delay,
        "periodSeconds": period,
        "timeoutSeconds": timeout,
        "failureThreshold": failures,
    }


def http_probe(path: str, number: int, *, tls: bool = False, **times: int) -> Fields:
    return {
        "httpGet": {"path": path, "port": number, "scheme": "HTTPS" if tls else "HTTP"},
        **timing(**times),
    }


def pre_stop() -> Fields:
    """Returns a pause before SIGTERM, so that endpoints drop the pod before it stops answering."""
    return {"preStop": {"exec": {"command": ["/bin/sleep", str(defaults.PRE_STOP_SECONDS)]}}}


def container(name: str, image: str, *, read_only: bool, **fields: Any) -> Fields:
    """Returns a container with the restricted security context that all of ours have."""
    return {
        "name": name,
        "image": image,
        "imagePullPolicy": "IfNotPresent",
        "env": [],
        **fields,
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "capabilities": {"drop": ["ALL"]},
            "readOnlyRootFilesystem": read_only,
            "runAsNonRoot": True,
            "seccompProfile": {"type": "RuntimeDefault"},
        },
        "terminationMessagePolicy": "FallbackToLogsOnError",
        "volumeMounts": [],
    }


def new_pod(ctx: KServeContext, *containers: Fields) -> Fields:
    tls = ctx.settings.tls
    secret = (tls and tls.secret_name) or ctx.child(names.CERTIFICATE)
    return {
        "containers": list(containers),
        "initContainers": [],
        "volumes": [{"name": defaults.TLS_VOLUME, "secret": {"secretName": secret}}],
        # A Service named vllm would set VLLM_PORT to an address, on which vLLM crashes.
        "enableServiceLinks": False,
        "terminationGracePeriodSeconds": defaults.GRACE_SECONDS,
    }


def mount(
    pod: Fields, into: Fields, name: str, path: str, source: Fields | None = None, **options: Any
) -> None:
    """Mounts a volume, and adds it unless the pod has it. Without a source it is an empty dir."""
    if all(volume["name"] != name for volume in pod["volumes"]):
        pod["volumes"].append({"name": name, **(source or {"emptyDir": {}})})
    into["volumeMounts"].append({"name": name, "mountPath": path, **options})


def mount_certificate(ctx: KServeContext, pod: Fields, into: Fields, user_container: Fields) -> None:
    # KServe mounts it even without TLS, and some documents rely on that.
    if ctx.tls or defaults.TLS_PATH in str(user_container):
        mount(pod, into, defaults.TLS_VOLUME, defaults.TLS_PATH, readOnly=True)


def is_refused_as_root(engine: Engine, pod: Fields, main: Fields) -> bool:
    """Tells whether the kubelet would refuse the container under `runAsNonRoot`."""
    security = pod.get("securityContext", {}) | main.get("securityContext", {})
    is_root = "runAsUser" not in security and engine.runs_as_root(main["image"])
    return is_root and bool(security.get("runAsNonRoot"))


def normalize_pod(fields: Fields) -> Fields:
    """Returns a copy without the empty values that Kubernetes would drop."""
    result: Fields = {}
    for key, value in fields.items():
        kind = type(value)
        if not value:
            if not (
                kind is list or key in _DROPPED_WHEN_EMPTY or (kind is str and key != "storageClassName")
            ):
                result[key] = {} if kind is dict else value
        elif kind is dict and key not in _MAPS:
            result[key] = normalize_pod(value)
        elif kind is list:
            result[key] = [*map(normalize_pod, value)] if type(value[0]) is dict else value
        else:
            result[key] = value
    return result


def _is_own_downloader(ctx: KServeContext, container: Fields) -> bool:
    """Whether the user switched our downloader off, and wrote a whole one of the same name."""
    is_whole = "image" in container and bool(container.keys() & {"command", "args"})
    is_switched_off = not ctx.document.spec.storage_initializer.enabled
    return container["name"] == defaults.DOWNLOADER and is_whole and is_switched_off


def _usable(ctx: KServeContext, default: Fields, user_pod: Fields, path: FieldPath) -> Fields:
    """Returns the user's pod spec without its changes to containers that this pod does not have."""
    usable = dict(user_pod)
    for group in ("containers", "initContainers"):
        present = [known["name"] for known in default[group]]
        usable[group] = []
        for index, user_container in enumerate(user_pod.get(group, ())):
            name, at = user_container["name"], (*path, group, index)
            is_own_downloader = name not in present and _is_own_downloader(ctx, user_container)
            changes_a_default = name == defaults.DOWNLOADER or "image" not in user_container
            is_absent = name not in present and changes_a_default and not is_own_downloader
            download = ctx.rendered.download
            if is_absent and not (download and user_container == download.user_container):
                ctx.note(at, f"has no effect: this pod needs no {name}")
                continue
            ours = ("command", "args") if name == defaults.DOWNLOADER and not is_own_downloader else ()
            for key in (key for key in ours if user_container.get(key)):
                ctx.note((*at, key), "has no effect: the downloader's command follows from the model's URIs")
            kept = {
                key: value
                for key, value in user_container.items()
                if key not in ours and (value or key != "command")
            }
            if not is_absent:
                usable[group].append(kept)
    return usable


def merged(ctx: KServeContext, default: Fields, user_pod: Fields, path: FieldPath) -> Fields:
    """Returns the user's pod spec merged over ours, without volumes of ours that nothing mounts."""
    pod: Fields = merge(default, _usable(ctx, default, user_pod, path)) if user_pod else default
    needed = {mount["name"] for holder in all_containers(pod) for mount in holder.get("volumeMounts", ())}
    needed |= {volume["name"] for volume in user_pod.get("volumes", ())}
    pod["volumes"] = [volume for volume in pod["volumes"] if volume["name"] in needed]
    # As in KServe, the download comes after whatever prepares for it.
    if container_named(default, defaults.DOWNLOADER, "initContainers"):
        pod["initContainers"] = sorted(
            pod["initContainers"], key=lambda init: init["name"] == defaults.DOWNLOADER
        )
    return normalize_pod(pod)

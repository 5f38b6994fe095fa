"""Turns a container's spec and its image into the process to start."""

from collections.abc import Iterator
from pathlib import Path

from pulumi_inference.facts.kinds import Manifest
from tools.serving import cluster_dns, images
from tools.serving.kubelet import environment
from tools.serving.kubelet.errors import CannotStartError, require_supported
from tools.serving.kubelet.references import References
from tools.serving.kubelet.runtime import Mount, ProcessSpec
from tools.serving.kubelet.volumes import Volumes


def security_context(pod_spec: Manifest, container: Manifest) -> Manifest:
    return {**pod_spec.get("securityContext", {}), **container.get("securityContext", {})}


def user_of(security: Manifest, image: images.Image) -> int:
    user: int = security.get("runAsUser", image.user)
    if security.get("runAsNonRoot") and user == 0:
        raise CannotStartError("container has runAsNonRoot and image will run as root")
    return user


def hostname_of(pod: Manifest) -> str:
    return str(pod["spec"].get("hostname") or pod["metadata"]["name"][:63].rstrip("-."))


def _etc_files(pod: Manifest, address: str, image: images.Image) -> dict[str, str]:
    namespace, names = pod["metadata"]["namespace"], hostname_of(pod)
    if subdomain := pod["spec"].get("subdomain"):
        names = f"{names}.{subdomain}.{namespace}.svc.{cluster_dns.DOMAIN} {names}"
    # As in a real image, a `runAsUser` that the image does not know has no name.
    users = {image.user: "app", 0: "root"}
    return {
        "hosts": f"127.0.0.1 localhost\n{address} {names}\n",
        "nsswitch.conf": "hosts: files dns\n",
        "passwd": "".join(f"{name}:x:{user}:0::/:/bin/sh\n" for user, name in users.items()),
        "resolv.conf": cluster_dns.resolv_conf(namespace),
    }


def _volume_mounts(container: Manifest, volumes: Volumes) -> Iterator[Mount]:
    for mount in container.get("volumeMounts", []):
        source = volumes.path(mount["name"]) / mount.get("subPath", "")
        if not source.exists():
            source.mkdir(parents=True)
        is_writable = volumes.is_writable(mount["name"]) and not mount.get("readOnly")
        yield Mount(mount["mountPath"], source, is_writable)


def process_spec(
    pod: Manifest, container: Manifest, address: str, references: References, volumes: Volumes, etc: Path
) -> ProcessSpec:
    """Raises CannotStartError where the kubelet would not start it. It writes `etc`, the container's /etc."""
    require_supported(pod["spec"], container)
    image = images.find(container["image"])
    if not image:
        raise CannotStartError(
            f"{container['image']}: not found, as no program of the sandbox plays it", "ErrImagePull"
        )
    security = security_context(pod["spec"], container)
    variables = environment.declared_variables(container, references)

    mounts = [Mount(target, source) for target, source in image.files.items()]
    etc.mkdir(parents=True, exist_ok=True)
    for name, text in _etc_files(pod, address, image).items():
        (etc / name).write_text(text)
        mounts.append(Mount(f"/etc/{name}", etc / name))
    return ProcessSpec(
        command=environment.command_line(container, image, variables),
        environment={"HOME": "/", "HOSTNAME": hostname_of(pod), **image.env, **variables},
        mounts=[*mounts, *_volume_mounts(container, volumes)],
        hostname=hostname_of(pod),
        user=user_of(security, image),
        working_folder=container.get("workingDir", "/"),
        has_shell_tools=image.has_shell_tools,
        has_read_only_root=security.get("readOnlyRootFilesystem", False),
    )

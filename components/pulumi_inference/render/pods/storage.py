"""Brings weights and adapters into a pod: by claim, by image, or by download."""

import posixpath

from pulumi_inference.facts import defaults, kubelet, names, variables
from pulumi_inference.render.context import KServeContext
from pulumi_inference.render.pods import parts
from pulumi_inference.render.pods.downloader import downloader
from pulumi_inference.render.pods.parts import Fields
from pulumi_inference.spec.adapters import adapter_folders, short_digest
from pulumi_inference.spec.layout import container_named

_SHARED_VOLUME = "kserve-provision-location"
_CAR_RESOURCES = ("10m", "15Mi")


def _mount_claim(pod: Fields, reader: Fields, volume: str, uri: str, path: str) -> None:
    claim, _, folder = uri.partition("://")[2].partition("/")
    source = {"persistentVolumeClaim": {"claimName": claim}}
    # The kubelet can hang on two volumes for one claim.
    volume = next((known["name"] for known in pod["volumes"] if source.items() <= known.items()), volume)
    parts.mount(pod, reader, volume, path, source, readOnly=True, subPath=folder.strip("/"))


def _add_model_car(ctx: KServeContext, pod: Fields, reader: Fields, image: str, path: str) -> None:
    """The car keeps its image's files alive, and the reader reaches them through /proc."""
    user = {"runAsUser": ctx.settings.storage.modelcar_uid}
    common = {
        "image": image,
        "resources": parts.resources(_CAR_RESOURCES, _CAR_RESOURCES),
        "terminationMessagePolicy": "FallbackToLogsOnError",
    }
    link = kubelet.literal(f"ln -sfn /proc/$$/root/models {path} && sleep infinity")
    verify = "ls -A /models | grep -q . || { echo 'The image has nothing in /models' >&2; exit 1; }"
    car = {"name": defaults.MODELCAR, **common, "args": ["sh", "-c", link], "securityContext": user}
    car["volumeMounts"] = []
    pod["containers"].append(car)
    pod["initContainers"].append({"name": defaults.MODELCAR_INIT, **common, "args": ["sh", "-c", verify]})
    pod["shareProcessNamespace"] = True
    reader["env"] += variables.from_values({"MODEL_INIT_MODE": "async"})
    reader["securityContext"] |= user
    for holder in (reader, car):
        parts.mount(pod, holder, _SHARED_VOLUME, posixpath.dirname(path))


def _mounts_for(pod: Fields, reader: Fields, written: Fields, targets: list[str]) -> list[Fields]:
    """The reader's mounts that hold the targets. The downloader has to write to the same volumes."""
    own = container_named(written, reader["name"]).get("volumeMounts", [])
    if all(mount["name"] != _SHARED_VOLUME for mount in reader["volumeMounts"]):
        root = posixpath.commonpath(targets)
        # A mount point cannot be made inside a read-only mount.
        nested = any(mount["mountPath"].startswith(f"{root}/") for mount in (*own, *reader["volumeMounts"]))
        parts.mount(pod, reader, _SHARED_VOLUME, root, readOnly=not nested)
    by_path = {mount["mountPath"]: mount for mount in (*reader["volumeMounts"], *own)}
    holders = {max((p for p in by_path if kubelet.is_within(t, p)), key=len) for t in targets}
    return [by_path[path] | {"readOnly": False} for path in sorted(holders)]


def attach_weights(
    ctx: KServeContext,
    pod: Fields,
    reader: Fields,
    written: Fields,
    account: str,
    *,
    tokenizer_only: bool = False,
) -> None:
    spec = ctx.document.spec
    path = defaults.TOKENIZER_MODEL_PATH if tokenizer_only else defaults.MODEL_PATH
    scheme, _, image = spec.model.uri.partition("://")
    downloads: dict[str, str] = {}
    if scheme == "pvc":
        _mount_claim(pod, reader, "kserve-pvc-source", spec.model.uri, path)
    elif scheme == "oci+native" or (scheme == "oci" and ctx.settings.storage.oci_mode == "native"):
        source = {"image": {"reference": image, "pullPolicy": "IfNotPresent"}}
        parts.mount(pod, reader, "mnt-models", path, source, readOnly=True, subPath="models")
    elif scheme == "oci":
        _add_model_car(ctx, pod, reader, image, path)
    elif spec.storage_initializer.enabled:
        downloads[path] = spec.model.uri
    adapters = [] if tokenizer_only or spec.ascend else spec.model.adapters
    for adapter, folder in zip(adapters, adapter_folders(adapters).values(), strict=True):
        if adapter.uri.startswith("pvc://"):
            label = adapter.name if names.DNS_LABEL.fullmatch(adapter.name) else short_digest(adapter.name)
            _mount_claim(pod, reader, names.child_name("lora-pvc-", label), adapter.uri, folder)
        else:
            downloads[folder] = adapter.uri
    if downloads:
        fetcher = downloader(ctx, pod, downloads, written, account, tokenizer_only=tokenizer_only)
        fetcher["volumeMounts"][:0] = _mounts_for(pod, reader, written, list(downloads))
        pod["initContainers"].append(fetcher)

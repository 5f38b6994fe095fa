"""Brings weights and adapters into a pod: by claim, by image, from the cache, or by download."""

import posixpath

from pulumi_inference.facts import defaults, kubelet, names, variables
from pulumi_inference.render.context import KServeContext
from pulumi_inference.render.pods import cache, parts
from pulumi_inference.render.pods.downloader import downloader
from pulumi_inference.render.pods.parts import Fields
from pulumi_inference.spec.adapters import adapter_folders, short_digest
from pulumi_inference.spec.layout import container_named

_CAR_RESOURCES = ("10m", "15Mi")


def _mount_claim(pod: Fields, consumer: Fields, volume: str, uri: str, path: str) -> None:
    claim, _, folder = uri.partition("://")[2].partition("/")
    source = {"persistentVolumeClaim": {"claimName": claim}}
    # The kubelet can hang on two volumes for one claim.
    volume = next((known["name"] for known in pod["volumes"] if source.items() <= known.items()), volume)
    parts.mount(pod, consumer, volume, path, source, readOnly=True, subPath=folder.strip("/"))


def _add_model_car(ctx: KServeContext, pod: Fields, consumer: Fields, image: str, path: str) -> None:
    """Adds a sidecar that runs the model's image.

    It must keep running: the engine reads the weights through its /proc entry.
    """
    user = {"runAsUser": ctx.settings.storage.modelcar_uid}
    common = {
        "image": image,
        "resources": parts.resources(_CAR_RESOURCES, _CAR_RESOURCES),
        "terminationMessagePolicy": "FallbackToLogsOnError",
    }
    link = kubelet.literal(f"ln -sfn /proc/$$/root/models {path} && sleep infinity")
    verify = "ls -A /models | grep -q . || { echo 'The image has nothing in /models' >&2; exit 1; }"
    modelcar = {"name": defaults.MODELCAR, **common, "args": ["sh", "-c", link], "securityContext": user}
    modelcar["volumeMounts"] = []
    pod["containers"].append(modelcar)
    pod["initContainers"].append({"name": defaults.MODELCAR_INIT, **common, "args": ["sh", "-c", verify]})
    pod["shareProcessNamespace"] = True
    consumer["env"] += variables.from_values({"MODEL_INIT_MODE": "async"})
    consumer["securityContext"] |= user
    for holder in (consumer, modelcar):
        parts.mount(pod, holder, defaults.DOWNLOAD_VOLUME, posixpath.dirname(path))


def _mounts_for(pod: Fields, consumer: Fields, user_pod: Fields, targets: list[str]) -> list[Fields]:
    """Returns the consumer's mounts that hold the targets. The downloader writes to the same volumes."""
    own = container_named(user_pod, consumer["name"]).get("volumeMounts", [])
    if all(mount["name"] != defaults.DOWNLOAD_VOLUME for mount in consumer["volumeMounts"]):
        root = posixpath.commonpath(targets)
        # A mount point cannot be made inside a read-only mount.
        nested = any(mount["mountPath"].startswith(f"{root}/") for mount in (*own, *consumer["volumeMounts"]))
        parts.mount(pod, consumer, defaults.DOWNLOAD_VOLUME, root, readOnly=not nested)
    by_path = {mount["mountPath"]: mount for mount in (*consumer["volumeMounts"], *own)}
    holders = {
        max((path for path in by_path if kubelet.is_within(target, path)), key=len) for target in targets
    }
    return [by_path[path] | {"readOnly": False} for path in sorted(holders)]


def attach_weights(
    ctx: KServeContext,
    pod: Fields,
    consumer: Fields,
    user_pod: Fields,
    account: str,
    *,
    tokenizer_only: bool = False,
) -> None:
    """Makes the model and its adapters appear in the container `consumer`."""
    spec = ctx.document.spec
    path = defaults.TOKENIZER_MODEL_PATH if tokenizer_only else defaults.MODEL_PATH
    scheme, _, image = spec.model.uri.partition("://")
    downloads: dict[str, str] = {}
    if scheme == "pvc":
        _mount_claim(pod, consumer, defaults.MODEL_CLAIM_VOLUME, spec.model.uri, path)
    elif scheme == "oci+native" or (scheme == "oci" and ctx.settings.storage.oci_mode == "native"):
        source = {"image": {"reference": image, "pullPolicy": "IfNotPresent"}}
        parts.mount(pod, consumer, defaults.MODEL_IMAGE_VOLUME, path, source, readOnly=True, subPath="models")
    elif scheme == "oci":
        _add_model_car(ctx, pod, consumer, image, path)
    elif ctx.rendered.download and not cache.mounts_own_volume(
        container_named(user_pod, consumer["name"]), path
    ):
        cache.mount_cached_weights(ctx, pod, consumer, path, ctx.rendered.download.folder)
    elif spec.storage_initializer.enabled:
        downloads[path] = spec.model.uri
    adapters = [] if tokenizer_only or spec.ascend else spec.model.adapters
    for adapter, folder in zip(adapters, adapter_folders(adapters).values(), strict=True):
        if adapter.uri.startswith("pvc://"):
            label = adapter.name if names.DNS_LABEL.fullmatch(adapter.name) else short_digest(adapter.name)
            _mount_claim(pod, consumer, names.child_name("lora-pvc-", label), adapter.uri, folder)
        else:
            downloads[folder] = adapter.uri
    if downloads:
        init_container = downloader(ctx, pod, downloads, user_pod, account, tokenizer_only=tokenizer_only)
        init_container["volumeMounts"][:0] = _mounts_for(pod, consumer, user_pod, list(downloads))
        pod["initContainers"].append(init_container)

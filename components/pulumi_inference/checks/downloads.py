"""The model's URI against the downloader, and the weights against the room that the pod has for them."""

import re
from collections.abc import Iterator
from typing import Any

from pulumi_inference.checks import nodes
from pulumi_inference.checks.api import Unchecked, Violation, check
from pulumi_inference.checks.facts import NO_MODEL_CONFIG
from pulumi_inference.checks.model import Weights, weights_of
from pulumi_inference.checks.stack import Stack, pods_of
from pulumi_inference.facts import defaults, images, kinds, quantities, sources
from pulumi_inference.facts.kubelet import is_within
from pulumi_inference.facts.quantities import GIB
from pulumi_inference.reading.errors import FieldPath, shown
from pulumi_inference.reading.placeholders import is_pending
from pulumi_inference.render.model_server import ServerPod
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.spec.layout import container_named

_UNFILLED_VARIABLE = re.compile(r"\$[{(]?[A-Za-z_]|<[\w -]+>")
_DISK = "ephemeral-storage"


def _uri_fault(uri: str, *, is_downloaded: bool) -> str:
    """Says why the weights cannot be found. Empty where they may be."""
    scheme, _, rest = uri.partition("://")
    if uri != uri.strip():
        return "starts or ends with a space or a line break. Remove that"
    if _UNFILLED_VARIABLE.search(uri):
        return "holds a placeholder that nothing fills in. Write its value, or use a patch"
    if scheme.startswith("oci") and not images.is_reference(rest):
        return "is no image's name. Correct it"
    if scheme == "hf" and is_downloaded and not sources.HUB_URI.fullmatch(uri):
        hint = "Put : before the revision" if "@" in rest else "Name a whole repository"
        return (
            f"is refused by the downloader, which takes hf://owner/name or hf://owner/name:revision. {hint}"
        )
    return ""


@check("model-uri", "error")
def model_uri(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The URI of the model or of an adapter has a form in which no weights can be found."""
    downloader = (rendered.download.pod if rendered.download else rendered.main.leader).downloader
    is_ours = images.parse_image(downloader.get("image", "")).repository == "storage-initializer"
    for path, uri in rendered.service.uris.items():
        if not is_pending(uri) and (fault := _uri_fault(uri, is_downloaded=is_ours)):
            yield Violation(path, f"{shown(uri)} {fault}")


@check("model-lock", "error")
def model_lock(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The stack's lock file lacks an `hf://` URI. An error only with `storage.pinRevisions`."""
    lock, is_pinned = rendered.service.lock, stack.settings.storage.pin_revisions
    if lock is None and not is_pinned:
        return
    outcome = "its revision cannot be pinned" if is_pinned else "the checks lack its facts"
    for path, uri in rendered.service.uris.items():
        if sources.HUB_URI.fullmatch(uri) and uri not in (lock or ()):
            message = (
                f"{shown(uri)} is not in the stack's lock file, so {outcome}. Run `pulumi-inference lock`"
            )
            yield Violation(path, message, uncertain=not is_pinned or is_pending(uri))


def _download_size(rendered: Rendered, stack: Stack, downloader: dict[str, Any]) -> Weights:
    """Returns the size of the weights, or of the whole repository where all of it is known to arrive."""
    weights, locked = weights_of(rendered, stack), rendered.service.locked_model
    has_filter = any(variable["name"].endswith("_PATTERNS") for variable in downloader.get("env", ()))
    if has_filter or not locked:
        return weights
    return weights._replace(size=max(weights.size, locked.download_bytes))


def _limit(containers: list[dict[str, Any]], resource: str) -> int:
    """Returns the sum of the containers' limits, and 0 where none has one."""
    limits = (container.get("resources", {}).get("limits", {}).get(resource) for container in containers)
    return sum(int(quantities.parse(limit)) for limit in limits if limit)


def _empty_dir_for_weights(pod: ServerPod) -> dict[str, Any] | None:
    """Returns the volume that the model is downloaded into, where that is an emptyDir."""
    downloader = pod.downloader
    if defaults.MODEL_PATH not in downloader.get("args", ()):
        return None
    for mount in downloader.get("volumeMounts", ()):
        if is_within(defaults.MODEL_PATH, mount["mountPath"]):
            volume = container_named(pod.spec, mount["name"], "volumes")
            return volume if "emptyDir" in volume else None
    return None


def _bounds(pod: ServerPod, volume: dict[str, Any], stack: Stack) -> Iterator[tuple[int, str, FieldPath]]:
    """Yields each bound on what the volume can hold, with its name and its field. 0 is no bound."""
    empty_dir = volume["emptyDir"]
    size_limit = int(quantities.parse(empty_dir.get("sizeLimit", "0")))
    yield size_limit, f"the sizeLimit of {volume['name']}", (*pod.path, "volumes")
    resource = "memory" if empty_dir.get("medium") == "Memory" else _DISK
    # The kubelet counts an emptyDir against the limits of the whole pod:
    # https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
    limit = _limit(pod.spec["containers"], resource)
    limit = limit and max(limit, _limit([pod.downloader], resource))
    yield limit, f"the pod's limit on {resource}", pod.at("resources", "limits", resource)
    pools = nodes.selected_pools(pod.spec, stack.settings.cluster.node_pools)
    if pools and all(resource in pool.allocatable for pool in pools):
        largest = max(int(quantities.parse(pool.allocatable[resource])) for pool in pools)
        yield largest, f"a node's {resource}", ("spec", "model", "uri")


def _overflow(weights: Weights, bound: int, name: str, path: FieldPath) -> Violation:
    message = (
        f"{weights} are downloaded into the pod, and {name} is {bound / GIB:.0f} GiB, so the pod is "
        "evicted. Give it more room, or keep the weights on a claim"
    )
    return Violation(path, message, uncertain=weights.at_least <= bound)


@check("download-room", "error")
def download_room(rendered: Rendered, stack: Stack) -> Iterator[Violation | Unchecked]:
    """The downloaded weights do not fit their volume, the pod's limit, or a node."""
    for _, pod in pods_of(rendered):
        volume = _empty_dir_for_weights(pod)
        if not volume or not (bounds := [bound for bound in _bounds(pod, volume, stack) if bound[0]]):
            continue
        weights = _download_size(rendered, stack, pod.downloader)
        if weights.is_guessed:
            yield NO_MODEL_CONFIG
        if weights.size > (tightest := min(bounds, key=lambda bound: bound[0]))[0]:
            yield _overflow(weights, *tightest)


def _cached_weights(stack: Stack) -> dict[str, dict[str, Weights]]:
    """By namespace and folder."""
    cached: dict[str, dict[str, Weights]] = {}
    for rendered in stack.on_cluster:
        if download := rendered.download:
            size = _download_size(rendered, stack, download.pod.downloader)
            cached.setdefault(rendered.namespace, {})[download.folder] = size
    return cached


@check("cache-room", "error")
def cache_room(rendered: Rendered, stack: Stack) -> Iterator[Violation | Unchecked]:
    """The models of a namespace do not fit `storage.cache.size`."""
    if not (rendered.of_kind(kinds.JOB) and (cache := stack.settings.storage.cache)):
        return
    if weights_of(rendered, stack).is_guessed:
        yield NO_MODEL_CONFIG
    models, room = stack.index(_cached_weights)[rendered.namespace].values(), quantities.parse(cache.size)
    if (total := sum(weights.size for weights in models)) > room:
        message = (
            f"the models of the namespace take {total / GIB:.0f} GiB, and storage.cache.size is "
            f"{cache.size}, so a download fails. Raise it, with room for the next model too"
        )
        yield Violation(
            ("spec", "model", "uri"), message, uncertain=sum(one.at_least for one in models) <= room
        )

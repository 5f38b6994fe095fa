"""Host memory of the engine and of the downloader."""

import re
from collections.abc import Iterator

from pulumi_inference.checks.api import Violation, check
from pulumi_inference.checks.model import architecture_of
from pulumi_inference.checks.stack import Stack, pods_of
from pulumi_inference.facts import defaults, quantities
from pulumi_inference.facts.generations import Change
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.quantities import GIB
from pulumi_inference.render.pods.downloader import HIGH_PERFORMANCE
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.spec.layout import container_named

# https://github.com/kserve/kserve/issues/5326
_LARGEST_SAFE_DOWNLOAD, _LARGE_BUFFER = 8 * 10**9, 16 * 10**9
_BILLIONS_IN_NAME = re.compile(r"[-_/]([0-9]{1,4})(?:\.[0-9]+)?b\b", re.IGNORECASE)


def _memory_limit(container: Manifest) -> str | None:
    limit: str | None = container.get("resources", {}).get("limits", {}).get("memory")
    return limit


@check("offload-memory", "error", errors_need=Change.NEW_ERRORS)
def offload_memory(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The offloaded KV cache does not fit /dev/shm, or the engine's memory limit."""
    for _, pod in pods_of(rendered):
        in_memory, shared = pod.view.offloaded_cache
        if not in_memory:
            continue
        limit, shared_limit = _memory_limit(pod.main), pod.shared_memory.get("emptyDir", {}).get("sizeLimit")
        if limit and quantities.parse(limit) <= in_memory:
            message = (
                f"the pod's offloaded cache takes {in_memory / GIB:.1f} GiB and its memory limit is {limit}, "
                "so it is killed at start. Raise the limit, or offload less"
            )
            yield Violation(
                pod.at("resources", "limits", "memory"), message, uncertain=not pod.view.line.is_complete
            )
        if shared_limit and 0 < quantities.parse(shared_limit) <= shared:
            message = (
                f"the pod's offloaded cache takes {shared / GIB:.1f} GiB of /dev/shm, "
                f"which has {shared_limit}, so {pod.engine.name} crashes at start. "
                f"Raise the sizeLimit of {pod.shared_memory['name']}"
            )
            yield Violation((*pod.path, "volumes"), message, uncertain=not pod.view.line.is_complete)


def _download_bytes(rendered: Rendered, stack: Stack, uri: str) -> float:
    """By the model's facts; else by the billions of weights in its name, at two bytes each."""
    if model := architecture_of(rendered, stack):
        return sum(model.weights())
    return max(map(int, _BILLIONS_IN_NAME.findall(uri)), default=0) * 2e9


@check("downloader-memory", "warning")
def downloader_memory(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The downloader's buffer outgrows its memory limit on a large model."""
    for _, pod in pods_of(rendered):
        downloader = container_named(pod.spec, defaults.DOWNLOADER, "initContainers")
        variables = {variable["name"]: variable.get("value") for variable in downloader.get("env", ())}
        limit, uri = _memory_limit(downloader), next(iter(downloader.get("args", ())), "")
        if not limit or variables.get(HIGH_PERFORMANCE) != "1" or variables.get("HF_HUB_DISABLE_XET") == "1":
            continue
        size = _download_bytes(rendered, stack, uri)
        buffered = min(size, _LARGE_BUFFER)
        if uri.startswith("hf://") and size > _LARGEST_SAFE_DOWNLOAD and quantities.parse(limit) < buffered:
            message = (
                f"with {HIGH_PERFORMANCE} the downloader buffers up to 16 GB within a limit of {limit}, "
                "so it may be killed on a model of this size. `defaults: 2` leaves that variable out"
            )
            yield Violation(("spec", "model", "uri"), message)

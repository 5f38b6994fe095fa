"""The routing sidecar of decode pods against the pool that it serves."""

from collections.abc import Iterator

from pulumi_inference.checks.api import Violation, check
from pulumi_inference.checks.stack import Stack
from pulumi_inference.facts import defaults, images, kinds
from pulumi_inference.facts.sidecar import GUARD_FLAG, SidecarRelease
from pulumi_inference.picker.config import flags_of, is_true
from pulumi_inference.render.model_server import ServerPod
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.spec.layout import container_named

_USE_DEFAULT = f"Use {images.DEFAULT_IMAGES['sidecar']}"


def _decode_pod(rendered: Rendered, stack: Stack) -> ServerPod | None:
    """The decode pod, where its sidecar is sent to prefill pods of a v1 pool."""
    if not rendered.prefill or stack.settings.pool_kind is not kinds.POOL:
        return None
    router, pod = rendered.service.router, rendered.main.leader
    return pod if router and router.scheduler and pod.sidecar else None


def _is_guarded(pod: ServerPod) -> bool:
    return is_true(pod.sidecar_flags.get(GUARD_FLAG, "false"))


@check("sidecar-refuses", "error")
def sidecar_refuses(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """A sidecar older than 0.10 has its guard on, and so refuses every prefill pod."""
    if not (pod := _decode_pod(rendered, stack)) or not _is_guarded(pod):
        return
    release = SidecarRelease.of_image(pod.sidecar["image"])
    outcome = f"with --{GUARD_FLAG} a sidecar older than 0.10 answers every completion with 403"
    if release.guard_allows_nobody:
        yield Violation(
            pod.at(container=defaults.SIDECAR), f"{outcome}. {_USE_DEFAULT}, or leave the flag out"
        )
    elif release.version is None:
        message = f"its image does not tell its release, and {outcome}. Make sure that it is newer"
        yield Violation(pod.at("image", container=defaults.SIDECAR), message, uncertain=True)


@check("sidecar-unguarded", "warning")
def sidecar_unguarded(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """We turned the guard of a sidecar older than 0.10 off, because it would refuse every request."""
    if not (pod := _decode_pod(rendered, stack)) or _is_guarded(pod):
        return
    declared = container_named(pod.user_spec, defaults.SIDECAR, "initContainers")
    if not declared.get("command") and GUARD_FLAG not in flags_of(declared):
        message = (
            "a sidecar older than 0.10 answers only with its guard off, so a client that reaches the pod "
            f"can make it call any address. {_USE_DEFAULT}"
        )
        yield Violation(pod.at("image", container=defaults.SIDECAR), message)

"""What vLLM finds out only when it starts, or when the first request of a kind arrives."""

from collections.abc import Iterator

from pulumi_inference.checks.api import Violation, check
from pulumi_inference.checks.stack import Stack, pods_of
from pulumi_inference.engines.vllm.engine import VLLM
from pulumi_inference.engines.vllm.releases import READY_TIMEOUT_SECONDS, READY_TIMEOUT_VARIABLE
from pulumi_inference.engines.vllm.view import HYBRID_BALANCING, LOCAL, SIZE_FLAGS
from pulumi_inference.facts import defaults
from pulumi_inference.render.rendered import Rendered

_RESPONSE_STORE = "VLLM_ENABLE_RESPONSES_API_STORE"


@check("parallel-flags", "error")
def parallel_flags(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """Parallel flags that vLLM refuses, or on which leader and worker disagree."""
    for server, pod in pods_of(rendered):
        view, leader = pod.view, server.leader.view
        if pod.engine is not VLLM or not (sizes := view.sizes):
            continue
        path = server.flag_path(pod, view.sizes_origin)
        uncertain = not (view.line.is_complete and leader.line.is_complete)
        if sizes.total % sizes.nodes:
            message = (
                f"vLLM refuses {sizes.nodes} nodes for {sizes.total} ranks ({sizes}). "
                "Make one divide the other"
            )
            yield Violation(path, message, uncertain=uncertain)
        if sizes.local > sizes.data:
            message = f"vLLM refuses {sizes.local} local ranks out of {sizes.data}. Lower --{LOCAL}"
            yield Violation(path, message, uncertain=uncertain)
        if view.is_headless and view.line.has(HYBRID_BALANCING):
            message = (
                "vLLM refuses hybrid balancing on a headless pod. Remove the flag, "
                "or give the workers a `command`"
            )
            yield Violation(
                server.flag_path(pod, view.line.user_origin(HYBRID_BALANCING)), message, uncertain=uncertain
            )
        if pod.is_worker and leader.sizes and leader.sizes._replace(local=sizes.local) != sizes:
            culprit = pod if view.sizes_origin else server.leader
            message = (
                f"the leader runs {leader.sizes} and its workers {sizes}, so the group never forms. "
                "State sizes under `parallelism`"
            )
            yield Violation(
                server.flag_path(culprit, culprit.view.line.user_origin(*SIZE_FLAGS)),
                message,
                uncertain=uncertain,
            )


@check("engine-timeout", "warning")
def engine_timeout(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """vLLM's API servers give up on a loading model sooner than the startup probe does."""
    for pod in (server.leader for server in rendered.servers if server.engine is VLLM):
        if not pod.view.sizes or pod.view.line.number("api-server-count", pod.view.sizes.data) == 1:
            continue
        stated = pod.variable(READY_TIMEOUT_VARIABLE)
        if stated is not None and not (stated.isdecimal() and len(stated) < 10):
            continue
        timeout = READY_TIMEOUT_SECONDS if stated is None else int(stated)
        if timeout < (allowed := defaults.probe_seconds(pod.main["startupProbe"])):
            message = (
                f"the startup probe allows {allowed} s, but vLLM's API servers give up after {timeout} s. "
                f'Set {READY_TIMEOUT_VARIABLE} to "{allowed}"'
            )
            yield Violation(pod.at("env"), message)


@check("stored-responses", "warning")
def stored_responses(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """Several replicas store responses, each in its own memory."""
    server = rendered.main
    if server.highest > 1 and server.leader.variable(_RESPONSE_STORE) == "1":
        message = (
            f"with {_RESPONSE_STORE} each of {server.highest} replicas knows only its own responses, "
            "so reading or cancelling one often gets 404. Run one replica, or keep them in the client"
        )
        yield Violation(server.leader.at("env"), message)

"""What vLLM finds out only when it starts, or when the first request of a kind arrives."""

from collections.abc import Iterator

from pulumi_inference.checks.registry import Hit, check
from pulumi_inference.checks.stack import Stack, pods_of
from pulumi_inference.engine.offloading import CONNECTOR_FLAG, connectors
from pulumi_inference.facts import defaults, images, vllm
from pulumi_inference.facts.generations import Change
from pulumi_inference.render.pods import is_refused_as_root
from pulumi_inference.render.rendered import Rendered

# https://github.com/vllm-project/vllm/blob/v0.23.0/vllm/distributed/kv_transfer/kv_connector/v1/base.py#L655
_NO_PIPELINE_UP_TO = (0, 23, 0)
# https://github.com/vllm-project/vllm/blob/v0.35.0/vllm/distributed/kv_transfer/kv_connector/v1/nixl/connector.py#L146
_PREFILL_PIPELINE_FROM = (0, 35, 0)
_RESPONSE_STORE = "VLLM_ENABLE_RESPONSES_API_STORE"


@check("root-image", "warning")
def root_image(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """The engine's image names no user, so the kubelet refuses it, or torch finds no name for the user."""
    for _, pod in pods_of(rendered):
        if not vllm.runs_as_root(pod.main["image"]):
            continue
        security = pod.spec.get("securityContext", {}) | pod.main["securityContext"]
        if is_refused_as_root(pod.spec, pod.main) and not stack.settings.cluster.assigns_users:
            message = (
                "runs as root, which the kubelet refuses under runAsNonRoot. Set `defaults: 2`, or "
                f"runAsUser: {vllm.NON_ROOT_USER} and the variable USER. "
                "On OpenShift set cluster.assignsUsers"
            )
            yield Hit(pod.at("image"), message)
        elif security.get("runAsUser") and pod.variable("USER") is None and not pod.main.get("envFrom"):
            message = "torch fails at start if the image has no name for runAsUser. Set the variable USER"
            yield Hit(pod.at("env"), message)


@check("engine-timeout", "warning")
def engine_timeout(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """vLLM's API servers give up on a loading model sooner than the startup probe does."""
    for workload in rendered.workloads:
        pod = workload.pods[0]
        stated = pod.variable(vllm.READY_TIMEOUT_VARIABLE)
        if not pod.sizes or pod.engine.number("api-server-count", pod.sizes.data) == 1:
            continue
        if stated is not None and not (stated.isdecimal() and len(stated) < 10):
            continue
        patience = vllm.READY_TIMEOUT_SECONDS if stated is None else int(stated)
        if patience < (allowed := defaults.probe_seconds(pod.main["startupProbe"])):
            message = (
                f"the startup probe allows {allowed} s, but vLLM's API servers give up after {patience} s. "
                f'Set {vllm.READY_TIMEOUT_VARIABLE} to "{allowed}"'
            )
            yield Hit(pod.at("env"), message)


@check("pipeline-connector", "error", errors_need=Change.NEW_ERRORS)
def pipeline_connector(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """Pipeline stages together with the KV connector of prefill and decode, which vLLM refuses."""
    for workload in rendered.workloads:
        pod = workload.pods[0]
        names = [
            connector.get("kv_connector") for connector in connectors(pod.engine.mapping(CONNECTOR_FLAG))
        ]
        if not (pod.sizes and pod.sizes.pipeline > 1 and "NixlConnector" in names):
            continue
        version = vllm.version_in(pod.main["image"])
        if workload.role == "prefill" and version and version >= _PREFILL_PIPELINE_FROM:
            continue
        is_certain = version is not None and (workload.role != "prefill" or version <= _NO_PIPELINE_UP_TO)
        release = f"vLLM {images.format_version(version)}" if version else "vLLM"
        message = (
            f"{release} {'refuses' if is_certain else 'may refuse'} pipeline stages on {workload.role} "
            "together with NixlConnector, at its start. Use tensor or data"
        )
        path = workload.origin_of(pod, "pipeline-parallel-size")
        yield Hit(path, message, doubt=not (is_certain and pod.engine.complete))


@check("stored-responses", "warning")
def stored_responses(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """Several replicas store responses, each in its own memory."""
    for workload in rendered.workloads[:1]:
        pod = workload.pods[0]
        if pod.variable(_RESPONSE_STORE) == "1" and workload.highest > 1:
            message = (
                f"with {_RESPONSE_STORE} each of {workload.highest} replicas knows only its own responses, "
                "so reading or cancelling one often gets 404. Run one replica, or keep them in the client"
            )
            yield Hit(pod.at("env"), message)

"""The ports on which a model server's pod listens."""

from pulumi_inference.facts import defaults
from pulumi_inference.render.pods import all_containers
from pulumi_inference.render.rendered import Pod
from pulumi_inference.routing.source import flags_of


def sidecar_port(pod: Pod) -> int | None:
    port = flags_of(pod.sidecar).get("port", "") if pod.sidecar else None
    return (
        None if port is None else int(port) if port.isdecimal() and len(port) < 6 else defaults.SERVING_PORT
    )


def is_fully_known(pod: Pod) -> bool:
    return pod.engine.is_vllm and pod.engine.number("port") is not None


def listeners(pod: Pod) -> dict[int, bool | None]:
    """For each port whether it serves TLS; None where that cannot be told."""
    engine = pod.engine
    others = (found for found in all_containers(pod.spec) if found is not pod.main)
    ports: dict[int, bool | None] = {
        p["containerPort"]: None for found in others for p in found.get("ports", ())
    }
    if port := sidecar_port(pod):
        ports[port] = flags_of(pod.sidecar).get("secure-proxy") != "false"
    if (
        engine.is_vllm
        and not engine.has("headless")
        and (port := engine.number("port", defaults.SERVING_PORT))
    ):
        ports[port] = engine.has("ssl-certfile")
    return ports

"""Probes against what really listens in the pod."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pulumi_inference.checks.api import Violation, check
from pulumi_inference.checks.model import architecture_of
from pulumi_inference.checks.stack import Stack, pods_of
from pulumi_inference.facts import defaults
from pulumi_inference.facts.quantities import GIB
from pulumi_inference.reading.errors import FieldPath
from pulumi_inference.render.model_server import ServerPod
from pulumi_inference.render.rendered import Rendered

_OUTCOMES = {
    "startupProbe": "the pod restarts for ever",
    "livenessProbe": "the pod restarts for ever",
    "readinessProbe": "the pod never gets traffic",
}
_SHORTEST_START_SECONDS = 120


class _Probe(NamedTuple):
    """One probe of the engine or its sidecar."""

    pod: ServerPod
    path: FieldPath
    fields: dict[str, Any]
    port: int | None
    """None where it names no port that resolves."""
    outcome: str
    """What happens when it never passes."""


def _probes(rendered: Rendered) -> Iterator[_Probe]:
    for _, pod in pods_of(rendered):
        for container in (pod.main, pod.sidecar):
            for kind in (kind for kind in _OUTCOMES if kind in container):
                probe = container[kind]
                port = (probe.get("httpGet") or probe.get("tcpSocket") or probe.get("grpc") or {}).get("port")
                named = {
                    listed.get("name", ""): listed["containerPort"] for listed in container.get("ports", ())
                }
                number = named.get(port) if isinstance(port, str) else port
                yield _Probe(pod, pod.at(kind, container=container["name"]), probe, number, _OUTCOMES[kind])


@check("probe-scheme", "error")
def probe_scheme(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """An HTTPS probe on a port without TLS, or the reverse."""
    for pod, path, probe, port, outcome in _probes(rendered):
        has_tls, scheme = pod.listeners.get(port or 0), probe.get("httpGet", {}).get("scheme", "HTTP")
        if "httpGet" in probe and has_tls is not None and has_tls != (scheme == "HTTPS"):
            served = "HTTPS" if has_tls else "HTTP"
            if has_tls:
                fix = "Set the scheme to HTTPS"
            elif stack.settings.tls:
                fix = f"Pass {pod.engine.flag_names.tls} in your command"
            else:
                fix = "Set the scheme to HTTP, or turn `tls` on in the settings"
            message = f"probes with {scheme}, but port {port} serves {served}, so {outcome}. {fix}"
            yield Violation((*path, "httpGet", "scheme"), message, uncertain=not pod.view.line.is_complete)


@check("probe-port", "error")
def probe_port(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """A probe on a port where nothing listens, such as any port of a headless worker."""
    for pod, path, probe, port, outcome in _probes(rendered):
        if "exec" in probe:
            continue
        if port is None:
            yield Violation(
                path, "names no port of its container, so it cannot run. Give it a handler with a port number"
            )
        elif port not in (open_ports := pod.listeners) and pod.ports_are_known:
            fix = (
                f"Probe port {max(open_ports)}"
                if open_ports
                else "Remove it: a headless worker serves no HTTP"
            )
            # Engines also open ports of their own, which a TCP probe may mean.
            uncertain = not pod.view.line.is_complete or "httpGet" not in probe
            yield Violation(path, f"nothing listens on port {port}, so {outcome}. {fix}", uncertain=uncertain)


@check("probe-kills-loading", "warning")
def probe_kills_loading(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The probes allow less time than the model may take to load."""
    model = architecture_of(rendered, stack)
    weights = sum(model.weights()) / GIB if model else 0
    needed = max(_SHORTEST_START_SECONDS, int(weights * defaults.STARTUP_SECONDS_PER_GIB))
    for _, pod in pods_of(rendered):
        # A TCP or exec startup probe can pass while the model still loads.
        kind = "startupProbe" if "httpGet" in pod.main.get("startupProbe", {}) else "livenessProbe"
        if (
            "httpGet" in (probe := pod.main.get(kind, {}))
            and (allowed := defaults.probe_seconds(probe)) < needed
        ):
            size = f"{weights:.0f} GiB of weights" if weights else "a model"
            message = (
                f"kills the pod after {allowed} s, and loading {size} may take {needed} s. "
                "Raise startupProbe.failureThreshold, or state the model's `weights` in the settings"
            )
            yield Violation(pod.at(kind), message)

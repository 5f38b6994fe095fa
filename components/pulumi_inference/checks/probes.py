"""Probes against what really listens in the pod."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from pulumi_inference.checks.api import Unchecked, Violation, check
from pulumi_inference.checks.facts import NO_MODEL_CONFIG
from pulumi_inference.checks.model import architecture_of
from pulumi_inference.checks.stack import Stack, pods_of
from pulumi_inference.facts import defaults
from pulumi_inference.facts.quantities import GIB
from pulumi_inference.reading.errors import FieldPath
from pulumi_inference.render.model_server import ServerPod
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.spec.layout import container_named

_OUTCOMES = {
    "startupProbe": "the pod restarts for ever",
    "livenessProbe": "the pod restarts for ever",
    "readinessProbe": "the pod never gets traffic",
}
_HANDLERS = frozenset({"httpGet", "tcpSocket", "grpc", "exec"})
_HEADLESS = "Remove it: a headless worker serves no HTTP"
_SHORTEST_START_SECONDS = 120


class Probe(NamedTuple):
    """One probe of the engine or its sidecar."""

    pod: ServerPod
    container: str
    kind: str
    fields: dict[str, Any]
    port: int | None
    """None where it names no port that resolves."""
    is_users: bool
    """False where its handler is a default of ours."""

    @property
    def path(self) -> FieldPath:
        return self.pod.at(self.kind, container=self.container)

    @property
    def cause(self) -> FieldPath:
        """Where the user's file says what the probed container listens on."""
        return (
            self.pod.flags_path if self.container == defaults.MAIN else self.pod.at(container=self.container)
        )

    @property
    def outcome(self) -> str:
        """What happens when it never passes."""
        return _OUTCOMES[self.kind]

    @property
    def scheme(self) -> str:
        return str(self.fields.get("httpGet", {}).get("scheme", "HTTP"))


@lru_cache(maxsize=1)
def probes_of(rendered: Rendered) -> list[Probe]:
    """Returns the probes of all engines and sidecars. Cached, as several checks in a row ask."""
    return [probe for _, pod in pods_of(rendered) for probe in _probes_in(pod)]


def _probes_in(pod: ServerPod) -> Iterator[Probe]:
    for container in filter(None, (pod.main, pod.sidecar)):
        name = container["name"]
        written = next((own for own in pod.user_containers if own["name"] == name), {})
        for kind in (kind for kind in _OUTCOMES if kind in container):
            probe = container[kind]
            port = (probe.get("httpGet") or probe.get("tcpSocket") or probe.get("grpc") or {}).get("port")
            named = {listed.get("name", ""): listed["containerPort"] for listed in container.get("ports", ())}
            number = named.get(port) if isinstance(port, str) else port
            is_users = not _HANDLERS.isdisjoint(written.get(kind, ()))
            yield Probe(pod, name, kind, probe, number, is_users)


def _is_mismatched(probe: Probe) -> bool:
    has_tls = probe.pod.listeners.get(probe.port or 0)
    return "httpGet" in probe.fields and has_tls is not None and has_tls != (probe.scheme == "HTTPS")


def _scheme_violation(probes: list[Probe], stack: Stack) -> Violation:
    """Returns one violation for probes with the same wrong scheme. It stands at one that the user wrote."""
    probe = next((probe for probe in probes if probe.is_users), probes[0])
    pod, has_tls = probe.pod, stack.settings.tls is not None
    served = "HTTP" if probe.scheme == "HTTPS" else "HTTPS"
    if probe.scheme == "HTTPS":
        fix = f"Pass {pod.engine.flag_names.tls} in your command"
        fix = fix if has_tls else "Turn `tls` on in the settings, or probe with HTTP"
    else:
        fix = "Probe with HTTPS" if has_tls else "Turn `tls` on in the settings"
    uncertain = not any(other.pod.view.line.is_complete for other in probes)
    if not probe.is_users:
        message = (
            f"port {probe.port} serves {served}, but with `tls` {'on' if has_tls else 'off'} the default "
            f"probes use {probe.scheme}, so {probe.outcome}. {fix}"
        )
        return Violation(probe.cause, message, uncertain=uncertain)
    count = sum(other.is_users for other in probes)
    subject = f"this and {count - 1} more probes use" if count > 2 else "this and another probe use"
    message = (
        f"{subject if count > 1 else 'probes with'} {probe.scheme}, but port {probe.port} serves {served}, "
        f"so {probe.outcome}. {fix}"
    )
    return Violation((*probe.path, "httpGet", "scheme"), message, uncertain=uncertain)


@check("probe-scheme", "error")
def probe_scheme(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """HTTPS probes on a port without TLS, or the reverse."""
    mismatched = list(filter(_is_mismatched, probes_of(rendered)))
    for scheme in ("HTTPS", "HTTP"):
        if probes := [probe for probe in mismatched if probe.scheme == scheme]:
            yield _scheme_violation(probes, stack)


@check("own-tls", "warning")
def own_tls(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The engine serves HTTPS by flags of its own, while Services, routes and the picker use HTTP."""
    serving = [server.leader for server in rendered.servers if server.leader.view.serves_tls]
    if serving and not stack.settings.tls and not any(map(_is_mismatched, probes_of(rendered))):
        message = (
            "the engine serves HTTPS, but with `tls` off no certificate is made, and Services, routes and "
            "the picker use HTTP. Turn `tls` on in the settings"
        )
        yield Violation(serving[0].flags_path, message)


@check("probe-port", "error")
def probe_port(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """A probe on a port where nothing listens, such as any port of a headless worker."""
    blamed: set[FieldPath] = set()
    for probe in probes_of(rendered):
        pod, port = probe.pod, probe.port
        if "exec" in probe.fields or port in pod.listeners:
            continue
        if port is None:
            message = "names no port of its container, so it cannot run. Give it a handler with a port number"
            yield Violation(probe.path, message)
        elif pod.ports_are_known:
            # Engines also open ports of their own, which a TCP probe may mean.
            uncertain = not pod.view.line.is_complete or "httpGet" not in probe.fields
            if probe.is_users:
                fix = f"Probe port {max(pod.listeners)}" if pod.listeners else _HEADLESS
                message = f"nothing listens on port {port}, so {probe.outcome}. {fix}"
                yield Violation(probe.path, message, uncertain=uncertain)
            elif probe.cause not in blamed:
                blamed.add(probe.cause)
                message = (
                    f"the default probes use port {port}, where nothing listens, so {probe.outcome}. "
                    "Serve on that port, or give every probe another"
                )
                yield Violation(probe.cause, message, uncertain=uncertain)


@check("probe-kills-loading", "warning")
def probe_kills_loading(rendered: Rendered, stack: Stack) -> Iterator[Violation | Unchecked]:
    """The probes allow less time than the model may take to load."""
    model = architecture_of(rendered, stack)
    weights = sum(model.weights()) / GIB if model else 0
    if not weights and not rendered.ascend:
        yield NO_MODEL_CONFIG
    needed = max(_SHORTEST_START_SECONDS, int(weights * defaults.STARTUP_SECONDS_PER_GIB))
    for _, pod in pods_of(rendered):
        # A TCP or exec startup probe can pass while the model still loads.
        kind = "startupProbe" if "httpGet" in pod.main.get("startupProbe", {}) else "livenessProbe"
        if (
            "httpGet" in (probe := pod.main.get(kind, {}))
            and (allowed := defaults.probe_seconds(probe)) < needed
        ):
            size = f"{weights:.0f} GiB of weights" if weights else "a model"
            is_users = kind in container_named(pod.user_spec, defaults.MAIN)
            message = (
                f"{'' if is_users else f'the default {kind} '}kills the pod after {allowed} s, and loading "
                f"{size} may take {needed} s. "
                "Raise startupProbe.failureThreshold, or state the model's `weights` in the settings"
            )
            yield Violation(pod.at(kind) if is_users else ("spec", "model"), message)

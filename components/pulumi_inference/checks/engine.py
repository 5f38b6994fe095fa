"""Whether the engine's container starts, and its flags arrive as they were meant."""

from collections.abc import Iterator

from pulumi_inference.checks.api import Violation, check
from pulumi_inference.checks.stack import Stack, pods_of
from pulumi_inference.engines.command_line import Origin
from pulumi_inference.render.model_server import ServerPod
from pulumi_inference.render.pods.parts import is_refused_as_root
from pulumi_inference.render.rendered import Rendered


@check("root-image", "warning")
def root_image(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The engine's image names no user, so the kubelet refuses it, or torch finds no name for the user."""
    for _, pod in pods_of(rendered):
        if not pod.engine.runs_as_root(pod.main["image"]):
            continue
        security = pod.spec.get("securityContext", {}) | pod.main["securityContext"]
        if is_refused_as_root(pod.engine, pod.spec, pod.main) and not stack.settings.cluster.assigns_users:
            message = (
                "runs as root, which the kubelet refuses under runAsNonRoot. Set "
                f"runAsUser: {pod.engine.non_root_user} and the variable USER. "
                "On OpenShift set cluster.assignsUsers"
            )
            yield Violation(pod.at("image"), message)
        elif security.get("runAsUser") and pod.variable("USER") is None and not pod.main.get("envFrom"):
            message = "torch fails at start if the image has no name for runAsUser. Set the variable USER"
            yield Violation(pod.at("env"), message)


@check("flag-overridden", "warning")
def flag_overridden(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """A flag of the user's replaces one that follows from a field of the service."""
    for server, pod in pods_of(rendered):
        line = pod.view.line
        for name, ours in line.overridden.items():
            differs = line.flags[name].values != ours.values or name.startswith("no-")
            if differs and pod.engine.follows_from_field(name):
                value = " ".join(ours.values) or "on"
                message = (
                    f"--{name} replaces the value that follows from the service ({value}). "
                    "Keep one of the two"
                )
                yield Violation(server.flag_path(pod, line.user_origin(name)), message)


@check("shell-quoting", "error")
def shell_quoting(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """`args`, or the variable with more flags, would not survive the shell that parses them."""
    for _, pod in pods_of(rendered):
        line = pod.view.line
        if fault := line.shell_fault:
            message = f"{fault.description}, so the pod exits at once. Wrap the value in single quotes"
            yield Violation(pod.at(fault.origin.value), message)
        for name, origin in unquoted_json(pod):
            message = (
                f"--{name} loses its quotes in the shell, and reaches {pod.engine.name} as no JSON. "
                "Wrap the value in single quotes"
            )
            yield Violation(pod.at(origin.value), message)


def unquoted_json(pod: ServerPod) -> Iterator[tuple[str, Origin]]:
    """Yields the flags whose JSON object does not survive the launcher's shell."""
    line = pod.view.line
    for name, flag in line.flags.items() if line.uses_launcher else ():
        is_users_object = flag.origin is not Origin.SERVICE and (line.text(name) or "").startswith("{")
        if is_users_object and pod.engine.takes_json(name) and line.mapping(name) is None:
            yield name, flag.origin

"""The checks that are about SGLang's own flags. They belong to the layer of the checks."""

from collections.abc import Iterator

from pulumi_inference.checks.api import Violation, check
from pulumi_inference.checks.misread_flags import misreads
from pulumi_inference.checks.model import architecture_of
from pulumi_inference.checks.stack import Stack, pods_of
from pulumi_inference.engines.command_line import Origin
from pulumi_inference.engines.sglang import releases
from pulumi_inference.engines.sglang.engine import SGLANG
from pulumi_inference.engines.sglang.view import EXPERT, MODE, SIZE_FLAGS, TENSOR, SglangView
from pulumi_inference.facts.images import format_version
from pulumi_inference.facts.roles import Role
from pulumi_inference.picker import vocabulary
from pulumi_inference.picker.config import plugins_of
from pulumi_inference.render.model_server import ModelServer, ServerPod
from pulumi_inference.render.rendered import Rendered

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_SHAPE_THE_MODEL = (
    *SIZE_FLAGS,
    EXPERT,
    "dtype",
    "quantization",
    "kv-cache-dtype",
    "page-size",
    "context-length",
)
_ALLOW_LONG_CONTEXT = "SGLANG_ALLOW_OVERWRITE_LONGER_CONTEXT_LEN"


def _sglang_pods(rendered: Rendered) -> Iterator[tuple[ModelServer, ServerPod, SglangView]]:
    for server, pod in pods_of(rendered):
        if isinstance(pod.view, SglangView) and pod.view.line.starts_engine:
            yield server, pod, pod.view


def _contradictions(view: SglangView) -> Iterator[tuple[str, str]]:
    """Yields what `check_server_args` refuses, each with the flag to blame."""
    line, sizes = view.line, view.sizes
    tensor = line.number(TENSOR) or 1
    if not (line.uses_launcher or line.has("model-path")):
        yield "model-path", "--model-path is missing"
    if tensor % view.attention_ranks:
        yield TENSOR, f"--{TENSOR} {tensor} does not divide by its {view.attention_ranks} data-parallel ranks"
    if tensor % (line.number(EXPERT) or 1):
        yield EXPERT, f"--{TENSOR} {tensor} does not divide by --{EXPERT}"
    if sizes and tensor * sizes.pipeline % sizes.nodes:
        yield "nnodes", f"{tensor * sizes.pipeline} ranks do not divide by {sizes.nodes} nodes"
    if sizes and sizes.nodes > 1 and view.replicas > 1:
        yield "nnodes", "whole copies of the model cannot span nodes"


@check("sglang-flags", "error")
def sglang_flags(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """SGLang's release refuses a flag, a value or the sizes. With an unknown release, a warning."""
    model = architecture_of(rendered, stack)
    for server, pod, view in _sglang_pods(rendered):
        line = view.line
        if line.shell_fault or any(not violation.uncertain for violation in misreads(pod)):
            continue
        is_known = view.version in releases.WITH_TABLES
        who = (
            f"SGLang {format_version(view.version)} exits at once"
            if view.version and is_known
            else "SGLang may exit"
        )
        for _, origin, reason in view.objections:
            path = server.paths.sizes if origin is Origin.SERVICE else pod.at(origin.value)
            yield Violation(path, f"{who}: {reason}", uncertain=not is_known)
        reasons = [] if view.objections else list(_contradictions(view))
        length = view.memory_use.context_length or 0
        may_be_longer = line.has("json-model-override-args") or pod.variable(_ALLOW_LONG_CONTEXT) is not None
        if model and 0 < model.longest_context < length and not may_be_longer:
            reasons.append(
                ("context-length", f"--context-length is above the model's {model.longest_context}")
            )
        for flag, reason in reasons:
            path = server.flag_path(pod, line.user_origin(flag, *SIZE_FLAGS))
            yield Violation(path, f"{who}: {reason}", uncertain=not (is_known and line.is_complete))


@check("sglang-unreachable", "error")
def sglang_unreachable(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """SGLang listens only on loopback. Where picker or autoscaler cannot read its metrics, a warning."""
    for server, pod, view in _sglang_pods(rendered):
        line = view.line
        if pod.is_worker:
            continue
        if not line.has("host") or line.text("host") in _LOOPBACK:
            message = "SGLang listens only inside the pod, so no request reaches it. Pass --host=0.0.0.0"
            yield Violation(pod.flags_path, message, uncertain=not line.is_complete)
        if (rendered.picker or server.scaling) and not line.has("enable-metrics"):
            message = "SGLang serves no metrics, so its load is unknown. Pass --enable-metrics"
            yield Violation(pod.flags_path, message, uncertain=True)
        if rendered.picker and not SGLANG.pod_labels.items() & pod.template["metadata"]["labels"].items():
            message = (
                f"the picker takes this pod for vLLM, and cannot read its load. Set runtime: {SGLANG.runtime}"
            )
            yield Violation(pod.flags_path, message, uncertain=True)


@check("sglang-pairing", "warning")
def sglang_pairing(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """SGLang's leader and workers, or its prefill and decode, do not agree."""
    for server, pod, view in _sglang_pods(rendered):
        line, leader = view.line, server.leader.view.line
        if pod.is_worker and (
            flag := next((one for one in _SHAPE_THE_MODEL if line.text(one) != leader.text(one)), None)
        ):
            message = f"leader and workers differ in --{flag}. `worker` inherits nothing from `template`"
            yield Violation(pod.flags_path, message)
        mode = "null" if server.role is Role.BOTH else server.role.value
        if line.is_complete and (line.text(MODE) or "null") != mode:
            yield Violation(pod.flags_path, f"needs --{MODE}={mode} for its role, or its requests fail")
    if not (rendered.prefill and rendered.main.engine is SGLANG):
        return
    sender, receiver = rendered.prefill.view.line, rendered.main.view.line
    for flag in ("page-size", "kv-cache-dtype", "disaggregation-transfer-backend"):
        if sender.text(flag) != receiver.text(flag):
            yield Violation(
                rendered.prefill.leader.flags_path, f"prefill and decode differ in --{flag}. Use one value"
            )
    if (picker := rendered.picker) and picker.config and plugins_of(picker.config, vocabulary.PREFIX_DECIDER):
        message = f"SGLang's decode refuses a request that skips prefill. Use {vocabulary.ALWAYS_DECIDER}"
        yield Violation(picker.config_path, message)

"""vLLM's final command line against the table of its release, the model, and the other pods of its group."""

from collections.abc import Iterator
from functools import lru_cache

from pulumi_inference.checks.api import Unchecked, Violation, check
from pulumi_inference.checks.engine import unquoted_json
from pulumi_inference.checks.facts import NO_MODEL_CONFIG
from pulumi_inference.checks.misread_flags import misreads
from pulumi_inference.checks.model import architecture_of
from pulumi_inference.checks.probes import probes_of
from pulumi_inference.checks.stack import Stack, pods_of
from pulumi_inference.engines.command_line import Origin
from pulumi_inference.engines.vllm import combinations
from pulumi_inference.engines.vllm.parser import UNKNOWN, Arguments, Objection
from pulumi_inference.engines.vllm.view import SIZE_FLAGS, VllmView
from pulumi_inference.facts.images import format_version
from pulumi_inference.reading.errors import FieldPath, some_of
from pulumi_inference.render.model_server import ModelServer, ServerPod
from pulumi_inference.render.rendered import Rendered

_LORA: FieldPath = ("spec", "model", "lora")
_FIELDS: dict[str, FieldPath] = {
    "max-lora-rank": (*_LORA, "maxRank"),
    "max-loras": (*_LORA, "maxAdapters"),
    "max-cpu-loras": (*_LORA, "maxCpuAdapters"),
}
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_ALLOW_LONG_CONTEXT = "VLLM_ALLOW_LONG_MAX_MODEL_LEN"
# https://github.com/vllm-project/vllm/blob/v0.23.0/vllm/entrypoints/serve/utils/server_utils.py#L41
_GUARDED_PATHS = ("/v1", "/v2", "/inference")
# Every pod of a group builds its own config, and with these the pods would compute different things.
_SHAPE_THE_MODEL = (
    *("dtype", "quantization", "kv-cache-dtype", "block-size", "max-model-len"),
    *("hf-overrides", "speculative-config", "trust-remote-code"),
)


def _vllm_pods(rendered: Rendered) -> Iterator[tuple[ModelServer, ServerPod, VllmView]]:
    """Yields the pods whose command starts vLLM."""
    for server, pod in pods_of(rendered):
        if isinstance(pod.view, VllmView) and pod.view.arguments:
            yield server, pod, pod.view


@lru_cache(maxsize=256)
def _objections(arguments: Arguments) -> list[Objection]:
    # A flag that seems to be missing may be the one that is misspelt.
    return arguments.objections or list(combinations.objections(arguments))


def _flag_path(server: ModelServer, pod: ServerPod, flag: str, origin: Origin) -> FieldPath:
    if origin is not Origin.SERVICE:
        return pod.at(origin.value)
    return _FIELDS.get(flag, server.paths.sizes)


@check("engine-flags", "error")
def engine_flags(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """vLLM's release refuses a flag, a value, or two flags together. With an unknown release, a warning."""
    for server, pod, view in _vllm_pods(rendered):
        nearest, *others = view.arguments
        if not (objections := _objections(nearest)):
            continue
        # One mistake gets one finding, and other checks name the cause of these.
        if view.line.shell_fault or any(not violation.uncertain for violation in misreads(pod)):
            continue
        unquoted = dict(unquoted_json(pod))
        is_known = view.version == nearest.table.version
        release = format_version(nearest.table.version)
        who = (
            f"vLLM {release} exits at once" if is_known else f"this image's vLLM may exit, as {release} does"
        )
        for flag, origin, reason, is_final, is_no_json in objections:
            if flag in unquoted or not all(
                flag in (one.flag for one in _objections(other)) for other in others
            ):
                continue
            if is_no_json and view.line.uses_launcher:
                reason += ", perhaps as the shell has removed its quotes. Wrap it in single quotes"
            is_certain = is_known and (is_final or view.line.is_complete)
            yield Violation(
                _flag_path(server, pod, flag, origin), f"{who}: {reason}", uncertain=not is_certain
            )


@check("context-too-long", "error")
def context_too_long(rendered: Rendered, stack: Stack) -> Iterator[Violation | Unchecked]:
    """--max-model-len is above what the model has."""
    model = architecture_of(rendered, stack)
    for server in (server for server in rendered.servers if isinstance(server.view, VllmView)):
        pod, line, length = server.leader, server.view.line, server.view.memory_use.context_length
        changes_model = line.has("hf-overrides") or line.has("hf-config-path") or line.has("rope-scaling")
        if not length or changes_model or pod.variable(_ALLOW_LONG_CONTEXT) not in (None, "0"):
            continue
        if not (model and model.positions):
            yield NO_MODEL_CONFIG
        elif 0 < model.longest_context < length:
            message = (
                f"--max-model-len is {length} and the model has {model.longest_context} positions, so vLLM "
                "exits at once. Lower it, or scale the positions with --hf-overrides"
            )
            # Motor's pods get variables from env.json too.
            is_certain = (
                line.is_complete and model.is_known and not (pod.main.get("envFrom") or rendered.ascend)
            )
            yield Violation(
                server.flag_path(pod, line.user_origin("max-model-len")), message, uncertain=not is_certain
            )


@lru_cache(maxsize=256)
def _differing(leader: Arguments, worker: Arguments) -> list[str]:
    names = []
    for name in sorted((leader.values.keys() | worker.values.keys()) - set(SIZE_FLAGS)):
        entry = leader.table.flags[name]
        if entry.get("sharedByRanks") or name in _SHAPE_THE_MODEL:
            default = entry.get("default", "auto" if "auto" in entry.get("choices", ()) else None)
            one, other = (arguments.values.get(name, default) or None for arguments in (leader, worker))
            if one != other and UNKNOWN not in (one, other):
                names.append(name)
    return names


@check("worker-flags", "error")
def worker_flags(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The leader and the workers of a group differ in a flag on which all ranks must agree."""
    for server, pod, view in _vllm_pods(rendered):
        leader = server.leader.view
        if not (pod.is_worker and isinstance(leader, VllmView) and leader.arguments):
            continue
        ours, theirs = leader.arguments[0], view.arguments[0]
        if ours.table is not theirs.table or not (differing := _differing(ours, theirs)):
            continue
        model = architecture_of(rendered, stack)
        # https://github.com/vllm-project/vllm/blob/v0.23.0/vllm/v1/engine/utils.py#L1311
        compares = view.sizes and view.sizes.data > 1 and (view.experts or (model and model.experts))
        entries = (ours.table.flags[name] for name in differing)
        is_hashed = any(entry.get("sharedByRanks") and "default" in entry for entry in entries)
        is_certain = compares and is_hashed and view.line.is_complete and leader.line.is_complete
        message = (
            f"leader and workers differ in {some_of([f'--{name}' for name in differing])}, so the group "
            f"{'never starts' if is_certain else 'may fail'}. Give both the same: `worker` inherits nothing "
            "from `template`"
        )
        yield Violation(
            pod.flags_path, message, uncertain=not (is_certain and view.version == ours.table.version)
        )


@check("probe-refused", "error")
def probe_refused(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """A probe cannot pass: its path needs the API key, or vLLM listens only on loopback."""
    for server, pod, view in _vllm_pods(rendered):
        line = view.line
        has_key = line.has("api-key") or any(
            variable["name"] == "VLLM_API_KEY" and variable.keys() & {"value", "valueFrom"}
            for variable in pod.main.get("env", ())
        )
        is_local = line.text("host") in _LOOPBACK
        if not (has_key or is_local):
            continue
        probes = [probe for probe in probes_of(rendered) if probe.pod is pod and "exec" not in probe.fields]
        if is_local and (probe := next((probe for probe in probes if probe.port in view.ports), None)):
            message = (
                f"with this --host vLLM answers only inside the pod, so {probe.outcome}. Remove the flag"
            )
            yield Violation(server.flag_path(pod, line.user_origin("host")), message)
        for probe in probes if has_key else ():
            request = probe.fields.get("httpGet", {})
            has_header = any(
                header["name"].lower() == "authorization" for header in request.get("httpHeaders", ())
            )
            if request.get("path", "").startswith(_GUARDED_PATHS) and not has_header:
                message = (
                    f"with an API key this path answers 401 to the kubelet, so {probe.outcome}. Probe /health"
                )
                yield Violation((*probe.path, "httpGet", "path"), message)

"""SGLang as an `Engine`."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any

from pulumi_inference.engines import command_line, launcher
from pulumi_inference.engines.base import Container, FlagNames, Launch, MergedPod, Metrics
from pulumi_inference.engines.sglang import flags, releases, tables
from pulumi_inference.engines.sglang.refusals import refusals
from pulumi_inference.engines.sglang.view import MODE, MODULE, SIZE_FLAGS, SYNTAX, SglangView, syntax_of
from pulumi_inference.facts import defaults, kubelet, variables
from pulumi_inference.facts.images import format_version
from pulumi_inference.reading.errors import FieldError
from pulumi_inference.spec.service import Document

_SCRIPT = launcher.read_script(Path(__file__).with_name("launcher.sh"))
_VARIABLES = {
    "HOME": "/home",
    "HF_HUB_CACHE": "/models",
    # Torch names its cache after the user, and fails on an id that the image's passwd file lacks.
    "USER": "sglang",
    # Or each probe would generate a token, and wait for it behind the requests.
    "SGLANG_ENABLE_HEALTH_ENDPOINT_GENERATION": "false",
}
_KILL_MARGIN_SECONDS = 5


class Sglang:
    """SGLang. Its members are explained in `Engine`."""

    name = "SGLang"
    runtime = "kserve-llm-sglang"
    image_key = "sglang"
    syntax = SYNTAX
    health_path, health_seconds = "/health", 5
    # Pickers read the second up to 0.8.
    pod_labels: Mapping[str, str] = MappingProxyType(
        dict.fromkeys(("llm-d.ai/engine-type", "inference.networking.k8s.io/engine-type"), "sglang")
    )
    sidecar_connector = "sglang"
    sides_answer_alone = False
    non_root_user = 2000
    # https://github.com/sgl-project/sglang/blob/v0.5.14/docs/references/production_metrics.md
    metrics = Metrics(
        prefix="sglang:",
        waiting_requests="sglang:num_queue_reqs",
        kv_cache_usage="sglang:token_usage",
        time_to_first_token="sglang:time_to_first_token_seconds",
        http_requests="sglang:http_responses_total",
        status_label="status_code",
    )
    flag_names = FlagNames(
        tls="--ssl-certfile and --ssl-keyfile",
        context_length="--context-length",
        balance_experts="--enable-eplb",
        port_for_each_rank="one port for each rank, which SGLang does not offer",
    )

    def is_started_by(self, container: Container) -> bool:
        words = (*container.get("command", ()), *container.get("args", ()))
        return any("sglang" in word for word in words) and command_line.starts(container, SYNTAX, MODULE)

    def refusals(self, document: Document) -> Iterator[FieldError]:
        return refusals(document)

    def served_names(self, document: Document) -> list[str]:
        model, *adapters = document.served_names
        return [model, *(f"{model}:{adapter}" for adapter in adapters)]

    def read(self, container: Container) -> SglangView:
        version = releases.version_in(container.get("image", ""))
        return SglangView(command_line.read(container, syntax_of(version)), version)

    def runs_as_root(self, image: str) -> bool:
        return releases.is_official(image)

    def follows_from_field(self, flag: str) -> bool:
        return "lora" in flag or flag in (*SIZE_FLAGS, "ep-size", "served-model-name", MODE)

    def takes_json(self, flag: str) -> bool:
        return any(tables.table_of(one).get(flag, {}).get("type") == "json" for one in releases.WITH_TABLES)

    def is_harmless(self, flag: str, value: str) -> bool:
        entries = filter(None, (tables.table_of(one).get(flag) for one in releases.WITH_TABLES))
        is_number = value.replace(".", "", 1).isdecimal()
        return any(
            value in entry.get("choices", ())
            or (value == "on" and entry.get("values") == 0)
            or (is_number and entry.get("type") in ("int", "float", "size"))
            for entry in entries
        )

    def release_in(self, image: str) -> str | None:
        version = releases.version_in(image)
        return version and format_version(version)

    def default_variables(self, launch: Launch, user_main: Container) -> list[dict[str, Any]]:
        env = variables.from_values(_VARIABLES)
        if variables.value_of(user_main, "SGLANG_HOST_IP") is None:
            env.append(variables.from_field("SGLANG_HOST_IP", "status.podIP"))
        return env

    def configure(self, launch: Launch, pod: MergedPod) -> None:
        if variables.value_of(pod.main, "VLLM_ADDITIONAL_ARGS"):
            launch.note(launch.path, f"only vLLM reads VLLM_ADDITIONAL_ARGS. Call it {SYNTAX.extra_variable}")
        is_newer = releases.has_newer_names(releases.version_in(pod.main["image"]))
        is_own = "command" in pod.main
        user_flags = self.read(pod.main if is_own else command_line.with_launcher(pod.main)).line
        added = [
            *flags.tracing_flags(launch, user_flags),
            *flags.lora_flags(launch, user_flags, has_newer_names=is_newer),
        ]
        sizes = flags.size_flags(launch, has_newer_names=is_newer)
        if is_own:
            _extend_user_command(launch, pod.main, user_flags, added, sizes)
        else:
            group = flags.group_flags(launch, defaults.probe_seconds(pod.leader["startupProbe"]))
            pod.main["command"] = launcher.command(
                _SCRIPT, [*flags.serving_flags(launch), *sizes, *group, *added]
            )
        if launch.is_worker:
            launcher.identify_worker(pod.main)
            if not pod.has_own_pre_stop:
                _stay_for_leader(launch, pod)


SGLANG = Sglang()


def _extend_user_command(
    launch: Launch, main: Container, user_flags: command_line.CommandLine, added: list[str], sizes: list[str]
) -> None:
    """Adds the flags for LoRA and tracing, as for vLLM, and names the fields whose flags are missing."""
    if added and user_flags.takes_args:
        main["args"] = [*main.get("args", ()), *map(kubelet.literal, added)]
    remote_code = ["--trust-remote-code"] if launch.document.spec.trust_remote_code else []
    for path, needed in (
        (("spec", "model"), [] if user_flags.takes_args else added[:1]),
        (("spec", "trustRemoteCode"), remote_code),
        ((*launch.path, "parallelism"), [flag for flag in sizes if not flag.endswith("=1")]),
    ):
        names = (flag.partition("=")[0] for flag in needed)
        if missing := next((name for name in names if not user_flags.has(name[2:])), None):
            launch.note(path, f"adds no flag to a command of your own; pass {missing} there")


def _stay_for_leader(launch: Launch, pod: MergedPod) -> None:
    """A leader finishes its requests on SIGTERM, but a worker would end at once and take them with it."""
    seconds = max(pod.grace_seconds - _KILL_MARGIN_SECONDS, 0)
    is_up = f"""timeout 5 bash -c ': <"/dev/tcp/$0/{launch.port}"' "$LWS_LEADER_ADDRESS" 2>/dev/null"""
    script = f"while ((SECONDS < {seconds})) && {is_up}; do sleep 1; done"
    pod.main["lifecycle"]["preStop"] = {"exec": {"command": ["/bin/bash", "-c", script]}}

"""vLLM as an `Engine`."""

from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any

from pulumi_inference.engines import command_line
from pulumi_inference.engines.base import Container, FlagNames, Launch, MergedPod
from pulumi_inference.engines.launcher import identify_worker
from pulumi_inference.engines.vllm import flags, kv_transfer, launcher, releases, values
from pulumi_inference.engines.vllm.metrics import METRICS
from pulumi_inference.engines.vllm.tables import table_of
from pulumi_inference.engines.vllm.view import PORT_FOR_EACH_RANK, SYNTAX, VllmView, syntax_of
from pulumi_inference.facts import defaults, kubelet, variables
from pulumi_inference.facts.images import format_version
from pulumi_inference.facts.roles import Role
from pulumi_inference.reading.errors import FieldError
from pulumi_inference.spec.service import Document

_VARIABLES = {"HOME": "/home", "VLLM_LOGGING_LEVEL": "INFO", "HF_HUB_CACHE": "/models"}
_SIDE_CHANNEL = "VLLM_NIXL_SIDE_CHANNEL_HOST"


class Vllm:
    """vLLM. Its members are explained in `Engine`."""

    name = "vLLM"
    runtime = "kserve-llm-vllm"
    image_key = "vllm"
    syntax = SYNTAX
    health_path, health_seconds = "/health", 0
    pod_labels: Mapping[str, str] = MappingProxyType({})
    sidecar_connector = "nixlv2"
    sides_answer_alone = True
    non_root_user = releases.NON_ROOT_USER
    metrics = METRICS
    flag_names = FlagNames(
        tls="--ssl-certfile and --ssl-keyfile",
        context_length="--max-model-len",
        balance_experts="--enable-eplb",
        port_for_each_rank=f"--{PORT_FOR_EACH_RANK}",
    )

    def is_started_by(self, container: Container) -> bool:
        return command_line.starts(container, SYNTAX, "exec vllm serve")

    def refusals(self, document: Document) -> Iterator[FieldError]:
        return iter(())

    def served_names(self, document: Document) -> list[str]:
        return document.served_names

    def read(self, container: Container) -> VllmView:
        version = releases.version_in(container.get("image", ""))
        return VllmView(command_line.read(container, syntax_of(version)), version)

    def runs_as_root(self, image: str) -> bool:
        return releases.runs_as_root(image)

    def follows_from_field(self, flag: str) -> bool:
        return "parallel" in flag or "lora" in flag or flag in ("served-model-name", "nnodes")

    def takes_json(self, flag: str) -> bool:
        return flag.endswith(("config", "overrides"))

    def is_harmless(self, flag: str, value: str) -> bool:
        entries = (table_of(version).flags.get(flag.removeprefix("no-")) for version in releases.WITH_TABLES)
        return any(entry and values.is_harmless(flag, value, entry) for entry in entries)

    def release_in(self, image: str) -> str | None:
        version = releases.version_in(image)
        return version and format_version(version)

    def default_variables(self, launch: Launch, user_main: Container) -> list[dict[str, Any]]:
        env = variables.from_values(_VARIABLES)
        if launch.is_worker and launch.role is Role.DECODE and launch.layout.parallelism.data:
            env += variables.from_values({"VLLM_RANDOMIZE_DP_DUMMY_INPUTS": "1"})
        # vLLM's default is localhost, which the other side of a hand-over cannot reach.
        if launch.role is not Role.BOTH and variables.value_of(user_main, _SIDE_CHANNEL) is None:
            env.append(variables.from_field(_SIDE_CHANNEL, "status.podIP"))
        return env

    def configure(self, launch: Launch, pod: MergedPod) -> None:
        offloading = launch.workload.kv_cache_offloading
        probe_seconds = defaults.probe_seconds(pod.leader["startupProbe"])
        startup_seconds = max(releases.READY_TIMEOUT_SECONDS, probe_seconds)
        if "command" in pod.main:
            _extend_user_command(launch, pod.main)
        else:
            pod.main["command"] = _launcher_command(launch, pod, startup_seconds)
            if launch.layout.size > 1 and launch.is_worker:
                identify_worker(pod.main)
        variables.set_default(pod.main, releases.READY_TIMEOUT_VARIABLE, str(startup_seconds))
        if not pod.has_own_pre_stop:
            _drain_before_stopping(launch, pod, self.read(pod.leader))
        if offloading and offloading.has_shared_claim:
            variables.set_default(pod.main, kv_transfer.HASH_SEED, "0")
        # Torch names its cache after the user, and fails on an id that the image's passwd file lacks.
        variables.set_default(pod.main, "USER", "vllm")


VLLM = Vllm()


def _launcher_command(launch: Launch, pod: MergedPod, startup_seconds: int) -> list[str]:
    """Returns the command that starts vLLM with all flags that follow from the service."""
    user_flags = command_line.read(command_line.with_launcher(pod.main), SYNTAX)
    joins_group = launch.layout.size > 1
    words = flags.serving_flags(launch, pod.grace_seconds)
    words += flags.parallel_flags(launch.layout, is_worker=launch.is_worker)
    if joins_group:
        words += flags.rendezvous_flags(startup_seconds)
    words += kv_transfer.connector_flags(launch, user_flags)
    words += flags.tracing_flags(launch, user_flags)
    words += flags.lora_flags(launch, user_flags)
    return launcher.command(words, joins_group=joins_group)


def _extend_user_command(launch: Launch, main: Container) -> None:
    """Adds the flags for LoRA and tracing to a command of the user's own. As in KServe, nothing else is."""
    user_flags = command_line.read(main, SYNTAX)
    for path, added in (
        (("spec", "model", "lora"), flags.lora_flags(launch, user_flags)),
        (("spec", "tracing"), flags.tracing_flags(launch, user_flags)),
    ):
        if added and user_flags.takes_args:
            main["args"] = [*main.get("args", ()), *map(kubelet.literal, added)]
        elif added:
            launch.note(
                path, f"adds no flag to a script of your own; pass {added[0].partition('=')[0]} there"
            )
    if launch.document.spec.trust_remote_code and not user_flags.has("trust-remote-code"):
        message = "adds no flag to a command of your own; pass --trust-remote-code there"
        launch.note(("spec", "trustRemoteCode"), message)
    # A size of 1 is vLLM's default.
    needed = (
        flag for flag in flags.parallel_flags(launch.layout, is_worker=False) if not flag.endswith("=1")
    )
    names = (flag.partition("=")[0][2:] for flag in needed)
    sizes = (name for name in names if name.endswith(("-size", "-parallel")))
    if missing := sorted(name for name in sizes if not user_flags.has(name)):
        message = f"adds no flag to a command of your own; pass --{missing[0]} there"
        launch.note((*launch.path, "parallelism"), message)
    if launch.workload.kv_cache_offloading:
        message = (
            f"only mounts its tiers in a pod with a command of your own; pass --{kv_transfer.FLAG} there"
        )
        launch.note((*launch.path, "kvCacheOffloading"), message)


def _drain_before_stopping(launch: Launch, pod: MergedPod, leader: VllmView) -> None:
    """Makes preStop wait for open requests where vLLM would cut them on SIGTERM.

    It does with several API servers, and in headless workers:
    https://github.com/vllm-project/vllm/blob/v0.23.0/vllm/entrypoints/cli/serve.py
    """
    if not (leader.port and leader.sizes):
        return
    if launch.layout.size > 1 or leader.sizes.data > 1 or leader.line.number("api-server-count") != 1:
        seconds = flags.shutdown_seconds(pod.grace_seconds)
        command = launcher.drain_command(
            leader.port, seconds, tls=leader.serves_tls, is_worker=launch.is_worker
        )
        pod.main["lifecycle"]["preStop"] = {"exec": {"command": command}}

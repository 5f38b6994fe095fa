"""What rendering and the checks need from an engine. They ask for sizes and ports, and name no flag."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, Protocol

from pulumi_inference.engines.command_line import CommandLine, Origin, Syntax
from pulumi_inference.facts.roles import Role
from pulumi_inference.reading.errors import FieldError, FieldPath
from pulumi_inference.spec.layout import Layout
from pulumi_inference.spec.service import Document, Workload
from pulumi_inference.spec.settings import Settings

Container = dict[str, Any]


class Sizes(NamedTuple):
    """The parallel sizes that an engine runs with."""

    tensor: int
    pipeline: int
    context: int
    data: int
    nodes: int
    """The pods that one data-parallel rank spans."""
    local: int
    """The data-parallel ranks in this pod."""

    @property
    def per_rank(self) -> int:
        """The accelerators of one data-parallel rank."""
        return self.tensor * self.pipeline * self.context

    @property
    def total(self) -> int:
        return self.data * self.per_rank

    def __str__(self) -> str:
        factors = {
            "tensor": self.tensor,
            "pipeline": self.pipeline,
            "context": self.context,
            "data": self.data,
        }
        return " x ".join(f"{name} {size}" for name, size in factors.items() if size > 1) or "no parallelism"


class Experts(NamedTuple):
    """How an engine spreads the experts of a mixture over its ranks."""

    are_balanced: bool
    """Whether it moves experts between ranks, for which every rank must hold as many."""
    redundant: int


class MemoryUse(NamedTuple):
    """The engine's settings that decide how much accelerator memory a model takes."""

    share: float
    """The part of each accelerator's memory that the engine may use."""
    context_length: int | None
    """In tokens. None for the model's own, and 0 for whatever fits."""
    quantisation: str | None
    bytes_per_cached_value: int
    cache_shards: int
    """How many ranks split one request's KV cache, beyond the parallel sizes."""
    offloaded_weight_bytes: float
    shares_experts: bool = True
    """Whether the data-parallel ranks split the experts among them, or each holds all."""


def bytes_per_cached_value(line: CommandLine) -> int:
    """Both engines spell these two flags alike."""
    if (line.text("kv-cache-dtype") or "").startswith("fp8"):
        return 1
    return 4 if line.text("dtype") in ("float32", "float") else 2


class OffloadedCache(NamedTuple):
    """The host memory that one pod takes for offloaded KV cache."""

    total_bytes: int
    shared_memory_bytes: int
    """The part of it that lies in /dev/shm."""


class FlagNames(NamedTuple):
    """An engine's spelling of the flags that our messages advise."""

    tls: str
    context_length: str
    balance_experts: str
    port_for_each_rank: str


class Metrics(NamedTuple):
    """The names of an engine's Prometheus metrics."""

    prefix: str
    waiting_requests: str
    kv_cache_usage: str
    """From 0 to 1, for each data-parallel rank."""
    time_to_first_token: str
    """A histogram, in seconds."""
    http_requests: str
    """A counter."""
    status_label: str
    """Its label that starts with the first digit of the answer's status."""


class EngineView(Protocol):
    """What an engine will run with, read back from its container. The user's flags are part of it."""

    @property
    def line(self) -> CommandLine:
        """Its flags. Only code in the engine's own folder asks for one by name."""

    @property
    def sizes(self) -> Sizes | None:
        """None where the container runs another program, or a size is known only in the running pod."""

    @property
    def sizes_origin(self) -> Origin | None:
        """Where the user wrote a parallel size as a flag, if they did."""

    @property
    def parses(self) -> bool:
        """Whether the engine's parser takes all its words, as far as we can tell."""

    @property
    def unreadable_sizes(self) -> list[str]:
        """The flags of parallel sizes whose value is no count."""

    @property
    def plain_credentials(self) -> list[tuple[str, Origin]]:
        """The flags that hold a key or a token in plain text, and where each stands."""

    @property
    def port(self) -> int | None:
        """The first port. None where only the running pod knows it."""

    @property
    def states_port(self) -> bool:
        """Whether a flag sets the port."""

    @property
    def ports(self) -> range:
        """The ports that answer requests. Empty for a headless worker, and where they are unknown."""

    @property
    def serves_tls(self) -> bool: ...

    @property
    def is_headless(self) -> bool:
        """Whether the pod only computes, and serves no HTTP."""

    @property
    def expected_pods(self) -> int | None:
        """How many pods the engine waits for in its replica. None where that cannot be told."""

    @property
    def is_balanced_outside(self) -> bool:
        """Whether something else spreads requests over the ranks, so that they may lie in other replicas."""

    @property
    def experts(self) -> Experts | None:
        """None without expert parallelism."""

    @property
    def memory_use(self) -> MemoryUse: ...

    @property
    def offloaded_cache(self) -> OffloadedCache: ...

    def accelerators_needed(self, pods_per_replica: int) -> int | None:
        """Returns how many accelerators this pod needs. None where the sizes are unknown."""


class Launch(NamedTuple):
    """One model server's pod, as far as its engine has to know it."""

    document: Document
    settings: Settings
    workload: Workload
    path: FieldPath
    """Where the workload stands in the document."""
    namespace: str
    role: Role
    layout: Layout
    port: int
    is_worker: bool
    note: Callable[[FieldPath, str], None]
    """Tells the user that a field has no effect, and why."""


class MergedPod(NamedTuple):
    """The engine's container after the user's pod spec has been merged over ours."""

    main: Container
    leader: Container
    """The engine's container in the pod that serves. The same object as `main`, except in a worker."""
    grace_seconds: int
    has_own_pre_stop: bool


class Engine(Protocol):
    """A program that serves a model."""

    name: str
    runtime: str
    """The value of `spec.runtime` that chooses it."""
    image_key: str
    """The key of its image under `images` in the settings."""
    syntax: Syntax
    health_path: str
    health_seconds: int
    """How long a probe must wait for an answer. 0 where Kubernetes' one second is enough."""
    pod_labels: Mapping[str, str]
    """What tells the picker whose metrics a pod has."""
    sidecar_connector: str
    """The routing sidecar's name for the way in which prefill hands the KV cache to decode."""
    sides_answer_alone: bool
    """Whether a prefill or decode pod answers a request that was not paired with the other side."""
    non_root_user: int
    flag_names: FlagNames
    metrics: Metrics

    def is_started_by(self, container: Container) -> bool:
        """Tells whether a container's command is this engine's, be it our launcher or the user's own."""

    def refusals(self, document: Document) -> Iterator[FieldError]:
        """Yields each field of a service that it cannot carry out."""

    def served_names(self, document: Document) -> list[str]:
        """Returns what clients call the model, and then each adapter."""

    def read(self, container: Container) -> EngineView:
        """Reads a container back, whoever wrote its command."""

    def default_variables(self, launch: Launch, user_main: Container) -> list[dict[str, Any]]:
        """Returns the variables that the user's are merged over."""

    def configure(self, launch: Launch, pod: MergedPod) -> None:
        """Gives `pod.main` its command, and the variables and hooks that depend on the merged pod."""

    def runs_as_root(self, image: str) -> bool:
        """Tells whether the image is known to name no user."""

    def follows_from_field(self, flag: str) -> bool:
        """Tells whether we derive this flag from a field that the user wrote."""

    def takes_json(self, flag: str) -> bool:
        """Tells whether a flag's name says that its value must be JSON."""

    def is_harmless(self, flag: str, value: str) -> bool:
        """Tells whether a flag's value is known to be no credential, so that a report may show it."""

    def release_in(self, image: str) -> str | None:
        """Returns the engine's release, where the image's name tells it."""

"""The `LLMInferenceService` document, in the shape of v1alpha2."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from pulumi_inference.ascend.spec.options import Ascend
from pulumi_inference.facts import labels as keys
from pulumi_inference.facts.names import MAIN_SLOT, PREFILL_SLOT, WorkloadSlot
from pulumi_inference.spec.availability import Availability
from pulumi_inference.spec.base import (
    INT32,
    Annotations,
    Count,
    DnsLabel,
    Labels,
    Model,
    ObjectName,
    PodSpec,
    Port,
    Positive,
    Quantity,
    Reference,
    Shape,
    Text,
)
from pulumi_inference.spec.router import Router
from pulumi_inference.spec.scaling import Scaling

Criticality = Literal["Critical", "Standard", "Sheddable"]


def _joined(uri: Any) -> Any:
    return "".join(uri) if isinstance(uri, list) and all(isinstance(part, str) for part in uri) else uri


def _count_or_percentage(value: Any) -> Any:
    is_count = type(value) is int and 0 <= value <= INT32
    if not (is_count or (isinstance(value, str) and re.fullmatch(r"(100|[0-9]{1,2})%", value))):
        raise ValueError("must be a whole number from 0, or a percentage up to 100%")
    return value


Uri = Annotated[str, BeforeValidator(_joined)]
CountOrPercentage = Annotated[int | str, BeforeValidator(_count_or_percentage)]


class Adapter(Model):
    """A LoRA adapter."""

    name: str = ""
    """The name under which clients ask for the adapter. Required."""
    uri: Uri = ""
    """Where its weights are: hf://, s3:// or pvc://. Required."""
    criticality: Criticality | None = None
    """Has no effect, in KServe or here."""


class Lora(Model):
    """The adapters of a model, and the engine's limits for them."""

    adapters: list[Adapter] = []
    """The adapters to serve beside the base model."""
    max_rank: Positive | None = None
    """The highest rank of an adapter."""
    max_adapters: Positive | None = None
    """How many adapters one batch can use."""
    max_cpu_adapters: Positive | None = None
    """How many adapters are held in the host's memory."""


class Confidential(Model):
    """How encrypted weights are decrypted."""

    enabled: bool
    """The downloader decrypts the weights."""
    resource_id: str = ""
    """The key's place at the key broker: kbs:///repository/type/tag."""


class ServedModel(Model):
    """The weights, and the names under which they are served."""

    uri: Uri = ""
    """Where the weights are: hf://, s3://, pvc://, oci:// or oci+native://. Required."""
    name: str = ""
    """The name under which clients ask for the model. Default: the service's name."""
    lora: Lora | None = None
    """LoRA adapters."""
    confidential: Confidential | None = None
    """For encrypted weights."""
    criticality: Criticality | None = None
    """Has no effect, in KServe or here."""

    @property
    def listed_adapters(self) -> list[Adapter]:
        """The adapters in the order of the file."""
        return self.lora.adapters if self.lora else []

    @property
    def adapters(self) -> list[Adapter]:
        """The adapters by name, so that their order in the file changes no pod."""
        return sorted(self.listed_adapters, key=lambda adapter: adapter.name)


class StorageInitializer(Model):
    """The init container that downloads the weights."""

    enabled: bool = True
    """False leaves the downloader out. Claims and images are still mounted."""


class Parallelism(Model):
    """How the work of one replica is split over accelerators."""

    tensor: Positive | None = None
    """Accelerators that share each layer. With `worker` they may span pods."""
    pipeline: Positive | None = None
    """Stages that the layers are split into."""
    data: Positive | None = None
    """Data-parallel ranks of one replica."""
    data_local: Positive | None = None
    """Data-parallel ranks in each pod. Required with `data` and `worker`."""
    data_rpc_port: Port | None = Field(default=None, alias="dataRPCPort")
    """The port on which ranks in different pods meet. Default: 5555."""
    expert: bool = False
    """Spread a mixture-of-experts model's experts over all ranks."""


class EmptyDirTier(Model):
    """KV cache on the node's disk."""

    size: Quantity
    """The size limit. It is added to the pod's ephemeral-storage request."""


class ClaimReference(Model):
    """A folder in an existing claim."""

    name: ObjectName
    """The name of an existing claim."""
    path: str = ""
    """A folder within the claim. Default: its root."""


class ClaimTier(Model):
    """KV cache on a claim."""

    spec: Annotated[dict[str, Any], Shape("PersistentVolumeClaimSpec")] | None = None
    """A claim that lives as long as the pod."""
    ref: ClaimReference | None = None
    """An existing claim."""


class FileSystemTier(Model):
    """KV cache in files."""

    empty_dir: EmptyDirTier | None = None
    """On the node's disk."""
    pvc: ClaimTier | None = None
    """On a claim."""


class Tier(Model):
    """One place for KV cache that host memory cannot hold."""

    file_system: FileSystemTier
    """Where the tier is stored."""


class KvCacheOffloading(Model):
    """KV cache outside the accelerators."""

    cpu: Quantity
    """Host memory for offloaded KV cache."""
    eviction_policy: Literal["lru", "arc"] = "lru"
    """Which blocks leave first."""
    secondary: list[Tier] = []
    """Slower tiers behind host memory."""

    @property
    def has_shared_claim(self) -> bool:
        return any(tier.file_system.pvc and tier.file_system.pvc.ref for tier in self.secondary)


class RolloutStrategy(Model):
    """The limits of a rolling update."""

    max_unavailable: CountOrPercentage | None = None
    """Replicas that may be down during a rollout. Default: 25% of a Deployment, 1 group."""
    max_surge: CountOrPercentage | None = None
    """Extra replicas during a rollout. Default: 25% of a Deployment, no group."""


class Workload(Model):
    """The pods of one side: `spec` itself, or `spec.prefill`."""

    replicas: Count | None = None
    """Pods, or groups with `worker`. Default: the live count, 1 at first."""
    scaling: Scaling | None = None
    """Autoscaling, in place of `replicas`."""
    parallelism: Parallelism | None = None
    """How one replica spreads over accelerators. Default: one accelerator."""
    template: PodSpec | None = None
    """A pod spec, merged over the default one; the leader's with `worker`. The engine is `main`."""
    worker: PodSpec | None = None
    """The workers' pod spec. Present, even as `{}`, it selects a LeaderWorkerSet."""
    labels: Labels = {}
    """Labels for the workload and its pods."""
    annotations: Annotations = {}
    """Annotations for the pods."""
    kv_cache_offloading: KvCacheOffloading | None = None
    """Moves KV cache to host memory and disks."""
    rollout_strategy: RolloutStrategy | None = None
    """How many replicas change at once."""
    availability: Availability | None = None
    """Wins over the setting `availability`. The picker follows that of `spec`."""


class Tracing(Model):
    """Where OpenTelemetry traces go, and how many."""

    exporter_endpoint: str = "http://otel-collector:4317"
    """The OTLP collector. Empty turns the engines' tracing off."""
    sampler: Text = "parentbased_traceidratio"
    """OTEL_TRACES_SAMPLER."""
    sampler_arg: Text = "0.05"
    """OTEL_TRACES_SAMPLER_ARG."""
    exporter: Text = "otlp"
    """OTEL_TRACES_EXPORTER."""


class Spec(Workload):
    """A model, its pods and its router."""

    model: ServedModel = ServedModel.model_construct()
    """The model to serve."""
    storage_initializer: StorageInitializer = StorageInitializer.model_construct()
    """The downloader."""
    prefill: Workload | None = None
    """Present, even as `{}`, it adds prefill pods and makes the main workload decode."""
    router: Router | None = None
    """Route, endpoint picker and pool. Default: none."""
    tracing: Tracing | None = None
    """Present, even as `{}`, it turns OpenTelemetry tracing on."""
    runtime: str = ""
    """The engine: kserve-llm-vllm or [kserve-llm-sglang](sglang.md). Default: vLLM."""
    trust_remote_code: bool = False
    """Lets the engine run the Python code in the model's repository."""
    base_refs: list[Reference] = []
    """LLMInferenceServiceConfig documents to inherit from. Later ones win, and the service wins last."""
    ascend: Ascend | None = None
    """Runs the service on Ascend NPUs, as an InferServiceSet."""

    @property
    def slots(self) -> list[tuple[WorkloadSlot, Workload]]:
        return [(MAIN_SLOT, self), *([(PREFILL_SLOT, self.prefill)] if self.prefill else [])]

    @property
    def scales_to_zero(self) -> bool:
        return any(workload.scaling and workload.scaling.to_zero for _, workload in self.slots)


class Metadata(Model):
    """The part of Kubernetes' metadata that a user writes."""

    name: str = ""
    """The service's name, which starts the names of its children. Required."""
    namespace: DnsLabel | None = None
    """Default: the stack's namespace."""
    labels: Labels = {}
    """Kueue's labels reach workloads and pods."""
    annotations: Annotations = {}
    """Switches such as serving.kserve.io/stop. Network, Kueue and Prometheus annotations reach pods."""


class Document(Model):
    """A service, or a config that services inherit from."""

    api_version: Literal["serving.kserve.io/v1alpha1", "serving.kserve.io/v1alpha2"]
    """Either version takes every field."""
    kind: Literal["LLMInferenceService", "LLMInferenceServiceConfig"]
    """A config is only there to be named in `baseRefs`."""
    metadata: Metadata = Metadata.model_construct()
    """Name, namespace and switches."""
    spec: Spec = Spec.model_construct()
    """What to run."""

    @property
    def model_name(self) -> str:
        return self.spec.model.name or self.metadata.name

    @property
    def served_names(self) -> list[str]:
        return [self.model_name, *(adapter.name for adapter in self.spec.model.adapters)]

    @property
    def stopped(self) -> bool:
        return keys.is_stopped(self.metadata.annotations)

"""The components' arguments, for editors and type checkers. Written by `make generate`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict

if TYPE_CHECKING:
    from pulumi import Input
    from pulumi_kubernetes.core.v1 import PodSpecArgs


class MetadataArgs(TypedDict, total=False):
    name: str
    """The service's name, which starts the names of its children. Required."""
    namespace: Input[str] | None
    """Default: the stack's namespace."""
    labels: Mapping[str, Input[str]]
    """Kueue's labels reach workloads and pods."""
    annotations: Mapping[str, Input[str]]
    """Switches such as serving.kserve.io/stop. Network, Kueue and Prometheus annotations reach pods."""


class SpecArgs(TypedDict, total=False):
    replicas: int | None
    """Pods, or groups with `worker`. Default: the live count, 1 at first."""
    scaling: ScalingArgs | None
    """Autoscaling, in place of `replicas`."""
    parallelism: ParallelismArgs | None
    """How one replica spreads over accelerators. Default: one accelerator."""
    template: Mapping[str, Any] | PodSpecArgs | None
    """A pod spec, merged over the default one; the leader's with `worker`. The engine is `main`."""
    worker: Mapping[str, Any] | PodSpecArgs | None
    """The workers' pod spec. Present, even as `{}`, it selects a LeaderWorkerSet."""
    labels: Mapping[str, Input[str]]
    """Labels for the workload and its pods."""
    annotations: Mapping[str, Input[str]]
    """Annotations for the pods."""
    kvCacheOffloading: KvCacheOffloadingArgs | None
    """Moves KV cache to host memory and disks."""
    rolloutStrategy: RolloutStrategyArgs | None
    """How many replicas change at once."""
    availability: AvailabilityArgs | None
    """Wins over the setting `availability`. The picker follows that of `spec`."""
    model: ServedModelArgs
    """The model to serve."""
    storageInitializer: StorageInitializerArgs
    """The downloader."""
    prefill: WorkloadArgs | None
    """Present, even as `{}`, it adds prefill pods and makes the main workload decode."""
    router: RouterArgs | None
    """Route, endpoint picker and pool. Default: none."""
    tracing: TracingArgs | None
    """Present, even as `{}`, it turns OpenTelemetry tracing on."""
    runtime: str
    """The engine: kserve-llm-vllm or [kserve-llm-sglang](sglang.md). Default: vLLM."""
    trustRemoteCode: bool
    """Lets the engine run the Python code in the model's repository."""
    baseRefs: Sequence[ReferenceArgs]
    """LLMInferenceServiceConfig documents to inherit from. Later ones win, and the service wins last."""
    ascend: AscendArgs | None
    """Runs the service on Ascend NPUs, as an InferServiceSet."""


class ScalingArgs(TypedDict, total=False):
    minReplicas: int | None
    """The lowest count, and the one that a new workload starts with. At least 1, the default."""
    maxReplicas: int | None
    """The highest count. Required."""
    wva: WvaArgs | None
    """Let llm-d's workload variant autoscaler choose the count."""
    keda: DirectKedaArgs | None
    """Let KEDA choose the count from metrics."""


class WvaArgs(TypedDict, total=False):
    variantCost: str
    """The cost of one replica, against other variants of the model."""
    hpa: HpaArgs | None
    """Apply the wanted count through a HorizontalPodAutoscaler; `{}` is enough."""
    keda: KedaArgs | None
    """Apply the wanted count through a ScaledObject; `{}` is enough."""


class HpaArgs(TypedDict, total=False):
    behavior: Mapping[str, Any] | None
    """The HorizontalPodAutoscaler's `behavior`."""


class KedaArgs(TypedDict, total=False):
    pollingInterval: int | None
    """Seconds between readings. KEDA's default: 30."""
    cooldownPeriod: int | None
    """Seconds without activity before the idle count applies. KEDA's default: 300."""
    initialCooldownPeriod: int | None
    """Seconds after creation before the cooldown may start."""
    idleReplicaCount: int | None
    """The count while no trigger is active; 0 scales to zero. Must be below `minReplicas`."""
    fallback: FallbackArgs | None
    """The count to hold while the metric cannot be read. Default: the current one."""
    advanced: Mapping[str, Any] | None
    """KEDA's `advanced` block."""
    paused: bool
    """KEDA leaves the count as it is, until this is false again."""


class FallbackArgs(TypedDict, total=False):
    failureThreshold: int
    """Failed readings after which KEDA falls back."""
    replicas: int
    """The count to fall back on."""
    behavior: (
        Literal[
            "static",
            "currentReplicas",
            "currentReplicasIfHigher",
            "currentReplicasIfLower",
            "scalingModifiers",
        ]
        | None
    )
    """How `replicas` relates to the current count. Default: static."""


class DirectKedaArgs(TypedDict, total=False):
    pollingInterval: int | None
    """Seconds between readings. KEDA's default: 30."""
    cooldownPeriod: int | None
    """Seconds without activity before the idle count applies. KEDA's default: 300."""
    initialCooldownPeriod: int | None
    """Seconds after creation before the cooldown may start."""
    idleReplicaCount: int | None
    """The count while no trigger is active; 0 scales to zero. Must be below `minReplicas`."""
    fallback: FallbackArgs | None
    """The count to hold while the metric cannot be read. Default: the current one."""
    advanced: Mapping[str, Any] | None
    """KEDA's `advanced` block."""
    paused: bool
    """KEDA leaves the count as it is, until this is false again."""
    queueDepth: float | None
    """Scale so that this many requests wait for each replica."""
    kvCacheUsage: float | None
    """Scale so that each replica uses this share of its KV cache, such as 0.8."""
    triggers: Sequence[Mapping[str, Any]]
    """KEDA triggers of your own, passed on unchanged."""


class ParallelismArgs(TypedDict, total=False):
    tensor: int | None
    """Accelerators that share each layer. With `worker` they may span pods."""
    pipeline: int | None
    """Stages that the layers are split into."""
    data: int | None
    """Data-parallel ranks of one replica."""
    dataLocal: int | None
    """Data-parallel ranks in each pod. Required with `data` and `worker`."""
    dataRPCPort: int | None
    """The port on which ranks in different pods meet. Default: 5555."""
    expert: bool
    """Spread a mixture-of-experts model's experts over all ranks."""


class KvCacheOffloadingArgs(TypedDict, total=False):
    cpu: str | float
    """Host memory for offloaded KV cache."""
    evictionPolicy: Literal["lru", "arc"]
    """Which blocks leave first."""
    secondary: Sequence[TierArgs]
    """Slower tiers behind host memory."""


class TierArgs(TypedDict, total=False):
    fileSystem: FileSystemTierArgs
    """Where the tier is stored."""


class FileSystemTierArgs(TypedDict, total=False):
    emptyDir: EmptyDirTierArgs | None
    """On the node's disk."""
    pvc: ClaimTierArgs | None
    """On a claim."""


class EmptyDirTierArgs(TypedDict, total=False):
    size: str | float
    """The size limit. It is added to the pod's ephemeral-storage request."""


class ClaimTierArgs(TypedDict, total=False):
    spec: Mapping[str, Any] | None
    """A claim that lives as long as the pod."""
    ref: ClaimReferenceArgs | None
    """An existing claim."""


class ClaimReferenceArgs(TypedDict, total=False):
    name: Input[str]
    """The name of an existing claim."""
    path: str
    """A folder within the claim. Default: its root."""


class RolloutStrategyArgs(TypedDict, total=False):
    maxUnavailable: int | str | None
    """Replicas that may be down during a rollout. Default: 25% of a Deployment, 1 group."""
    maxSurge: int | str | None
    """Extra replicas during a rollout. Default: 25% of a Deployment, no group."""


class AvailabilityArgs(TypedDict, total=False):
    disruptionBudget: bool | None
    """Whether a PodDisruptionBudget limits drains. Default: true."""
    maxDisrupted: int | None
    """How many replicas drains may take down at once. Default: 1."""
    spread: Sequence[Literal["node", "zone"]] | None
    """What replicas prefer not to share; `[]` for nothing. Default: both."""


class ServedModelArgs(TypedDict, total=False):
    uri: str | Sequence[Input[str]]
    """Where the weights are: hf://, s3://, pvc://, oci:// or oci+native://. Required."""
    name: str
    """The name under which clients ask for the model. Default: the service's name."""
    lora: LoraArgs | None
    """LoRA adapters."""
    confidential: ConfidentialArgs | None
    """For encrypted weights."""
    criticality: Literal["Critical", "Standard", "Sheddable"] | None
    """Has no effect, in KServe or here."""


class LoraArgs(TypedDict, total=False):
    adapters: Sequence[AdapterArgs]
    """The adapters to serve beside the base model."""
    maxRank: int | None
    """The highest rank of an adapter."""
    maxAdapters: int | None
    """How many adapters one batch can use."""
    maxCpuAdapters: int | None
    """How many adapters are held in the host's memory."""


class AdapterArgs(TypedDict, total=False):
    name: str
    """The name under which clients ask for the adapter. Required."""
    uri: str | Sequence[Input[str]]
    """Where its weights are: hf://, s3:// or pvc://. Required."""
    criticality: Literal["Critical", "Standard", "Sheddable"] | None
    """Has no effect, in KServe or here."""


class ConfidentialArgs(TypedDict, total=False):
    enabled: bool
    """The downloader decrypts the weights."""
    resourceId: str
    """The key's place at the key broker: kbs:///repository/type/tag."""


class StorageInitializerArgs(TypedDict, total=False):
    enabled: bool
    """False leaves the downloader out. Claims and images are still mounted."""


class WorkloadArgs(TypedDict, total=False):
    replicas: int | None
    """Pods, or groups with `worker`. Default: the live count, 1 at first."""
    scaling: ScalingArgs | None
    """Autoscaling, in place of `replicas`."""
    parallelism: ParallelismArgs | None
    """How one replica spreads over accelerators. Default: one accelerator."""
    template: Mapping[str, Any] | PodSpecArgs | None
    """A pod spec, merged over the default one; the leader's with `worker`. The engine is `main`."""
    worker: Mapping[str, Any] | PodSpecArgs | None
    """The workers' pod spec. Present, even as `{}`, it selects a LeaderWorkerSet."""
    labels: Mapping[str, Input[str]]
    """Labels for the workload and its pods."""
    annotations: Mapping[str, Input[str]]
    """Annotations for the pods."""
    kvCacheOffloading: KvCacheOffloadingArgs | None
    """Moves KV cache to host memory and disks."""
    rolloutStrategy: RolloutStrategyArgs | None
    """How many replicas change at once."""
    availability: AvailabilityArgs | None
    """Wins over the setting `availability`. The picker follows that of `spec`."""


class RouterArgs(TypedDict, total=False):
    route: RouteArgs | None
    """Creates an HTTPRoute; `{}` is enough."""
    gateway: GatewayArgs | None
    """The Gateways of the route. None is ever created."""
    ingress: IngressArgs | None
    """Has no effect, in KServe or here."""
    scheduler: SchedulerArgs | None
    """Creates an endpoint picker and an InferencePool; `{}` is enough."""


class RouteArgs(TypedDict, total=False):
    http: HttpArgs | None
    """Changes or replaces the default HTTPRoute."""
    group: str | None
    """Services of one stack and namespace with the same group split their shared paths by weight."""
    weight: int | None
    """This service's share within its group."""


class HttpArgs(TypedDict, total=False):
    refs: Sequence[ReferenceArgs]
    """HTTPRoutes of your own. None is created then."""
    spec: Mapping[str, Any] | None
    """An HTTPRoute spec, merged over the default one. `rules` replaces all default rules."""


class ReferenceArgs(TypedDict, total=False):
    name: Input[str]
    """The name of the object."""


class GatewayArgs(TypedDict, total=False):
    refs: Sequence[GatewayReferenceArgs]
    """The Gateways that the route attaches to. Default: the one in the settings."""


class GatewayReferenceArgs(TypedDict, total=False):
    name: Input[str]
    """The name of the object."""
    namespace: Input[str] | None
    """Default: the service's namespace."""
    sectionName: Input[str] | None
    """One listener of the Gateway. Default: all."""


class IngressArgs(TypedDict, total=False):
    refs: Sequence[GatewayReferenceArgs]
    """Has no effect, in KServe or here."""


class SchedulerArgs(TypedDict, total=False):
    replicas: int | None
    """How many pickers run. Default: the live count, or 2 where requests need one."""
    labels: Mapping[str, Input[str]]
    """Labels for the picker's Deployment and pods."""
    annotations: Mapping[str, Input[str]]
    """Annotations for the picker's pods."""
    template: Mapping[str, Any] | PodSpecArgs | None
    """A pod spec, merged over the picker's default one."""
    config: PickerConfigArgs | None
    """The picker's config. Default: one that suits the service."""
    pool: PoolArgs | None
    """Changes or replaces the default InferencePool."""
    tokenizer: TokenizerArgs | None
    """Runs the tokenizer as a Deployment of its own, for plugins that need one."""


class PickerConfigArgs(TypedDict, total=False):
    inline: Mapping[str, Any] | None
    """An EndpointPickerConfig, as a mapping."""
    ref: ConfigReferenceArgs | None
    """A ConfigMap that holds an EndpointPickerConfig."""


class ConfigReferenceArgs(TypedDict, total=False):
    name: str
    """The name of the object."""
    key: str
    """The key that holds the config. Default: epp."""
    optional: bool | None
    """Has no effect: a missing config is always an error."""


class PoolArgs(TypedDict, total=False):
    ref: ReferenceArgs | None
    """An InferencePool of your own. No picker and no pool are created then."""
    spec: Mapping[str, Any] | None
    """An InferencePool spec, merged over the default one."""


class TokenizerArgs(TypedDict, total=False):
    template: Mapping[str, Any] | PodSpecArgs | None
    """A pod spec, merged over the tokenizer server's default one."""


class TracingArgs(TypedDict, total=False):
    exporterEndpoint: Input[str]
    """The OTLP collector. Empty turns the engines' tracing off."""
    sampler: str
    """OTEL_TRACES_SAMPLER."""
    samplerArg: str
    """OTEL_TRACES_SAMPLER_ARG."""
    exporter: str
    """OTEL_TRACES_EXPORTER."""


class AscendArgs(TypedDict, total=False):
    name: str | None
    """Names the set and its Services, in up to 18 characters. Default: vllm, or the service's name."""
    rolloutStrategy: Literal["BlueGreen", "OneAtATime", "Recreate"] | None
    """How a [change](ascend.md#changes) replaces the pods. Default: BlueGreen."""
    keepPods: bool
    """Keeps [a set with a fixed name](ascend.md#a-set-with-a-fixed-name) that runs already, and its pods."""
    drainSeconds: int | None
    """How long a pod that stops may finish its streams. Default: 120."""
    imagePullSecrets: Sequence[ReferenceArgs]
    """Pull secrets for every role."""
    services: Mapping[str, ServiceOptionsArgs]
    """Types and ports, by the name of Motor's Service."""
    roles: Mapping[str, RoleOptionsArgs]
    """Resources, Secrets, placement and autoscaling, by role."""
    scriptsInImage: str
    """Where the image keeps Motor's deployer folder."""
    scriptsFolder: str | None
    """A deployer folder of your own to boot from, relative to this file. Default: the image's."""
    hardwareType: str
    """Motor's hardware_type, such as 800I_A3."""
    image: Input[str]
    """The MindIE Motor image of every role."""
    modelPath: str | None
    """Weights that already lie on every node. Default: fetch or mount `model.uri`."""
    serviceAccountName: Input[str] | None
    """The engines' account, for the downloader's credentials. Default: the namespace's default."""
    engineConfig: Mapping[str, Any]
    """More keys for each engine's `engine_config`, such as max_model_len."""
    env: Mapping[str, Input[str]]
    """Variables for every role, as in env.json: `$NAME` expands."""
    userConfig: Mapping[str, Any]
    """Merged over the derived `user_config.json`."""


class ServiceOptionsArgs(TypedDict, total=False):
    type: Literal["ClusterIP", "NodePort", "LoadBalancer"] | None
    """Default: Motor's."""
    port: int | None
    """The Service's port. Only for the inference and observability Services: pods dial the others."""
    nodePort: int | None
    """Default: Motor's, which only one deployment in a cluster can have."""


class RoleOptionsArgs(TypedDict, total=False):
    resources: Mapping[str, Any] | None
    """Merged over Motor's requests and limits."""
    env: Sequence[Mapping[str, Any]]
    """Container variables, which unlike env.json can refer to Secrets."""
    envFrom: Sequence[Mapping[str, Any]]
    """Secrets and ConfigMaps whose keys become variables."""
    volumes: Sequence[Mapping[str, Any]]
    """More volumes, such as a Secret with the certificates that `tls_config` names."""
    volumeMounts: Sequence[Mapping[str, Any]]
    """Where those volumes appear."""
    nodeSelector: Mapping[str, Input[str]] | None
    """Replaces the default's `accelerator-type`, and is merged over the rest. "" removes a label."""
    tolerations: Sequence[Mapping[str, Any]]
    """More tolerations. One with the key of a default takes its place."""
    scalingPolicy: ScalingPolicyArgs | None
    """Autoscales an engine role. Its instance count is then only the first one."""


class ScalingPolicyArgs(TypedDict, total=False):
    type: Literal["HPA"]
    """The operator knows no other."""
    spec: Mapping[str, Any]
    """An autoscaling/v2 spec without `scaleTargetRef`."""


class SettingsArgs(TypedDict, total=False):
    defaults: int | None
    """Leave it out. 2 changes nothing, and 1 is refused."""
    createNamespace: bool
    """Create the services' namespaces. They are kept on destroy."""
    wait: bool
    """Whether an update waits until the models have loaded."""
    protect: bool
    """Pulumi refuses to delete the services, their workloads and their routers."""
    commonLabels: Mapping[str, Input[str]]
    """Labels for every child and every pod. No selector holds them, and a service's own labels win."""
    availability: AvailabilityArgs
    """Disruption budgets, and the spread of replicas."""
    errorsAsWarnings: bool
    """For an emergency: no finding stops an update."""
    checks: Sequence[str]
    """Your own checks: Python files, relative to the file that holds the settings, or module names."""
    images: ImagesArgs
    """The default images."""
    gateway: GatewaySettingsArgs
    """The default Gateway, and how routes are written."""
    poolGroup: Literal["inference.networking.k8s.io", "inference.networking.x-k8s.io"]
    """The API group of InferencePools, for route, sidecar and picker alike."""
    tls: TlsArgs | None
    """TLS between gateway, picker and pods. Default: off."""
    prometheus: PrometheusArgs
    """Scraping, alerts, and where autoscalers read metrics."""
    wva: WvaSettingsArgs
    """The workload variant autoscaler."""
    storage: StorageArgs
    """How weights arrive."""
    gangScheduling: GangSchedulingArgs | None
    """Schedules each multi-node group as a whole. Default: pod by pod."""
    cluster: ClusterArgs
    """Stated facts about the cluster."""
    models: Mapping[str, ModelFactsArgs]
    """Facts about models, by `model.name` or `model.uri`, for the checks of layout and memory."""


class ImagesArgs(TypedDict, total=False):
    mirror: Input[str] | None
    """Takes the place of the registry in the default images, such as registry.example.com/mirror."""
    vllm: Input[str] | None
    """The engine."""
    sglang: Input[str] | None
    """The engine, where `spec.runtime` chooses SGLang."""
    sidecar: Input[str] | None
    """The routing sidecar of decode pods."""
    picker: Input[str] | None
    """The endpoint picker. Its tag decides which plugins and rules apply."""
    tokenizer: Input[str] | None
    """The tokenizer beside the picker."""
    tokenizerServer: Input[str] | None
    """The tokenizer as a Deployment of its own."""
    storageInitializer: Input[str] | None
    """The downloader."""
    latencyTraining: Input[str] | None
    """The latency predictor's training server."""
    latencyPrediction: Input[str] | None
    """The latency predictor's prediction server."""


class GatewaySettingsArgs(TypedDict, total=False):
    name: Input[str]
    """The Gateway of routes that name none."""
    namespace: Input[str]
    """That Gateway's namespace."""
    url: Input[str] | None
    """Where clients reach that Gateway, for the output `url`. Default: looked up from its status."""
    className: str
    """Its GatewayClass. GKE's classes refuse timeouts, so routes then have none."""
    timeouts: bool | None
    """Whether routes switch the gateway's timeouts off. Default: true, except on GKE."""
    modelRouting: bool
    """Whether routes also match on the model header."""
    modelHeader: str
    """The header that carries the model's name."""
    pickerTls: bool
    """Whether the gateway speaks TLS to endpoint pickers. Most gateways do, also without `tls`."""


class TlsArgs(TypedDict, total=False):
    selfSigned: bool
    """Each service gets a self-signed certificate, made once."""
    secretName: Input[str] | None
    """An existing Secret with tls.crt and tls.key, in each service's namespace."""
    issuerRef: IssuerArgs | None
    """Each service gets a cert-manager Certificate from this issuer."""


class IssuerArgs(TypedDict, total=False):
    name: Input[str]
    """The name of the object."""
    kind: str
    """Issuer or ClusterIssuer."""
    group: str
    """The issuer's API group."""


class PrometheusArgs(TypedDict, total=False):
    url: Input[str] | None
    """Where KEDA sends its queries."""
    tlsInsecureSkipVerify: bool
    """KEDA accepts any certificate there."""
    authModes: str | None
    """KEDA's authModes, such as bearer. Goes with `triggerAuthName`."""
    triggerAuthName: Input[str] | None
    """The TriggerAuthentication that holds the credentials."""
    triggerAuthKind: Literal["TriggerAuthentication", "ClusterTriggerAuthentication"] | None
    """Its kind. KEDA's default: TriggerAuthentication."""
    podMonitors: bool
    """Create PodMonitors for engines and pickers."""
    podMonitorLabels: Mapping[str, Input[str]]
    """Labels by which your Prometheus finds PodMonitors and PrometheusRules."""
    alerts: bool
    """Create a PrometheusRule for each service. It needs kube-state-metrics."""
    slowFirstTokenSeconds: float | None
    """An alert fires when more than 5% of requests wait longer for their first token. Default: 10."""


class WvaSettingsArgs(TypedDict, total=False):
    discovery: Literal["crd", "annotations"] | None
    """How it finds workloads. Default: annotations. Its v0.7 needs `crd`, a VariantAutoscaling."""


class StorageArgs(TypedDict, total=False):
    cache: CacheArgs | None
    """Download each model once for a namespace. Default: each pod downloads its own copy."""
    pinRevisions: bool
    """Download each `hf://` model at the revision in the stack's lock file, so that replicas never differ."""
    env: Sequence[Mapping[str, Any]]
    """Variables for every downloader, such as a proxy."""
    resources: Mapping[str, Any] | None
    """Merged over the downloader's requests (100m, 100Mi) and limits (1 CPU, 1Gi)."""
    ociMode: Literal["modelcar", "native"]
    """How oci:// weights arrive: through a sidecar, or as an image volume."""
    modelcarUid: int
    """The user of the model car and of the engine beside it."""
    caBundleConfigMap: Input[str] | None
    """A ConfigMap in each service's namespace whose cabundle.crt every download trusts."""
    s3: S3Args
    """Defaults for s3:// downloads. A service's s3-* annotations win."""


class CacheArgs(TypedDict, total=False):
    size: str | float
    """Of the claim. It can grow where the storage class allows that, and never shrink."""
    storageClassName: Input[str] | None
    """A class that offers ReadWriteMany. Default: the cluster's."""
    template: Mapping[str, Any] | PodSpecArgs
    """Merged over the pod of each download's Job, whose container is `storage-initializer`."""


class S3Args(TypedDict, total=False):
    endpoint: str | None
    """The host, with or without a scheme. Default: AWS."""
    region: Input[str] | None
    """The bucket's region."""
    useHttps: bool | None
    """For an endpoint without a scheme. Default: true."""
    verifySSL: bool | None
    """False accepts any certificate."""
    anonymous: bool | None
    """Download without credentials."""
    useVirtualBucket: bool | None
    """Address the bucket as a host name."""
    useAccelerate: bool | None
    """Use S3 transfer acceleration."""
    caBundle: str | None
    """The path of the CA file in the downloader."""
    caBundleConfigMap: Input[str] | None
    """A ConfigMap in each service's namespace that holds that file. Default: `storage.caBundleConfigMap`."""


class GangSchedulingArgs(TypedDict, total=False):
    scheduler: Literal["volcano", "kueue"]
    """Who admits each group as a whole."""
    queue: Input[str] | None
    """The queue of services that name none. Required for Kueue."""


class ClusterArgs(TypedDict, total=False):
    serviceAccounts: Mapping[str, AccountArgs]
    """Accounts by `name` or `namespace/name`. A stated one is not looked up."""
    configMaps: Mapping[str, Mapping[str, str]]
    """The data of ConfigMaps, by `name` or `namespace/name`. A stated one is not looked up."""
    claims: Mapping[str, ClaimArgs]
    """Claims by `name` or `namespace/name`, for the check of access modes."""
    nodePools: Sequence[NodePoolArgs]
    """The nodes, for the checks of fit and capacity."""
    budget: Mapping[str, int]
    """The most accelerators that the stack may hold, by resource name."""
    acceleratorMemory: str | float | None
    """The memory of one accelerator, where neither node pools nor selectors tell."""
    assignsUsers: bool
    """The cluster gives each pod a user, as OpenShift does, so we set none for the engine."""
    acceleratorResources: Sequence[str]
    """Resource names that are accelerators, where ours would guess wrong."""


class AccountArgs(TypedDict, total=False):
    imagePullSecrets: Sequence[ReferenceArgs]
    """The account's pull secrets."""
    secrets: Sequence[ReferenceArgs]
    """The account's Secrets."""
    annotations: Mapping[str, Input[str]]
    """The account's annotations, such as an IAM role."""


class ClaimArgs(TypedDict, total=False):
    accessModes: Sequence[Literal["ReadWriteOnce", "ReadWriteOncePod", "ReadOnlyMany", "ReadWriteMany"]]
    """The claim's access modes."""


class NodePoolArgs(TypedDict, total=False):
    name: str
    """For messages."""
    nodes: int
    """How many nodes the stack may use, at the pool's largest."""
    allocatable: Mapping[str, str | float]
    """What one node offers. CPU and memory are judged only where they are listed."""
    labels: Mapping[str, Input[str]]
    """The labels that node selectors are compared with."""
    acceleratorMemory: str | float | None
    """The memory of one accelerator."""


class ModelFactsArgs(TypedDict, total=False):
    configFile: str | None
    """The model's config.json, relative to the file that holds the settings."""
    config: Mapping[str, Any]
    """Figures under config.json's keys. They win over the file's."""
    weights: str | float | None
    """The size of the weights as loaded. Default: estimated from the figures."""

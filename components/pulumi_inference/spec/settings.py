"""`inference:settings`: what KServe keeps in its operator's ConfigMap, and facts about the cluster."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from pulumi_inference.facts import kinds, labels
from pulumi_inference.facts.images import DEFAULT_IMAGES
from pulumi_inference.reading.errors import FieldError
from pulumi_inference.spec.availability import Availability
from pulumi_inference.spec.base import (
    Annotations,
    Count,
    DnsLabel,
    Labels,
    Model,
    ObjectName,
    PodSpec,
    Quantity,
    Reference,
    Resources,
    Shape,
    Text,
    matching,
)


class Images(Model):
    """The images of containers for which a service names none."""

    mirror: Text | None = None
    """Takes the place of the registry in the default images, such as registry.example.com/mirror."""
    vllm: Text | None = None
    """The engine."""
    sglang: Text | None = None
    """The engine, where `spec.runtime` chooses SGLang."""
    sidecar: Text | None = None
    """The routing sidecar of decode pods."""
    picker: Text | None = None
    """The endpoint picker. Its tag decides which plugins and rules apply."""
    tokenizer: Text | None = None
    """The tokenizer beside the picker."""
    tokenizer_server: Text | None = None
    """The tokenizer as a Deployment of its own."""
    storage_initializer: Text | None = None
    """The downloader."""
    latency_training: Text | None = None
    """The latency predictor's training server."""
    latency_prediction: Text | None = None
    """The latency predictor's prediction server."""

    def mirrored(self, image: str) -> str:
        return f"{self.mirror.rstrip('/')}/{image.partition('/')[2]}" if self.mirror else image


class GatewaySettings(Model):
    """The Gateway that routes attach to, and what it can do."""

    name: ObjectName = "kserve-ingress-gateway"
    """The Gateway of routes that name none."""
    namespace: DnsLabel = "kserve"
    """That Gateway's namespace."""
    url: Annotated[str, matching(r"https?://[-A-Za-z0-9._~:/\[\]]+", "an http:// or https:// URL")] | None = (
        None
    )
    """Where clients reach that Gateway, for the output `url`. Default: looked up from its status."""
    class_name: str = ""
    """Its GatewayClass. GKE's classes refuse timeouts, so routes then have none."""
    timeouts: bool | None = None
    """Whether routes switch the gateway's timeouts off. Default: true, except on GKE."""
    model_routing: bool = True
    """Whether routes also match on the model header."""
    model_header: Annotated[str, matching(r"[-A-Za-z0-9_]{1,256}", "a header name")] = "X-Gateway-Model-Name"
    """The header that carries the model's name."""
    picker_tls: bool = True
    """Whether the gateway speaks TLS to endpoint pickers. Most gateways do, also without `tls`."""

    @property
    def is_gke(self) -> bool:
        return self.class_name.startswith("gke-")

    @property
    def refuses_timeouts(self) -> bool:
        return self.is_gke


class Issuer(Reference):
    """Names a cert-manager issuer."""

    kind: Text = "Issuer"
    """Issuer or ClusterIssuer."""
    group: Text = "cert-manager.io"
    """The issuer's API group."""


class Tls(Model):
    """Where the pods' certificates come from."""

    self_signed: bool = False
    """Each service gets a self-signed certificate, made once."""
    secret_name: ObjectName | None = None
    """An existing Secret with tls.crt and tls.key, in each service's namespace."""
    issuer_ref: Issuer | None = None
    """Each service gets a cert-manager Certificate from this issuer."""


class Prometheus(Model):
    """The Prometheus that scrapes the pods."""

    url: Text | None = None
    """Where KEDA sends its queries."""
    tls_insecure_skip_verify: bool = False
    """KEDA accepts any certificate there."""
    auth_modes: Text | None = None
    """KEDA's authModes, such as bearer. Goes with `triggerAuthName`."""
    trigger_auth_name: ObjectName | None = None
    """The TriggerAuthentication that holds the credentials."""
    trigger_auth_kind: Literal["TriggerAuthentication", "ClusterTriggerAuthentication"] | None = None
    """Its kind. KEDA's default: TriggerAuthentication."""
    pod_monitors: bool = False
    """Create PodMonitors for engines and pickers."""
    pod_monitor_labels: Labels = {}
    """Labels by which your Prometheus finds PodMonitors and PrometheusRules."""
    alerts: bool = False
    """Create a PrometheusRule for each service. It needs kube-state-metrics."""
    slow_first_token_seconds: Annotated[float, Field(gt=0, le=3600)] | None = None
    """An alert fires when more than 5% of requests wait longer for their first token. Default: 10."""


class WvaSettings(Model):
    """How llm-d's workload variant autoscaler is installed."""

    discovery: Literal["crd", "annotations"] | None = None
    """How it finds workloads. Default: annotations. Its v0.7 needs `crd`, a VariantAutoscaling."""


class S3(Model):
    """How to reach an S3 store."""

    endpoint: Text | None = None
    """The host, with or without a scheme. Default: AWS."""
    region: Text | None = None
    """The bucket's region."""
    use_https: bool | None = None
    """For an endpoint without a scheme. Default: true."""
    verify_ssl: bool | None = Field(default=None, alias="verifySSL")
    """False accepts any certificate."""
    anonymous: bool | None = None
    """Download without credentials."""
    use_virtual_bucket: bool | None = None
    """Address the bucket as a host name."""
    use_accelerate: bool | None = None
    """Use S3 transfer acceleration."""
    ca_bundle: Text | None = None
    """The path of the CA file in the downloader."""
    ca_bundle_config_map: ObjectName | None = None
    """A ConfigMap in each service's namespace that holds that file. Default: `storage.caBundleConfigMap`."""


class Cache(Model):
    """A claim in each namespace, into which each model is downloaded once."""

    size: Quantity
    """Of the claim. It can grow where the storage class allows that, and never shrink."""
    storage_class_name: ObjectName | None = None
    """A class that offers ReadWriteMany. Default: the cluster's."""
    template: PodSpec = {}
    """Merged over the pod of each download's Job, whose container is `storage-initializer`."""


class Storage(Model):
    """How weights get into pods."""

    cache: Cache | None = None
    """Download each model once for a namespace. Default: each pod downloads its own copy."""
    pin_revisions: bool = False
    """Download each `hf://` model at the revision in the stack's lock file, so that replicas never differ."""
    env: Annotated[list[dict[str, Any]], Shape("[EnvVar]")] = []
    """Variables for every downloader, such as a proxy."""
    resources: Resources | None = None
    """Merged over the downloader's requests (100m, 100Mi) and limits (1 CPU, 1Gi)."""
    oci_mode: Literal["modelcar", "native"] = "modelcar"
    """How oci:// weights arrive: through a sidecar, or as an image volume."""
    modelcar_uid: Count = 1010
    """The user of the model car and of the engine beside it."""
    ca_bundle_config_map: ObjectName | None = None
    """A ConfigMap in each service's namespace whose cabundle.crt every download trusts."""
    s3: S3 = S3.model_construct()
    """Defaults for s3:// downloads. A service's s3-* annotations win."""


class GangScheduling(Model):
    """The scheduler that starts all pods of a group, or none."""

    scheduler: Literal["volcano", "kueue"]
    """Who admits each group as a whole."""
    queue: DnsLabel | None = None
    """The queue of services that name none. Required for Kueue."""


class Account(Model):
    """What we need to know of an existing ServiceAccount."""

    image_pull_secrets: list[Reference] = []
    """The account's pull secrets."""
    secrets: list[Reference] = []
    """The account's Secrets."""
    annotations: Annotations = {}
    """The account's annotations, such as an IAM role."""


class Claim(Model):
    """What we need to know of an existing PersistentVolumeClaim."""

    access_modes: list[Literal["ReadWriteOnce", "ReadWriteOncePod", "ReadOnlyMany", "ReadWriteMany"]]
    """The claim's access modes."""


class NodePool(Model):
    """Nodes that are all alike."""

    name: Text
    """For messages."""
    nodes: Count
    """How many nodes the stack may use, at the pool's largest."""
    allocatable: dict[str, Quantity]
    """What one node offers. CPU and memory are judged only where they are listed."""
    labels: Labels = {}
    """The labels that node selectors are compared with."""
    accelerator_memory: Quantity | None = None
    """The memory of one accelerator."""


class Cluster(Model):
    """Facts that a check or a preview would otherwise need the cluster for."""

    service_accounts: dict[str, Account] = {}
    """Accounts by `name` or `namespace/name`. A stated one is not looked up."""
    config_maps: dict[str, dict[str, str]] = {}
    """The data of ConfigMaps, by `name` or `namespace/name`. A stated one is not looked up."""
    claims: dict[str, Claim] = {}
    """Claims by `name` or `namespace/name`, for the check of access modes."""
    node_pools: list[NodePool] = []
    """The nodes, for the checks of fit and capacity."""
    budget: dict[str, Count] = {}
    """The most accelerators that the stack may hold, by resource name."""
    accelerator_memory: Quantity | None = None
    """The memory of one accelerator, where neither node pools nor selectors tell."""
    assigns_users: bool = False
    """The cluster gives each pod a user, as OpenShift does, so we set none for the engine."""
    accelerator_resources: list[str] = []
    """Resource names that are accelerators, where ours would guess wrong."""


class ModelFacts(Model):
    """The shape and size of one model."""

    config_file: Text | None = None
    """The model's config.json, relative to the file that holds the settings."""
    config: dict[str, Any] = {}
    """Figures under config.json's keys. They win over the file's."""
    weights: Quantity | None = None
    """The size of the weights as loaded. Default: estimated from the figures."""


def _is_still_valid(defaults: int) -> int:
    if defaults != 2:
        raise ValueError(
            "there is only one set of defaults. Remove this key, and follow the upgrade steps in "
            "CHANGELOG.md: the next update rolls every pod"
        )
    return defaults


class Settings(Model):
    """What holds for all services of a stack."""

    defaults: Annotated[int, AfterValidator(_is_still_valid)] | None = None
    """Leave it out. 2 changes nothing, and 1 is refused."""
    create_namespace: bool = False
    """Create the services' namespaces. They are kept on destroy."""
    wait: bool = True
    """Whether an update waits until the models have loaded."""
    protect: bool = False
    """Pulumi refuses to delete the services, their workloads and their routers."""
    common_labels: Labels = {}
    """Labels for every child and every pod. No selector holds them, and a service's own labels win."""
    availability: Availability = Availability.model_construct()
    """Disruption budgets, and the spread of replicas."""
    errors_as_warnings: bool = False
    """For an emergency: no finding stops an update."""
    checks: list[Text] = []
    """Your own checks: Python files, relative to the file that holds the settings, or module names."""
    images: Images = Images.model_construct()
    """The default images."""
    gateway: GatewaySettings = GatewaySettings.model_construct()
    """The default Gateway, and how routes are written."""
    pool_group: Literal["inference.networking.k8s.io", "inference.networking.x-k8s.io"] = (
        "inference.networking.k8s.io"
    )
    """The API group of InferencePools, for route, sidecar and picker alike."""
    tls: Tls | None = None
    """TLS between gateway, picker and pods. Default: off."""
    prometheus: Prometheus = Prometheus.model_construct()
    """Scraping, alerts, and where autoscalers read metrics."""
    wva: WvaSettings = WvaSettings.model_construct()
    """The workload variant autoscaler."""
    storage: Storage = Storage.model_construct()
    """How weights arrive."""
    gang_scheduling: GangScheduling | None = None
    """Schedules each multi-node group as a whole. Default: pod by pod."""
    cluster: Cluster = Cluster.model_construct()
    """Stated facts about the cluster."""
    models: dict[str, ModelFacts] = {}
    """Facts about models, by `model.name` or `model.uri`, for the checks of layout and memory."""

    def image(self, key: str) -> str:
        """Returns the image for a key of `images`: the stated one, else the default."""
        return getattr(self.images, key) or self.images.mirrored(DEFAULT_IMAGES[key])

    def facts_of(self, *names: str) -> ModelFacts | None:
        return next(filter(None, map(self.models.get, names)), None)

    @property
    def pool_kind(self) -> kinds.Kind:
        return kinds.POOL if self.pool_group == kinds.POOL_GROUP else kinds.OLD_POOL


def settings_rules(settings: Settings) -> Iterator[FieldError]:
    """Yields all that is wrong between the settings."""
    tls = settings.tls
    if tls and sum(map(bool, (tls.self_signed, tls.secret_name, tls.issuer_ref))) != 1:
        yield FieldError(("tls",), "set exactly one of selfSigned, secretName and issuerRef")
    if tls and not settings.gateway.picker_tls:
        yield FieldError(("gateway", "pickerTls"), "cannot be false with `tls`, which covers the pickers too")
    prometheus = settings.prometheus
    if bool(prometheus.auth_modes) != bool(prometheus.trigger_auth_name):
        missing = "triggerAuthName" if prometheus.auth_modes else "authModes"
        yield FieldError(("prometheus", missing), "is required: authModes and triggerAuthName go together")
    if prometheus.trigger_auth_kind and not prometheus.trigger_auth_name:
        yield FieldError(("prometheus", "triggerAuthKind"), "needs triggerAuthName", ("prometheus",))
    if prometheus.slow_first_token_seconds and not prometheus.alerts:
        yield FieldError(("prometheus", "slowFirstTokenSeconds"), "needs `alerts: true`")
    for key in filter(labels.is_set_by_us, settings.common_labels):
        yield FieldError(("commonLabels", key), "is a label that we set, and that pods are selected by")
    if settings.availability.max_disrupted and settings.availability.disruption_budget is False:
        yield FieldError(("availability", "maxDisrupted"), "has no effect while disruptionBudget is false")
    if (gang := settings.gang_scheduling) and gang.scheduler == "kueue" and not gang.queue:
        yield FieldError(("gangScheduling", "queue"), "is required for Kueue")

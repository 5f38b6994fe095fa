"""Every kind of object that we create or read, and who provides it."""

from enum import Flag, auto
from typing import Any, NamedTuple

Manifest = dict[str, Any]


class Trait(Flag):
    """What objects of a kind do for a service."""

    NONE = 0
    RUNS_PODS = auto()
    NEEDED_BY_PODS = auto()
    """A pod that refers to it cannot start, or cannot work, before it exists."""
    CARRIES_REQUESTS = auto()
    """Requests fail while it is missing."""
    SCALES_WORKLOAD = auto()


class RolloutLimits(NamedTuple):
    """How many replicas may be missing, and how many extra: each a count or a percentage."""

    max_unavailable: int | str
    max_surge: int | str


class Kind(NamedTuple):
    """A kind of Kubernetes object."""

    api_version: str
    kind: str
    plural: str
    provided_by: str = ""
    """What a cluster must have installed; empty for Kubernetes' own kinds."""
    namespaced: bool = True
    traits: Trait = Trait.NONE
    default_rollout: RolloutLimits | None = None
    """Set for the kinds that replace their pods step by step when the template changes."""

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    @property
    def if_missing(self) -> str:
        return f"If the cluster has no kind {self.kind} in {self.api_version}, install {self.provided_by}"


POOL_GROUP = "inference.networking.k8s.io"
OLD_POOL_GROUP = "inference.networking.x-k8s.io"
_RBAC = "rbac.authorization.k8s.io/v1"
_EXTENSION = "the Gateway API Inference Extension"

CLAIM = Kind("v1", "PersistentVolumeClaim", "persistentvolumeclaims", traits=Trait.NEEDED_BY_PODS)
CLAIM_TEMPLATE = Kind(
    "resource.k8s.io/v1", "ResourceClaimTemplate", "resourceclaimtemplates", traits=Trait.NEEDED_BY_PODS
)
CLUSTER_ROLE = Kind(_RBAC, "ClusterRole", "clusterroles", namespaced=False, traits=Trait.NEEDED_BY_PODS)
CLUSTER_ROLE_BINDING = Kind(
    _RBAC, "ClusterRoleBinding", "clusterrolebindings", namespaced=False, traits=Trait.NEEDED_BY_PODS
)
CONFIG_MAP = Kind("v1", "ConfigMap", "configmaps", traits=Trait.NEEDED_BY_PODS)
DEPLOYMENT = Kind(
    "apps/v1",
    "Deployment",
    "deployments",
    traits=Trait.RUNS_PODS,
    default_rollout=RolloutLimits("25%", "25%"),
)
DISRUPTION_BUDGET = Kind("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets")
HPA = Kind(
    "autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers", traits=Trait.SCALES_WORKLOAD
)
JOB = Kind("batch/v1", "Job", "jobs")
NAMESPACE = Kind("v1", "Namespace", "namespaces", namespaced=False)
ROLE = Kind(_RBAC, "Role", "roles", traits=Trait.NEEDED_BY_PODS)
ROLE_BINDING = Kind(_RBAC, "RoleBinding", "rolebindings", traits=Trait.NEEDED_BY_PODS)
SECRET = Kind("v1", "Secret", "secrets", traits=Trait.NEEDED_BY_PODS)
SERVICE = Kind("v1", "Service", "services", traits=Trait.CARRIES_REQUESTS)
SERVICE_ACCOUNT = Kind("v1", "ServiceAccount", "serviceaccounts", traits=Trait.NEEDED_BY_PODS)

CERTIFICATE = Kind(
    "cert-manager.io/v1", "Certificate", "certificates", "cert-manager", traits=Trait.NEEDED_BY_PODS
)
HTTP_ROUTE = Kind(
    "gateway.networking.k8s.io/v1",
    "HTTPRoute",
    "httproutes",
    "the Gateway API CRDs (v1.4+)",
    traits=Trait.CARRIES_REQUESTS,
)
INFER_SERVICE_SET = Kind(
    "mindcluster.huawei.com/v1",
    "InferServiceSet",
    "inferservicesets",
    "MindCluster's infer-operator (v26.1+)",
    traits=Trait.RUNS_PODS,
)
LWS = Kind(
    "leaderworkerset.x-k8s.io/v1",
    "LeaderWorkerSet",
    "leaderworkersets",
    "LeaderWorkerSet (v0.9+)",
    traits=Trait.RUNS_PODS,
    default_rollout=RolloutLimits(1, 0),
)
OLD_POOL = Kind(
    f"{OLD_POOL_GROUP}/v1alpha2",
    "InferencePool",
    "inferencepools",
    f"{_EXTENSION} (up to v1.3)",
    traits=Trait.CARRIES_REQUESTS,
)
POD_MONITOR = Kind("monitoring.coreos.com/v1", "PodMonitor", "podmonitors", "the Prometheus Operator")
POOL = Kind(
    f"{POOL_GROUP}/v1",
    "InferencePool",
    "inferencepools",
    f"{_EXTENSION} (v1.3+)",
    traits=Trait.CARRIES_REQUESTS,
)
PROMETHEUS_RULE = Kind(
    "monitoring.coreos.com/v1", "PrometheusRule", "prometheusrules", "the Prometheus Operator"
)
SCALED_OBJECT = Kind(
    "keda.sh/v1alpha1", "ScaledObject", "scaledobjects", "KEDA (2.14+)", traits=Trait.SCALES_WORKLOAD
)
VARIANT_AUTOSCALING = Kind(
    "llmd.ai/v1alpha1",
    "VariantAutoscaling",
    "variantautoscalings",
    "llm-d's workload variant autoscaler (v0.7; without its CRD, set wva.discovery: annotations)",
)

KINDS = {(kind.api_version, kind.kind): kind for kind in list(globals().values()) if isinstance(kind, Kind)}
WORKLOADS = tuple(kind for kind in KINDS.values() if kind.default_rollout)
"""The kinds that have one count of replicas, and roll them: Deployment and LeaderWorkerSet."""
_TRAITS_BY_NAME = {kind.kind: kind.traits for kind in KINDS.values()}


def with_trait(trait: Trait) -> tuple[Kind, ...]:
    return tuple(kind for kind in KINDS.values() if trait in kind.traits)


def has_trait(kind_name: str, trait: Trait) -> bool:
    """Tells by a kind's name alone. A kind that we do not know has no trait."""
    return trait in _TRAITS_BY_NAME.get(kind_name, Trait.NONE)


def workload_kind(*, multi_node: bool) -> Kind:
    return LWS if multi_node else DEPLOYMENT


def identity(manifest: Manifest) -> tuple[str, str, str]:
    """Returns what tells an object from the others of its namespace: API group, kind and name."""
    return manifest["apiVersion"].rpartition("/")[0], manifest["kind"], manifest["metadata"]["name"]


def title(manifest: Manifest) -> str:
    return f"{manifest['kind']} {manifest['metadata']['name']}"


def kind_of(manifest: Manifest) -> Kind:
    return KINDS[manifest["apiVersion"], manifest["kind"]]

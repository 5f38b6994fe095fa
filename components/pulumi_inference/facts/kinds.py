"""Every kind of object that we create or read, and who provides it."""

from typing import Any, NamedTuple

Manifest = dict[str, Any]


class Kind(NamedTuple):
    api_version: str
    kind: str
    plural: str
    provided_by: str = ""
    """What a cluster must have installed; empty for Kubernetes' own kinds."""
    namespaced: bool = True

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

CLAIM_TEMPLATE = Kind("resource.k8s.io/v1", "ResourceClaimTemplate", "resourceclaimtemplates")
CLUSTER_ROLE = Kind(_RBAC, "ClusterRole", "clusterroles", namespaced=False)
CLUSTER_ROLE_BINDING = Kind(_RBAC, "ClusterRoleBinding", "clusterrolebindings", namespaced=False)
CONFIG_MAP = Kind("v1", "ConfigMap", "configmaps")
DEPLOYMENT = Kind("apps/v1", "Deployment", "deployments")
HPA = Kind("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers")
NAMESPACE = Kind("v1", "Namespace", "namespaces", namespaced=False)
ROLE = Kind(_RBAC, "Role", "roles")
ROLE_BINDING = Kind(_RBAC, "RoleBinding", "rolebindings")
SECRET = Kind("v1", "Secret", "secrets")
SERVICE = Kind("v1", "Service", "services")
SERVICE_ACCOUNT = Kind("v1", "ServiceAccount", "serviceaccounts")

CERTIFICATE = Kind("cert-manager.io/v1", "Certificate", "certificates", "cert-manager")
HTTP_ROUTE = Kind("gateway.networking.k8s.io/v1", "HTTPRoute", "httproutes", "the Gateway API CRDs (v1.4+)")
INFER_SERVICE_SET = Kind(
    "mindcluster.huawei.com/v1",
    "InferServiceSet",
    "inferservicesets",
    "MindCluster's infer-operator (v26.1+)",
)
LWS = Kind("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", "leaderworkersets", "LeaderWorkerSet (v0.9+)")
OLD_POOL = Kind(f"{OLD_POOL_GROUP}/v1alpha2", "InferencePool", "inferencepools", f"{_EXTENSION} (up to v1.3)")
POD_MONITOR = Kind("monitoring.coreos.com/v1", "PodMonitor", "podmonitors", "the Prometheus Operator")
POOL = Kind(f"{POOL_GROUP}/v1", "InferencePool", "inferencepools", f"{_EXTENSION} (v1.3+)")
SCALED_OBJECT = Kind("keda.sh/v1alpha1", "ScaledObject", "scaledobjects", "KEDA (2.14+)")
VARIANT_AUTOSCALING = Kind(
    "llmd.ai/v1alpha1",
    "VariantAutoscaling",
    "variantautoscalings",
    "llm-d's workload variant autoscaler (v0.7; without its CRD, set wva.discovery: annotations)",
)

KINDS = {(kind.api_version, kind.kind): kind for kind in list(globals().values()) if isinstance(kind, Kind)}


def kind_of(manifest: Manifest) -> Kind:
    return KINDS[manifest["apiVersion"], manifest["kind"]]

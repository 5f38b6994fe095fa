"""Label and annotation keys."""

import re
from collections.abc import Mapping

# We set these as KServe does. A pool selects by the first two and `KSERVE_COMPONENT`.
NAME = "app.kubernetes.io/name"
PART_OF = "app.kubernetes.io/part-of"
COMPONENT = "app.kubernetes.io/component"
KSERVE_COMPONENT = "kserve.io/component"
PICKER_VERSION = "app.kubernetes.io/version"
"""We annotate the picker's pods with its release. A user sets it where the image's tag does not tell."""
ROLE = "llm-d.ai/role"
"""We set it on the pods that serve, and the picker's role filters read it."""
ACCELERATOR = "inference.optimization/acceleratorName"
"""The user sets it, or we take it from the node selector. The variant autoscaler reads it."""
PICKER_CONFIG = "wva.llmd.ai/endpoint-picker-config"
"""We put the picker's config here, so that the variant autoscaler can tell prefill from decode."""
LWS_PREFIX = "leaderworkerset.sigs.k8s.io"
"""LeaderWorkerSet labels its pods under this prefix, and reads the user's annotations under it."""
# The user or the setting `gangScheduling` names a queue here, and that scheduler reads it.
KUEUE_QUEUE = "kueue.x-k8s.io/queue-name"
VOLCANO_QUEUE = "scheduling.volcano.sh/queue-name"

# Users write these on a service, and we read them as KServe does. `ROUTING_GROUP` we set on routes.
KSERVE_PREFIX = "serving.kserve.io/"
STOP = f"{KSERVE_PREFIX}stop"
STORAGE_SECRET = f"{KSERVE_PREFIX}storageSecretName"
MODEL_ROUTING = f"{KSERVE_PREFIX}model-based-routing-enabled"
ROUTING_GROUP = f"{KSERVE_PREFIX}routing-group"
DRA_CLASS = f"{KSERVE_PREFIX}exp-dra-device-class"
DRA_COUNT = f"{KSERVE_PREFIX}exp-dra-device-count"
DRA_SELECTOR = f"{KSERVE_PREFIX}exp-dra-cel-selector"
DRA_CONTAINER = f"{KSERVE_PREFIX}exp-dra-container-name"
S3_ANNOTATIONS = {
    "endpoint": f"{KSERVE_PREFIX}s3-endpoint",
    "use_https": f"{KSERVE_PREFIX}s3-usehttps",
    "verify_ssl": f"{KSERVE_PREFIX}s3-verifyssl",
    "anonymous": f"{KSERVE_PREFIX}s3-useanoncredential",
    "region": f"{KSERVE_PREFIX}s3-region",
    "use_virtual_bucket": f"{KSERVE_PREFIX}s3-usevirtualbucket",
    "use_accelerate": f"{KSERVE_PREFIX}s3-useaccelerate",
    "ca_bundle": f"{KSERVE_PREFIX}s3-cabundle",
    "ca_bundle_config_map": f"{KSERVE_PREFIX}s3-cabundle-configmap",
}

# Ours. Selectors use only the first three, which users cannot set, so no edit can move a selector.
OWN_PREFIX = "pulumi-inference/"
SERVICE = f"{OWN_PREFIX}service"
SIDE = f"{OWN_PREFIX}side"
POD = f"{OWN_PREFIX}pod"
SERVER, WORKER = "server", "worker"
DOWNLOAD = "download"
"""The side of the Job that fills the cache."""
REPLICAS = f"{OWN_PREFIX}replicas"
"""On a workload: `stated` where the document owns the count, `live` where the cluster does."""
BOOT_DIGEST = f"{OWN_PREFIX}boot-digest"
"""On an InferServiceSet: a hash of all that its pods read only at their start."""
ROLLOUT = f"{OWN_PREFIX}rollout-strategy"
"""On an InferServiceSet: how it takes the place of the one before."""
KEEPS_PODS = f"{OWN_PREFIX}keep-pods"
"""On an InferServiceSet with a fixed name, whose user has set `keepPods`."""
SHRUNK = f"{OWN_PREFIX}shrunk"
"""On an InferServiceSet that has given up instances to its successor."""
NODE_PORT_OF = f"{OWN_PREFIX}node-port-of"
"""On a Service that holds a NodePort: the Service whose port it is."""
# Users write these three on a service, and we read them.
WAIT = f"{OWN_PREFIX}wait"
PROTECT = f"{OWN_PREFIX}protect"
WAIVE_PREFIX = f"{OWN_PREFIX}waive."

# We set these, and Pulumi's provider reads them.
SKIP_AWAIT, WAIT_FOR = "pulumi.com/skipAwait", "pulumi.com/waitFor"
IT_EXISTS = "jsonpath={.metadata.uid}"
"""A value of `WAIT_FOR`. Unlike with `SKIP_AWAIT`, a deletion is still awaited."""
CONTROLLER_HAS_SEEN_IT = "jsonpath={.status.observedGeneration}"
"""A value of `WAIT_FOR`, for a workload whose rollout the program waits for itself."""
PATCH_FORCE = "pulumi.com/patchForce"
FIELD_MANAGER = "pulumi.com/patchFieldManager"
PROVIDERS_MANAGER = "pulumi-kubernetes"
"""The provider creates objects under this name. It applies changes under the same with a random suffix."""

NODE, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"

_SHARED_PREFIXES = ("kueue.x-k8s.io", "internal.serving.kserve.io/localmodel")
PROPAGATED_LABELS = _SHARED_PREFIXES
PROPAGATED_ANNOTATIONS = (*_SHARED_PREFIXES, "k8s.v1.cni.cncf.io", "prometheus.io")
PROPAGATED_LWS_ANNOTATIONS = (*PROPAGATED_ANNOTATIONS, LWS_PREFIX)

HONOURED_ANNOTATIONS = frozenset(
    {
        STOP,
        STORAGE_SECRET,
        WAIT,
        PROTECT,
        DRA_CLASS,
        DRA_COUNT,
        DRA_SELECTOR,
        DRA_CONTAINER,
        *S3_ANNOTATIONS.values(),
    }
)
# What tools record on an exported object. Nobody wrote these to have an effect.
BOOKKEEPING_PREFIXES = (
    "kubectl.kubernetes.io/",
    "internal.serving.kserve.io/",
    "argocd.argoproj.io/",
    "meta.helm.sh/",
    "kustomize.toolkit.fluxcd.io/",
    "helm.toolkit.fluxcd.io/",
    "helm.sh/chart",
    "app.kubernetes.io/managed-by",
    ROUTING_GROUP,
)

# Some controller or webhook would act on a key with one of these prefixes. Other keys only describe.
_ACTING_PREFIXES = (
    *(
        KSERVE_PREFIX,
        OWN_PREFIX,
        "networking.kserve.io/",
        "kueue.x-k8s.io/",
        "llm-d.ai/",
        "inference.optimization/",
    ),
    *("opendatahub.io/connection", "opendatahub.io/hardware-profile", "alpha.maas.opendatahub.io/"),
    *("kuadrant.io/", "sidecar.istio.io/", "istio.io/", "linkerd.io/", "vault.hashicorp.com/"),
    *(
        "networking.knative.dev/",
        "autoscaling.knative.dev/",
        "autoscaling.keda.sh/",
        "reloader.stakater.com/",
    ),
    *("iam.amazonaws.com/", "eks.amazonaws.com/", "azure.workload.identity/", "gke-gcsfuse/"),
    *("karpenter.sh/", "cluster-autoscaler.kubernetes.io/", "scheduling.volcano.sh/", "kai.scheduler/"),
    "instrumentation.opentelemetry.io/",
)
_HONOURED_NAMES = frozenset(key.rpartition("/")[2] for key in HONOURED_ANNOTATIONS)


def is_set_by_us(label: str) -> bool:
    """Tells whether a selector, the picker or an operator relies on the value that we give a label."""
    return label in (NAME, PART_OF, COMPONENT, KSERVE_COMPONENT, ROLE, "app") or label.startswith(OWN_PREFIX)


def is_handled(annotation: str) -> bool:
    """Tells whether we read a service's annotation, pass it on, or know it for a tool's own record."""
    prefixes = (*PROPAGATED_LWS_ANNOTATIONS, *BOOKKEEPING_PREFIXES, WAIVE_PREFIX)
    return annotation in HONOURED_ANNOTATIONS or annotation.startswith(prefixes)


def asks_for_authentication(key: str, value: str) -> bool:
    return re.search(r"auth(?!or(s|$))", key) is not None and value.lower() != "false"


def is_meant_to_act(key: str, value: str) -> bool:
    """Tells whether a label or an annotation asks for something, and does not only describe the service."""
    has_misspelt_prefix = key.rpartition("/")[2] in _HONOURED_NAMES
    return key.startswith(_ACTING_PREFIXES) or has_misspelt_prefix or asks_for_authentication(key, value)


def is_stopped(annotations: Mapping[str, object]) -> bool:
    """Reads KServe's switch that stops a service."""
    return str(annotations.get(STOP)).strip().lower() == "true"

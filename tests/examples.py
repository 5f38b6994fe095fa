"""Valid documents that between them use every field of the spec."""

from tests.support import motor, pod, service

SETTINGS = {"prometheus": {"url": "http://p"}}
BASE = service("base", labels={"from": "base"}) | {"kind": "LLMInferenceServiceConfig"}
_KEDA = {
    "pollingInterval": 5,
    "paused": True,
    "cooldownPeriod": 6,
    "initialCooldownPeriod": 7,
    "idleReplicaCount": 0,
    "fallback": {"failureThreshold": 3, "replicas": 2, "behavior": "static"},
    "advanced": {"restoreToOriginalReplicaCount": True},
}
_BOUNDS = {"minReplicas": 2, "maxReplicas": 5}
_TIERS = [
    {"emptyDir": {"size": "1Gi"}},
    {"pvc": {"ref": {"name": "cache", "path": "kv"}}},
    {"pvc": {"spec": {"accessModes": ["ReadWriteOnce"], "storageClassName": "ssd"}}},
]
_WORKLOADS = [
    {
        "replicas": 2,
        "parallelism": {"tensor": 2, "data": 4, "dataLocal": 2, "dataRPCPort": 6000, "expert": True},
        "template": pod(4, {"A": "b"}, args=["--max-model-len 9"]),
        "worker": pod(4),
        "labels": {"team": "ml"},
        "annotations": {"note": "x"},
        "kvCacheOffloading": {
            "cpu": "1Gi",
            "evictionPolicy": "arc",
            "secondary": [{"fileSystem": tier} for tier in _TIERS],
        },
        "rolloutStrategy": {"maxUnavailable": 2, "maxSurge": 3},
        "availability": {"disruptionBudget": True, "maxDisrupted": 2, "spread": ["node"]},
    },
    {
        "parallelism": {"pipeline": 2},
        "scaling": _BOUNDS
        | {"wva": {"variantCost": "5", "hpa": {"behavior": {"scaleUp": {"selectPolicy": "Max"}}}}},
    },
    {"scaling": _BOUNDS | {"wva": {"keda": _KEDA}}},
    {
        "scaling": _BOUNDS
        | {
            "keda": _KEDA
            | {"queueDepth": 2, "kvCacheUsage": 0.5, "triggers": [{"type": "cron", "metadata": {"a": "b"}}]}
        }
    },
]
_GATEWAYS = {"refs": [{"name": "g", "namespace": "edge", "sectionName": "https"}]}
_PLUGINS = [
    {"type": "token-producer"},
    {"type": "by-label", "name": "f", "parameters": {"label": "k", "validValues": ["v"]}},
    {"type": "precise-prefix-cache-scorer", "parameters": {"indexerConfig": {}}},
    {"type": "pd-profile-handler", "parameters": {"threshold": 8}},
]
_ROUTERS = [
    {
        "route": {"group": "g", "weight": 1, "http": {"spec": {"hostnames": ["a.example"]}}},
        "gateway": _GATEWAYS,
        "scheduler": {
            "replicas": 2,
            "labels": {"a": "b"},
            "annotations": {"a": "b"},
            "template": pod(args=["-v=4"]),
            "config": {
                "inline": {
                    "plugins": _PLUGINS,
                    "schedulingProfiles": [{"name": "decode", "plugins": [{"pluginRef": "f"}]}],
                }
            },
            "pool": {"spec": {"targetPorts": [{"number": 8001}]}},
            "tokenizer": {"template": pod(image="tokenizer:1")},
        },
    },
    {
        "route": {"http": {"refs": [{"name": "mine"}]}},
        "ingress": _GATEWAYS,
        "scheduler": {"config": {"ref": {"name": "c", "key": "k", "optional": True}}},
    },
    {"route": {}, "scheduler": {"pool": {"ref": {"name": "theirs"}}}},
    {
        "route": {
            "http": {
                "spec": {
                    "rules": [
                        {"matches": [{"path": {"value": "/a"}}], "backendRefs": [{"name": "b", "port": 80}]}
                    ]
                }
            }
        }
    },
]
_MODEL = {
    "uri": "s3://bucket/model",
    "name": "model",
    "criticality": "Critical",
    "confidential": {"enabled": True, "resourceId": "kbs:///a/b/c"},
    "lora": {
        "maxRank": 8,
        "maxAdapters": 2,
        "maxCpuAdapters": 3,
        "adapters": [{"name": "a", "uri": "pvc://c/a", "criticality": "Standard"}],
    },
}
_ROLE = {
    "resources": {"limits": {"cpu": "99"}},
    "env": [{"name": "A", "value": "b"}],
    "envFrom": [{"secretRef": {"name": "s"}}],
    "volumes": [{"name": "v", "emptyDir": {}}],
    "volumeMounts": [{"name": "v", "mountPath": "/v"}],
    "scalingPolicy": {"type": "HPA", "spec": {"maxReplicas": 3}},
    "nodeSelector": {"pool": "a"},
    "tolerations": [{"key": "npu", "operator": "Exists"}],
}
_ASCEND = {
    "hardwareType": "800I_A3",
    "image": "motor:1",
    "name": "set",
    "rolloutStrategy": "BlueGreen",
    "keepPods": False,
    "drainSeconds": 60,
    "modelPath": "/weights",
    "serviceAccountName": "sa",
    "engineConfig": {"max_model_len": 9},
    "env": {"A": "b"},
    "userConfig": {"north_config": {"name": "n"}},
    "imagePullSecrets": [{"name": "pull"}],
    "scriptsInImage": "/opt/motor",
    "roles": {"union": _ROLE},
    "services": {"mindie-motor-coordinator-infer": {"type": "LoadBalancer", "port": 80, "nodePort": 30001}},
}
_METADATA = {
    "namespace": "team",
    "labels": {"kueue.x-k8s.io/queue-name": "q"},
    "annotations": {"prometheus.io/scrape": "true"},
}
_TRACING = {"exporterEndpoint": "http://otel", "sampler": "s", "samplerArg": "1", "exporter": "e"}

DOCUMENTS = [
    *(
        service() | {"spec": service(prefill=workload, router=router)["spec"] | workload}
        for workload, router in zip(_WORKLOADS, _ROUTERS, strict=True)
    ),
    service(
        metadata=_METADATA,
        model=_MODEL,
        trustRemoteCode=True,
        tracing=_TRACING,
        storageInitializer={"enabled": True},
        baseRefs=[{"name": "base"}],
    ),
    service(ascend=_ASCEND),
    service(runtime="kserve-llm-sglang"),
]
MOTOR = motor(
    {"e_instances_num": 1, "enable_pd_heterogeneous": True},
    motor_engine_encode_config={
        "engine_config": {"kv_transfer_config": {"kv_port": "1"}},
        "model_config": {"parallel_config": {"tp_size": 1}},
    },
    motor_controller_config={
        "standby_config": {"enable_master_standby": True},
        "api_config": {"controller_api_port": 2000},
    },
    kv_cache_pool_config={"eviction_high_watermark_ratio": 0.9, "eviction_ratio": 0.1},
    kv_conductor_config={"http_server_port": 13333},
    pulumi_inference={"roles": {"decode": _ROLE}},
)


def places(value, path=()):
    """The path of every value in a document, with that value."""
    yield path, value
    for key, item in (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    ):
        yield from places(item, (*path, key))


def replaced(document, path, value):
    if not path:
        return value
    copy = type(document)(document)
    copy[path[0]] = replaced(document[path[0]], path[1:], value)
    return copy

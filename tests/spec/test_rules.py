"""KServe's validation rules, and ours."""

import pytest

from tests.support import PROMETHEUS, TWO_PODS, direct, group, hpa, keda, pod, problems, service

KSERVE, ANNOTATION = "serving.kserve.io/", 'metadata.annotations["serving.kserve.io/{}"]'.format
ROUTE, SCHEDULER, ADAPTER = "spec.router.route", "spec.router.scheduler", "spec.model.lora.adapters"


def lora(*names, uri="hf://o/a", **limits):
    return {
        "model": {
            "uri": "hf://o/m",
            "lora": {"adapters": [{"name": name, "uri": uri} for name in names], **limits},
        }
    }


def tiers(*stores, cpu="1Gi"):
    return {
        "kvCacheOffloading": {
            "cpu": cpu,
            "secondary": [{"fileSystem": tier} if tier is not None else {} for tier in stores],
        }
    }


def dra(**values):
    return {
        "annotations": {f"{KSERVE}exp-dra-{key.replace('_', '-')}": value for key, value in values.items()}
    }


def scheduler(**fields):
    return {"router": {"scheduler": fields}}


OWN_ROUTES = {"http": {"refs": [{"name": "r"}]}}
WORKLOAD_RULES = [
    ({"worker": {}}, "worker", "needs parallelism"),
    ({"parallelism": {"dataLocal": 2}}, "parallelism.data", "is required"),
    ({"parallelism": {"data": 2}, "worker": {}}, "parallelism.dataLocal", "is required"),
    ({"parallelism": {"pipeline": 0}}, "parallelism.pipeline", "greater than or equal to 1"),
    ({"parallelism": {"data": 10, "dataLocal": 4}}, "parallelism.data", "not divisible"),
    (group(8, tensor=12), "parallelism.tensor", "multiple of the 8"),
    ({"replicas": "2"}, "replicas", "must be a whole number"),
    ({"replicas": 1, "scaling": hpa()}, "scaling", "together with replicas"),
    ({"scaling": hpa(6, 5)}, "scaling.minReplicas", "above maxReplicas"),
    ({"scaling": {"wva": {"hpa": {}}}}, "scaling.maxReplicas", "is required"),
    ({"scaling": {"maxReplicas": 2}}, "scaling.wva", "exactly one"),
    ({"scaling": hpa() | direct(queueDepth=1)}, "scaling.wva", "exactly one"),
    ({"scaling": hpa(keda={})}, "scaling.wva", "exactly one of hpa and keda"),
    ({"scaling": hpa(variantCost="-1")}, "scaling.wva.variantCost", "plain number"),
    (
        {"scaling": keda(advanced={"scalingModifiers": {"formula": "a"}})},
        "scaling.wva.keda.advanced.scalingModifiers",
        "distort",
    ),
    (
        {"scaling": keda(advanced={"horizontalPodAutoscalerConfig": {"name": "a"}})},
        "scaling.wva.keda.advanced.horizontalPodAutoscalerConfig.name",
        "cannot",
    ),
    ({"scaling": keda(None, idleReplicaCount=0)}, "scaling.minReplicas", "required with idleReplicaCount"),
    ({"scaling": keda(2, idleReplicaCount=2)}, "scaling.wva.keda.idleReplicaCount", "below minReplicas"),
    ({"scaling": direct()}, "scaling.keda.triggers", "give a trigger"),
    ({"rolloutStrategy": {"maxSurge": "101%"}}, "rolloutStrategy.maxSurge", "up to 100%"),
    ({"rolloutStrategy": {"maxSurge": 0, "maxUnavailable": "0%"}}, "rolloutStrategy", "both come to zero"),
    (
        {"rolloutStrategy": {"maxUnavailable": "25%"}, "replicas": 3, **TWO_PODS},
        "rolloutStrategy",
        "both come to zero",
    ),
    (tiers({"emptyDir": {"size": "1Gi"}}, cpu=0), "kvCacheOffloading.cpu", "above zero"),
    (tiers(None), "kvCacheOffloading.secondary[0].fileSystem", "is required"),
    (tiers({}), "kvCacheOffloading.secondary[0].fileSystem", "exactly one"),
    (tiers({"pvc": {}}), "kvCacheOffloading.secondary[0].fileSystem.pvc", "exactly one"),
    (
        tiers({"pvc": {"ref": {"name": ""}}}),
        "kvCacheOffloading.secondary[0].fileSystem.pvc.ref.name",
        "valid object name",
    ),
    (
        {"template": pod(resources={"limts": {}})},
        "template.containers[0].resources.limts",
        "did you mean 'limits'",
    ),
    ({"template": pod(env={"A": 1})}, "template.containers[0].env[0].value", "put it in quotes"),
    ({"template": {"containers": [{"name": "mian"}]}}, "template.containers[0].image", "did you mean 'main'"),
    ({"labels": {"pulumi-inference/side": "x"}}, 'labels["pulumi-inference/side"]', "reserved"),
]
SERVICE_RULES = [
    ({"scaling": hpa(), "prefill": {"scaling": keda()}}, "spec.prefill.scaling.wva", "choose one for both"),
    (
        {"scaling": keda(), "prefill": {"scaling": direct(queueDepth=1)}},
        "spec.prefill.scaling.keda",
        "choose one for both",
    ),
    ({"router": {"route": {"http": {"refs": [{"name": "r"}], "spec": {}}}}}, f"{ROUTE}.http", "not both"),
    ({"router": {"route": OWN_ROUTES, "gateway": {}}}, f"{ROUTE}.http.refs", "name their Gateway"),
    (
        {
            "router": {
                "route": {"http": {"spec": {"parentRefs": [{"name": "a"}]}}},
                "gateway": {"refs": [{"name": "b"}]},
            }
        },
        f"{ROUTE}.http.spec",
        "different",
    ),
    ({"router": {"route": {"group": "g", "weight": 1}, "ingress": {}}}, f"{ROUTE}.group", "ingress"),
    ({"router": {"route": {"group": "g"}}}, f"{ROUTE}.weight", "is required"),
    ({"router": {"route": {"group": "g", "weight": 1, **OWN_ROUTES}}}, f"{ROUTE}.group", "http.refs"),
    (scheduler(replicas=0), f"{SCHEDULER}.replicas", "greater than"),
    (scheduler(config={}), f"{SCHEDULER}.config", "exactly one"),
    (scheduler(config={"inline": {}}), f"{SCHEDULER}.config.inline", "empty"),
    (scheduler(config={"ref": {"name": ""}}), f"{SCHEDULER}.config.ref.name", "valid object name"),
    (lora(maxRank=0), "spec.model.lora.maxRank", "greater than"),
    (lora(".."), f"{ADAPTER}[0].name", "cannot be"),
    (lora("a", "a"), f"{ADAPTER}[1].name", "another adapter"),
    (lora("llm"), f"{ADAPTER}[0].name", "name of the model"),
    (lora("a", uri="oci://a"), f"{ADAPTER}[0].uri", "https, pvc"),
    (dra(device_count="2"), ANNOTATION("exp-dra-device-class"), "is required"),
    (dra(device_class="gpu", device_count="0"), ANNOTATION("exp-dra-device-count"), "from 1"),
    (dra(device_class="gpu", cel_selector=" \n"), ANNOTATION("exp-dra-cel-selector"), "CEL"),
    (
        {"model": {"uri": "hf://o/m", "confidential": {"enabled": True, "resourceId": "kbs://a"}}},
        "spec.model.confidential.resourceId",
        "kbs:///",
    ),
    ({"model": {"uri": "ftp://b"}}, "spec.model.uri", "not one of"),
    ({"model": {}}, "spec.model.uri", "is required"),
    ({"name": "1st.model"}, "metadata.name", "from a letter"),
    ({"name": "a" * 43, "scaling": keda()}, "metadata.name", "at most 42 fit: KEDA"),
    ({"name": "a" * 33, "prefill": TWO_PODS}, "metadata.name", "at most 32 fit"),
]


@pytest.mark.parametrize(
    ("fields", "path", "words"), WORKLOAD_RULES, ids=[rule[1] for rule in WORKLOAD_RULES]
)
def test_a_workloads_rule_holds_for_main_and_prefill(fields, path, words):
    document = service(prefill=fields)
    document["spec"] |= fields
    messages = problems(document, settings=PROMETHEUS)
    assert messages.keys() == {f"spec.{path}", f"spec.prefill.{path}"}
    assert all(words in message for message in messages.values()), messages


@pytest.mark.parametrize(("fields", "path", "words"), SERVICE_RULES, ids=[rule[1] for rule in SERVICE_RULES])
def test_a_services_rule(fields, path, words):
    messages = problems(service(**fields), settings=PROMETHEUS)
    assert list(messages) == [path]
    assert words in messages[path]


def test_keda_needs_prometheus_and_whole_credentials():
    assert "set prometheus.url" in problems(service(scaling=keda()))["spec.scaling.wva.keda"]
    assert list(problems(service(), settings={"prometheus": {"authModes": "bearer"}})) == [
        "prometheus.triggerAuthName"
    ]


def test_all_errors_come_at_once():
    first = service(replcas=1, parallelism={"data": 3, "dataLocal": 2}, template=pod(imgae="x"))
    messages = problems(first, service("b", prefill={"worker": {}}), settings={"tsl": {}})
    assert messages.keys() == {
        "tsl",
        "spec.replcas",
        "spec.parallelism.data",
        "spec.template.containers[0].imgae",
        "spec.prefill.worker",
    }

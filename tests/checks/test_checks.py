import json

import pytest

from pulumi_inference.checks.architecture import Architecture
from pulumi_inference.spec.settings import ModelFacts
from tests.support import (
    PROMETHEUS,
    ROOT,
    ROUTER,
    TWO_PODS,
    direct,
    errors,
    finding,
    findings,
    group,
    hpa,
    keda,
    motor,
    plan,
    pod,
    service,
)

GPU = "nvidia.com/gpu"
MAIN = "spec.template.containers[0]"
TLS = {"tls": {"selfSigned": True}}
POOLS = {
    "cluster": {
        "nodePools": [
            {"name": "h100", "nodes": 2, "allocatable": {GPU: 8, "memory": "1Ti"}, "labels": {"pool": "a"}}
        ]
    }
}
DEEPSEEK, QWEN = (
    json.loads((ROOT / "stacks" / "models" / name).read_text())
    for name in ("deepseek-r1.json", "qwen3-32b.json")
)
TOO_FEW = {"parallelism": {"tensor": 2}, "template": pod(1)}


def facts(config, memory="80Gi"):
    return {"models": {"hf://org/model": {"config": config}}, "cluster": {"acceleratorMemory": memory}}


def probe(**fields):
    return pod(livenessProbe={"httpGet": fields})


def member(name, weight=1, model="m"):
    return service(
        name, model={"uri": "hf://o/m", "name": model}, router={"route": {"group": "g", "weight": weight}}
    )


def routed_at(name, path):
    return service(
        name, router={"route": {"http": {"spec": {"rules": [{"matches": [{"path": {"value": path}}]}]}}}}
    )


def engine(deploy_config, **options):
    return motor(deploy_config, motor_engine_decode_config={"engine_config": options})


def trigger(query):
    return {"type": "prometheus", "metadata": {"query": query}}


CASES = [
    (
        "accelerators-too-few",
        "error",
        f"{MAIN}.args",
        "needs 4",
        [service(template=pod(2, args=["-tp 4"]))],
        None,
    ),
    (
        "accelerators-too-few",
        "error",
        f"{MAIN}.env",
        "needs 4",
        [service(template=pod(2, {"VLLM_ADDITIONAL_ARGS": "-dp 2 -pp 2"}))],
        None,
    ),
    (
        "accelerators-too-few",
        "error",
        f"{MAIN}.command",
        "needs 4",
        [service(template=pod(2, command=["sh", "-c", "vllm serve m -tp 4"]))],
        None,
    ),
    (
        "accelerators-too-few",
        "warning",
        f"{MAIN}.args",
        "needs 4",
        [service(template=pod(2, args=["-tp 4 $MORE"]))],
        None,
    ),
    (
        "accelerators-none",
        "warning",
        "spec.worker.containers[0].resources",
        "inherits nothing",
        [service(**TWO_PODS, template=pod(1))],
        None,
    ),
    (
        "group-size",
        "error",
        f"{MAIN}.args",
        "waits for the others",
        [service(template=pod(1, args=["-tp 2 --nnodes 2"]))],
        None,
    ),
    ("group-size", "warning", "spec.worker", "no worker ever runs", [service(**group(8, tensor=8))], None),
    (
        "parallel-flags",
        "error",
        f"{MAIN}.args",
        "never forms",
        [service(**group(2, data=2, dataLocal=1) | {"template": pod(2, args=["-tp 2"])})],
        None,
    ),
    (
        "flag-overridden",
        "warning",
        f"{MAIN}.args",
        "(2)",
        [service(parallelism={"tensor": 2}, template=pod(args=["-tp 4"]))],
        None,
    ),
    (
        "shell-quoting",
        "error",
        f"{MAIN}.args",
        "no JSON",
        [service(template=pod(args=["--speculative-config", '{"a":1}']))],
        None,
    ),
    (
        "shell-quoting",
        "error",
        f"{MAIN}.env",
        "never closes",
        [service(template=pod(env={"VLLM_ADDITIONAL_ARGS": "--a 'b"}))],
        None,
    ),
    (
        "model-layout",
        "error",
        "spec.parallelism",
        "quantisation block",
        [service(**group(8, tensor=32))],
        facts(DEEPSEEK),
    ),
    (
        "model-layout",
        "warning",
        "spec.parallelism",
        "Even sizes: 1, 2, 4, 8, 16",
        [service(parallelism={"pipeline": 3})],
        facts(QWEN),
    ),
    (
        "model-layout",
        "error",
        "spec.parallelism",
        "--enable-eplb",
        [service(parallelism={"data": 3, "expert": True}, template=pod(args=["--enable-eplb"]))],
        facts(DEEPSEEK),
    ),
    (
        "model-memory",
        "error",
        "spec.parallelism",
        "would fit: tensor size 2",
        [service(template=pod(1))],
        facts(QWEN, "48Gi"),
    ),
    (
        "model-memory",
        "error",
        "spec.parallelism",
        "--max-model-len 26624",
        [service(template=pod(1, args=["--max-model-len 128K"]))],
        facts(QWEN),
    ),
    (
        "probe-scheme",
        "error",
        f"{MAIN}.livenessProbe.httpGet.scheme",
        "serves HTTP,",
        [service(template=probe(scheme="HTTPS"))],
        None,
    ),
    (
        "probe-scheme",
        "error",
        f"{MAIN}.livenessProbe.httpGet.scheme",
        "serves HTTPS",
        [service(template=probe(scheme="HTTP"))],
        TLS,
    ),
    (
        "probe-port",
        "error",
        f"{MAIN}.livenessProbe",
        "Probe port 8000",
        [service(template=probe(port=8001))],
        None,
    ),
    (
        "probe-port",
        "error",
        "spec.worker.containers[0].livenessProbe",
        "headless",
        [service(**TWO_PODS | {"worker": probe(port=8000)})],
        None,
    ),
    (
        "model-not-mounted",
        "warning",
        "spec.storageInitializer.enabled",
        "nothing is mounted",
        [service(storageInitializer={"enabled": False})],
        None,
    ),
    (
        "unresolved-reference",
        "error",
        f"{MAIN}.volumeMounts",
        "did you mean 'dshm'",
        [
            service(
                template=pod(
                    volumeMounts=[{"name": "dshn", "mountPath": "/x"}, {"name": "dshm", "mountPath": "/y"}]
                )
            )
        ],
        None,
    ),
    (
        "unresolved-reference",
        "error",
        "spec.router.scheduler.pool.ref.name",
        "has no InferencePool",
        [service("a"), service(router={"scheduler": {"pool": {"ref": {"name": "a-inference-pool"}}}})],
        None,
    ),
    (
        "name-clash",
        "error",
        "metadata.name",
        "two services",
        [service(), service(annotations={"serving.kserve.io/stop": "true"})],
        None,
    ),
    (
        "route-clash",
        "error",
        "spec.router.route",
        "demo/a answers /chat",
        [routed_at("a", "/chat"), routed_at("b", "/chat")],
        None,
    ),
    (
        "route-group",
        "error",
        "spec.router.route.weight",
        "weight 0",
        [
            member("a", 0),
            member("b", 5) | {"metadata": {"name": "b", "annotations": {"serving.kserve.io/stop": "true"}}},
        ],
        None,
    ),
    ("route-group", "warning", "spec.router.route.group", "no other member", [member("a")], None),
    (
        "node-fit",
        "error",
        "spec.template",
        "h100 has too little memory",
        [service(template=pod(1, resources={"requests": {"memory": "2Ti"}}))],
        POOLS,
    ),
    (
        "node-fit",
        "error",
        "spec.template",
        "matches no pool",
        [service(template=pod(1) | {"nodeSelector": {"pool": "b"}})],
        POOLS,
    ),
    ("node-fit", "error", "spec.replicas", "the nodes hold 2", [service(replicas=3, template=pod(5))], POOLS),
    (
        "over-budget",
        "error",
        "spec.replicas",
        "minimum scale the stack needs 17",
        [service("a", template=pod(1)), service(**group(8, pipeline=2))],
        POOLS,
    ),
    (
        "over-budget",
        "warning",
        "spec.scaling",
        "maximum scale the stack needs 5",
        [service(scaling=hpa(), template=pod(1))],
        {"cluster": {"budget": {GPU: 4}}},
    ),
    (
        "over-budget",
        "error",
        "motor_deploy_config.d_instances_num",
        "needs 24",
        [motor()],
        {"cluster": {"budget": {"huawei.com/Ascend910": 16}}},
    ),
    ("prefill-idle", "warning", "spec.prefill", "Add router.scheduler", [service(prefill={})], None),
    (
        "scale-to-zero",
        "error",
        "spec.scaling.keda.idleReplicaCount",
        "never wakes",
        [service(scaling=direct(queueDepth=1, idleReplicaCount=0))],
        PROMETHEUS,
    ),
    (
        "scale-to-zero",
        "error",
        "spec.scaling.wva.keda.idleReplicaCount",
        "never wakes",
        [service(scaling=keda(idleReplicaCount=0))],
        PROMETHEUS,
    ),
    (
        "scale-to-zero",
        "error",
        "spec.scaling.keda.idleReplicaCount",
        "never wakes",
        [service(router=ROUTER, scaling=direct(idleReplicaCount=0, triggers=[trigger("vllm:x")]))],
        None,
    ),
    (
        "scaling-drops-capacity",
        "warning",
        "spec.scaling.keda.triggers[0].metadata",
        "ignoreNullValues",
        [service(scaling=direct(triggers=[trigger("x")]))],
        None,
    ),
    (
        "foreign-annotation",
        "warning",
        'metadata.annotations["security.opendatahub.io/enable-auth"]',
        "WITHOUT authentication",
        [service(annotations={"security.opendatahub.io/enable-auth": "true"})],
        None,
    ),
    (
        "foreign-annotation",
        "warning",
        'metadata.annotations["serving.kserve.io/stopp"]',
        "did you mean",
        [service(annotations={"serving.kserve.io/stopp": "true"})],
        None,
    ),
    (
        "bad-waiver",
        "warning",
        'metadata.annotations["pulumi-inference/waive.node-fits"]',
        "'node-fit'",
        [service(annotations={"pulumi-inference/waive.node-fits": "x"})],
        None,
    ),
    (
        "ascend-image",
        "error",
        "motor_deploy_config.image_name",
        "is empty",
        [motor({"image_name": ""})],
        None,
    ),
    (
        "ascend-npus",
        "error",
        "motor_deploy_config.d_pod_npu_num",
        "a node has 8",
        [motor({"d_pod_npu_num": 16})],
        None,
    ),
    (
        "ascend-parallel",
        "error",
        "motor_deploy_config.d_pod_npu_num",
        "needs 16 NPUs",
        [engine({}, data_parallel_size=2)],
        None,
    ),
    (
        "ascend-parallel",
        "error",
        "motor_deploy_config.d_pod_npu_num",
        "in one pod",
        [engine({"single_d_instance_pod_num": 2}, tensor_parallel_size=16)],
        None,
    ),
    (
        "ascend-parallel",
        "warning",
        "motor_deploy_config.d_pod_npu_num",
        "6 NPUs idle",
        [engine({}, tensor_parallel_size=2)],
        None,
    ),
    (
        "ascend-npus",
        "error",
        "spec.parallelism",
        "a node has 8",
        [service(parallelism={"tensor": 16}, ascend={"hardwareType": "800I_A2", "image": "m"})],
        None,
    ),
]


@pytest.mark.parametrize(
    ("id", "severity", "path", "words", "items", "settings"), CASES, ids=[case[0] for case in CASES]
)
def test_a_finding_names_the_field_and_what_would_happen(id, severity, path, words, items, settings):
    actual_severity, actual_path, message = finding(id, *items, settings=settings)
    assert actual_severity == severity
    assert actual_path == path
    assert words in message


def test_pipeline_stages_share_the_weights():
    """Qwen3-32B takes 61 GiB, so it fits two accelerators of 48 and not one."""

    def stages(count):
        return service(parallelism={"pipeline": count}, template=pod(count, args=["--max-model-len=4096"]))

    assert "needs 61.0 GiB of weights" in finding("model-memory", stages(1), settings=facts(QWEN, "48Gi"))[2]
    assert findings("model-memory", stages(2), settings=facts(QWEN, "48Gi")) == []
    assert "needs 30.5 GiB of weights" in finding("model-memory", stages(2), settings=facts(QWEN, "24Gi"))[2]


@pytest.mark.parametrize(
    ("items", "settings"),
    [
        ([service(**group(8, tensor=16))], POOLS),
        ([service(**group(8, tensor=16, data=2, dataLocal=1))], None),
        (
            [
                service(
                    **group(8, data=32, dataLocal=8, expert=True)
                    | {"template": pod(8, startupProbe={"failureThreshold": 400})}
                )
            ],
            facts(DEEPSEEK),
        ),
        ([service(template=pod(1, args=["--quantization fp8 --kv-cache-dtype fp8"]))], facts(QWEN, "48Gi")),
        ([service(template=pod(image="cpu:1"))], POOLS),
        (
            [service(router=ROUTER, template=pod(1), scaling=direct(queueDepth=1, idleReplicaCount=0))],
            PROMETHEUS,
        ),
        ([{"document": motor(), "env": {}}], None),
    ],
)
def test_sound_services_get_no_finding(items, settings):
    assert [str(each) for each in plan(*items, settings=(settings or {})).findings] == []


@pytest.mark.parametrize(
    ("config", "gigabytes", "cached"), [(DEEPSEEK, 671, 61 * 576), (QWEN, 2 * 32.8, 64 * 2 * 8 * 128)]
)
def test_estimates_agree_with_the_published_parameter_counts(config, gigabytes, cached):
    model = Architecture(ModelFacts(config=config))
    assert sum(model.weights()) / 1e9 == pytest.approx(gigabytes, rel=0.01)
    assert model.cached_values(1, 1) == cached


def test_a_waiver_needs_a_reason_and_holds_for_one_service():
    def waived(name, reason):
        return service(name, {"pulumi-inference/waive.accelerators-too-few": reason}, **TOO_FEW)

    reported = findings(
        "accelerators-too-few", waived("a", "MIG slices"), waived("b", " "), service("c", **TOO_FEW)
    )
    assert [one.service for one in reported] == ["b", "c"]
    assert (
        errors(motor({"image_name": ""}, pulumi_inference={"waive": {"ascend-image": "set by a webhook"}}))
        == []
    )


def test_the_emergency_switch_and_a_stop():
    assert (
        finding("accelerators-too-few", service(**TOO_FEW), settings={"errorsAsWarnings": True})[0]
        == "warning"
    )
    assert plan(service(annotations={"serving.kserve.io/stop": "true"}, **TOO_FEW)).findings == []


def test_the_checks_of_pods_reach_motors_roles():
    mounts = {"roles": {"decode": {"volumeMounts": [{"name": "absent", "mountPath": "/certs"}]}}}
    reported = finding("unresolved-reference", motor(pulumi_inference=mounts))
    assert reported[:2] == ("error", "pulumi_inference.roles.decode.volumeMounts")

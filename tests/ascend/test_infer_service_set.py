import json

import pytest

from tests.support import (
    HYBRID,
    direct,
    finding,
    findings,
    motor,
    named,
    pod,
    problems,
    render,
    service,
    variables,
)

DEPLOY = "motor_deploy_config"
ASCEND = {"hardwareType": "800I_A3", "image": "motor:1"}


def container(role):
    return role["spec"]["template"]["spec"]["containers"][0]


def user_config(objects):
    return json.loads(objects.one("ConfigMap")["data"]["user_config.json"])


def test_unused_roles_stay_at_zero():
    counts = {name: role["replicas"] for name, role in render(HYBRID).roles().items()}
    assert list(counts.items()) == [
        *(("controller", 1), ("coordinator", 1), ("encode", 0), ("prefill", 0)),
        *(("decode", 0), ("union", 2), ("kv-pool", 0), ("kv-conductor", 0)),
    ]


def test_ports_reach_their_variables_and_services():
    config = motor(
        motor_engine_prefill_config={"engine_config": {"disaggregation_bootstrap_port": 8998}},
        kv_conductor_config={"http_server_port": 14000},
        motor_coordinator_config={"api_config": {"coordinator_api_infer_port": 2025}},
    )
    roles = render(config).roles()
    assert variables(container(roles["coordinator"]))["DISAGGREGATION_BOOTSTRAP_PORT"] == "8998"
    assert variables(container(roles["kv-conductor"]))["KV_CONDUCTOR_PORT"] == "14000"
    assert [
        roles[name]["services"][0]["spec"]["ports"][0]["targetPort"]
        for name in ("kv-conductor", "coordinator")
    ] == [14000, 2025]


def test_unknown_keys_reach_the_pods_and_ours_do_not():
    config = user_config(
        render(
            motor(
                {"p_instances_num": "3", "d_instances_num": 2.0},
                future={"a": [1, None]},
                pulumi_inference={"wait": False},
            )
        )
    )
    assert config["future"] == {"a": [1, None]}
    assert "pulumi_inference" not in config
    assert config[DEPLOY]["p_instances_num"] == 3
    assert config[DEPLOY]["single_p_instance_pod_num"] == 1


def test_what_the_deployer_lacks():
    policy = {"type": "HPA", "spec": {"minReplicas": 1, "maxReplicas": 4}}
    secret = {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "s", "key": "k"}}}
    options = {
        "imagePullSecrets": [{"name": "pull"}],
        "services": {"mindie-motor-coordinator-infer": {"type": "LoadBalancer", "port": 80}},
        "roles": {
            "decode": {"resources": {"limits": {"memory": "1Ti"}}, "env": [secret], "scalingPolicy": policy}
        },
    }
    objects = render(motor(pulumi_inference=options))
    roles = objects.roles()
    infer = objects.one("Service", "mindie-motor-coordinator-infer-vllm-0-coordinator")["spec"]
    assert infer["type"] == "LoadBalancer"
    assert infer["ports"] == [{"protocol": "TCP", "port": 80, "targetPort": 1025}]
    assert container(roles["decode"])["resources"]["limits"] == {"memory": "1Ti", "huawei.com/Ascend910": 8}
    assert named(container(roles["decode"])["env"])["KEY"] == secret
    assert roles["decode"]["scalingPolicy"] == policy
    assert all(
        role["spec"]["template"]["spec"]["imagePullSecrets"] == [{"name": "pull"}] for role in roles.values()
    )


def test_weights_at_a_path_that_is_mounted_anyway_are_not_mounted_twice():
    paths = [
        mount["mountPath"].rstrip("/")
        for mount in container(render(motor({"weight_mount_path": "/data/"})).roles()["decode"])[
            "volumeMounts"
        ]
    ]
    assert paths.count("/data") == 1


@pytest.mark.parametrize(
    ("item", "restarts"),
    [
        (motor({"d_instances_num": 5}), False),
        (motor(north_config={"name": "ccae", "port": 1}), False),
        (motor(motor_coordinator_config={"timeout_config": {"read_timeout": 9}}), False),
        (
            motor(pulumi_inference={"roles": {"decode": {"scalingPolicy": {"spec": {"maxReplicas": 3}}}}}),
            False,
        ),
        (motor(motor_coordinator_config={"scheduler_config": {"type": "x"}}), True),
        (motor(motor_engine_decode_config={"engine_config": {"max_model_len": 9}}), True),
        ({"document": motor(), "env": {"motor_common_env": {"A": 1}}}, True),
    ],
)
def test_only_what_pods_take_up_live_leaves_the_set_in_place(item, restarts):
    def fixed(objects):
        return objects.one("InferServiceSet")["metadata"], [role["spec"] for role in objects.roles().values()]

    assert render(item) != render(motor())
    assert (fixed(render(item)) != fixed(render(motor()))) == restarts


def test_a_kserve_document_runs_on_ascend():
    sizes = {"data": 4, "dataLocal": 2, "tensor": 8, "expert": True}
    prefill = {"scaling": direct(2, 6, queueDepth=3), "parallelism": {"tensor": 4}}
    document = service(ascend=ASCEND, replicas=3, parallelism=sizes, worker={}, prefill=prefill)
    objects = render(document)
    roles = objects.roles()
    shapes = {
        name: (
            role["replicas"],
            role["spec"]["replicas"],
            container(role)["resources"]["limits"]["huawei.com/Ascend910"],
        )
        for name, role in roles.items()
        if name in ("prefill", "decode")
    }
    assert shapes == {"prefill": (2, 1, 4), "decode": (3, 2, 16)}
    assert roles["prefill"]["scalingPolicy"]["spec"]["maxReplicas"] == 6
    assert objects.all("Deployment") == []
    engine = user_config(objects)["motor_engine_decode_config"]["engine_config"]
    assert engine["data_parallel_size"] == 4
    assert engine["enable_expert_parallel"] is True
    assert engine["model"] == "/mnt/models"
    assert roles["decode"]["spec"]["template"]["spec"]["initContainers"][0]["args"] == [
        "hf://org/model",
        "/mnt/models",
    ]
    assert [
        finding.id
        for id in ("no-effect", "ascend-parallel", "ascend-kv-port")
        for finding in findings(id, document)
    ] == []


@pytest.mark.parametrize(
    ("field", "value"),
    [("router", {}), ("template", pod(1)), ("tracing", {}), ("rolloutStrategy", {"maxSurge": 1})],
)
def test_a_field_without_meaning_on_ascend_is_named(field, value):
    assert finding("no-effect", service(ascend=ASCEND, **{field: value}))[1] == f"spec.{field}"


@pytest.mark.parametrize(
    ("items", "path", "message"),
    [
        ([motor({"hardware_type": "800I-A3"})], f"{DEPLOY}.hardware_type", "did you mean '800I_A3'"),
        (
            [motor(motor_engine_decode_config={"engine_type": "VLLM"})],
            "motor_engine_decode_config.engine_type",
            "did you mean 'vllm'",
        ),
        ([motor({"p_instances_num": 17})], f"{DEPLOY}.p_instances_num", "16"),
        ([motor({"d_pod_npu_num": -3})], f"{DEPLOY}.d_pod_npu_num", "greater than"),
        ([motor({"hybrid_instances_num": 1})], f"{DEPLOY}.p_instances_num", "cannot be combined"),
        ([motor({"job_id": "Bad_Name"})], f"{DEPLOY}.job_id", "DNS label"),
        ([motor({"deploy_mode": "multi_deployment"})], f"{DEPLOY}.deploy_mode", "set infer_service_set"),
        ([motor({"enable_pd_heterogeneous": "true"})], f"{DEPLOY}.enable_pd_heterogeneous", "true or false"),
        ([motor(pulumi_inference={"name": "a" * 19})], "pulumi_inference.name", "allow 18"),
        ([service("a" * 19, ascend=ASCEND)], "metadata.name", "ascend.name"),
        ([motor(), motor()], "pulumi_inference.name", "already holds a set called"),
        (
            [motor(), motor({"job_id": "b"})],
            "pulumi_inference.services.mindie-motor-coordinator-infer.nodePort",
            "31015 is taken",
        ),
    ],
)
def test_bad_input(items, path, message):
    assert message in problems(*items)[path]

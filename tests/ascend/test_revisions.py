"""A set with revisions: what changes its name, and what stays. tests/e2e shows the order of the steps."""

import json
import re

import pulumi
import pytest

from pulumi_inference import InferServiceSet, testing
from pulumi_inference.ascend.motor import INFER_SERVICE, SERVICES
from pulumi_inference.ascend.render.mixing import obstacles_to_mixing
from tests.support import HYBRID, finding, findings, merge, motor, plan, problems, render, variables

PRIVATE = {name: {"type": "ClusterIP"} for name, known in SERVICES.items() if known.node_port}


def name_of(document, env=None, **settings):
    return render({"document": document, "env": env}, settings=settings).names("InferServiceSet")[0]


def decode(**engine):
    return motor(motor_engine_decode_config={"engine_config": engine})


def common(**values):
    return {"motor_common_env": values}


@pytest.mark.parametrize(
    "same",
    [
        motor({"d_instances_num": 9, "p_pod_npu_num": "8", "single_p_instance_pod_num": 1.0}),
        motor({"weight_mount_path": "/mnt/weight", "deploy_mode": "infer_service_set", "dshm_size": "256Gi"}),
        motor({"coordinator_infer_node_port": 30001}, version="v2.0", scaling_policy={"decode": {}}),
        motor(motor_controller_config={"logging_config": {"log_level": "DEBUG"}}, kv_conductor_config={}),
        motor(motor_engine_decode_config={"image_name": "motor:1"}),
        decode(tensor_parallel_size=None, **{"tensor-parallel-size": 8.0}),
        motor(pulumi_inference={"rolloutStrategy": "Recreate", "services": {INFER_SERVICE: {"port": 80}}}),
        dict(reversed(motor().items())),
    ],
)
def test_what_needs_no_new_pod_keeps_the_name(same):
    assert name_of(same) == name_of(motor())


def test_each_change_that_needs_new_pods_gives_another_name():
    names = [
        name_of(motor()),
        name_of(motor({"image_name": "motor:2"})),
        name_of(motor({"d_pod_npu_num": 4})),
        name_of(motor({"tls_config": {"mgmt_tls_config": {"enable_tls": True}}})),
        name_of(decode(max_model_len=9)),
        name_of(motor(), common(A="b")),
        name_of(motor(), commonLabels={"team": "a"}),
        name_of(motor(pulumi_inference={"drainSeconds": 1})),
        *(name_of(motor(pulumi_inference={"name": f"a-long-name-{end * 6}"})) for end in "xy"),
    ]
    assert len(set(names)) == len(names)
    assert max(map(len, names)) == 18


def test_the_order_and_spelling_of_variables_count_only_where_one_refers_to_another():
    assert name_of(motor(), common(A="$IP:1", B=2)) == name_of(motor(), common(B="2", A="${IP}:1"))
    assert name_of(motor(), common(A="$B", B="x")) != name_of(motor(), common(B="x", A="$B"))
    objects = render({"document": motor(), "env": common(Z="1", B="$Z", A="2")})
    assert re.findall(r"export ([ZBA])=", objects.one("ConfigMap")["data"]["hooks.sh"])[:3] == ["A", "Z", "B"]


def test_two_revisions_share_no_selector_address_or_job():
    def names_in(objects):
        for role in objects.roles().values():
            pod = role["spec"]["template"]
            yield pod["metadata"]["labels"]["app"]
            env = variables(pod["spec"]["containers"][0])
            yield from (
                value for name, value in env.items() if name.endswith(("_SERVICE", "JOB_NAME", "_LABEL"))
            )
            yield from (one["configMap"]["name"] for one in pod["spec"]["volumes"] if "configMap" in one)

    old, new = (render(motor({"image_name": image})) for image in ("a", "b"))
    assert set(names_in(old)).isdisjoint(names_in(new))
    assert old.names("Service") == new.names("Service")
    assert "NodePort" not in json.dumps(new.one("InferServiceSet"))
    holder = new.one("Service", "mindie-motor-node-port-31015")["spec"]
    assert holder["selector"] == new.roles()["coordinator"]["spec"]["selector"]["matchLabels"]
    assert plan(motor()).services[0].endpoint == (
        "http://mindie-motor-coordinator-infer-vllm-0-coordinator.npu.svc.cluster.local:1025"
    )


def test_the_default_strategy_is_blue_green():
    assert render(motor(pulumi_inference={"rolloutStrategy": "BlueGreen"})) == render(motor())


def test_sets_of_different_names_share_a_namespace():
    other = motor(pulumi_inference={"name": "other", "services": PRIVATE})
    identities = [(one["kind"], one["metadata"]["name"]) for one in render(motor(), other)]
    assert len(set(identities)) == len(identities)
    assert list(problems(other, other)) == ["pulumi_inference.name"]
    taken = problems(motor(), motor(pulumi_inference={"name": "other"}))
    assert len(taken) == 3


def registered(image):
    def program():
        InferServiceSet("a", user_config=motor(), patch={"motor_deploy_config": {"image_name": image()}})

    return testing.run(program).resources


def test_an_output_gives_the_revision_that_its_value_would():
    def summary(image):
        return sorted((one.urn, json.dumps(one.manifest, sort_keys=True)) for one in registered(image))

    assert summary(lambda: pulumi.Output.from_input("motor:2")) == summary(lambda: "motor:2")


def stepwise(deploy=None, **options):
    return motor(
        {"p_instances_num": 2, **(deploy or {})},
        pulumi_inference={"rolloutStrategy": "OneAtATime", **options},
    )


@pytest.mark.parametrize(
    ("document", "severity", "words"),
    [
        (stepwise({"p_instances_num": 1}), "error", "prefill has one instance"),
        (
            stepwise(roles={"decode": {"scalingPolicy": {"spec": {"maxReplicas": 3}}}}),
            "error",
            "autoscaler of decode",
        ),
        (stepwise(wait=False), "error", "does not wait"),
        (stepwise({"image_name": "motor:3.0.0"}), "warning", "no readiness probe"),
    ],
)
def test_what_a_stepwise_change_cannot_carry_is_refused(document, severity, words):
    found = finding("ascend-rollout", document)
    assert (found[0], words in found[2]) == (severity, True)
    assert findings("ascend-rollout", stepwise()) == []


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (motor(), motor({"image_name": "b", "d_instances_num": 5}), ""),
        (motor(), decode(max_model_len=9), ""),
        (HYBRID, merge(HYBRID, {"motor_engine_union_config": {"engine_config": {"model": "/b"}}}), ""),
        (motor(), decode(model="/b"), "could not exchange KV cache"),
        (motor(), decode(tensor_parallel_size=4), "tensor_parallel_size changes"),
        (motor(), decode(served_model_name="b"), "the wrong model"),
        (motor(), motor({"d_pod_npu_num": 4}), "does not fit"),
        (motor(), HYBRID, "union takes the place"),
        (
            motor(),
            motor(motor_controller_config={"api_config": {"controller_api_port": 9}}),
            "could not reach",
        ),
    ],
)
def test_which_instances_can_serve_side_by_side(old, new, words):
    assert [words in reason for reason in obstacles_to_mixing(old, new)] == [True] * bool(words)


@pytest.mark.parametrize(
    ("strategy", "budget", "is_stuck"),
    [("BlueGreen", 63, True), ("BlueGreen", 64, False), ("OneAtATime", 32, False), ("Recreate", 32, False)],
)
def test_only_a_second_set_needs_spare_npus(strategy, budget, is_stuck):
    settings = {"cluster": {"budget": {"huawei.com/Ascend910": budget}}}
    found = findings("rollout-stuck", stepwise(rolloutStrategy=strategy), settings=settings)
    assert ["needs 32 spare" in one.problem.message for one in found] == [True] * is_stuck

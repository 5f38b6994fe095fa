import json

from pulumi_inference.facts.kinds import CONFIG_MAP, INFER_SERVICE_SET
from tests.e2e.project import changes
from tests.support import motor, named


def test_a_set_scales_in_place_and_is_replaced_for_all_else(project, kube):
    def config(deploy_config=None, **sections):
        return motor(
            {"job_id": project.namespace, **(deploy_config or {})},
            pulumi_inference={"wait": False, **sections.pop("options", {})},
            **sections,
        )

    def uids():
        return [
            project.get(kind, name)["metadata"]["uid"]
            for kind, name in ((INFER_SERVICE_SET, "vllm"), (CONFIG_MAP, "motor-config"))
        ]

    def decode():
        return named(project.get(INFER_SERVICE_SET, "vllm")["spec"]["template"]["roles"])["decode"]

    project.up(config())
    first = uids()
    assert changes(project.preview()) == {}

    live = {
        "motor_controller_config": {"logging_config": {"log_level": "DEBUG"}},
        "options": {"roles": {"prefill": {"scalingPolicy": {"spec": {"maxReplicas": 3}}}}},
    }
    assert changes(project.preview(config({"d_instances_num": 5}, **live))) == {
        "update ConfigMapPatch": 1,
        "update InferServiceSet": 1,
    }
    project.up()
    stored = json.loads(project.get(CONFIG_MAP, "motor-config")["data"]["user_config.json"])
    assert uids() == first
    assert decode()["replicas"] == 5
    assert stored["motor_deploy_config"]["d_instances_num"] == 5

    for change in (
        {"options": {"imagePullSecrets": [{"name": "pull"}]}},
        {"options": {"services": {"kvp-master": {"type": "LoadBalancer"}}}},
    ):
        assert changes(project.preview(config({"d_instances_num": 5}, **live | change))) == {
            "replace InferServiceSet": 1
        }
    engine = {"motor_engine_decode_config": {"engine_config": {"max_model_len": 4096}}}
    roles = {
        role.unit.role: role
        for role in project.impact(config({"d_instances_num": 5}, **live, **engine)).services[0].roles
    }
    assert roles["decode"].change == "replaced"
    assert roles["decode"].causes == ["max-model-len unset -> 4096"]

    assert changes(project.preview(config({"image_name": "motor:2"}))) == {
        "update ConfigMapPatch": 1,
        "replace InferServiceSet": 1,
    }
    project.up()
    assert [new == old for new, old in zip(uids(), first, strict=True)] == [False, True]
    assert decode()["spec"]["template"]["spec"]["containers"][0]["image"] == "motor:2"
    assert changes(project.preview()) == {}

    project.pulumi("destroy", "--yes", "--skip-preview")
    assert project.children() == set()

"""Which changes a set takes in place. No operator has to act on these, so the updates do not wait."""

import json

from pulumi_inference.facts.kinds import CONFIG_MAP, INFER_SERVICE_SET
from tests.e2e.project import changes
from tests.support import motor, named


def test_a_set_scales_in_place_and_gets_a_successor_for_all_else(project):
    def config(deploy_config=None, **sections):
        return motor(
            {"job_id": project.namespace, **(deploy_config or {})},
            pulumi_inference={"wait": False, **sections.pop("options", {})},
            **sections,
        )

    def only_set():
        (one_set,) = project.kube.items(INFER_SERVICE_SET, project.namespace)
        return one_set["metadata"], named(one_set["spec"]["template"]["roles"])["decode"]

    project.up(config())
    first, _ = only_set()

    live = {
        "motor_controller_config": {"logging_config": {"log_level": "DEBUG"}},
        "options": {"roles": {"prefill": {"scalingPolicy": {"spec": {"maxReplicas": 3}}}}},
    }
    assert changes(project.preview(config({"d_instances_num": 5}, **live))) == {
        "update ConfigMapPatch": 1,
        "update InferServiceSet": 1,
    }
    project.up()
    metadata, decode = only_set()
    stored = json.loads(project.get(CONFIG_MAP, f"motor-config-{first['name']}")["data"]["user_config.json"])
    assert (metadata["uid"], decode["replicas"]) == (first["uid"], 5)
    assert stored["motor_deploy_config"]["d_instances_num"] == 5

    engine = {"motor_engine_decode_config": {"engine_config": {"max_model_len": 4096}}}
    (impact,) = project.impact(config({"d_instances_num": 5}, **live, **engine)).services
    (role,) = (role for role in impact.roles if role.unit.role == "decode")
    assert (role.change, role.causes) == ("replaced", ["max-model-len unset -> 4096"])

    project.pulumi("destroy", "--yes", "--skip-preview")
    assert project.children() == set()


def test_kept_pods_can_be_scaled_and_a_rotated_secret_is_refused(project):
    def deploy(key, instances, **options):
        document = motor(
            {"job_id": project.namespace, "d_instances_num": instances},
            pulumi_inference={"wait": False, "keepPods": True},
        )
        project.program(f"""
import pulumi
from pulumi_inference import InferServiceSet

env = [{{"name": "KEY", "value": pulumi.Output.secret({key!r})}}]
patch = {{"pulumi_inference": {{"roles": {{"decode": {{"env": env}}}}}}}}
InferServiceSet("chat", user_config={document!r}, patch=patch, settings={{"createNamespace": True}})
""")
        return project.up(**options)

    deploy("first-key", 1)
    uid = project.get(INFER_SERVICE_SET, "vllm")["metadata"]["uid"]
    deploy("first-key", 2)
    live = project.get(INFER_SERVICE_SET, "vllm")
    assert (live["metadata"]["uid"], named(live["spec"]["template"]["roles"])["decode"]["replicas"]) == (
        uid,
        2,
    )
    assert "first-key" not in project.pulumi("stack", "export")
    assert "would not reach the pods" in deploy("second-key", 2, fails=True)

"""`keepPods`, and when an update stops at a set with a fixed name. The cluster is a stand-in."""

import copy

import pytest

from pulumi_inference.ascend.cluster.fixed_name import obstacles_to_keeping, obstacles_to_replacing
from pulumi_inference.facts import kinds, labels
from tests.cluster.support import Cluster
from tests.support import findings, merge, mocked, motor, plan, render, service

MOTOR = motor({"job_id": "demo"})
KEPT = merge(MOTOR, {"pulumi_inference": {"keepPods": True}})
ON_ASCEND = service(ascend={"hardwareType": "800I_A2", "image": "motor:3.1.0", "name": "qwen"})
KEPT_ON_ASCEND = merge(ON_ASCEND, {"spec": {"ascend": {"keepPods": True}}})
OPERATORS_SERVICE = {
    "kind": "Service",
    "metadata": {"name": "mindie-motor-coordinator-infer-vllm-0-coordinator"},
}


def running(document, *, is_marked=True):
    objects = copy.deepcopy(render(document))
    metadata = objects.one("InferServiceSet")["metadata"]
    metadata["creationTimestamp"] = "2026-01-01T00:00:00Z"
    if not is_marked:
        metadata["annotations"] = {labels.BOOT_DIGEST: "of an earlier release"}
    return objects


def against_replacing(objects, document, *, upserts=True):
    return list(
        obstacles_to_replacing(Cluster(*objects), plan(document).services[0].service, "demo", upserts=upserts)
    )


def against_keeping(objects, document, **options):
    (rendered,) = plan(document, **options).services
    (one_set,), (config_map,) = map(rendered.of_kind, (kinds.INFER_SERVICE_SET, kinds.CONFIG_MAP))
    digest = one_set["metadata"]["annotations"][labels.BOOT_DIGEST]
    return list(obstacles_to_keeping(Cluster(*objects), rendered.service, "demo", config_map, digest))


def test_the_objects_have_motors_names_and_pulumi_leaves_the_pods_alone():
    result = mocked(KEPT)
    one_set = result.one("InferServiceSet", "vllm")
    assert (result.all("Service"), one_set.replace_on_changes) == ([], [])
    assert "spec.template.roles[*].spec" in one_set.ignore_changes
    assert render(KEPT).names("ConfigMap") == ["motor-config"]


@pytest.mark.parametrize(
    ("kept", "document", "field"),
    [(KEPT, MOTOR, "pulumi_inference.keepPods"), (KEPT_ON_ASCEND, ON_ASCEND, "spec.ascend.keepPods")],
)
def test_a_set_of_an_earlier_release_stops_an_update_that_says_nothing(kept, document, field):
    (reason,) = against_replacing(running(kept, is_marked=False), document)
    assert f"set {field}: true" in reason
    assert against_keeping(running(kept, is_marked=False), kept) == []


def test_whoever_asks_for_new_pods_gets_them():
    stated = merge(MOTOR, {"pulumi_inference": {"rolloutStrategy": "Recreate"}})
    assert against_replacing(running(KEPT, is_marked=False), stated) == []
    assert against_replacing(running(KEPT), MOTOR) == []
    assert against_replacing(running(MOTOR), MOTOR, upserts=False) == []


def test_a_move_that_the_provider_would_refuse_at_its_end_does_not_start():
    (reason,) = against_replacing([*running(KEPT), OPERATORS_SERVICE], MOTOR, upserts=False)
    assert "PULUMI_K8S_UPSERT_EXISTING_OBJECTS=true" in reason
    assert against_replacing([*running(KEPT), OPERATORS_SERVICE], MOTOR) == []


@pytest.mark.parametrize(
    "document",
    [
        merge(KEPT, {"motor_deploy_config": {"image_name": "motor:2"}}),
        merge(KEPT, {"motor_engine_decode_config": {"engine_config": {"max_model_len": 9}}}),
        merge(KEPT, {"pulumi_inference": {"imagePullSecrets": [{"name": "pull"}]}}),
        merge(KEPT, {"pulumi_inference": {"services": {"mindie-motor-coordinator-infer": {"port": 80}}}}),
        {"document": KEPT, "env": {"motor_common_env": {"A": "b"}}},
    ],
)
def test_a_change_that_would_not_reach_the_pods_is_refused(document):
    (reason,) = against_keeping(running(KEPT), document)
    assert "would not reach the pods" in reason


def test_other_weights_and_other_labels_are_refused_too():
    other = merge(KEPT_ON_ASCEND, {"spec": {"model": {"uri": "hf://org/other"}}})
    assert len(against_keeping(running(KEPT_ON_ASCEND), other)) == 1
    assert len(against_keeping(running(KEPT), KEPT, settings={"commonLabels": {"team": "ml"}})) == 1


@pytest.mark.parametrize("is_marked", [True, False])
@pytest.mark.parametrize(
    "change",
    [
        {"motor_deploy_config": {"d_instances_num": 5}},
        {"motor_controller_config": {"logging_config": {"log_level": "DEBUG"}}},
        {"scaling_policy": {"decode": {"max_replicas": 4}}},
        {
            "pulumi_inference": {
                "protect": True,
                "roles": {"prefill": {"scalingPolicy": {"spec": {"maxReplicas": 3}}}},
            }
        },
    ],
)
def test_what_running_pods_take_up_may_change(change, is_marked):
    assert against_keeping(running(KEPT, is_marked=is_marked), merge(KEPT, change)) == []


def test_a_change_that_comes_with_the_upgrade_is_named():
    changed = merge(KEPT, {"motor_deploy_config": {"image_name": "motor:2"}})
    (reason,) = against_keeping(running(KEPT, is_marked=False), changed)
    assert "the change of motor_deploy_config.image_name" in reason


def test_it_never_takes_the_place_of_a_revision():
    (reason,) = against_keeping(running(MOTOR), KEPT)
    assert "would delete InferServiceSet vllm-" in reason


def test_options_for_new_pods_are_named():
    document = merge(KEPT, {"pulumi_inference": {"drainSeconds": 5, "rolloutStrategy": "Recreate"}})
    paths = [finding.problem.path for finding in findings("no-effect", document)]
    assert paths == ["pulumi_inference.drainSeconds", "pulumi_inference.rolloutStrategy"]

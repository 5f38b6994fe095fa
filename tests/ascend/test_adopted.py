"""What the record of a set that Motor's deployer made lets change."""

from pathlib import Path

import pytest

from pulumi_inference.adopt.found import Found
from pulumi_inference.adopt.keeping import kept_pods
from pulumi_inference.loading.adoptions import Adoption
from pulumi_inference.spec.adoption import KeptPods
from tests.support import finding, findings, merge, motor, plan, render

DOCUMENT = motor()
FOLDER = Path("stacks/adopted/prod/npu.vllm")
each_format = pytest.mark.parametrize("record", [{}, {"input_digest": None}], ids=["current", "format 2"])


def adopted(**record):
    nothing = KeptPods.model_construct(keep_pods=True, workloads=[], children=[])
    planned = plan(DOCUMENT, adoptions={"npu/vllm": Adoption(nothing, FOLDER)})
    (rendered,) = planned.services
    kept = kept_pods(Found(None, [], rendered.manifests), rendered, planned.loaded)
    return {"adoptions": {"npu/vllm": Adoption(kept.model_copy(update=record), FOLDER)}}


@each_format
def test_counts_and_the_keys_that_motor_reads_again_take_effect(record):
    changed = motor(
        {"d_instances_num": 5}, motor_controller_config={"logging_config": {"log_level": "DEBUG"}}
    )
    assert findings("pods-kept", changed, **adopted(**record)) == []
    objects = render(changed, **adopted(**record))
    assert objects.roles()["decode"]["replicas"] == 5
    assert "DEBUG" in objects.one("ConfigMap")["data"]["user_config.json"]


@each_format
@pytest.mark.parametrize(
    "change",
    [
        {"motor_deploy_config": {"image_name": "motor:2"}},
        {"motor_deploy_config": {"d_pod_npu_num": 4}},
        {"motor_engine_decode_config": {"engine_config": {"max_model_len": 9}}},
    ],
)
def test_another_config_is_an_error(record, change):
    assert finding("pods-kept", merge(DOCUMENT, change), **adopted(**record))[0] == "error"


def test_other_variables_are_an_error():
    changed = {"document": DOCUMENT, "env": {"motor_common_env": {"A": "b"}}}
    assert finding("pods-kept", changed, **adopted())[0] == "error"

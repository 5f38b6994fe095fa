"""Our objects against those of Motor's own deployer."""

import re

import pytest
import yaml

from pulumi_inference import cli
from tests import samples
from tests.support import named, needs_samples, problems


def running(document):
    if document["kind"] == "InferServiceSet":
        template = document["spec"]["template"]
        template["roles"] = [role if role["replicas"] else role["name"] for role in template["roles"]]
        for key in ("labels", "annotations"):
            document["metadata"].pop(key, None)
    return document


@needs_samples
@pytest.mark.parametrize("config", samples.motor_cases(), ids=lambda file: file.parent.name)
def test_all_roles_that_run_equal_the_deployers(config, capsys):
    assert cli.run(["render", str(config)]) == 0
    ours = named(map(running, yaml.load_all(capsys.readouterr().out, yaml.CSafeLoader)), "kind")
    without_random = re.sub(r"-[0-9]{13}[0-9a-f]{8}\b", "", (config.parent / "expected.yaml").read_text())
    theirs = named(map(running, filter(None, yaml.load_all(without_random, yaml.CSafeLoader))), "kind")
    assert ours.pop("ConfigMap")["metadata"]["name"] == "motor-config"
    assert ours == theirs


@needs_samples
def test_sglang_is_refused_with_a_way_on():
    messages = problems(samples.MOTOR / "derived-sglang-a2" / "user_config.json")
    assert "multi_deployment" in messages["motor_engine_prefill_config.engine_type"]

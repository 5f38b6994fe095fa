"""Our objects against those of Motor's own deployer.

Every field is compared. A difference passes only by a key of DIFFERENCES, and the manual must list each key.
"""

import json
import re

import pytest
import yaml

from tests import samples
from tests.render.comparison import assert_only_deliberate, ends, missing_from_manual
from tests.support import needs_samples, problems, render

NEWER_MOUNTS = {"ascend-driver", "cache-path", "hccn-tool", "weight-mount"}
DIFFERENCES = {
    "Names": lambda p, ours, theirs: (
        (isinstance(ours, str) and ours != theirs and re.sub(r"[-.]vllm", "", ours, count=1) == theirs)
        or (p[0] == "ClusterRoleBinding" and "subjects" in p)
        or ends(p, "COORDINATOR_POD_LABEL")
    ),
    "Our labels": lambda p, ours, theirs: p[-1].startswith("pulumi-inference/") and theirs is None,
    "Stable Services": lambda p, ours, theirs: (
        (p[0] == "Service" and theirs is None)
        or (ends(p, "type") and (ours, theirs) == ("ClusterIP", "NodePort"))
        or (ends(p, "nodePort") and ours is None)
    ),
    "The ConfigMap": lambda p, ours, theirs: p[0] == "ConfigMap" and theirs is None,
    "Readiness and drain": lambda p, ours, theirs: (
        (ends(p, "readinessProbe") and theirs is None)
        or ("lifecycle" in p and "drain.sh 120" in str(ours))
        or (ends(p, "terminationGracePeriodSeconds") and ours == 150)
    ),
    "Limits": lambda p, ours, theirs: (
        (p[-1], ours, theirs)
        in (
            ("memory", "128Gi", "8Gi"),
            ("memory", None, "256Gi"),
            ("cpu", None, "64"),
            ("sizeLimit", "256Gi", "4Gi"),
        )
    ),
    "Mounts": lambda p, ours, theirs: (
        p[-2] in ("volumes", "volumeMounts") and (ours or theirs)["name"] in NEWER_MOUNTS
    ),
    "Node selector": lambda p, ours, theirs: ends(p, "nodeSelector", "accelerator-type") and ours is None,
}


def comparable(manifests):
    """By kind. A role without instances counts only by its name."""
    for manifest in manifests:
        if manifest["kind"] == "InferServiceSet":
            template = manifest["spec"]["template"]
            template["roles"] = [
                one if one["replicas"] else {"name": one["name"]} for one in template["roles"]
            ]
    return {(manifest["kind"], ""): manifest for manifest in manifests}


def without_revision(objects):
    (name,) = objects.names("InferServiceSet")
    return json.loads(json.dumps(objects).replace(name, "vllm"))


def deployers_output(config):
    without_random = re.sub(r"-[0-9]{13}[0-9a-f]{8}\b", "", (config.parent / "expected.yaml").read_text())
    return list(filter(None, yaml.load_all(without_random, yaml.CSafeLoader)))


@needs_samples
@pytest.mark.parametrize("config", samples.motor_cases(), ids=lambda file: file.parent.name)
def test_every_difference_from_the_deployer_is_deliberate(config):
    ours, theirs = without_revision(render(config)), deployers_output(config)
    assert_only_deliberate(comparable(ours), comparable(theirs), DIFFERENCES)


@needs_samples
@pytest.mark.parametrize("config", samples.motor_cases(), ids=lambda file: file.parent.name)
def test_each_of_the_deployers_node_ports_leads_to_the_same_port(config):
    def node_ports(services):
        ports = (port for service in services for port in service["spec"]["ports"] if "nodePort" in port)
        return {port["nodePort"]: port["targetPort"] for port in ports}

    roles = comparable(deployers_output(config))["InferServiceSet", ""]["spec"]["template"]["roles"]
    theirs = node_ports(service for role in roles for service in role.get("services", ()))
    assert len(theirs) == 3
    assert node_ports(render(config).all("Service")) == theirs


def test_the_manual_lists_each_difference():
    assert missing_from_manual(DIFFERENCES) == []


@needs_samples
def test_sglang_is_refused_with_a_way_on():
    messages = problems(samples.MOTOR / "derived-sglang-a2" / "user_config.json")
    assert "multi_deployment" in messages["motor_engine_prefill_config.engine_type"]

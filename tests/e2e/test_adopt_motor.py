"""`adopt` against a set in the shape of Motor's deployer, under the sandbox's stand-in for the operator."""

import json

import pytest

from pulumi_inference.ascend import motor
from pulumi_inference.ascend.cluster.fixed_name import UPSERT_VARIABLE
from pulumi_inference.facts import kinds, labels
from pulumi_inference.facts.untyped import dig
from tests.e2e.project import changes
from tests.e2e.sets import Witness, addresses, assert_only, config, ready_pods
from tests.support import render, service
from tools.watching import wait_for

# As the deployer writes env.json into its scripts.
SCRIPTS = {
    "common.sh": 'function set_common_env() {\n    export CANN_INSTALL_PATH="/usr/local/Ascend"\n}\n',
    "engine.sh": 'function set_decode_env() {\n    export CANN_INSTALL_PATH="/usr/local/Ascend"\n'
    "    export HCCL_BUFFSIZE=512\n}\n",
}


def run_under_motor(project, name):
    """A set with a fixed name is laid out as the deployer's, but for the ConfigMap and our own metadata."""
    document = config(project, name=name, keepPods=True)
    text = json.dumps(render(document)).replace(f', "{labels.SERVICE}": "{name}"', "")
    if suffix := motor.identity_suffix(name):
        for fixed in (f"mindie-motor-{role}" for role in motor.CONTROL_ROLES):
            text = text.replace(f'"{fixed}"', f'"{fixed}{suffix}"')
        text = text.replace('Map": {"name": "motor-config"', f'Map": {{"name": "motor-config{suffix}"')
        for word in ("role", "binding"):
            text = text.replace(f"{word}-{project.namespace}", f"{word}-{project.namespace}.{suffix[1:]}")
    project.kube.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": project.namespace}})
    del document["pulumi_inference"]
    for manifest in json.loads(text):
        manifest["metadata"].pop("annotations", None)
        if manifest["kind"] == "ConfigMap":
            manifest["metadata"]["name"] += suffix
            manifest["data"] = SCRIPTS | {"user_config.json": json.dumps(document)}
        project.kube.create(manifest, "kubectl-client-side-apply")
    wait_for("the set", lambda: len(ready_pods(project)) == 6)
    wait_for("its status", lambda: dig(project.get(kinds.INFER_SERVICE_SET, name), "status", "readyReplicas"))


@pytest.mark.parametrize("name", ["vllm", "service1-vllm"])
def test_the_pods_stay_and_later_move_without_a_gap(project, name):
    run_under_motor(project, name)
    pods, line = project.pods().keys(), {"file": f"services/{project.namespace}.{name}/user_config.json"}
    project.set(service("other"))
    status, said = project.ask_cluster("adopt", f"{project.namespace}/{name}", "--yes")
    assert (status, f"- file: {line['file']}" in said) == (1, True), said
    env = json.loads((project.folder / "stacks" / line["file"]).with_name("env.json").read_text())
    assert env == {
        "motor_common_env": {"CANN_INSTALL_PATH": "/usr/local/Ascend"},
        "motor_engine_decode_env": {"HCCL_BUFFSIZE": "512"},
    }

    other_image = line | {"patch": {"motor_deploy_config": {"image_name": "motor:3.2.0"}}}
    project.set(other_image)
    said = project.ask_cluster("adopt", f"{project.namespace}/{name}", "--yes")[1]
    assert "other values of motor_deploy_config.image_name" in said
    project.set(line)
    assert "is taken over, with the same pods" in project.adopt(name)
    project.up(refresh=True)
    assert changes(project.preview()) == {}
    assert project.pods().keys() == pods
    kept = project.get(kinds.CONFIG_MAP, motor.CONFIG_MAP + motor.identity_suffix(name))
    assert SCRIPTS.items() <= kept["data"].items()

    project.set(other_image)
    assert "would not reach the pods" in project.up(fails=True)
    project.release_kept_pods()
    project.stack.environment[UPSERT_VARIABLE] = "true"
    assert project.impact().outages == []
    with Witness(project) as witness:
        project.up(refresh=True)
    assert min(sample["decode"] for sample in witness.samples if sample["coordinator"]) >= 2
    assert_only(project, "motor:3.2.0")
    assert motor.service_name(motor.INFER_SERVICE, name) in addresses(project)

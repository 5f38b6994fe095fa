"""Moving on from a set with a fixed name, renaming a set, and sharing its namespace."""

import pytest

from pulumi_inference.ascend import motor
from pulumi_inference.ascend.cluster.fixed_name import UPSERT_VARIABLE
from pulumi_inference.facts import kinds
from tests.e2e.project import changes
from tests.e2e.sets import NODE_PORT, Witness, addresses, assert_only, config, ready_pods
from tests.support import merge
from tests.support import service as llm_service
from tools.watching import wait_for

PRIVATE = {name: {"type": "ClusterIP"} for name, service in motor.SERVICES.items() if service.node_port}


@pytest.mark.parametrize(
    ("options", "npus"), [({"name": "chat"}, 8), ({"rolloutStrategy": "OneAtATime"}, 16)]
)
def test_a_set_with_a_fixed_name_gets_revisions_and_keeps_its_address(project, options, npus):
    name = options.get("name", "vllm")
    project.up(config(project, npus=npus, name=name, keepPods=True))
    endpoint, infer = project.outputs("motor")["endpoint"], motor.service_name(motor.INFER_SERVICE, name)
    before = project.get(kinds.SERVICE, infer)

    project.set(config(project, npus=npus, **options))
    assert UPSERT_VARIABLE in project.up(fails=True)
    project.stack.environment[UPSERT_VARIABLE] = "true"
    impact = project.impact()
    (service,) = impact.services
    assert impact.outages == []
    assert "A NodePort refuses new connections for about a second" in service.warnings[0]
    with Witness(project) as witness:
        project.up()
    assert_only(project, "motor:3.1.0")
    assert addresses(project)[infer] == (before["metadata"]["uid"], before["spec"]["clusterIP"])
    assert project.outputs(options.get("name", "motor"))["endpoint"] == endpoint
    # The NodePort closes once, for as long as it takes to pass it on.
    is_open = "".join(str(min(sample["coordinator"], 1)) for sample in witness.samples)
    assert len(is_open.replace("1", " ").split()) <= 1
    assert is_open.endswith("1")
    least = next(role.least for role in service.roles if role.unit.role == "decode")
    assert min(sample["decode"] for sample in witness.samples if sample["coordinator"]) >= least >= 1
    assert changes(project.preview()) == {}

    project.up(config(project, npus=npus, services={motor.INFER_SERVICE: {"port": 80}}, **options))
    assert [port["port"] for port in project.get(kinds.SERVICE, infer)["spec"]["ports"]] == [80]


def test_two_sets_share_a_namespace_and_one_is_renamed_in_one_update(project):
    store = {"motor_deploy_config": {"storage": {"type": "pvc", "storage_class_name": "by-hand"}}}
    # The sandbox has no provisioner, and a pod is not scheduled before its claim is bound.
    volume = {
        "storageClassName": "by-hand",
        "accessModes": ["ReadWriteMany"],
        "capacity": {"storage": "200Gi"},
    }
    volume["hostPath"] = {"path": "/store"}
    project.kube.create(
        {
            "apiVersion": "v1",
            "kind": "PersistentVolume",
            "metadata": {"name": project.namespace},
            "spec": volume,
        }
    )

    def both(name):
        first = merge(config(project, counts=(1, 1), name=name), store)
        return first, config(project, counts=(1, 1), name="other", services=PRIVATE)

    project.up(*both("chat"))
    others = {
        one["metadata"]["uid"] for one in ready_pods(project) if one["metadata"]["name"].startswith("other")
    }
    holder = f"mindie-motor-node-port-{NODE_PORT}"
    port, claim = (
        addresses(project)[holder],
        project.get(kinds.CLAIM, "mindie-motor-store-0")["metadata"]["uid"],
    )
    assert len(others) == 4

    (outage,) = project.impact(*both("talk")).outages
    assert "infer-chat-0-coordinator is removed, so its clients must move" in outage[1]
    with Witness(project) as witness:
        project.up()
    assert witness.least == {"coordinator": 1, "prefill": 1, "decode": 1}
    wait_for("the old pods to go", lambda: len(project.pods()) == 8)
    assert others < project.pods().keys()
    assert addresses(project)[holder] == port
    assert changes(project.preview()) == {}

    project.pulumi("destroy", "--yes", "--skip-preview")
    assert project.children() == {"PersistentVolumeClaim/mindie-motor-store-0"}
    assert project.get(kinds.CLAIM, "mindie-motor-store-0")["metadata"]["uid"] == claim


def test_an_image_that_is_an_output_changes_without_a_gap_in_a_protected_set(project):
    def deploy(image):
        project.program(f"""
import pulumi
from pulumi_inference import InferServiceSet

image = pulumi.Output.secret({image!r})
service = InferServiceSet(
    "chat",
    user_config={config(project)!r},
    patch={{"motor_deploy_config": {{"image_name": image}}}},
    settings={{"createNamespace": True, "protect": True}},
)
""")
        project.up()

    deploy("motor:3.1.0")
    with Witness(project) as witness:
        deploy("motor:3.2.0")
    assert witness.least == {"coordinator": 1, "prefill": 2, "decode": 2}
    assert_only(project, "motor:3.2.0")
    assert changes(project.preview()) == {}
    assert "protect" in project.pulumi("destroy", "--yes", "--skip-preview", fails=True)
    assert len(ready_pods(project)) == 6


def test_a_set_with_a_name_of_its_own_changes_without_a_gap(project):
    def version(image):
        ascend = {"hardwareType": "800I_A3", "image": image, "modelPath": "/weights", "name": "qwen"}
        return llm_service("qwen3-32b-instruct-prod", ascend=ascend, prefill={})

    project.up(version("motor:3.1.0"))
    with Witness(project) as witness:
        project.up(version("motor:3.2.0"))
    assert witness.least == {"coordinator": 1, "prefill": 1, "decode": 1}
    assert_only(project, "motor:3.2.0")
    status, said = project.ask_cluster("status")
    assert status == 0, said

"""What an update waits for, what it says meanwhile, and the way back from one that was interrupted."""

import json
import signal
import time
from contextlib import ExitStack

import yaml

from pulumi_inference.cluster.kinds import POD
from pulumi_inference.facts import kinds
from tests.e2e.project import changes, cordoned
from tests.support import ROOT, TWO_PODS, hpa, pod, service
from tools.watching import wait_for

GATE = {"schedulingGates": [{"name": "example.com/loading"}]}


def test_with_all_nodes_cordoned_the_update_and_status_say_unschedulable(project, kube):
    def services(image):
        engine = pod(image=image)
        return service(replicas=2, template=engine), service("wide", replicas=2, template=engine, **TWO_PODS)

    project.up(*services("engine:1"))
    project.set(*services("engine:2"))
    with ExitStack() as running:
        with cordoned(kube):
            update = running.enter_context(project.updating())
            for workload in ("Deployment llm-kserve", "LeaderWorkerSet wide-kserve-mn"):
                update.wait_until_it_says(f"{workload}: Unschedulable")
            update.wait_until_it_says("Deployment llm-kserve, after ")
            status, said = project.ask_cluster("status")
        assert status == 1
        for text in (said, update.log.read_text()):
            assert "20 node(s) were unschedulable" in text
            assert "Next: uncordon a node" in text
        assert [line.partition("/")[2] for line in said.splitlines() if line[0] != " "] == [
            "llm: stuck",
            "wide: stuck",
        ]
        assert update.process.wait(180) == 0
    assert project.ask_cluster("status")[0] == 0


def test_interrupt_revert_and_a_plain_update_restore_the_old_pods(project):
    project_file = project.folder / "Pulumi.yaml"
    options = yaml.safe_load((ROOT / "Pulumi.yaml").read_text())["options"]
    project_file.write_text(json.dumps(json.loads(project_file.read_text()) | {"options": options}))
    good = service(replicas=2, template=pod(image="engine:good"))
    project.up(good)
    before = project.pods().keys()

    project.set(service(replicas=2, template=pod(image="engine:bad") | GATE))
    with project.updating() as update:
        wait_for("the bad pod", lambda: len(project.pods()) == 3)
        update.process.send_signal(signal.SIGINT)
        assert update.process.wait(180) != 0

    project.up(good)
    project.settle()
    assert project.pods().keys() == before
    assert "engine:bad" not in str(project.get(kinds.DEPLOYMENT, "llm-kserve")["spec"])


def test_an_update_waits_for_the_rollout_of_an_autoscaled_workload(project, kube):
    def open_gates():
        for one in kube.items(POD, project.namespace):
            if one["spec"].get("schedulingGates"):
                kube.patch(
                    POD, project.namespace, one["metadata"]["name"], {"spec": {"schedulingGates": None}}
                )
        return update.process.poll() is not None

    project.up(service(scaling=hpa(2, 4)))
    project.set(service(scaling=hpa(2, 4), template=GATE))
    with project.updating() as update:
        update.wait_until_it_says("2 of 2 ready, 1 of 3 up to date; SchedulingGated")
        time.sleep(3)
        assert update.process.poll() is None
        wait_for("the update to end", open_gates)
        assert update.process.returncode == 0
    status = project.get(kinds.DEPLOYMENT, "llm-kserve")["status"]
    assert status["updatedReplicas"] == status["replicas"] == 2


def test_a_components_own_provider_is_the_one_that_is_followed(project, sandbox):
    project.program(f"""
import pathlib, pulumi, pulumi_kubernetes
from pulumi_inference import LLMInferenceService

provider = pulumi_kubernetes.Provider("own", kubeconfig=pathlib.Path({str(sandbox.kubeconfig)!r}).read_text())
LLMInferenceService(
    "llm",
    document={service(template=GATE)!r},
    namespace={project.namespace!r},
    settings={{"createNamespace": True}},
    opts=pulumi.ResourceOptions(provider=provider),
)
""")
    project.stack.configure({}, context="no-such-context")
    with project.updating() as update:
        update.wait_until_it_says("0 of 1 ready; SchedulingGated")


def test_the_first_change_after_a_create_previews_even_where_it_removes_a_field(project, kube):
    def services(token):
        engine = pod(env=[{"name": "TOKEN", **token}])
        return service(template=engine), service("wide", template=engine, **TWO_PODS)

    # From 4.29 the provider creates with a POST, as older ones do with this variable. They then refuse a
    # patch, which is how we create a namespace.
    kube.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": project.namespace}})
    project.stack.environment["PULUMI_K8S_ENABLE_SERVER_SIDE_APPLY"] = "false"
    project.up(*services({"value": "x"}), createNamespace=False)
    del project.stack.environment["PULUMI_K8S_ENABLE_SERVER_SIDE_APPLY"]
    preview = project.preview(
        *services({"valueFrom": {"secretKeyRef": {"name": "s", "key": "k"}}}), createNamespace=False
    )
    assert changes(preview).items() >= {"update Deployment": 1, "update LeaderWorkerSet": 1}.items()
    project.up()
    project.assert_settled()

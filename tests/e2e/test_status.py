"""`pulumi-inference status`. No gateway controller runs here, so the tests write what one would report."""

import json
import signal
import subprocess

from pulumi_inference.facts import kinds
from tests.e2e.project import stopped
from tests.support import ROUTER, TWO_PODS, hpa, motor, service
from tools.sandbox import crd_folder


def report_on(project, kind, name, status, reason, message=""):
    condition = {"type": "Accepted", "status": status, "reason": reason, "message": message}
    parent = {
        "parentRef": {"name": "kserve-ingress-gateway", "namespace": "kserve"},
        "conditions": [condition | {"lastTransitionTime": "2026-01-01T00:00:00Z"}],
        "controllerName": "example.com/gateway",
    }
    # The CRDs that accept anything have no such subresource.
    subresource = "status" if crd_folder() else ""
    project.kube.patch(kind, project.namespace, name, {"status": {"parents": [parent]}}, subresource)


def states(project, *arguments):
    status, said = project.ask_cluster("status", "--json", *arguments)
    (only,) = json.loads(said)
    return status, only, {part["role"]: part["state"] for part in only["parts"]}


def test_roles_route_and_pool(project, kube):
    split = service(router=ROUTER, replicas=2, prefill={"replicas": 3, **TWO_PODS})
    project.set(split, service("other"))
    status, said = project.ask_cluster("status", "llm")
    assert (status, said.count("Next: run pulumi up.")) == (1, 7)

    project.up()
    status, health, by_role = states(project, "llm")
    assert (status, health["state"], by_role["route"]) == (0, "unconfirmed", "unconfirmed")
    assert health["url"] == project.outputs()["url"]
    assert health["url"].startswith("http://")
    counts = {part["role"]: (part["ready"], part["wanted"]) for part in health["parts"] if "ready" in part}
    assert counts == {"decode": (2, 2), "prefill": (3, 3), "picker": (2, 2)}

    report_on(project, kinds.POOL, "llm-inference-pool", "True", "Accepted")
    report_on(project, kinds.HTTP_ROUTE, "llm-kserve-route", "True", "Accepted")
    assert states(project, f"{project.namespace}/llm")[1]["state"] == "healthy"
    report_on(
        project, kinds.HTTP_ROUTE, "llm-kserve-route", "False", "NotAllowedByListeners", "not from here"
    )
    status, said = project.ask_cluster("status")
    assert status == 1
    assert "NotAllowedByListeners: not from here" in said
    assert project.ask_cluster("status", "other")[0] == 0
    status, said = project.ask_cluster("status", "othre")
    assert status == 2
    assert "did you mean 'other'" in said


def test_an_autoscaler_without_its_metric_and_a_set_without_its_operator(project, sandbox):
    npu = motor({"job_id": project.namespace}, pulumi_inference={"wait": False})
    with stopped(sandbox, "infer-operator"):
        project.up(service(scaling=hpa()), npu)
        said = project.wait_for_status("FailedGetExternalMetric")
    assert "keeps llm-kserve between 1 and 5" in said
    assert "no operator has reported on it" in said


def test_watch_prints_each_change_until_it_is_interrupted(project):
    project.up(service())
    command = project.cluster_command("status", "--watch", "--json")
    with subprocess.Popen(
        command, cwd=project.folder, env=project.stack.environment, stdout=subprocess.PIPE, text=True
    ) as watch:
        try:
            assert json.loads(watch.stdout.readline())[0]["state"] == "healthy"
            project.scale(kinds.DEPLOYMENT, "llm-kserve", 0)
            assert any("ScaledToZero" in watch.stdout.readline() for _ in range(3))
        finally:
            watch.send_signal(signal.SIGINT)
    assert watch.returncode == 1


def test_a_cluster_that_does_not_answer_gives_one_line(project, sandbox):
    project.set(service())
    with stopped(sandbox, "kube-apiserver"):
        status, said = project.ask_cluster("status")
    assert (status, said.count("\n")) == (1, 1)
    assert "does not answer" in said

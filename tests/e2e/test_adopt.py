"""`adopt` against children in KServe's shape. KServe's own controller does not run here."""

import json

import pytest

from pulumi_inference.adopt.server_defaults import as_written
from pulumi_inference.cluster.kinds import NODE
from pulumi_inference.facts import kinds
from tests import kserve_children
from tests.e2e.adoption import assert_adopts, model_pods, move_to_our_pods, objects, run_under_kserve
from tests.e2e.project import Project, changes, cordoned
from tests.kserve_children import PARENT, PARENTS_CONFIG
from tests.samples import CHILDREN
from tests.support import ROUTER, group, hpa, pod, service

SHAPES = {
    "single": (
        "single-node-gpu/llm-inference-service-qwen2-7b-gpu-no-scheduler.yaml",
        service(replicas=3, template=pod(1), router={"route": {}}),
    ),
    "prefill-decode": (
        "single-node-gpu/llm-inference-service-pd-qwen2-7b-gpu.yaml",
        service(replicas=2, template=pod(1), prefill={"replicas": 2, "template": pod(1)}, router=ROUTER),
    ),
    "multi-node": (
        "dp-ep/deepseek-r1-gpu-rdma-roce/llm-inference-service-dp-ep-deepseek-r1-gpu-naive.yaml",
        service(replicas=2, router=ROUTER, **group(2, data=4, dataLocal=2)),
    ),
}


def specs(project):
    """What tells one service from another, without its namespace and its allocated addresses."""
    described = {}
    for one in map(as_written, objects(project)):
        for key in ("clusterIP", "clusterIPs"):
            one.get("spec", {}).pop(key, None)
        described[kinds.identity(one)] = json.loads(json.dumps(one).replace(project.namespace, "namespace"))
    return described


@pytest.mark.parametrize("shape", SHAPES)
def test_the_pods_stay_and_after_one_rollout_the_service_is_like_any_other(
    project, sandbox, tmp_path_factory, shape
):
    document = SHAPES[shape][1]
    run_under_kserve(project, document)
    plan = assert_adopts(project, document)
    assert "is deleted, without its children" in plan
    assert "volumes.tls-certs removed" in plan

    impact = move_to_our_pods(project)
    assert not impact.outages
    rolled = [role for one in impact.services for role in one.roles if role.unit.serves]
    assert rolled
    assert all(role.restarts and role.accelerators.peak == role.accelerators.before for role in rolled)

    twin = Project(sandbox, tmp_path_factory.mktemp("twin"), f"twin-{project.namespace[5:]}")
    twin.up(document)
    expected = specs(twin)
    twin.free_nodes()
    assert specs(project) == expected


@pytest.mark.skipif(not CHILDREN.is_dir(), reason="upstream's samples are not beside the checkout")
@pytest.mark.parametrize("shape", SHAPES)
def test_kserves_recorded_children_are_adopted(project, kube, shape):
    for node in kube.items(NODE):
        rdma = {"rdma/roce_gdr": "8"}
        kube.patch(
            NODE, "", node["metadata"]["name"], {"status": {"capacity": rdma, "allocatable": rdma}}, "status"
        )
    document, children = kserve_children.recorded(SHAPES[shape][0], project.namespace)
    run_under_kserve(project, document, children)
    # The samples probe with HTTPS although TLS is off, which only a real kubelet would mind.
    assert_adopts(project, document, document["metadata"]["name"], errorsAsWarnings=True)


@pytest.mark.parametrize("discovery", ["crd", "annotations"])
def test_an_autoscaled_service_keeps_its_count(project, discovery):
    document = service(template=pod(1), scaling=hpa(1, 5), router=ROUTER)
    run_under_kserve(project, document)
    project.scale(kinds.DEPLOYMENT, "llm-kserve", 3)
    assert_adopts(project, document, wva={"discovery": discovery})
    assert project.count(kinds.DEPLOYMENT, "llm-kserve") == 3
    assert project.names(kinds.HPA) == ["llm-kserve-hpa"]
    assert project.names(kinds.OLD_POOL) == []
    move_to_our_pods(project)
    assert project.count(kinds.DEPLOYMENT, "llm-kserve") == 3


def test_an_unlisted_service_is_written_down_and_the_stacks_other_changes_wait(project):
    config = {"apiVersion": PARENT.api_version, "kind": PARENTS_CONFIG.kind, "metadata": {"name": "gpu"}}
    config["spec"] = {"template": pod(1)}
    project.up(service("llm-2"))
    run_under_kserve(project, service(replicas=2, baseRefs=[{"name": "gpu"}]), None, config)
    key, line = f"{project.namespace}/llm", {"file": f"services/{project.namespace}.llm.yaml"}
    file = project.folder / "stacks" / line["file"]

    status, output = project.ask_cluster("adopt", key, "--dry-run")
    assert (status, file.exists()) == (1, False)
    assert "Deployment llm-kserve " in output
    status, output = project.ask_cluster("adopt", key, "--yes")
    assert (status, f"- file: {line['file']}" in output) == (1, True)
    assert "kind: LLMInferenceServiceConfig" in file.read_text()
    assert not any(word in file.read_text() for word in ("uid", "managedFields", "finalizers"))

    project.set(service("new"), service("llm-2", replicas=3), line)
    assert project.ask_cluster("adopt", key, "--dry-run")[0] == 0
    assert "give --yes" in project.ask_cluster("adopt", key)[1]
    assert not (project.folder / "stacks" / "adopted").exists()
    pods = model_pods(project)
    project.adopt()
    assert model_pods(project) == pods
    assert project.names(kinds.DEPLOYMENT) == ["llm-2-kserve", "llm-kserve"]
    assert "adopted already" in project.adopt()

    project.set(service("llm-2"), line | {"patch": {"spec": {"template": pod(image="other:1")}}})
    assert "would not reach the pods of Deployment llm-kserve" in project.up(fails=True)
    project.up(service("llm-2"), line | {"patch": {"spec": {"replicas": 3}}}, refresh=True)
    assert pods < model_pods(project)
    assert changes(project.preview()) == {}


def test_a_refusal_changes_nothing(project, kube):
    document = service(replicas=2, template=pod(1))
    run_under_kserve(project, document)

    def refusal(described):
        project.set(described)
        before = [
            as_written(one) | {"owners": one["metadata"]["ownerReferences"]} for one in objects(project)
        ]
        status, output = project.ask_cluster("adopt", f"{project.namespace}/llm", "--yes")
        assert status == 1
        assert "Nothing was changed" in output
        assert [
            as_written(one) | {"owners": one["metadata"]["ownerReferences"]} for one in objects(project)
        ] == before
        assert not list(project.folder.glob("stacks/adopted/*/*"))
        return output

    assert "another model" in refusal(service(replicas=2, template=pod(1), model={"uri": "hf://org/other"}))
    assert "LeaderWorkerSet llm-kserve-mn, which does not run" in refusal(
        service(replicas=2, **group(1, data=2, dataLocal=1))
    )
    project.program("raise SystemExit('this program is broken')")
    assert "this program is broken" in refusal(document)
    with cordoned(kube):
        restart = {"spec": {"template": {"metadata": {"annotations": {"restarted": "now"}}}}}
        kube.patch(kinds.DEPLOYMENT, project.namespace, "llm-kserve", restart)
        assert "in the middle of a rollout" in refusal(document)

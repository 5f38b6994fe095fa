"""`pulumi-inference doctor`. Its verdicts on rights are in test_access.py."""

import yaml

from pulumi_inference.cluster.kinds import CRD
from pulumi_inference.facts import kinds
from tests.support import ROUTER, direct, errors, group, pod, service
from tools import sandbox_objects
from tools.sandbox import crd_folder
from tools.watching import wait_for


def test_a_stack_that_fits_passes_and_the_printed_settings_feed_the_checks(project):
    project.set(service(router=ROUTER, replicas=2, **group(8, tensor=16)))
    status, said = project.ask_cluster("doctor")
    assert status == 0, said
    verdicts, _, pasted = said.partition("\n\n")
    assert {line.partition(":")[0] for line in verdicts.splitlines()} == {"ok"}
    assert "nvidia.com/gpu: 128 are free for this stack, and it needs 32" in verdicts
    settings = yaml.safe_load(pasted)
    assert sorted(pool["nodes"] for pool in settings["cluster"]["nodePools"]) == [4, 16]
    assert settings["gateway"]["className"] == "sandbox"
    assert errors(service(template=pod(8)), settings=settings) == []
    assert "[node-fit]" in str(errors(service(template=pod(9)), settings=settings))


def test_every_fault_is_named_at_once_and_nothing_changes(project, kube):
    token = [{"name": "HF_TOKEN", "valueFrom": {"secretKeyRef": {"name": "hub", "key": "token"}}}]
    project.set(
        service(router=ROUTER, model={"uri": "pvc://weights/m"}, template=pod(env=token)),
        service("amd", template=pod(resources={"limits": {"amd.com/gpu": 1}})),
        service("large", scaling=direct(17, 20, queueDepth=1), template=pod(8)),
        gateway={"name": "absent"},
        createNamespace=False,
    )
    name = f"{kinds.SCALED_OBJECT.plural}.{kinds.SCALED_OBJECT.group}"
    kube.delete(CRD, "", name)
    wait_for("the CRD to go", lambda: not kube.get(CRD, "", name))
    try:
        status, said = project.ask_cluster("doctor")
    finally:
        kube.create(sandbox_objects.crd(kinds.SCALED_OBJECT, crd_folder()))
    assert status == 1
    expected = (
        "the cluster has no ScaledObject",
        "Gateway kserve/absent does not exist",
        f"the namespace {project.namespace} does not exist",
        f"Secret {project.namespace}/hub does not exist",
        f"PersistentVolumeClaim {project.namespace}/weights does not exist",
        "no node offers amd.com/gpu",
        "only 16 of the 17 replicas",
    )
    assert [text for text in expected if f"error: {text}" not in said] == [], said
    assert kube.get(kinds.NAMESPACE, "", project.namespace) is None


def test_a_full_cluster_cannot_roll(project):
    project.set(service(replicas=2, **group(8, tensor=48)), service("small", replicas=2, template=pod(8)))
    assert "needs room for one more replica" not in project.ask_cluster("doctor")[1]
    project.set(service(replicas=2, **group(8, tensor=56)), service("small", replicas=2, template=pod(8)))
    assert f"a rollout of {project.namespace}/small (main) needs room" in project.ask_cluster("doctor")[1]

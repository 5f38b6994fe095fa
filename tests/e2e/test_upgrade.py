"""Updates, with today's code, what the releases' own code has deployed and stored."""

import json
import re

from pulumi_inference.ascend.motor import OPERATOR_PREFIX
from pulumi_inference.facts import kinds, labels
from tests import releases
from tests.e2e.adoption import run_under_kserve
from tests.e2e.project import changes
from tests.e2e.sets import config, ready_pods
from tests.sizing.hub.server import hub
from tests.support import ROOT, ROUTER, TWO_PODS, hpa, merge, pod, service
from tools.sandbox import CONTEXT

COMMIT = "a" * 40
MODEL = {"uri": "hf://org/locked"}
ON_THE_HUB = {
    "commit": COMMIT,
    "config": json.loads((ROOT / "stacks" / "models" / "qwen3-32b.json").read_text()),
    "files": {"model.safetensors": 2**30},
}
SPLIT = service("split", model=MODEL, router=ROUTER, template=pod(1), prefill={"template": pod(1)})
SCALED = service("scaled", scaling=hpa(), **TWO_PODS)
ADOPTED = service("adopted", replicas=1, template=pod(1))
KEEPS_PODS = {"pulumi_inference": {"keepPods": True}}
WITH_CRD = {"wva": {"discovery": "crd"}}


def motor_set(project):
    """It holds every NPU of the sandbox, so a second set could not start."""
    return config(project, npus=16, name="chat")


def listed(project, *wanted):
    return [one for kind in wanted for one in project.kube.items(kind, project.namespace)]


def what_must_stay(project):
    """Each workload with its count, and each address."""
    workloads = listed(project, kinds.DEPLOYMENT, kinds.LWS, kinds.INFER_SERVICE_SET)
    addresses = listed(project, kinds.SERVICE, kinds.HTTP_ROUTE, kinds.POOL)
    outputs = json.loads(project.pulumi("stack", "output", "--json"))["services"]
    pods = (
        one["metadata"]
        for one in ready_pods(project)
        if f"{OPERATOR_PREFIX}inferservice-name" in one["metadata"]["labels"]
        or one["metadata"]["labels"].get(labels.NAME) == "adopted"
    )
    return {
        "workloads": {kinds.title(one): one["metadata"]["uid"] for one in workloads},
        "counts": {kinds.title(one): one["spec"]["replicas"] for one in workloads},
        "addresses": {
            kinds.title(one): (one["metadata"]["uid"], one["spec"].get("clusterIP")) for one in addresses
        },
        "node ports": sorted(re.findall(r'"nodePort": ([0-9]+)', json.dumps(addresses))),
        "outputs": {
            name: (one["endpoint"], one["urlPath"], one["modelNames"]) for name, one in outputs.items()
        },
        "kept pods": {one["name"]: one["uid"] for one in pods},
    }


def versions(project):
    """Changes with any write to a spec, and with any object that comes or goes."""
    objects = listed(project, *(kind for kind in kinds.KINDS.values() if kind.namespaced))
    state = json.loads(project.pulumi("stack", "export"))["deployment"]["resources"]
    return (
        {one["metadata"]["uid"]: (one["metadata"].get("generation"), one.get("data")) for one in objects},
        sorted(one["urn"] for one in state),
    )


def scale_by_hand(project):
    project.kube.patch(kinds.LWS, project.namespace, "scaled-kserve-mn", {"spec": {"replicas": 2}}, "scale")
    project.scale(kinds.DEPLOYMENT, "split-kserve", 2)


def assert_stops_unchanged(project, *documents, **settings):
    before = versions(project)
    said = project.up(*documents, fails=True, **settings)
    assert "InferServiceSet chat has a fixed name" in said
    assert "VariantAutoscaling scaled-kserve-va would be deleted" in said
    assert versions(project) == before


def assert_upgrades(project, *documents, **settings):
    before = what_must_stay(project)
    impact = project.impact(*documents, **settings)
    steps = json.loads((project.folder / "preview.json").read_text())
    assert [change for change in changes(steps) if not change.startswith(("create", "update"))] == []
    assert {role.change for one in impact.services for role in one.roles} <= {"untouched", "rolled", "scaled"}
    project.up()
    project.settle()
    after = what_must_stay(project)
    # A prefill/decode service with several replicas gets a second picker.
    picker = "Deployment split-kserve-router-scheduler"
    assert after["counts"].pop(picker) >= before["counts"].pop(picker)
    assert after == before
    assert changes(project.preview()) == {}


def test_format_1(project):
    with releases.released(project, releases.FORMAT_1):
        project.up(SPLIT, SCALED, motor_set(project))
    scale_by_hand(project)
    assert_stops_unchanged(project, SPLIT, SCALED, motor_set(project))
    assert_upgrades(project, SPLIT, SCALED, merge(motor_set(project), KEEPS_PODS), **WITH_CRD)
    assert project.names(kinds.VARIANT_AUTOSCALING) == ["scaled-kserve-va"]


def deploy_format_2(project, **settings):
    """Returns the settings. The stack has a lock file that pins a model, and an adopted service."""
    settings |= {"protect": True, "storage": {"pinRevisions": True}}
    documents = [merge(one, {"spec": {"model": MODEL}}) for one in (SCALED, ADOPTED)]
    run_under_kserve(project, merge(documents[1], {"spec": {"model": {"uri": f"{MODEL['uri']}:{COMMIT}"}}}))
    with releases.released(project, releases.FORMAT_2), hub({"org/locked": ON_THE_HUB}) as endpoint:
        project.set(SPLIT, *documents, motor_set(project), **settings)
        releases.command(project, "lock", HF_ENDPOINT=endpoint, HF_HOME=str(project.folder / "hub"))
        releases.command(project, "adopt", f"{project.namespace}/adopted", "--yes", "--context", CONTEXT)
        project.up()
    scale_by_hand(project)
    return [SPLIT, *documents], settings


def downloaded(project):
    containers = project.get(kinds.DEPLOYMENT, "split-kserve")["spec"]["template"]["spec"]["initContainers"]
    return next(one["args"][0] for one in containers if one["name"] == "storage-initializer")


def test_format_2_with_defaults_unset(project):
    documents, settings = deploy_format_2(project)
    assert_stops_unchanged(project, *documents, motor_set(project), **settings)
    kept = merge(motor_set(project), KEEPS_PODS)
    assert_upgrades(project, *documents, kept, **settings, **WITH_CRD)
    assert project.names(kinds.VARIANT_AUTOSCALING) == ["scaled-kserve-va"]
    assert downloaded(project).endswith(COMMIT)

    other_image = merge(kept, {"motor_deploy_config": {"image_name": "motor:3.2.0"}})
    said = project.up(*documents, other_image, fails=True, **settings, **WITH_CRD)
    assert "would not reach the pods that pulumi_inference.keepPods keeps" in said


def test_format_2_with_defaults_2(project):
    documents, settings = deploy_format_2(project, defaults=2)
    assert changes(project.preview()) == {}
    del settings["defaults"]
    assert_upgrades(project, *documents, motor_set(project), **settings)
    assert downloaded(project).endswith(COMMIT)

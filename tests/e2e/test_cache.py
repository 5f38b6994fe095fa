"""The cache of weights with the real engine and Job controller. kwok plays the download."""

from pulumi_inference.facts import defaults, kinds
from tests.support import pod, service
from tools.sandbox_objects import MISSING_REGISTRY, STORAGE_CLASS

CACHE = {"storageClassName": STORAGE_CLASS, "size": "100Gi"}


def settings(**cache):
    return {"storage": {"cache": CACHE | cache}}


def model(name, uri="hf://org/model"):
    rollout = {"maxUnavailable": 1, "maxSurge": 0}
    return service(name, model={"uri": uri}, replicas=1, rolloutStrategy=rollout, template=pod(1))


def engines(project):
    return {uid for uid, one in project.pods().items() if one["labels"]["pulumi-inference/side"] == "main"}


def test_a_download_passes_between_services_and_one_that_fails_stops_no_pod(project):
    project.up(model("a"), model("b"), **settings())
    (first,) = project.names(kinds.JOB)
    project.assert_settled()
    serving = engines(project)

    project.up(
        model("a"),
        model("b"),
        **settings(template={"nodeSelector": {"topology.kubernetes.io/zone": "zone-0"}}),
    )
    assert (project.names(kinds.JOB), engines(project)) == ([first], serving)

    broken = {
        "containers": [{"name": defaults.DOWNLOADER, "image": f"{MISSING_REGISTRY}/storage-initializer:1"}]
    }
    failed = project.up(model("a", "hf://org/next"), fails=True, **settings(template=broken))
    assert "gave up on Job a-download-" in failed
    assert engines(project) == serving
    project.wait_for_status("ErrImagePull")

    project.up(model("b"), **settings())
    assert project.names(kinds.JOB) == [f"b{first[1:]}"]
    assert engines(project) < serving

    project.pulumi("destroy", "--yes")
    assert project.get(kinds.CLAIM, defaults.CACHE_CLAIM)["status"]["phase"] == "Bound"

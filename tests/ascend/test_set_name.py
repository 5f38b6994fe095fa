"""A set whose name is not its service's."""

import copy

import pytest

from pulumi_inference.ascend.cluster.succession import SetFollower
from pulumi_inference.cluster.health import health_of
from pulumi_inference.cluster.waiting import DownloadFollower
from pulumi_inference.facts import kinds
from tests.cluster.support import Cluster
from tests.support import mocked, motor, plan, service


def on_ascend(service_name, image="motor:3.1.0", **ascend):
    return service(service_name, replicas=2, ascend={"hardwareType": "800I_A2", "image": image, **ascend})


FORMS = {
    "the service's": lambda image: on_ascend("chat", image),
    "ascend.name": lambda image: on_ascend("chat", image, name="qwen"),
    "a long service name": lambda image: on_ascend("qwen3-32b-instruct-prod", image, name="qwen"),
    "userConfig": lambda image: on_ascend("chat", image, userConfig={"pulumi_inference": {"name": "qwen"}}),
    "OneAtATime": lambda image: on_ascend("chat", image, name="qwen", rolloutStrategy="OneAtATime"),
    "a Motor file": lambda image: motor(
        {"job_id": "demo", "image_name": image}, pulumi_inference={"name": "qwen"}
    ),
}
each_form = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)


def deployed(planned):
    objects = copy.deepcopy(planned.services[0].manifests)
    for one in objects:
        one["metadata"]["creationTimestamp"] = "2026-01-01T00:00:00Z"
    return Cluster(*objects)


@each_form
def test_the_program_deploys_it(form):
    assert len(mocked(form("motor:3.1.0")).all("InferServiceSet")) == 1


@each_form
def test_the_set_that_serves_outlasts_the_start_of_its_successor(form):
    cluster, (new,) = deployed(plan(form("motor:3.1.0"))), plan(form("motor:3.2.0")).services
    (successor,) = new.of_kind(kinds.INFER_SERVICE_SET)
    live = successor | {"metadata": successor["metadata"] | {"generation": 1}}
    assert not SetFollower(successor, new.ascend, waits=True).advance(cluster, live).is_done
    assert cluster.deleted == []


def test_a_set_that_serves_nothing_is_deleted():
    cluster, (new,) = deployed(plan(FORMS["ascend.name"]("a"))), plan(FORMS["ascend.name"]("b")).services
    cluster.objects = [one for one in cluster.objects if one["kind"] != "Service"]
    (successor,) = new.of_kind(kinds.INFER_SERVICE_SET)
    live = successor | {"metadata": successor["metadata"] | {"generation": 1}}
    SetFollower(successor, new.ascend, waits=True).advance(cluster, live)
    assert len(cluster.deleted) == 1


@each_form
def test_status_finds_it(form):
    planned = plan(form("motor:3.1.0"))
    (part,) = health_of(deployed(planned), planned.services[0], planned.loaded.settings).parts
    assert [cause.reason for cause in part.causes] == ["NoStatus"]


def test_its_running_pods_are_kept_until_a_download_has_ended():
    settings = {"wait": False, "storage": {"cache": {"storageClassName": "efs", "size": "1Ti"}}}
    (rendered,) = plan(on_ascend("chat", name="qwen"), settings=settings).services
    ready = {"conditions": [{"type": "Ready", "status": "True"}]}
    pod = {"kind": "Pod", "metadata": rendered.main.leader.template["metadata"], "status": ready}
    job = rendered.download.job | {"status": {}}
    job["metadata"]["uid"] = "job"
    assert not DownloadFollower(rendered).advance(Cluster(pod), job).is_done
    assert DownloadFollower(rendered).advance(Cluster(), job).is_done

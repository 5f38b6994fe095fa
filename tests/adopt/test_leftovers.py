"""Which of a service's children `adopt` deletes."""

from pathlib import Path

import pytest

from pulumi_inference.adopt.cluster import Cluster as AdoptedCluster
from pulumi_inference.adopt.record import Record
from pulumi_inference.adopt.takeover import Takeover
from pulumi_inference.facts import kinds
from pulumi_inference.loading.inputs import Inputs, from_argument
from tests.adopt.support import running
from tests.cluster.support import Cluster
from tests.support import pod, service

DOCUMENT = service(replicas=2, template=pod(1))


def leftovers_beside(api_version, kind):
    found = running(DOCUMENT)
    found.children.append({"apiVersion": api_version, "kind": kind, "metadata": {"name": "added"}})
    inputs = Inputs([from_argument(DOCUMENT, "input")], from_argument("demo", ""), from_argument(None, ""))
    takeover = Takeover(AdoptedCluster(Cluster()), "demo/llm", found, inputs, Record(Path("record")))
    return [kinds.title(child) for child in takeover.leftovers]


def test_what_only_kserve_needed_is_deleted():
    assert leftovers_beside("v1", "ServiceAccount") == ["ServiceAccount added"]


@pytest.mark.parametrize(
    ("api_version", "kind"),
    [
        ("monitoring.coreos.com/v1", "PodMonitor"),
        ("monitoring.coreos.com/v1", "PrometheusRule"),
        ("policy/v1", "PodDisruptionBudget"),
        ("v1", "PersistentVolumeClaim"),
        ("v1", "ConfigMap"),
        ("cert-manager.io/v1", "Certificate"),
        ("kuadrant.io/v1", "AuthPolicy"),
    ],
)
def test_what_another_platform_has_added_stays(api_version, kind):
    assert leftovers_beside(api_version, kind) == []

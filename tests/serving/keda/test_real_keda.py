"""Real KEDA, with its webhook on, acts on our ScaledObjects and real Prometheus: `make test-keda`."""

from contextlib import ExitStack

import pytest

from pulumi_inference.cluster.client import ApiError
from pulumi_inference.facts import kinds
from tests.serving.project import stand_in, stand_in_pod
from tests.serving.traffic import TOKEN_SECONDS, Traffic
from tests.support import direct, hpa
from tools.serving.keda.real import start_keda
from tools.serving.prometheus import start_prometheus
from tools.watching import wait_for

NARROW = stand_in_pod(args=["--max-num-seqs=2"], env={"STAND_IN_TOKEN_SECONDS": str(TOKEN_SECONDS)})
GROUP = {"parallelism": {"data": 2, "dataLocal": 1}, "worker": NARROW}
# Kubernetes would wait five minutes before it scales down.
QUICK = {
    "pollingInterval": 2,
    "advanced": {
        "horizontalPodAutoscalerConfig": {"behavior": {"scaleDown": {"stabilizationWindowSeconds": 20}}}
    },
}
WORKLOADS = {"plain": (kinds.DEPLOYMENT, "plain-kserve"), "wide": (kinds.LWS, "wide-kserve-mn")}


@pytest.fixture(scope="module")
def prometheus(add_ons):
    start_keda(add_ons)
    return {"url": start_prometheus(add_ons), "podMonitors": True}


def test_up_under_load_down_to_zero_and_back(project, prometheus):
    scaling = direct(
        1, 3, queueDepth=1, idleReplicaCount=0, cooldownPeriod=10, initialCooldownPeriod=90, **QUICK
    )
    project.up(
        stand_in("plain", template=NARROW, scaling=scaling),
        stand_in("wide", template=NARROW, scaling=scaling, **GROUP),
        prometheus=prometheus,
    )

    def wait_for_count(count):
        for kind, name in WORKLOADS.values():
            wait_for(
                f"{name} to have {count}", lambda of=(kind, name): project.count(*of) == count, seconds=300
            )

    for name in WORKLOADS:
        project.wait_until_serving(name)
    with ExitStack() as load:
        paths = [(f"/{project.namespace}/{name}", name) for name in WORKLOADS]
        traffic = [load.enter_context(Traffic(project.gateway, *path)) for path in paths * 3]
        wait_for_count(3)
        project.settle()
        for one in traffic:
            one.stop()
    assert [one.failures for one in traffic] == [[]] * 6
    wait_for_count(1)
    wait_for_count(0)
    project.settle()
    status, said = project.ask_cluster("status")
    assert status == 0, said
    assert "asleep" in said
    for name in WORKLOADS:
        assert project.ask(name).served_by["pod"] in project.pod_names(name)


def test_the_webhook_takes_each_of_our_changes_of_autoscaler(project, prometheus):
    def deploy(**count):
        project.up(stand_in("plain", template=NARROW, router=None, **count), prometheus=prometheus)

    deploy(scaling=hpa(2, 3))
    deploy(scaling=direct(2, 3, queueDepth=1, **QUICK))
    wait_for("KEDA's own autoscaler", lambda: project.names(kinds.HPA) == ["keda-hpa-plain-kserve-keda"])
    # The webhook does bite: a second ScaledObject for the same workload is refused.
    second = project.get(kinds.SCALED_OBJECT, "plain-kserve-keda")
    second["metadata"] = {"name": "second", "namespace": project.namespace}
    with pytest.raises(ApiError, match="already managed"):
        project.kube.create(second, dry_run=True)

    deploy(replicas=4)
    assert project.get(*WORKLOADS["plain"])["status"]["readyReplicas"] == 4
    assert project.names(kinds.HPA) + project.names(kinds.SCALED_OBJECT) == []

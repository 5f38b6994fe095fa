"""Requests go on through an adoption and the later rollout, on a cluster with no free accelerator."""

from pulumi_inference.cluster.kinds import NODE
from tests import kserve_children
from tests.e2e.adoption import model_pods, move_to_our_pods, run_under_kserve
from tests.serving.project import SETTINGS, stand_in, stand_in_pod
from tests.serving.traffic import TOKEN_SECONDS, Traffic


def test_no_request_fails(project, table):
    nodes = project.kube.items(NODE)
    # Each replica takes a whole node.
    gpus = int(nodes[0]["status"]["allocatable"]["nvidia.com/gpu"])
    template = stand_in_pod(gpus, env={"STAND_IN_TOKEN_SECONDS": str(TOKEN_SECONDS)})
    document = stand_in("llm", replicas=len(nodes), template=template)
    run_under_kserve(project, document, kserve_children.imitated(document, project.namespace, **SETTINGS))
    project.wait_until_serving("llm")
    project.set(document)
    kept = model_pods(project)

    with Traffic(project.gateway, f"/{project.namespace}/llm", "llm") as adopting:
        project.adopt()
        project.up(refresh=True)
    assert model_pods(project) == kept
    with Traffic(project.gateway, f"/{project.namespace}/llm", "llm") as rolling:
        assert move_to_our_pods(project).outages == []
        rolling.wait_for_running_streams()

    for change, traffic in (("Adopting a service of KServe's", adopting), ("Moving it to our pods", rolling)):
        table.append((change, "no", traffic.sent, len(traffic.failures)))
        assert traffic.sent > 10
        assert traffic.failures == []

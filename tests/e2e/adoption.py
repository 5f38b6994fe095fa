"""Sets a service up as KServe would have, and holds an adopted one against what `adopt` promises."""

import shutil

from pulumi_inference.cluster.kinds import ENDPOINT_SLICE
from pulumi_inference.cluster.managers import managers_of
from pulumi_inference.facts import kinds, labels
from tests import kserve_children
from tests.e2e.project import changes
from tests.kserve_children import MANAGER, PARENT
from tools.watching import wait_for


def run_under_kserve(project, document, children=None, *configs):
    children = children or kserve_children.imitated(document, project.namespace, *configs)
    kserve_children.create(project.kube, project.namespace, document, children, *configs)
    project.settle()


def model_pods(project):
    pods = project.pods().items()
    return {uid for uid, metadata in pods if "workload" in metadata["labels"][labels.COMPONENT]}


def endpoints(project, name="llm"):
    """How many pods stand behind the service's own Service."""
    selector = f"kubernetes.io/service-name={name}-kserve-workload-svc"
    slices = project.kube.items(ENDPOINT_SLICE, project.namespace, labelSelector=selector)
    return sum(one["conditions"]["ready"] for item in slices for one in item["endpoints"] or ())


def objects(project):
    """All of the namespace that we or KServe may have made."""
    listed = (project.kube.items(kind, project.namespace) for kind in kinds.KINDS.values() if kind.namespaced)
    return [one for items in listed for one in items if labels.NAME in one["metadata"].get("labels", {})]


def uids(project, *kind_names):
    return {
        kinds.identity(one): one["metadata"]["uid"] for one in objects(project) if one["kind"] in kind_names
    }


def assert_kserve_is_gone(project, name="llm"):
    assert project.get(PARENT, name) is None
    assert project.kube.get(kinds.CLUSTER_ROLE_BINDING, "", f"{project.namespace}-{name}-epp-auth-rb") is None
    for one in objects(project):
        assert "ownerReferences" not in one["metadata"], kinds.title(one)
        assert MANAGER not in managers_of(one), kinds.title(one)
    in_state = {one for one in project.outputs(name)["childNames"] if not one.startswith("Cluster")}
    mine = (one for one in objects(project) if one["metadata"]["labels"][labels.NAME] == name)
    assert {f"{one['kind']}/{one['metadata']['name']}" for one in mine} <= in_state


def assert_adopts(project, document, name="llm", **settings):
    """Adopts, and updates twice. The model's pods, the addresses and the counts must all stay."""
    project.set(document, **settings)
    pods, addresses = model_pods(project), uids(project, "Service", "HTTPRoute")
    certificate = project.get(kinds.SECRET, f"{name}-kserve-self-signed-certs")["data"]
    plan = project.adopt(name)
    project.settle()
    assert model_pods(project) == pods
    project.up(refresh=True)
    project.assert_settled()
    assert_kserve_is_gone(project, name)
    assert (model_pods(project), uids(project, "Service", "HTTPRoute")) == (pods, addresses)
    assert project.get(kinds.SECRET, f"{name}-kserve-self-signed-certs")["data"] == certificate
    assert endpoints(project, name) > 0
    return plan


def move_to_our_pods(project):
    """Returns the impact report's view of the rollout."""
    kept = model_pods(project)
    project.release_kept_pods()
    impact = project.impact()
    project.up(refresh=True)
    wait_for("the kept pods to go", lambda: model_pods(project).isdisjoint(kept))
    shutil.rmtree(project.record)
    ours = model_pods(project)
    project.up(refresh=True)
    assert changes(project.preview()) == {}
    assert model_pods(project) == ours
    return impact

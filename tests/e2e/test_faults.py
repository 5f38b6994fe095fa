"""Each fault, followed by the recovery that docs/cluster.md describes."""

import json
import signal
from contextlib import contextmanager

import pytest

from pulumi_inference.cluster.kinds import CRD, POD
from pulumi_inference.facts import kinds
from tests.e2e.project import messages, stopped
from tests.support import ROUTER, TWO_PODS, hpa, render, service
from tools import sandbox_objects, toolchain
from tools.sandbox import crd_folder
from tools.watching import wait_for

WVA_CRD = {"wva": {"discovery": "crd"}}
GATE = {"schedulingGates": [{"name": "example.com/loading"}]}


def services(**spec):
    return service(router=ROUTER, **spec), service("other", **TWO_PODS)


def expected(project):
    return {
        f"{manifest['kind']}/{manifest['metadata']['name']}"
        for manifest in render(*services(), namespace=project.namespace)
    }


def assert_whole(project):
    """Nothing lost, doubled or orphaned: all exists once, and the state knows all of it."""
    assert project.children() == expected(project)
    project.assert_settled()
    project.pulumi("destroy", "--yes", "--skip-preview")
    assert project.children() == set()


@contextmanager
def half_way(project):
    """An update that is waiting for a model that is still loading."""
    project.set(*services(template=GATE))
    with project.updating() as update:
        wait_for(
            "the update to get half-way",
            lambda: project.children() == expected(project) and len(project.pods()) == 4,
        )
        yield update


def finish_loading(project):
    for metadata in project.pods().values():
        project.kube.patch(POD, project.namespace, metadata["name"], {"spec": {"schedulingGates": None}})


def recover_from_a_kill(project):
    """Takes the manual's steps. Returns the URNs of the creations that were pending."""
    running = project.get(kinds.DEPLOYMENT, "llm-kserve")["metadata"]["uid"]
    project.pulumi("cancel", "--yes")
    state = json.loads(project.stack.run("stack", "export").stdout)["deployment"]
    pending = [operation["resource"] for operation in state.get("pending_operations", ())]
    arguments = []
    for operation in pending:
        metadata = operation["inputs"]["metadata"]
        for word in (operation["urn"], "/".join(filter(None, (metadata.get("namespace"), metadata["name"])))):
            arguments += ["--import-pending-creates", word]
    project.pulumi("refresh", "--yes", "--skip-preview", *arguments)
    project.up(refresh=True)
    assert project.get(kinds.DEPLOYMENT, "llm-kserve")["metadata"]["uid"] == running
    assert_whole(project)
    return [operation["urn"] for operation in pending]


def test_an_update_that_is_killed_while_a_model_loads(project):
    with half_way(project) as update:
        update.kill()
    finish_loading(project)
    recover_from_a_kill(project)


def test_an_update_that_is_killed_while_a_creation_is_pending(project, sandbox, kube):
    kube.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": project.namespace}})
    wait_for("the namespace's account", lambda: project.get(kinds.SERVICE_ACCOUNT, "default"))
    project.set(*services())
    # The creation of a Deployment lasts until its controller has seen it.
    with stopped(sandbox, "kube-controller-manager"), project.updating() as update:
        wait_for("all children", lambda: project.children() == expected(project))
        update.kill()
    assert any(urn.endswith("/llm-kserve") for urn in recover_from_a_kill(project))


def test_an_api_server_that_goes_down(project, sandbox):
    with half_way(project) as update, stopped(sandbox, "kube-apiserver"):
        # The update keeps waiting, so the user interrupts it.
        update.process.send_signal(signal.SIGINT)
        assert update.process.wait(180) != 0
        before = project.pulumi("stack", "--show-urns").count("URN:")
        project.up(refresh=True, fails=True)
        assert project.pulumi("stack", "--show-urns").count("URN:") == before
    finish_loading(project)
    project.settle()
    project.up(refresh=True)
    assert_whole(project)


def test_a_missing_crd(project, kube):
    kind = kinds.VARIANT_AUTOSCALING
    name = f"{kind.plural}.{kind.group}"
    kube.delete(CRD, "", name)
    wait_for("the CRD to go", lambda: not kube.get(CRD, "", name))
    try:
        assert "install llm-d's workload variant autoscaler" in project.up(
            service(scaling=hpa()), fails=True, **WVA_CRD
        )
        assert any(
            "install llm-d's workload variant autoscaler" in message
            for _, message in messages(project.preview())
        )
    finally:
        kube.create(sandbox_objects.crd(kind, crd_folder()))
    assert "install llm-d" not in project.up()
    assert project.names(kind) == ["llm-kserve-va"]
    project.assert_settled()


def test_children_deleted_by_hand(project, kube):
    project.up(*services())
    gone = (
        (kinds.LWS, "other-kserve-mn"),
        (kinds.HTTP_ROUTE, "llm-kserve-route"),
        (kinds.ROLE, "llm-epp-role"),
    )
    for kind, name in gone:
        kube.delete(kind, project.namespace, name)
    project.pulumi("preview", "--refresh", "--expect-no-changes", fails=True)
    project.up(refresh=True)
    assert_whole(project)


def test_an_object_of_someone_else_is_never_taken_over(project, kube):
    provider = toolchain.sandbox_provider().version
    if tuple(map(int, provider.split(".")[:2])) < (4, 29):
        pytest.skip(
            f"the sandbox's provider build {provider} adopts existing objects; users must have 4.29 or later"
        )
    kube.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": project.namespace}})
    theirs = kube.create(
        {
            "apiVersion": "v1",
            "kind": "ServiceAccount",
            "metadata": {"name": "llm-epp-sa", "namespace": project.namespace},
        }
    )
    assert "already exists" in project.up(*services(), fails=True)
    project.pulumi("destroy", "--yes", "--skip-preview")
    assert project.get(kinds.SERVICE_ACCOUNT, "llm-epp-sa") == theirs

"""Each fault, followed by the recovery that docs/cluster.md describes."""

import json
import os
import signal
import subprocess
from contextlib import contextmanager, suppress

import pytest

from pulumi_inference.cluster.kinds import CRD, POD
from pulumi_inference.facts import kinds
from tests.e2e.project import messages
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
    command = project.stack.command("up", "--yes", "--skip-preview")
    output = subprocess.DEVNULL
    with subprocess.Popen(
        command,
        cwd=project.folder,
        env=project.stack.environment,
        stdout=output,
        stderr=output,
        start_new_session=True,
    ) as update:
        try:
            wait_for(
                "the update to get half-way",
                lambda: project.children() == expected(project) and len(project.pods()) == 4,
            )
            yield update
        finally:
            if update.poll() is None:
                kill(update)


def kill(update):
    """As a machine that dies. Pulumi starts its plugins in process groups of their own."""
    table = subprocess.run(
        ["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True, check=True
    ).stdout
    parents, family = [tuple(map(int, line.split())) for line in table.splitlines()], [update.pid]
    for pid in family:
        family += [child for child, parent in parents if parent == pid]
    for pid in family:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    update.wait()


def finish_loading(project):
    for metadata in project.pods().values():
        project.kube.patch(POD, project.namespace, metadata["name"], {"spec": {"schedulingGates": None}})


def test_an_update_that_is_killed(project):
    with half_way(project) as update:
        kill(update)
    running = project.get(kinds.DEPLOYMENT, "llm-kserve")["metadata"]["uid"]
    finish_loading(project)
    project.pulumi("cancel", "--yes")
    pending = [
        operation["resource"]
        for operation in json.loads(project.stack.run("stack", "export").stdout)["deployment"][
            "pending_operations"
        ]
    ]
    assert any(operation["urn"].endswith("/llm-kserve") for operation in pending)
    arguments = []
    for operation in pending:
        metadata = operation["inputs"]["metadata"]
        for word in (operation["urn"], "/".join(filter(None, (metadata.get("namespace"), metadata["name"])))):
            arguments += ["--import-pending-creates", word]
    project.pulumi("refresh", "--yes", "--skip-preview", *arguments)
    project.up(refresh=True)
    assert project.get(kinds.DEPLOYMENT, "llm-kserve")["metadata"]["uid"] == running
    assert_whole(project)


def test_an_api_server_that_goes_down(project, sandbox):
    with half_way(project) as update:
        sandbox.stop("kube-apiserver")
        try:
            # The provider keeps waiting, so the user interrupts it.
            update.send_signal(signal.SIGINT)
            assert update.wait(120) != 0
            before = project.pulumi("stack", "--show-urns").count("URN:")
            project.up(refresh=True, fails=True)
            assert project.pulumi("stack", "--show-urns").count("URN:") == before
        finally:
            sandbox.start()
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

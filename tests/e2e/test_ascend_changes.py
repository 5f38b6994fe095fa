"""Changes to a set. The operator is the sandbox's stand-in, and no pod runs."""

import os
import signal
import subprocess
from contextlib import contextmanager, suppress

import psutil
import pytest

from pulumi_inference.facts import kinds
from tests.e2e.project import changes, cordoned
from tests.e2e.sets import BAD_IMAGE, Witness, addresses, assert_only, config, promised, ready_pods
from tools.watching import wait_for

# With 16 NPUs for each of four instances, the sandbox has none to spare.
WAYS = {"BlueGreen": {"npus": 8}, "OneAtATime": {"npus": 16}}
both_ways = pytest.mark.parametrize("way", WAYS)


@contextmanager
def as_promised(project, document):
    """Compares all that happens in its block with the report on this change."""
    impact = project.impact(document)
    assert impact.outages == []
    with Witness(project) as witness:
        yield impact
    assert witness.least["coordinator"] >= 1
    assert all(witness.least[role] >= least for role, least in promised(impact).items()), witness.least


def kill_update_when(project, what, has_happened):
    """Kills Pulumi with its provider and the program, as a power cut would. Then does as the manual says."""
    command = project.stack.command("up", "--yes", "--skip-preview")
    options = {"cwd": project.folder, "env": project.stack.environment, "stdout": subprocess.DEVNULL}
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            wait_for(what, has_happened)
        finally:
            family = psutil.Process(process.pid).children(recursive=True)
            for pid in (process.pid, *(child.pid for child in family)):
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
    project.pulumi("cancel", "--yes")


@both_ways
def test_a_new_image_a_bad_one_and_the_revert(project, way):
    def version(image, **changes):
        return config(project, image, rolloutStrategy=way, **WAYS[way], **changes)

    project.up(version("motor:3.1.0"))
    stable, endpoint = addresses(project), project.outputs("motor")["endpoint"]
    assert changes(project.preview()) == {}

    with as_promised(project, version("motor:3.2.0")) as impact:
        project.up()
    decode = next(role for role in impact.services[0].roles if role.unit.role == "decode")
    assert decode.causes == ["vllm.image motor:3.1.0 -> motor:3.2.0"]
    assert (decode.least, decode.accelerators) == {
        "BlueGreen": (2, (16, 32, 16)),
        "OneAtATime": (1, (32, 32, 32)),
    }[way]
    assert_only(project, "motor:3.2.0")

    with as_promised(project, version("motor:3.2.0", engine_image=BAD_IMAGE)):
        said = project.up(fails=True)
        assert "ErrImagePull" in said.partition("the error is permanent")[2]
        status, said = project.ask_cluster("status")
        assert (status, "other decode" in said) == (1, True), said
    # No refresh: the instances that the old set has given up must come back all the same.
    with as_promised(project, version("motor:3.2.0")):
        project.up()
    assert_only(project, "motor:3.2.0")
    assert len(ready_pods(project)) == 6
    assert (addresses(project), project.outputs("motor")["endpoint"]) == (stable, endpoint)
    assert changes(project.preview()) == {}
    assert project.ask_cluster("status")[0] == 0


@both_ways
def test_a_killed_update_can_be_finished_or_reverted(project, kube, way):
    def version(image):
        return config(project, image, rolloutStrategy=way, **WAYS[way])

    def has_ready(image, role):
        pods = (one for one in ready_pods(project) if role in one["metadata"]["name"])
        return any(one["spec"]["containers"][0]["image"] == image for one in pods)

    project.up(version("motor:3.1.0"))
    with as_promised(project, version("motor:3.2.0")):
        kill_update_when(project, "a new instance", lambda: has_ready("motor:3.2.0", "decode"))
        project.up(refresh=True)
    assert_only(project, "motor:3.2.0")

    with as_promised(project, version("motor:3.3.0")):
        with cordoned(kube, *(f"npu-{index}" for index in range(4))):
            kill_update_when(project, "the new coordinator", lambda: has_ready("motor:3.3.0", "coordinator"))
        project.up(version("motor:3.2.0"), refresh=True)
    assert_only(project, "motor:3.2.0")
    assert changes(project.preview()) == {}


def test_a_full_cluster_refuses_what_it_cannot_carry_and_can_still_delete_first(project):
    project.up(config(project, npus=16))
    project.set(config(project, "motor:3.2.0", npus=16))
    assert "needs room for a second set" in project.ask_cluster("doctor")[1]
    with project.updating() as update:
        update.wait_until_it_says("set rolloutStrategy: OneAtATime")

    before = project.names(kinds.INFER_SERVICE_SET)
    project.set(config(project, "motor:3.2.0", npus=8, rolloutStrategy="OneAtATime"))
    for said in (project.pulumi("preview", fails=True), project.up(fails=True)):
        assert "d_pod_npu_num changes, so a new instance does not fit" in said
    assert project.names(kinds.INFER_SERVICE_SET) == before

    # The set that could not start is still there, and holds the name that this one needs.
    impact = project.impact(config(project, "motor:3.2.0", npus=16, rolloutStrategy="Recreate"))
    assert [outage for _, outage in impact.outages] == ["the whole set is deleted, then made anew"]
    project.up(refresh=True)
    assert_only(project, "motor:3.2.0")

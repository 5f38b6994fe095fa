"""`adopt` is killed again and again, and the same command finishes the job."""

import subprocess

from pulumi_inference.facts import kinds
from tests.e2e.adoption import assert_kserve_is_gone, endpoints, model_pods, run_under_kserve
from tests.e2e.project import kill_with_pulumi
from tests.support import ROUTER, group, pod, service

# A group decodes and a Deployment prefills, so that every kind of step is among them.
DOCUMENT = service(
    replicas=2, router=ROUTER, prefill={"replicas": 2, "template": pod(1)}, **group(1, data=2, dataLocal=1)
)
STEPS = 10


def kill_when_it_says(project, text):
    """Kills the command and the Pulumi that it may have started, as a power cut would."""
    command = project.cluster_command("adopt", f"{project.namespace}/llm", "--yes")
    options = {"cwd": project.folder, "env": project.stack.environment, "start_new_session": True}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    ) as process:
        said = []
        for line in process.stdout:
            said.append(line)
            if text in line:
                kill_with_pulumi(process.pid)
                return
    raise AssertionError(f"it never said {text!r}:\n{''.join(said)}")


def test_killed_after_each_step_and_within_pulumis_it_still_finishes(project):
    run_under_kserve(project, DOCUMENT)
    project.set(DOCUMENT)
    pods = model_pods(project)
    moments = [f"Step {number} of {STEPS}:" for number in range(2, STEPS + 1)]
    moments.insert(moments.index(f"Step 9 of {STEPS}:"), "kubernetes:core/v1:Service ")
    for moment in moments:
        kill_when_it_says(project, moment)
        assert model_pods(project) == pods, moment
        assert endpoints(project) >= 2, moment
    assert "its adoption was interrupted" in project.pulumi("preview", fails=True)

    project.adopt()
    project.up(refresh=True)
    project.assert_settled()
    assert_kserve_is_gone(project)
    assert model_pods(project) == pods
    assert (
        project.get(kinds.LWS, "llm-kserve-mn")["spec"]["rolloutStrategy"]["rollingUpdateConfiguration"][
            "partition"
        ]
        == 0
    )


def test_a_metadata_file_that_a_kill_has_left_empty_is_named(project, sandbox):
    document = service(template=pod(1))
    run_under_kserve(project, document)
    project.set(document)
    (state,) = (sandbox.folder / "state").rglob(f"{project.namespace}.json")
    metadata = state.with_suffix(".json.attrs")
    assert not metadata.exists(), "the sandbox's own backend must write none"

    metadata.touch()
    status, output = project.ask_cluster("adopt", f"{project.namespace}/llm", "--yes")
    assert status == 1
    assert "an empty .json.attrs file" in output
    metadata.unlink()
    project.adopt()

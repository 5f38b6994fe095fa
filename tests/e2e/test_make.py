"""The README's commands, on a sandbox of their own."""

import json
import os
import subprocess
from contextlib import contextmanager
from functools import partial

import psutil

from pulumi_inference.facts import kinds
from pulumi_inference.impact.planned_changes import planned_changes
from tests.documentation import blocks
from tests.e2e.project import cordoned, kill_with_pulumi
from tests.support import ROOT
from tools import toolchain
from tools.installs import cache_folder, conda
from tools.sandbox import PROGRAMS, Sandbox


def users_environment(sandbox, home):
    home.mkdir()
    environment = {
        name: value
        for name, value in os.environ.items()
        if name not in ("STACK", "CI", "KUBECONFIG") and not name.startswith(("PULUMI_", "MAKE"))
    }
    return environment | {
        "SANDBOX_FOLDER": str(sandbox.folder),
        "HOME": str(home),
        "XDG_CACHE_HOME": str(cache_folder().parent),
    }


def run_make(environment, *arguments, fails=False):
    done = subprocess.run(["make", *arguments], cwd=ROOT, env=environment, capture_output=True, text=True)
    assert bool(done.returncode) == fails, done.stdout + done.stderr
    return done.stdout


def test_up_twice_preview_drift_and_down(tmp_path):
    sandbox, home = Sandbox(tmp_path / "sandbox"), tmp_path / "home"
    make = partial(run_make, users_environment(sandbox, home))
    stack_files = {file: file.read_bytes() for file in (ROOT / "stacks").glob("*.yaml")}
    try:
        assert "ok: you have the rights" in make("doctor")
        output = make("up")
        assert output.splitlines()[-2].lstrip().startswith("curl ")
        assert "Deployment/chat-kserve: 2 of 2 ready" in make("status")
        assert f"export KUBECONFIG={sandbox.kubeconfig}" in output
        assert "no container runs" in output
        workloads = [
            workload
            for workload in sandbox.kube.items(kinds.DEPLOYMENT) + sandbox.kube.items(kinds.LWS)
            # The others are the operator's, for the InferServiceSet.
            if "ownerReferences" not in workload["metadata"]
        ]
        assert (
            [workload["status"]["readyReplicas"] for workload in workloads]
            == [workload["spec"]["replicas"] for workload in workloads]
            == [2, 1, 1, 1, 1]
        )
        assert len(sandbox.kube.items(kinds.INFER_SERVICE_SET)) == 1
        assert make("up").partition("Resources:")[2].split()[1:3] == ["unchanged", "Duration:"]
        assert "No changes." in make("preview", "EXPECT_NO_CHANGES=1")

        # The report that the README shows.
        edited = tmp_path / "stacks"
        subprocess.run(["cp", "-r", ROOT / "stacks", edited], check=True)
        chat = edited / "services" / "chat.yaml"
        chat.write_text(chat.read_text().replace("tensor: 2", "tensor: 4").replace("gpu: 2", "gpu: 4"))
        config = sandbox.folder / "inference.local.yaml"
        content = json.loads(config.read_text())
        content["config"]["inference:services"][0] = {"file": str(chat)}
        (tmp_path / "edited.yaml").write_text(json.dumps(content))
        command = [
            toolchain.pulumi(),
            "preview",
            "--json",
            "--show-sames",
            "--refresh",
            "-s",
            "local",
            "--config-file",
            tmp_path / "edited.yaml",
        ]
        preview = subprocess.run(
            command, cwd=ROOT, env=sandbox.pulumi_environment(), capture_output=True, check=True
        ).stdout
        report = subprocess.run(
            [ROOT / ".venv/bin/pulumi-inference", "impact", "-"],
            input=preview,
            capture_output=True,
            check=True,
        ).stdout
        assert report.decode().startswith(blocks(ROOT / "README.md", "markdown")[0])

        sandbox.kube.delete(kinds.HTTP_ROUTE, "inference", "chat-kserve-route")
        assert "`HTTPRoute` created" in make("preview", "EXPECT_NO_CHANGES=1", fails=True)
        assert "## Impact on `prod`" in make("preview", "STACK=prod")
        processes = [sandbox.pid(program) for program in PROGRAMS]
        assert all(processes)
        make("down")
        assert (
            str(sandbox.folder)
            not in subprocess.run(
                ["ps", "-A", "-ww", "-o", "command="], capture_output=True, text=True
            ).stdout
        )
        assert not sandbox.folder.exists()
    finally:
        sandbox.remove()
    assert [path.name for path in home.iterdir()] == []
    assert {file: file.read_bytes() for file in stack_files} == stack_files


@contextmanager
def waiting_update(environment):
    """Starts `make up` where no pod can be scheduled. The block kills it, and all its processes must end."""
    command = ["make", "up"]
    options = {"cwd": ROOT, "env": environment, "start_new_session": True, "text": True}
    with psutil.Popen(command, stdout=subprocess.PIPE, **options) as update:
        try:
            assert any("unschedulable" in line for line in update.stdout)
            started = update.children(recursive=True)
            yield update
        finally:
            update.kill()
        assert len(started) > 3
        assert psutil.wait_procs(started, timeout=30)[1] == []


def test_a_killed_up_leaves_no_process_and_one_command_unlocks_the_sandbox(tmp_path):
    sandbox = Sandbox(tmp_path / "sandbox")
    environment = users_environment(sandbox, tmp_path / "home")
    make = partial(run_make, environment)
    try:
        make("doctor")
        with cordoned(sandbox.kube):
            with waiting_update(environment):
                assert "were unschedulable" in make("status", fails=True)
            # Only make was killed, so Pulumi has unlocked the stack. Now Pulumi is killed too.
            with waiting_update(environment) as update:
                kill_with_pulumi(update.pid)
        make("up", fails=True)
        make("unlock")
        make("up")
    finally:
        sandbox.remove()


def test_actionlint_passes():
    workflows = sorted((ROOT / ".github" / "workflows").glob("*.yaml"))
    done = subprocess.run(
        [conda(toolchain.TEST_TOOLS) / "actionlint", *workflows], capture_output=True, text=True
    )
    assert len(workflows) == 4, done.stdout
    assert done.returncode == 0, done.stdout


def test_several_stacks_run_side_by_side_with_one_report(tmp_path):
    sandbox = Sandbox(tmp_path / "sandbox")
    make = partial(run_make, users_environment(sandbox, tmp_path / "home"), "STACK=dev npu", "SANDBOX=1")
    try:
        report = make("preview")
        assert [line for line in report.splitlines() if line.startswith("## ")] == [
            "## Impact on `dev`",
            "## Impact on `npu`",
        ]
        changes = planned_changes(json.loads((ROOT / "preview.dev.json").read_text()))
        assert any("Deployment::" in line and " create " in line for line in changes)
        summary = make("up")
        assert "dev: updated" in summary
        assert "npu: updated" in summary
        make("preview", "EXPECT_NO_CHANGES=1")
        assert planned_changes(json.loads((ROOT / "preview.dev.json").read_text())) == []
    finally:
        sandbox.remove()
        for file in ROOT.glob("preview.*.json"):
            file.unlink()

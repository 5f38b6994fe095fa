"""Applies each edit of docs/runbook.md and runs each of its commands, in a project like this repository."""

import json
import os
import re
import shutil
import subprocess

import pytest

from pulumi_inference.cluster.kinds import POD
from pulumi_inference.facts import kinds
from tests.e2e.project import COMMAND
from tests.support import ROOT
from tools import toolchain
from tools.installs import conda
from tools.sandbox import CONTEXT
from tools.watching import wait_for

PAGE = (ROOT / "docs" / "runbook.md").read_text()


@pytest.fixture
def shell(sandbox, tmp_path):
    for name in ("Pulumi.yaml", "__main__.py"):
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "stacks" / "services", tmp_path / "stacks" / "services")
    (tmp_path / ".venv").symlink_to(COMMAND.parent.parent)
    kubeconfig = json.loads(sandbox.kubeconfig.read_text())
    assert kubeconfig["contexts"][0]["name"] == CONTEXT
    kubeconfig["current-context"] = kubeconfig["contexts"][0]["name"] = "prod"
    (tmp_path / "kubeconfig").write_text(json.dumps(kubeconfig))
    environment = sandbox.pulumi_environment()
    folders = (COMMAND.parent, environment["PATH"], conda(toolchain.CONTROL_PLANE))
    environment |= {
        "PATH": os.pathsep.join(map(str, folders)),
        "KUBECONFIG": str(tmp_path / "kubeconfig"),
        "PULUMI_SKIP_CONFIRMATIONS": "true",
        "GIT_CONFIG_GLOBAL": os.devnull,
    }

    def run(script, fails=False):
        command = ["bash", "-euo", "pipefail", "-c", script]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert bool(done.returncode) == fails, f"{script}\n{done.stdout[-4000:]}{done.stderr}"
        return done.stdout + done.stderr

    run("git init && git config user.name test && git config user.email test@example.invalid")
    yield run
    for deployment in sandbox.kube.items(kinds.DEPLOYMENT, "inference"):
        sandbox.kube.delete(kinds.DEPLOYMENT, "inference", deployment["metadata"]["name"])
    # The next test may count the free accelerators.
    wait_for("the pods to go", lambda: not sandbox.kube.items(POD, "inference"))


def apply(diff, file):
    old, new = (
        "".join(line[1:] for line in diff.splitlines(keepends=True) if line[0] in (" ", sign))
        for sign in "-+"
    )
    text = file.read_text()
    assert text.count(old) == 1, f"{diff}\n{text}"
    file.write_text(text.replace(old, new))


def test_every_step_works_and_the_url_never_changes(shell, kube, tmp_path):
    file, urls, running = tmp_path / "stacks" / "Pulumi.prod.yaml", set(), {}
    for section in PAGE.split("\n## "):
        for language, block in re.findall(r"^```(\w+)\n(.*?)^```$", section, re.S | re.M):
            if language == "yaml":
                file.write_text(block)
            elif language == "diff":
                apply(block, file)
            else:
                shell(block)
        services = json.loads(shell("pulumi stack output services --json --stack prod"))
        urls |= {service["url"] for service in services.values()}
        running[section.partition("\n")[0]] = {
            name: "16384" in str(one["spec"])
            for one in kube.items(kinds.DEPLOYMENT, "inference")
            if (name := one["metadata"]["name"]).endswith("-kserve")
        }
    assert running == {
        "# Runbook": {"chat-kserve": False},
        "Roll out a change": {"chat-kserve": True},
        "Roll back": {"chat-kserve": False},
        "Try a canary, and promote it": {"chat-kserve": False, "chat-fp8-kserve": False},
        "Remove a service": {"chat-fp8-kserve": False},
        "Drain a node": {"chat-fp8-kserve": False},
        "Rename a service": {"assistant-kserve": False},
    }
    (url,) = urls
    assert url.endswith("/publishers/inference/models/Qwen/Qwen3-32B")

    # The last service is still protected, and a refused removal takes nothing of it away.
    budgets = kube.items(kinds.DISRUPTION_BUDGET, "inference")
    file.write_text(file.read_text().replace("name: assistant", "name: typo"))
    assert "protect" in shell("pulumi up --stack prod", fails=True)
    assert "protect" in shell("pulumi destroy --stack prod", fails=True)
    assert len(kube.items(kinds.DISRUPTION_BUDGET, "inference")) == len(budgets) == 1

"""A service moves between stacks with the manual's command, which needs a CLI newer than 3.125."""

import json
import subprocess

from pulumi_inference.facts import kinds
from tests.documentation import blocks
from tests.support import ROOT, ROUTER, TWO_PODS, pod, service
from tools.sandbox_stack import SandboxStack


def test_a_moved_service_keeps_its_objects_and_its_pods(project, sandbox):
    chat, stays = (
        service("chat", router=ROUTER, template=pod(1), labels={"old": "label"}),
        service("stays", **TWO_PODS),
    )
    other = SandboxStack(sandbox, project.folder, f"{project.namespace}-b")
    project.up(chat, stays)
    pods, children = project.pods().keys(), project.children()

    def update_other(*services):
        config = json.loads(project.stack.config_file.read_text())["config"]
        other.configure(config | {"inference:services": services})
        (project.folder / "stacks" / f"Pulumi.{other.name}.yaml").write_text(other.config_file.read_text())
        done = other.run("up", "--yes", "--skip-preview", "--refresh")
        assert done.returncode == 0, done.stdout + done.stderr

    update_other()
    (move,) = (block for block in blocks(ROOT / "docs" / "fleet.md", "sh") if "state move" in block)
    for name, value in {
        "team-a": project.namespace,
        "team-b": other.name,
        "llm/": f"{project.namespace}/",
    }.items():
        move = move.replace(name, value)
    subprocess.run(
        ["sh", "-c", f"{move.strip()} --yes"], cwd=project.folder, env=other.environment, check=True
    )
    update_other(chat)
    project.up(stays, refresh=True)
    assert (project.pods().keys(), project.children()) == (pods, children)

    # The new stack owns the fields too, so it can remove one, and then the service.
    del chat["spec"]["labels"]
    update_other(chat)
    assert "old" not in project.get(kinds.DEPLOYMENT, "chat-kserve")["metadata"]["labels"]
    update_other()
    assert [name for name in project.children() if "chat" in name] == []

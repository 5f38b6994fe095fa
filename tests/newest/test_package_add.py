"""`pulumi package add`, and the SDK that the plugin's schema gives."""

import base64
import json
import shutil
import subprocess
from importlib.metadata import version

from pulumi_inference.facts import kinds
from pulumi_inference.resources.plugin_schema import schema
from tests.documentation import blocks
from tests.e2e.node_project import NodeProject
from tests.support import ROOT
from tools import newest_cli, toolchain


def test_the_manuals_yaml_program_deploys_after_package_add(project, tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for name in ("components", "plugin"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    (program,) = blocks(ROOT / "docs" / "languages.md", "yml")
    (project.folder / "Pulumi.yaml").write_text(
        program.replace("namespace: llm", f"namespace: {project.namespace}")
    )
    # Pulumi would download the provider that the plugin needs.
    provider = (
        project.stack.sandbox.folder
        / "pulumi"
        / "plugins"
        / f"resource-kubernetes-v{version('pulumi-kubernetes')}"
    )
    provider.mkdir(parents=True, exist_ok=True)
    shutil.copy(toolchain.sandbox_provider().folder / "pulumi-resource-kubernetes", provider)
    add = [*project.stack.command("package")[:2], "add", source / "plugin"]
    done = subprocess.run(
        add, cwd=project.folder, env=project.stack.environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    project.up()
    assert project.get(kinds.DEPLOYMENT, "qwen-kserve")["status"]["readyReplicas"] == 2
    assert json.loads(project.pulumi("stack", "output", "--json"))["url"].endswith("/models/qwen")


def test_a_typescript_program_deploys_through_the_generated_sdk(project, sandbox):
    generator = newest_cli.cli_folder() / "generate-node-sdk"
    files = json.loads(subprocess.check_output(generator, input=json.dumps(schema("0.1.0")), text=True))
    NodeProject(project, sandbox, {name: base64.b64decode(text) for name, text in files.items()}).up()
    assert project.get(kinds.DEPLOYMENT, "chat-kserve")["status"]["readyReplicas"] == 2

"""We read a stack's config as Pulumi's CLI does."""

import json
import subprocess

import pytest
import yaml

from pulumi_inference import cli
from pulumi_inference.cli.stack import read_stack
from pulumi_inference.loading.stack_file import KEYS
from tests.support import pod, service
from tools import toolchain
from tools.sandbox import CONTEXT

SCALARS = "[yes, No, on, OFF, y, True, false, ~, 010, 0o10, 0x1f, 1_000, 1.50, 1e3, +1, 12:30, 1.2.3, '1']"


def as_pulumi_reads_it(project):
    command = [toolchain.pulumi(), "config", "--json", "--stack", project.namespace]
    listed = json.loads(subprocess.check_output(command, env=project.stack.environment))
    return {key: one.get("objectValue", one["value"]) for key, one in listed.items() if key in KEYS}


def as_we_read_it(project):
    config = read_stack(project.namespace)
    assert config.problems == []
    return {key: stated.value for key, stated in config.values.items()}


@pytest.mark.parametrize("key", ["inference:settings", "settings", "inference:config:settings"])
def test_scalars_and_keys(project, monkeypatch, key):
    monkeypatch.chdir(project.folder)
    (project.folder / "stacks" / f"Pulumi.{project.namespace}.yaml").write_text(
        f"config:\n  {key}: {SCALARS}\n"
    )
    assert as_we_read_it(project) == as_pulumi_reads_it(project) != {}


def test_the_commands_the_program_and_pulumi_agree_on_the_project_files_config(project, monkeypatch, capsys):
    monkeypatch.chdir(project.folder)
    project_file, folder = project.folder / "Pulumi.yaml", project.folder / "envs"
    base = json.loads(project_file.read_text()) | {"stackConfigDir": "envs"}
    folder.mkdir()
    (folder / "chat.yaml").write_text(json.dumps(service("chat", replicas=3, template=pod(1))))
    images = {"images": {"vllm": "vllm/vllm-openai:v0.26.0"}}
    services = [{"file": "chat.yaml", "patch": {"spec": {"replicas": None}}}]
    cases = [
        ({"namespace": {"type": "string", "default": "a"}, "settings": {"default": images}}, {}),
        ({"inference:namespace": 7, "settings": {"value": images}}, {"settings": {"wait": False}}),
        ({"kubernetes:context": {"value": "a"}, "namespace": "a"}, {"inference:config:namespace": "b"}),
        (
            {"settings.wait": True, "settings.protect": "true", 'settings.commonLabels["a.b/c"]': "007"},
            {"inference:settings": {"wait": False}, "kubernetes:context": "b"},
        ),
        (
            {
                "kubernetes:context": CONTEXT,
                "inference:namespace": project.namespace,
                "inference:services": services,
                "inference:settings": {"value": images | {"createNamespace": True}},
                "inference:settings.commonLabels.team": "ml",
            },
            {},
        ),
    ]
    for shared, own in cases:
        project_file.write_text(yaml.safe_dump(base | {"config": shared}))
        (folder / f"Pulumi.{project.namespace}.yaml").write_text(yaml.safe_dump({"config": own}))
        if "inference:services" not in shared:
            assert as_we_read_it(project) == as_pulumi_reads_it(project)

    def essentials(manifests):
        (deployment,) = [one for one in manifests if one.get("kind") == "Deployment"]
        return deployment["metadata"]["namespace"], deployment["metadata"]["labels"], deployment["spec"]

    assert cli.run(["render", "--stack", project.namespace]) == 0
    rendered = essentials(yaml.safe_load_all(capsys.readouterr().out))
    assert (rendered[0], rendered[1]["team"], rendered[2]["replicas"]) == (project.namespace, "ml", 1)
    steps = project.preview()["steps"]
    assert essentials(step["newState"].get("inputs", {}) for step in steps) == rendered

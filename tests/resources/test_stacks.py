"""The shipped stacks, through the real program."""

import json
import os
from functools import cache

import pulumi
import pytest
import yaml

from pulumi_inference import cli, deploy_stack, testing
from pulumi_inference.render.stream import yaml_stream
from tests.support import ROOT, pod, service, variables

STACKS = sorted(file.name.split(".")[1] for file in (ROOT / "stacks").glob("Pulumi.*.yaml"))


@cache
def run_stack(name):
    config = yaml.safe_load((ROOT / "stacks" / f"Pulumi.{name}.yaml").read_text())["config"]
    return testing.run(ROOT / "__main__.py", config=config, stack=name)


def without_pulumis_annotations(manifest):
    metadata = dict(manifest["metadata"])
    kept = {
        key: value
        for key, value in metadata.pop("annotations", {}).items()
        if not key.startswith("pulumi.com/")
    }
    return json.dumps(
        manifest | {"metadata": metadata | ({"annotations": kept} if kept else {})}, sort_keys=True
    )


@pytest.mark.parametrize("stack", STACKS)
def test_a_stack_is_clean_and_render_prints_what_it_registers(stack, capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    result = run_stack(stack)
    assert result.warnings == []
    assert cli.run(["render", "--stack", stack]) == 0
    printed = yaml.load_all(capsys.readouterr().out, yaml.CSafeLoader)
    assert sorted(map(without_pulumis_annotations, printed)) == sorted(
        map(without_pulumis_annotations, result.manifests)
    )


@pytest.mark.parametrize("stack", STACKS)
def test_no_urn_and_no_manifest_changes_by_accident(stack):
    """A change here replaces a resource or restarts a pod for every user.

    To mean it: UPDATE_SNAPSHOTS=1 pytest.
    """
    file = ROOT / "tests" / "snapshots" / f"{stack}.yaml"
    current = yaml_stream(
        {
            "urn": resource.urn,
            "ignoreChanges": resource.ignore_changes,
            "replaceOnChanges": resource.replace_on_changes,
            "deleteBeforeReplace": resource.delete_before_replace,
            "dependsOn": resource.depends_on,
            "timeouts": resource.timeouts,
            "inputs": resource.manifest,
        }
        for resource in run_stack(stack).resources
    )
    if os.environ.get("UPDATE_SNAPSHOTS"):
        file.write_text(current)
    assert current.splitlines() == file.read_text().splitlines()


def run_file(folder, written, actual=None):
    (folder / "Pulumi.test.yaml").write_text(yaml.safe_dump({"config": written}))
    return testing.run(lambda: deploy_stack(folder), config=actual or written)


def test_a_stack_must_name_its_cluster_and_its_services(tmp_path):
    with pytest.raises(pulumi.RunError, match=r'kubernetes:context"\]: is required'):
        run_file(tmp_path, {"inference:services": []})
    with pytest.raises(pulumi.RunError, match="did you mean 'services'"):
        run_file(tmp_path, {"kubernetes:context": "a", "inference:service": []})


def test_the_stack_file_supplies_the_nulls_and_secrets_that_pulumi_loses(tmp_path):
    def config(value, **patch):
        document = service(replicas=3, template=pod(env={"TOKEN": value}))
        return {
            "kubernetes:context": "a",
            "inference:services": [{"document": document, "patch": {"spec": patch}}],
        }

    result = run_file(tmp_path, config({"secure": "v1:abc"}, replicas=None), config("hunter2"))
    spec = result.one("Deployment").manifest["spec"]
    assert spec["replicas"] == 1
    assert variables(spec["template"]["spec"]["containers"][0])["TOKEN"] == testing.Secret("hunter2")
    assert result.outputs["services"]["default/llm"]["roles"] == {"llm-kserve": "both"}

"""The stacks that each release shipped still open, and keep their resources in Pulumi's state."""

import pytest
import yaml

from pulumi_inference import deploy_stack, testing
from tests import releases
from tests.support import merge

STACKS = ("dev", "local", "npu", "prod", "staging")


def with_upgrade_steps(config):
    """The lines of the changelog, for a stack of format 1."""
    config["inference:settings"]["wva"] = {"discovery": "crd"}
    for item in config["inference:services"]:
        if "ascend" in item.get("patch", {}).get("spec", {}):
            item["patch"]["spec"]["ascend"]["keepPods"] = True
        elif item["file"].endswith("user_config.json"):
            item["patch"] = merge(item.get("patch", {}), {"pulumi_inference": {"keepPods": True}})


@pytest.mark.parametrize("stack", STACKS)
@pytest.mark.parametrize("commit", [releases.FORMAT_1, releases.FORMAT_2], ids=["format 1", "format 2"])
def test_every_resource_keeps_its_urn_and_its_name(commit, stack, tmp_path, monkeypatch):
    releases.extract(commit, tmp_path, "Pulumi.yaml", "stacks", "tests/snapshots")
    monkeypatch.chdir(tmp_path)
    file = tmp_path / "stacks" / f"Pulumi.{stack}.yaml"
    config = yaml.safe_load(file.read_text())["config"]
    if commit == releases.FORMAT_1:
        with_upgrade_steps(config)
        file.write_text(yaml.safe_dump({"config": config}))
    result = testing.run(deploy_stack, config=config, stack=stack)
    current = {one.urn: one.manifest.get("metadata", {}).get("name") for one in result.resources}
    released = yaml.load_all(
        (tmp_path / "tests" / "snapshots" / f"{stack}.yaml").read_text(), yaml.CSafeLoader
    )
    # A workload's monitor has taken the place of its autoscaler's.
    names = {
        one["urn"]: one["inputs"].get("metadata", {}).get("name")
        for one in released
        if "Autoscaler$kubernetes:monitoring.coreos.com" not in one["urn"]
    }
    assert names
    assert {urn: current.get(urn, "gone") for urn in names} == names

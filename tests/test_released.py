"""The stack files of each release render for good as they did then.

`released/<format>/` holds a release's `stacks/` and `snapshots/`, and is never edited.
"""

import json

import pytest
import yaml

from pulumi_inference import deploy_stack, testing
from tests.support import ROOT

SNAPSHOTS = sorted((ROOT / "tests" / "released").glob("*/snapshots/*.yaml"))


def with_working_sidecar(resource):
    """The one correction: sidecar 0.9.0 refused every completion."""
    text = json.dumps(resource)
    return json.loads(text.replace("disagg-sidecar:v0.9.0", "disagg-sidecar:v0.10.0"))


def run_released(snapshot):
    stacks = snapshot.parent.parent / "stacks"
    config = yaml.safe_load((stacks / f"Pulumi.{snapshot.stem}.yaml").read_text())["config"]
    return testing.run(lambda: deploy_stack(stacks), config=config, stack=snapshot.stem)


@pytest.mark.parametrize("snapshot", SNAPSHOTS, ids=lambda file: f"{file.parts[-3]}-{file.stem}")
def test_a_released_stack_registers_what_it_did(snapshot):
    released = list(yaml.load_all(snapshot.read_text(), yaml.CSafeLoader))
    current = [
        {
            "urn": resource.urn,
            "ignoreChanges": resource.ignore_changes,
            "replaceOnChanges": resource.replace_on_changes,
            "inputs": resource.manifest,
        }
        for resource in run_released(snapshot).resources
    ]
    assert current == [with_working_sidecar(resource) for resource in released]


def test_every_stack_of_the_first_release_is_held():
    held = [file.stem for file in SNAPSHOTS if file.parts[-3] == "format-1"]
    assert held == ["dev", "local", "npu", "prod", "staging"]

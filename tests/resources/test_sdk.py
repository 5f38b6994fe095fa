"""Pulumi's private API, as far as `resources/sdk.py` uses it. A new SDK that moves any of it fails here."""

import asyncio
import subprocess
import sys

import pulumi
import pytest
from pulumi.runtime import mocks, settings
from pulumi_kubernetes.core.v1 import ContainerArgs

from pulumi_inference import testing
from pulumi_inference.resources import sdk


def test_a_component_knows_its_children():
    def program():
        parent = pulumi.ComponentResource("test:index:Parent", "parent")
        child = pulumi.ComponentResource(
            "test:index:Child", "child", None, pulumi.ResourceOptions(parent=parent)
        )
        pulumi.export("is_listed", sdk.children_of(parent) == [child])

    assert testing.run(program).outputs == {"is_listed": True}


def test_a_resource_can_stand_for_a_urn_without_being_registered():
    def program():
        pulumi.export("urn", sdk.resource_with_urn(pulumi.Output.from_input("urn:some")).urn)

    result = testing.run(program)
    assert result.outputs == {"urn": "urn:some"}
    assert result.resources == []


def test_typed_arguments_become_a_dict_with_kubernetes_keys():
    assert sdk.without_args_class(ContainerArgs(name="main", working_dir="/")) == {
        "name": "main",
        "workingDir": "/",
    }


def test_a_secret_is_recognised_and_the_next_program_starts_afresh():
    first = testing.run(lambda: pulumi.export("word", pulumi.Output.secret("swordfish")))
    assert first.outputs == {"word": testing.Secret("swordfish")}
    assert testing.run(lambda: None).outputs == {}


def test_dependents_wait_for_a_resource_that_is_held():
    events = []

    async def rollout():
        await asyncio.sleep(0.2)
        events.append("ready")

    def program():
        held = sdk.ResourceWithReadiness("test:index:Thing", "held")
        sdk.hold_dependents(held, rollout())
        options = pulumi.ResourceOptions(depends_on=[held])
        pulumi.CustomResource("test:index:Thing", "later", None, options).id.apply(events.append)

    testing.run(program)
    assert events == ["ready", "later"]


def test_mocks_are_recognised_whatever_their_classes_are_called(monkeypatch):
    monkeypatch.setattr(mocks, "MockEngine", type("Renamed", (mocks.MockEngine,), {}))
    monkeypatch.setattr(testing, "_Recorder", type("Renamed", (testing._Recorder,), {}))
    result = testing.run(lambda: pulumi.export("is_mocked", sdk.is_mocked()))
    assert (result.outputs, result.warnings) == ({"is_mocked": True}, [])


@pytest.mark.parametrize("monitor", [None, object()])
def test_what_is_not_recognised_counts_as_a_mock_and_gets_a_warning(monkeypatch, monitor):
    warnings = []
    monkeypatch.setattr(settings, "get_monitor", lambda: monitor)
    monkeypatch.setattr(pulumi.log, "warn", warnings.append)
    assert sdk.is_mocked()
    assert "does not wait for rollouts" in warnings[0]


def test_the_real_engine_is_recognised():
    """In a process of its own, since the SDK's settings are global. Nothing connects to the address."""
    program = (
        "import pulumi; from pulumi_inference.resources import sdk; "
        "pulumi.runtime.configure(pulumi.runtime.Settings('project', 'stack', monitor='127.0.0.1:0')); "
        "print(sdk.is_mocked())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"

"""Pulumi's private API, as far as `resources/sdk.py` uses it. A new SDK that moves any of it fails here."""

import pulumi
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

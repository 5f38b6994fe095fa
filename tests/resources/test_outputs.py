"""Outputs where a program that also makes the cluster has them."""

import pulumi
import pulumi_kubernetes as kubernetes
import pytest

from pulumi_inference import LLMInferenceService, deploy, deploy_stack, testing
from tests.support import ROOT, ROUTER, Objects, motor, pod, service

POOLS = [
    {"name": "small", "nodes": 9, "labels": {"group": "small"}, "allocatable": {"nvidia.com/gpu": 1}},
    {"name": "large", "nodes": 9, "labels": {"group": "large"}, "allocatable": {"nvidia.com/gpu": 8}},
]


def made(value):
    """As another resource's output: unknown in a preview."""
    resource = pulumi.CustomResource("cloud:index:Thing", str(value))
    return resource.id.apply(lambda _: value)


def on_new_cluster(given, group="large"):
    route = {"http": {"spec": {"hostnames": [given("llm.example.com")]}}}
    template = pod(2) | {
        "nodeSelector": {"group": given(group)},
        "tolerations": given([{"key": "gpu", "operator": "Exists"}]),
    }
    chat = LLMInferenceService(
        "chat",
        spec={
            "model": {"uri": "hf://org/model"},
            "parallelism": {"tensor": 2},
            "prefill": {
                "template": pod(2) | {"nodeSelector": given({"zone": "a"})},
                "parallelism": {"tensor": 2},
            },
            "labels": {"team": given("ml")},
            "router": ROUTER | {"route": route},
            "template": template,
        },
        settings={
            "commonLabels": given({"cost-centre": "7", "team": "all"}),
            "gateway": {"name": given("edge"), "url": given("https://10.0.0.1:8443/")},
            "images": {"mirror": given("registry.example.com/mirror/")},
            "cluster": {"nodePools": POOLS},
        },
    )
    pulumi.export("url", chat.url)


def plain(value):
    return value


def test_the_first_preview_lists_every_child_and_says_which_checks_wait(monkeypatch):
    said = []
    monkeypatch.setattr("pulumi_inference.resources.diagnostics._say_once", said.append)
    preview = testing.run(lambda: on_new_cluster(made), preview=True)
    assert [one.urn for one in preview.objects] == [
        one.urn for one in testing.run(lambda: on_new_cluster(plain)).objects
    ]
    engine = preview.one("Deployment", "chat-kserve").manifest["spec"]["template"]["spec"]
    assert (engine["nodeSelector"], engine["containers"][0]["image"]) == (
        {"group": testing.UNKNOWN},
        testing.UNKNOWN,
    )
    assert (
        "not checked for chat: model-memory, node-fit. They need an Output that is unknown or secret" in said
    )
    assert preview.warnings == []


def test_the_update_makes_what_plain_values_would():
    update, expected = (testing.run(lambda given=given: on_new_cluster(given)) for given in (made, plain))
    assert update.manifests == expected.manifests
    assert update.outputs == expected.outputs
    assert update.outputs["url"].startswith("https://llm.example.com:8443/")
    assert update.warnings == []


def test_a_check_that_needed_the_value_stops_the_update():
    assert testing.run(lambda: on_new_cluster(made, "small"), preview=True).objects
    with pytest.raises(pulumi.RunError, match="nothing was changed: node-fit on chat"):
        testing.run(lambda: on_new_cluster(made, "small"))


def labelled(value, **settings):
    return testing.run(
        lambda: deploy("app", [service(labels={"team": value()}, template=pod(1))], settings=settings)
    )


def test_an_invalid_value_is_named():
    with pytest.raises(pulumi.RunError, match=r"(?s)invalid-output.*spec.labels.team"):
        labelled(lambda: made("not a label"))


def test_a_secret_is_never_quoted():
    assert labelled(lambda: pulumi.Output.secret("not a label")).warnings == []


@pytest.mark.parametrize(
    "document",
    [
        lambda: service(labels={"llm-d.ai/role": made("decode")}),
        lambda: service(annotations={"serving.kserve.io/stop": made("true")}),
        lambda: service(metadata={"annotations": made({"a": "b"})}),
    ],
)
def test_what_decides_the_children_is_still_refused(document):
    with pytest.raises(pulumi.RunError, match="its value decides what is created"):
        testing.run(lambda: deploy("app", [document()]))


def test_a_set_takes_its_node_group_as_an_output():
    def program():
        options = {"roles": {"decode": {"nodeSelector": {"group": made("npu")}}}}
        deploy("app", [motor(pulumi_inference=options)])

    decode = Objects(testing.run(program).manifests).roles()["decode"]
    assert decode["spec"]["template"]["spec"]["nodeSelector"]["group"] == "npu"
    assert testing.run(program, preview=True).one("InferServiceSet")


def test_a_stack_takes_options_and_with_a_provider_needs_no_context():
    def program():
        provider = kubernetes.Provider("new", kubeconfig=made("apiVersion: v1"))
        deploy_stack(ROOT / "stacks", opts=pulumi.ResourceOptions(provider=provider, protect=True))

    config = {
        "inference:services": [service()],
        "inference:namespace": "llm",
        "inference:settings": {"createNamespace": True},
    }
    objects = testing.run(program, config=config).objects
    assert {one.provider.rpartition("::")[2] for one in objects} == {"new"}
    assert all(one.protect for one in objects if one.manifest["kind"] != "Namespace")

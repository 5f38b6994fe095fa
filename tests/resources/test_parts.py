"""A program reaches each child through a typed attribute."""

import pulumi
import pytest

from pulumi_inference import KubernetesObject, LLMInferenceService, deploy, testing
from pulumi_inference.resources.parts import Parent
from tests.support import PROMETHEUS, ROUTER, TWO_PODS, direct, hpa, motor, service

DRA = {"serving.kserve.io/exp-dra-device-class": "gpu.nvidia.com"}
TOKENIZING = {"route": {}, "scheduler": {"config": {"inline": {"plugins": [{"type": "token-producer"}]}}}}
ON_ASCEND = {"hardwareType": "800I_A2", "image": "motor:1"}
SETTINGS = {
    # Stated, since a set is registered only after a look-up.
    "cluster": {"serviceAccounts": {"default": {}}},
    "tls": {"selfSigned": True},
    "prometheus": PROMETHEUS["prometheus"] | {"podMonitors": True},
}


def reachable(value):
    """The objects behind all public attributes of our components."""
    if isinstance(value, KubernetesObject):
        yield value
    elif isinstance(value, Parent):
        names = (name for name in dir(type(value)) if not hasattr(pulumi.ComponentResource, name))
        yield from reachable([getattr(value, name) for name in names if not name.startswith("_")])
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from reachable(item)


@pytest.mark.parametrize(
    "document",
    [
        service(annotations=DRA, router=ROUTER, scaling=hpa(), prefill={**TWO_PODS, "scaling": hpa()}),
        service(router=TOKENIZING, scaling=direct(queueDepth=5, idleReplicaCount=0)),
        service(router={"scheduler": {}, "route": {"group": "chat", "weight": 1}}),
        service(ascend=ON_ASCEND),
        motor(),
    ],
)
def test_every_child_has_an_attribute(document):
    def program():
        components = deploy("app", [document], namespace="demo", settings=SETTINGS)
        pulumi.export("urns", [child.urn for child in reachable(components)])

    result = testing.run(program)
    assert sorted(set(result.outputs["urns"])) == [child.urn for child in result.objects]


def test_the_attributes_lead_to_the_objects_that_they_name():
    def program():
        chat = LLMInferenceService(
            "chat", spec=service(router=ROUTER, scaling=hpa(), prefill=TWO_PODS)["spec"]
        )
        children = [
            chat.workloads["main"].deployment,
            chat.workloads["prefill"].leader_worker_set,
            chat.autoscalers["main"].horizontal_pod_autoscaler,
            chat.router.picker,
            chat.router.pool,
            *chat.router.routes,
            chat.workload_service,
        ]
        pulumi.export("names", [child.name for child in children])
        pulumi.export("replicas", chat.workloads["main"].deployment.output("spec")["replicas"])

    outputs = testing.run(program).outputs
    assert outputs["replicas"] == 1
    assert outputs["names"] == [
        "chat-kserve",
        "chat-kserve-mn-prefill",
        "chat-kserve-hpa",
        "chat-kserve-router-scheduler",
        "chat-inference-pool",
        "chat-kserve-route",
        "chat-kserve-workload-svc",
    ]


def test_an_autoscaler_has_the_monitor_of_its_workload():
    def program():
        chat = LLMInferenceService(
            "chat", spec=service(prefill={"scaling": hpa()})["spec"], settings=SETTINGS
        )
        pulumi.export("monitor", chat.autoscalers["prefill"].pod_monitor.name)

    assert testing.run(program).outputs["monitor"] == "chat-kserve-prefill-monitor"


def test_every_component_registers_its_outputs(monkeypatch):
    registered = {}
    monkeypatch.setattr(
        Parent,
        "register_outputs",
        lambda self, outputs: registered.update({type(self).__name__: list(outputs)}),
    )
    testing.run(lambda: LLMInferenceService("chat", spec=service(router=ROUTER, scaling=hpa())["spec"]))
    assert registered == {
        "LLMInferenceService": ["endpoint", "url", "urlPath", "modelNames", "childNames", "roles"],
        "Workload": [],
        "Autoscaler": [],
        "Router": [],
    }

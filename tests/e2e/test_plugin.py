"""The components in a TypeScript program."""

import json

from pulumi_inference import LLMInferenceService, testing
from pulumi_inference.facts import kinds
from tests.e2e.node_project import NodeProject
from tests.support import ROUTER, pod


def test_typescript_gets_the_children_checks_messages_and_outputs_of_python(project, sandbox):
    node = NodeProject(project, sandbox)
    assert "spec.replica: unknown key; did you mean 'replicas'?" in node.up(replica=3, fails=True)
    assert "[accelerators-too-few] chat" in node.up(parallelism={"tensor": 4}, fails=True)
    assert project.children() == set()

    node.up()
    deployment = project.get(kinds.DEPLOYMENT, "chat-kserve")
    assert deployment["status"]["readyReplicas"] == 2
    assert deployment["spec"]["template"]["metadata"]["labels"]["team"] == "ml"
    outputs = json.loads(project.pulumi("stack", "output", "--json"))
    assert outputs["url"] == f"http://gateway.invalid/publishers/{project.namespace}/models/chat"
    assert set(outputs["childNames"]) == project.children()

    spec = {"model": {"uri": "hf://o/m"}, "replicas": 2, "router": ROUTER, "template": pod(1)}
    settings = {"createNamespace": True}
    python = testing.run(lambda: LLMInferenceService("chat", spec=spec, namespace="x", settings=settings))
    state = json.loads(project.stack.run("stack", "export").stdout)
    made = {one["urn"].split("::", 2)[2] for one in state["deployment"]["resources"]}
    assert {one.urn.split("::", 2)[2] for one in python.objects} <= made

    missing = pod(2, image="missing.invalid/vllm:1")
    assert "gave up on Deployment chat-kserve" in node.up(template=missing, fails=True)

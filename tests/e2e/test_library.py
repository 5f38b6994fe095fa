"""The package as other programs use it."""

import json
import shutil
import subprocess
import sys

import pytest

from pulumi_inference.facts import kinds
from tests.documentation import blocks
from tests.e2e.project import Project, changes
from tests.packaging import build_wheel, copy_source
from tests.support import ROOT
from tools.sandbox import Sandbox


def run(*command, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_outside_the_checkout_deploys_the_manuals_program(sandbox, tmp_path, source):
    environment, folder = tmp_path / "venv", tmp_path / "project"
    if source == "wheel":
        package = build_wheel(tmp_path)
    else:
        copy = copy_source(tmp_path / "source")
        for command in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "All"],
        ):
            run("git", *command, cwd=copy)
        package = f"git+{copy.as_uri()}"
    run(sys.executable, "-m", "venv", environment)
    run(environment / "bin" / "pip", "install", "--no-compile", "-c", ROOT / "constraints.txt", package)
    if source == "git":
        shutil.rmtree(copy)
    folder.mkdir()
    assert "components" not in run(
        environment / "bin" / "python", "-c", "import pulumi_inference as p; print(p.__file__)", cwd=folder
    )
    assert list(environment.glob("lib/*/site-packages/pulumi_inference/py.typed"))
    # Else Pulumi takes the package's name for a plugin's, and tries to download that.
    (marker,) = environment.glob("lib/*/site-packages/pulumi_inference/pulumi-plugin.json")
    assert json.loads(marker.read_text()) == {"resource": False}
    assert (
        json.loads(run(environment / "bin" / "pulumi-inference", "schema"))["title"] == "LLMInferenceService"
    )

    project = Project(sandbox, folder, f"from-{source}", environment)
    sandbox.kube.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": project.namespace}})
    program = blocks(ROOT / "docs" / "library.md", "python")[0]
    assert len([line for line in program.splitlines() if line]) <= 10
    project.program(program.replace('namespace="llm"', f'namespace="{project.namespace}"'))
    project.up()
    assert project.get(kinds.DEPLOYMENT, "qwen-kserve")["status"]["readyReplicas"] == 1
    project.free_nodes()


TWO_CLUSTERS = """
import pulumi
import pulumi_kubernetes as kubernetes
from pulumi_inference import LLMInferenceService


def label(args):
    if "kind" not in args.props:
        return None
    # A newer engine hands a field over as one Output where anything within it is one.
    metadata = pulumi.Output.from_input(args.props["metadata"]).apply(
        lambda known: known | {{"labels": known.get("labels", {{}}) | {{"team": "ml"}}}}
    )
    return pulumi.ResourceTransformResult({{**args.props, "metadata": metadata}}, args.opts)


for name, kubeconfig in {kubeconfigs}.items():
    provider = kubernetes.Provider(name, kubeconfig=kubeconfig)
    on_cluster = pulumi.ResourceOptions(provider=provider)
    namespace = kubernetes.core.v1.Namespace(name, metadata={{"name": "{namespace}"}}, opts=on_cluster)
    token = kubernetes.core.v1.Secret(name, metadata={{"namespace": namespace.id}}, opts=on_cluster)
    annotations = {{"serving.kserve.io/storageSecretName": token.metadata.name}}
    router = {{"route": {{}}, "scheduler": {{}}}}
    LLMInferenceService(
        name,
        metadata={{"name": "llm", "annotations": annotations}},
        spec={{"model": {{"uri": "hf://o/m"}}, "router": router, "prefill": {{}}}},
        namespace=namespace.id,
        opts=pulumi.ResourceOptions(provider=provider, protect=True, transforms=[label]),
    )
"""


def test_outputs_options_and_two_clusters_with_the_real_engine(project, sandbox, tmp_path):
    second = Sandbox(tmp_path / "second")
    second.start()
    try:
        kubeconfigs = {"east": str(sandbox.kubeconfig), "west": str(second.kubeconfig)}
        project.program(TWO_CLUSTERS.format(kubeconfigs=kubeconfigs, namespace=project.namespace))
        foreseen = changes(project.preview(refresh=False))
        project.up()
        resources = json.loads(project.stack.run("stack", "export").stdout)["deployment"]["resources"]
        assert sum(foreseen.values()) == len([state for state in resources if not state.get("external")])
        children = [
            state
            for state in resources
            if "LLMInferenceService$" in state["urn"] and state.get("custom") and not state.get("external")
        ]
        assert len(children) == 2 * 14
        assert all(
            child["protect"] and child["outputs"]["metadata"]["labels"]["team"] == "ml" for child in children
        )
        for cluster in (sandbox, second):
            (secret,) = cluster.kube.items(kinds.SECRET, project.namespace)
            assert secret["metadata"]["name"] in str(
                cluster.kube.get(kinds.DEPLOYMENT, project.namespace, "llm-kserve")["spec"]
            )
        assert changes(project.preview()) == {}
        assert "protect" in project.pulumi("destroy", "--yes", fails=True)
    finally:
        second.remove()

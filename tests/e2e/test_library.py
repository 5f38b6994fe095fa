"""The package as other programs use it."""

import json
import shutil
import subprocess
import sys

import pytest
import yaml

from pulumi_inference.facts import kinds
from tests.documentation import blocks
from tests.e2e.project import STACK_PROGRAM, Project, changes
from tests.packaging import build_wheel, copy_source
from tests.support import ROOT, pod, service
from tools import toolchain
from tools.sandbox import CONTEXT, Sandbox


def run(*command, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(package, folder):
    run(sys.executable, "-m", "venv", environment := folder / "venv")
    run(environment / "bin" / "pip", "install", "--no-compile", "-c", ROOT / "constraints.txt", package)
    return environment


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    return install(build_wheel(folder), folder)


@pytest.fixture
def from_git(tmp_path):
    copy = copy_source(tmp_path / "source")
    for command in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "All"],
    ):
        run("git", *command, cwd=copy)
    environment = install(f"git+{copy.as_uri()}", tmp_path)
    shutil.rmtree(copy)
    return environment


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_outside_the_checkout_deploys_the_manuals_program(sandbox, tmp_path, request, source):
    environment, folder = request.getfixturevalue(f"from_{source}"), tmp_path / "project"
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


def workflow_step(workflow, name):
    jobs = yaml.safe_load((ROOT / ".github" / "workflows" / f"{workflow}.yaml").read_text())["jobs"]
    steps = (step for job in jobs.values() for step in job["steps"])
    return next(step["run"] for step in steps if step.get("name", "").startswith(name))


def test_a_project_with_only_the_wheel_runs_the_workflows_steps_on_two_stacks(sandbox, from_wheel, tmp_path):
    folder, runner, stacks, secret = tmp_path / "project", tmp_path / "runner", ("east", "west"), "swordfish"
    (folder / "stacks").mkdir(parents=True)
    runner.mkdir()
    (folder / ".venv").symlink_to(from_wheel)
    (folder / "__main__.py").write_text(STACK_PROGRAM)
    settings = {"createNamespace": True}
    project = {
        "name": "acme",
        "runtime": {"name": "python", "options": {"virtualenv": ".venv"}},
        "stackConfigDir": "stacks",
        "config": {"kubernetes:context": CONTEXT, "inference:settings": {"value": settings}},
    }
    (folder / "Pulumi.yaml").write_text(yaml.safe_dump(project))
    environment = sandbox.pulumi_environment() | {
        "STACKS": " ".join(stacks),
        "STACK": "east",
        "RUNNER_TEMP": str(runner),
        "GITHUB_STEP_SUMMARY": str(runner / "summary.md"),
        "KUBECONFIG": str(tmp_path / "kubeconfig"),
        "KUBECONFIG_CONTENT": sandbox.kubeconfig.read_text(),
    }

    def pulumi(*arguments):
        return run(toolchain.pulumi(), *arguments, cwd=folder, env=environment)

    def shell(script, status=0):
        command = ["bash", "-eo", "pipefail", "-c", script]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        assert secret not in done.stdout + done.stderr
        return done.stdout, done.stderr

    def deployments():
        return [len(sandbox.kube.items(kinds.DEPLOYMENT, f"wheel-{stack}")) for stack in stacks]

    document = folder / "stacks" / "llm.yaml"
    document.write_text(reviewed := yaml.safe_dump(service(template=pod(1))))
    for stack in stacks:
        items = [{"file": "llm.yaml", "patch": {"spec": {"template": pod(env={"TOKEN": "none"})}}}]
        config = {"inference:namespace": f"wheel-{stack}", "inference:services": items}
        (folder / "stacks" / f"Pulumi.{stack}.yaml").write_text(yaml.safe_dump({"config": config}))
        pulumi("stack", "init", stack)
    token = "inference:services[0].patch.spec.template.containers[0].env[0].value"
    pulumi("config", "set", "--stack=east", "--secret", "--path", token, secret)

    try:
        shell(workflow_step("preview", "Check"))
        report, _ = shell(workflow_step("preview", "Preview"))
        headings = [line for line in report.splitlines() if line.startswith("## ")]
        assert headings == ["## Impact on `east`", "## Impact on `west`"]
        assert report.count("**created**") == 2
        assert (runner / "report.md").read_text() == report

        document.write_text(yaml.safe_dump(service(replicas=2, template=pod(1))))
        assert "not reviewed: urn:pulumi:east::" in shell(workflow_step("deploy", "Update"), status=1)[1]
        assert deployments() == [0, 0]

        document.write_text(reviewed)
        both = '--stack east --stack west --yes --reviewed-plan "$RUNNER_TEMP/reviewed.txt"'
        output, log = shell(f".venv/bin/pulumi-inference up {both}")
        assert ("east: updated" in output, "west: updated" in output, "west | " in log) == (True, True, True)
        assert deployments() == [1, 1]
        shell(workflow_step("drift", "Fail where"))
        assert "## Impact on `east`\n\nNo changes.\n" in (runner / "summary.md").read_text()
        assert pulumi("stack", "--show-name").strip() == "west"
        assert [file.name for file in runner.iterdir() if secret in file.read_text()] == []
    finally:
        for stack in stacks:
            sandbox.kube.delete(kinds.DEPLOYMENT, f"wheel-{stack}", "")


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
        assert len(children) == 2 * 16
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

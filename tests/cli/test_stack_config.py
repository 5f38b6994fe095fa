"""The commands and the program see the config that Pulumi sees. tests/e2e compares with the real CLI."""

import json

import pulumi
import pytest
import yaml

from pulumi_inference import deploy_stack, testing
from pulumi_inference.cli.stack import read_stack
from tests.support import Objects, pod, service, variables

CHAT = service("chat", template=pod(1))
STACK = {"kubernetes:context": "a", "inference:services": [CHAT]}
IMAGE = "vllm/vllm-openai:v0.26.0"
SETTINGS = {"images": {"vllm": IMAGE}}


def write(folder, shared, own=STACK, name="acme", **stack_file):
    folder.write("Pulumi.yaml", {"name": name, "stackConfigDir": "stacks", "config": shared})
    folder.write("stacks/Pulumi.a.yaml", {"config": own, **stack_file})


def rendered(folder):
    status, output, errors = folder.run("render", "--stack", "a")
    assert status == 0, errors
    objects = Objects(yaml.safe_load_all(output))
    return objects.one("Deployment")["metadata"]["namespace"], objects.container("chat-kserve")["image"]


@pytest.mark.parametrize(
    ("name", "shared"),
    [
        ("acme", {"inference:namespace": "llm", "inference:settings": {"value": SETTINGS}}),
        ("acme", {"inference:namespace": {"value": "llm"}, "inference:settings": json.dumps(SETTINGS)}),
        ("inference", {"namespace": {"type": "string", "default": "llm"}, "settings": {"default": SETTINGS}}),
        ("acme", {"inference:config:namespace": "llm", "inference:settings.images.vllm": IMAGE}),
    ],
)
def test_the_project_gives_what_the_stack_lacks(folder, name, shared):
    write(folder, shared, name=name)
    assert rendered(folder) == ("llm", IMAGE)


def test_a_stacks_value_replaces_the_projects_whole(folder):
    shared = {"inference:namespace": "llm", "inference:settings": {"value": SETTINGS}}
    write(folder, shared, STACK | {"inference:namespace": "own", "inference:settings": {"wait": False}})
    namespace, image = rendered(folder)
    assert namespace == "own"
    assert image != IMAGE


def test_a_path_in_the_project_adds_one_field_and_overrides_none(folder):
    shared = {"inference:settings.wait": True, "inference:settings.protect": "true"}
    write(folder, shared, STACK | {"inference:settings": {"wait": False}})
    assert read_stack("a").get("inference:settings").value == {"wait": False, "protect": True}


def test_services_and_context_in_the_project_reach_every_command(folder):
    folder.write("stacks/chat.yaml", CHAT)
    write(folder, {"inference:services": [{"file": "chat.yaml"}], "kubernetes:context": "shared"}, {})
    folder.write("stacks/Pulumi.b.yaml", {"config": {"kubernetes:context": "shared"}})
    output = folder.run("check", "--stack=a", "--stack=b")[1]
    assert "name-clash" in output
    folder.write("kubeconfig.yaml", {"contexts": []})
    status, _, errors = folder.run("status", "--stack=a", "--kubeconfig=kubeconfig.yaml")
    assert status == 2
    assert errors.startswith('error: Pulumi.yaml:4: config["kubernetes:context"]')
    assert "shared" in errors


@pytest.mark.parametrize(
    ("file", "keys", "stack_file"),
    [
        ("Pulumi.yaml", {}, "Pulumi.a.yaml"),
        ("Pulumi.yaml", {"stackConfigDir": "deploy/envs"}, "deploy/envs/Pulumi.a.yaml"),
        ("Pulumi.yml", {"config": "envs"}, "envs/Pulumi.a.yml"),
        ("Pulumi.json", {"stackConfigDir": "./envs/"}, "envs/Pulumi.a.json"),
    ],
)
def test_stack_files_lie_where_the_project_says(folder, monkeypatch, file, keys, stack_file):
    (folder.path / "Pulumi.yaml").unlink()
    folder.write(file, {"name": "acme", **keys})
    config = STACK | {"inference:services": [{"file": "services/chat.yaml"}], "inference:namespace": "llm"}
    beside = folder.write(stack_file, {"config": config}).parent
    folder.write(beside / "services" / "chat.yaml", CHAT)
    assert testing.run(deploy_stack, config=config, stack="a").one("Deployment")
    monkeypatch.chdir(beside / "services")
    assert rendered(folder)[0] == "llm"


def test_a_stack_file_that_pulumi_would_not_read_is_named(folder):
    write(folder, {})
    folder.write("Pulumi.yaml", {"name": "acme"})
    status, _, errors = folder.run("check", "--stack=a")
    assert status == 2
    assert "For Pulumi to read stacks/Pulumi.a.yaml, write `stackConfigDir: stacks`" in errors


@pytest.mark.parametrize(("text", "message"), [("", "name: is required"), ("name: [", "is not valid YAML")])
def test_a_broken_project_file_is_the_only_error(folder, text, message):
    write(folder, {})
    folder.write("Pulumi.yaml", text)
    status, _, errors = folder.run("check", "--stack=a")
    assert (status, len(errors.splitlines()), message in errors) == (2, 1, True)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("inference:settings: {value: {wiat: true}}", 'config["inference:settings"].value.wiat: '),
        ("inference:settings: {wait: false}", "takes a mapping only under `value`"),
        ("inference:settings.wait: sometimes", 'config["inference:settings.wait"]: '),
        ("inference:services[7].patch: x", "does not fit the value of inference:services"),
        ("inference:namespace: {default: llm}", "needs `value`"),
        ("inference:namespace: {default: llm, value: llm}", "has both"),
        ("inference:namespace: Not_A_Name", "is not a namespace"),
        ("inference:namespace:", "has no value"),
        ("inferense:namespace: llm", "did you mean 'inference:namespace'"),
        ("namespace: llm", "did you mean 'inference:namespace'"),
    ],
)
def test_an_error_in_the_project_file_is_located_there_with_the_stacks_own(folder, line, message):
    write(folder, {}, STACK | {"inference:services": [service(replcas=1)]})
    folder.write("Pulumi.yaml", f"name: acme\nstackConfigDir: stacks\nconfig:\n  {line}\n")
    status, _, errors = folder.run("check", "--stack=a")
    assert status == 2
    assert any(one.startswith("error: Pulumi.yaml:4: ") and message in one for one in errors.splitlines())
    assert "error: stacks/Pulumi.a.yaml:" in errors


def test_the_program_locates_errors_and_finds_nulls_in_the_project_file(folder):
    def config(**patch):
        return {"inference:services": [{"document": service(replicas=3), "patch": {"spec": patch}}]}

    write(folder, config(replicas=None), {})
    passed = config() | {"kubernetes:context": "a"}
    assert (
        testing.run(deploy_stack, config=passed, stack="a").one("Deployment").manifest["spec"]["replicas"]
        == 1
    )
    write(folder, {"inference:namespace": "Bad"})
    with pytest.raises(pulumi.RunError, match=r"\nPulumi\.yaml:2: .* is not a namespace"):
        testing.run(deploy_stack, config=STACK | {"inference:namespace": "Bad"}, stack="a")


def test_the_program_keeps_the_secrets_of_a_stack_file_outside_its_folder(folder):
    def config(value):
        return STACK | {"inference:services": [service(template=pod(env={"TOKEN": value}))]}

    folder.write("Pulumi.yaml", {"name": "acme"})
    folder.write("Pulumi.a.yaml", {"config": config({"secure": "v1:abc"})})
    result = testing.run(lambda: deploy_stack("stacks"), config=config("hunter2"), stack="a")
    (main,) = result.one("Deployment").manifest["spec"]["template"]["spec"]["containers"]
    assert variables(main)["TOKEN"] == testing.Secret("hunter2")
    assert any("set stackConfigDir" in warning for warning in result.warnings)


def with_environment(folder, values):
    """`values` is what `pulumi config` has. It leaves out the value of a key that holds a secret."""
    write(folder, {"inference:namespace": "llm"}, environment=["shared"])
    listed = {
        key: {"secret": True} if value is None else {"secret": False, "value": value}
        for key, value in ({"inference:services": json.dumps([CHAT])} | values).items()
    }
    folder.answer({"config": {"stdout": listed}})


def test_pulumi_is_asked_for_a_stack_with_esc_environments(folder):
    with_environment(folder, {"inference:namespace": "esc", "inference:settings": json.dumps(SETTINGS)})
    assert rendered(folder) == ("esc", IMAGE)
    assert folder.calls() == ["config --json --open --stack a --non-interactive"]
    with_environment(folder, {"inference:namespace": "Bad"})
    assert "error: stacks/Pulumi.a.yaml with its ESC environments: " in folder.run("check", "--stack=a")[2]


@pytest.mark.parametrize("command", ["check", "render", "status", "doctor", "lock", "preview", "up"])
def test_no_command_goes_on_without_the_environments(folder, command):
    write(folder, {}, environment={"imports": ["shared"]})
    folder.answer({"config": {"status": 255, "stderr": "error: not logged in"}})
    status, _, errors = folder.run(command, "--stack=a")
    assert status == 2
    assert "environment: only Pulumi can open ESC environments" in errors
    assert "not logged in" in errors


def test_a_secret_from_esc_is_refused_where_it_would_be_stored_in_clear(folder):
    with_environment(folder, {"inference:settings": None})
    status, _, errors = folder.run("render", "--stack=a")
    assert (status, "puts a secret into inference:settings" in errors) == (2, True)

    def program():
        pulumi.runtime.set_all_config({"inference:settings": '{"wait": "hunter2"}'}, ["inference:settings"])
        deploy_stack()

    with pytest.raises(pulumi.RunError, match="puts a secret into inference:settings") as caught:
        testing.run(program, stack="a")
    assert "hunter2" not in str(caught.value)


def test_a_kubeconfig_from_esc_stops_only_the_commands_that_need_it(folder):
    with_environment(folder, {"kubernetes:kubeconfig": None})
    assert folder.run("check", "--stack=a")[0] == 0
    status, _, errors = folder.run("status", "--stack=a")
    assert (status, "Give --kubeconfig" in errors) == (2, True)

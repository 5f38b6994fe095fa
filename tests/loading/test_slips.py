"""A slip in a stack file or a folder never moves or drops a service."""

import json

import pulumi
import pytest
import yaml

from pulumi_inference import cli, deploy_stack, testing
from pulumi_inference.reading.errors import InvalidInputError
from tests.support import motor, plan, pod, render, service, variables

CHAT = yaml.safe_dump(service("chat", template=pod(1)))
OTHER = yaml.safe_dump(service("other", template=pod(1)))
SERVICES = "  inference:services: [{file: chat.yaml}]\n"


@pytest.fixture
def stacks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "stacks").mkdir()
    (tmp_path / "stacks" / "chat.yaml").write_text(CHAT)
    return tmp_path / "stacks"


@pytest.fixture
def render_stack(stacks, capsys):
    def run(lines, project="inference"):
        (stacks.parent / "Pulumi.yaml").write_text(f"name: {project}\nstackConfigDir: stacks")
        (stacks / "Pulumi.test.yaml").write_text(f"config:\n  kubernetes:context: a\n{lines}")
        status = cli.run(["render", "--stack", "test"])
        output, errors = capsys.readouterr()
        return status, list(yaml.safe_load_all(output)), errors

    return run


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("  pulumi-inference:namespace: team", "did you mean 'inference:namespace'"),
        ("  inferense:namespace: team", "did you mean 'inference:namespace'"),
        ("  Inference:namespace: team", "did you mean 'inference:namespace'"),
        ("  inferense:setings: {wait: false}", "did you mean 'inference:settings'"),
        ("  inference:namespaces: team", "did you mean 'namespace'"),
        ("  inference:namespace:", "has no value"),
        ('  inference:namespace: ""', "has no value"),
        ("  inference:settings:", "has no value"),
        ("inference:namespace: team", "outside `config`"),
        ("namespace: team", "outside `config`"),
        ("  services: []", "is the same key as inference:services"),
        ("  inference:settings: {createNamespace: yes}", "reads as the text 'yes'"),
        ("  inference:settings: 'wait: false'", "must be a mapping"),
    ],
)
def test_what_looks_meant_for_us_and_is_not_read_is_an_error(render_stack, line, words):
    status, manifests, errors = render_stack(f"{SERVICES}{line}\n")
    assert (status, manifests) == (2, [])
    assert words in errors
    assert errors.startswith("error: stacks/Pulumi.test.yaml:4: ")


@pytest.mark.parametrize(
    ("lines", "project", "namespace"),
    [
        ("  kubernetes:namespace: theirs\n  aws:region: eu\n  gcp:services: []", "inference", "default"),
        ("  namespace: team\nencryptionsalt: v1:a\nenvironment: []", "inference", "team"),
        ("  inference:config:namespace: team", "inference", "team"),
        ("  inference:namespace: no", "inference", "no"),
        ("  inference:namespace: 123", "inference", "123"),
        ("  inference:namespace: team\n  namespace: theirs\n  size: 3", "platform", "team"),
        ("  inference:namespace: team\n  my-inference:namespace: theirs", "my-inference", "team"),
    ],
)
def test_other_keys_are_none_of_our_business(render_stack, lines, project, namespace):
    status, manifests, errors = render_stack(f"{SERVICES}{lines}\n", project)
    assert (status, errors) == (0, "")
    assert {manifest["metadata"]["namespace"] for manifest in manifests} == {namespace}


def test_a_bare_key_in_another_project_never_reaches_us(render_stack):
    status, _, errors = render_stack(f"{SERVICES}  namespace: team\n", "platform")
    assert status == 2
    assert "did you mean 'inference:namespace'" in errors


def test_the_program_refuses_a_misspelt_project_too(stacks):
    config = {
        "kubernetes:context": "a",
        "inferense:namespace": "a",
        "inference:services": [{"file": "chat.yaml"}],
    }
    (stacks / "Pulumi.test.yaml").write_text(yaml.safe_dump({"config": config}))
    with pytest.raises(pulumi.RunError, match="inferense:namespace"):
        testing.run(lambda: deploy_stack(stacks), config=config)


def test_a_bare_date_and_yes_reach_the_pod_as_written(stacks):
    def config(day, answer):
        document = service(template=pod(1, env={"DAY": day, "ANSWER": answer}))
        return {"kubernetes:context": "a", "inference:services": [document]}

    written = yaml.safe_dump({"config": config("THE_DAY", "THE_ANSWER")})
    (stacks / "Pulumi.test.yaml").write_text(
        written.replace("THE_DAY", "2026-01-02").replace("THE_ANSWER", "yes")
    )
    result = testing.run(lambda: deploy_stack(stacks), config=config("2026-01-02 00:00:00 +0000 UTC", "yes"))
    main = result.one("Deployment").manifest["spec"]["template"]["spec"]["containers"][0]
    assert variables(main).items() >= {"DAY": "2026-01-02", "ANSWER": "yes"}.items()


EMPTY_EXPORT = "apiVersion: v1\nitems: []\nkind: List\n"
SECRET = "apiVersion: v1\nkind: Secret\nmetadata: {name: token}\n"


@pytest.mark.parametrize(
    "content", [EMPTY_EXPORT, "[]", "", SECRET, CHAT.replace("LLMInferenceService", "LLMService")]
)
def test_a_named_file_must_yield_a_service(tmp_path, content):
    (tmp_path / "chat.yaml").write_text(content)
    with pytest.raises(InvalidInputError, match=r"chat\.yaml"):
        plan(tmp_path / "chat.yaml")


def test_a_named_folder_must_yield_a_service(tmp_path):
    (tmp_path / "secret.yaml").write_text(SECRET)
    with pytest.raises(InvalidInputError, match="holds no service"):
        plan(tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("chat.yam", CHAT, "holds a service"),
        ("chat.yaml.txt", CHAT, "holds a service"),
        ("chat", json.dumps(motor()), "holds a service"),
        ("chat.yaml", "", "holds no document"),
        ("chat.yaml", EMPTY_EXPORT, "holds no document"),
        ("chat.yaml", "No resources found in default namespace.\n", "is neither"),
        ("chat.yaml", CHAT.replace("LLMInferenceService", "LLMService"), "unknown kind"),
        ("chat.yaml", CHAT.replace("kserve.io", "kserv.io").replace("LLMInf", "LlmInf"), "unknown kind"),
        ("chat.yaml", "spec: {model: {uri: hf://a/b}}", "is neither"),
        ("npu.json", json.dumps(motor()).replace("deploy_config", "deploy_confg"), "did you mean"),
    ],
)
def test_a_service_in_a_folder_is_read_or_refused(tmp_path, name, content, words):
    (tmp_path / "other.yaml").write_text(OTHER)
    (tmp_path / name).write_text(content)
    with pytest.raises(InvalidInputError) as caught:
        plan(tmp_path)
    (problem,) = caught.value.problems
    assert name in problem.where
    assert words in problem.message


def test_a_dangling_link_is_an_error(tmp_path):
    (tmp_path / "other.yaml").write_text(OTHER)
    (tmp_path / "chat").symlink_to("moved")
    with pytest.raises(InvalidInputError, match="chat: is a link to moved, which does not exist"):
        plan(tmp_path)


def test_a_linked_folder_is_read_once(tmp_path):
    folder, elsewhere = tmp_path / "services", tmp_path / "elsewhere"
    folder.mkdir()
    elsewhere.mkdir()
    (elsewhere / "chat.yaml").write_text(CHAT)
    for link, target in (("one", elsewhere), ("two", elsewhere), ("circle", folder)):
        (folder / link).symlink_to(target)
    assert render(folder).names("Deployment") == ["chat-kserve"]


def test_what_a_folder_passes_over_is_named_and_is_no_finding(tmp_path):
    for name, content in (("chat.yaml", CHAT), ("README.md", CHAT), (".old.yaml", OTHER), ("notes.txt", "")):
        (tmp_path / name).write_text(content)
    planned = plan(tmp_path)
    (notice,) = planned.notices
    assert notice.endswith("passed over .old.yaml, README.md, notes.txt")
    assert planned.findings == []

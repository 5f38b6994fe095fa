"""An organisation's own checks."""

import shutil
import sys

import pulumi
import pytest
import yaml

from pulumi_inference import cli, deploy_stack, testing
from tests.support import ROOT, ROUTER, errors, motor, plan, pod, problems, service

EXAMPLE = ROOT / "stacks" / "checks" / "our_registry.py"
SETTINGS = {"checks": [str(EXAMPLE)]}
IMPORTS = "from pulumi_inference import Violation, check\n"
ROUTED = service(template=pod(1, image="registry.example.com/vllm:1"), router=ROUTER)


def test_the_example_finds_every_image_from_elsewhere():
    paths = [error.problem.path for error in plan(ROUTED, settings=SETTINGS).errors]
    assert paths == [
        "spec.template.initContainers[0].image",
        "spec.router.scheduler.template.containers[0].image",
    ]
    assert errors(ROUTED, settings=SETTINGS | {"images": {"mirror": "registry.example.com/mirror"}}) == []


def test_the_example_sees_motors_pods_too():
    assert len(errors(motor(), settings=SETTINGS)) == 4
    assert errors(motor({"image_name": "registry.example.com/motor:1"}), settings=SETTINGS) == []


def test_it_is_waived_like_ours_and_known_only_where_it_is_named():
    waived = service(annotations={"pulumi-inference/waive.our-registry": "A trial."}, template=pod(1))
    assert plan(waived, settings=SETTINGS).findings == []
    assert [finding.id for finding in plan(waived).findings] == ["bad-waiver"]


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "stacks").mkdir()
    return tmp_path


@pytest.mark.parametrize(
    ("name", "place"), [("rules.py", "stacks/rules.py"), ("acme_rules", "acme_rules.py")]
)
def test_the_command_and_the_program_both_load_it(project, name, place, capsys):
    shutil.copy(EXAMPLE, project / place)
    config = {
        "kubernetes:context": "a",
        "inference:settings": {"checks": [name]},
        "inference:services": [ROUTED],
    }
    (project / "stacks" / "Pulumi.test.yaml").write_text(yaml.safe_dump({"config": config}))
    assert cli.run(["check", "--stack", "test"]) == 1
    assert "error: [our-registry] llm: stacks/Pulumi.test.yaml:" in capsys.readouterr().out
    with pytest.raises(pulumi.RunError, match="our-registry on llm"):
        testing.run(deploy_stack, config=config)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (None, "cannot be loaded: FileNotFoundError"),
        ("import absent", "No module named 'absent' (rules.py, line 2)"),
        ("def (", "SyntaxError"),
        ("", "has no function with the decorator"),
        ("@check\ndef rule(rendered, stack): return []", "a check needs an id"),
        ("@check('a', 'fatal')\ndef rule(rendered, stack): return []", "not one of error, warning"),
        ("@check('node-fit')\ndef rule(rendered, stack): return []", "another check has the id 'node-fit'"),
    ],
)
def test_a_file_that_gives_no_check_is_invalid_input(project, code, words):
    if code is not None:
        (project / "rules.py").write_text(IMPORTS + code)
    assert words in problems(service(), settings={"checks": ["rules.py"]})["checks[0]"]


@pytest.mark.parametrize("body", ["return 1 / 0", "yield 'wrong'", "yield Violation('spec', 'wrong')"])
def test_a_check_that_fails_does_not_pass(project, body):
    (project / "rules.py").write_text(f"{IMPORTS}@check('mine')\ndef rule(rendered, stack): {body}")
    (error,) = errors(service(), settings={"checks": ["rules.py"]})
    assert error.startswith("[mine] llm: ")
    assert "the check itself failed" in error


def test_strict_fails_on_a_warning(project):
    (project / "llm.yaml").write_text(yaml.safe_dump(service(template=pod(2))))
    assert [cli.run(["check", "llm.yaml", *flag]) for flag in ([], ["--strict"])] == [0, 1]


def test_the_record_has_what_the_manual_promises():
    metadata = {"labels": {"team": "ml"}, "annotations": {"owner": "ml"}}
    (rendered,) = plan(service(metadata=metadata, replicas=1)).services
    assert (rendered.name, rendered.namespace) == ("llm", "demo")
    assert {"labels": rendered.labels, "annotations": rendered.annotations} == metadata
    assert [manifest["kind"] for manifest in rendered.manifests] == ["Deployment", "Service"]
    assert [pod.spec for pod in rendered.pods] == [rendered.manifests[0]["spec"]["template"]["spec"]]

import json
import subprocess
import sys
from importlib.metadata import version

import jsonschema
import pytest
import yaml

from pulumi_inference import cli
from tests import examples, samples
from tests.support import ROOT, needs_samples, pod, service


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, **files):
        for name, content in files.items():
            (tmp_path / f"{name}.yaml").write_text(yaml.safe_dump(content))
        return cli.run(list(arguments)), *capsys.readouterr()

    return run


TOO_FEW = service(parallelism={"tensor": 2}, template=pod(1))


def test_check_as_json(run):
    status, output, _ = run("check", "--json", "llm.yaml", llm=TOO_FEW)
    (finding,) = json.loads(output)
    assert status == 1
    assert finding.pop("message")[:16] == "tensor 2 needs 2"
    assert finding == {
        "id": "accelerators-too-few",
        "severity": "error",
        "service": "llm",
        "path": "spec.parallelism",
    }


def test_warnings_alone_exit_0(run):
    status, output, _ = run(
        "check", "llm.yaml", "--settings", "settings.yaml", llm=TOO_FEW, settings={"errorsAsWarnings": True}
    )
    assert status == 0
    assert output.startswith("warning: [accelerators-too-few] llm: llm.yaml:")


def test_render_runs_no_check_but_names_what_it_drops(run):
    status, output, errors = run(
        "render",
        "llm.yaml",
        "--namespace",
        "team",
        llm=TOO_FEW | {"metadata": {"name": "llm", "labels": {"a": "b"}}},
    )
    assert status == 0
    assert {manifest["metadata"]["namespace"] for manifest in yaml.safe_load_all(output)} == {"team"}
    assert "metadata.labels.a: reaches no child" in errors
    assert "too-few" not in errors


@pytest.mark.parametrize(
    "arguments",
    [("render", "missing.yaml"), ("check", "llm.yaml"), ("check", "--stack", "none"), ("impact", "llm.yaml")],
)
def test_bad_input_exits_2_and_prints_nothing(run, arguments):
    status, output, errors = run(*arguments, llm=service(**{"\x1b[2Jreplcas": 1}))
    assert status == 2
    assert output == ""
    assert errors.startswith("error: ")
    assert "\x1b" not in errors


def test_the_same_bytes_in_any_process_and_without_pulumi():
    program = "import sys; from pulumi_inference.cli import run; run(); assert 'pulumi' not in sys.modules"
    command = [sys.executable, "-c", program, "render", "--stack", "local"]
    first, second = (
        subprocess.run(
            command, cwd=ROOT, env={"PYTHONHASHSEED": seed}, capture_output=True, check=True
        ).stdout
        for seed in "12"
    )
    assert first == second != b""


@pytest.mark.parametrize("command", ["check", "render"])
def test_check_and_render_import_nothing_of_the_other_commands(command):
    program = "import sys; from pulumi_inference.cli import run; run(); print(*sys.modules)"
    line = [sys.executable, "-c", program, command, "--stack", "local"]
    output = subprocess.run(line, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    modules = set(output.splitlines()[-1].split())
    assert f"pulumi_inference.cli.{command}" in modules
    ours = ("adopt", "automation", "cluster.client", "impact", "resources", "sizing", "cli.status", "cli.up")
    unwanted = {
        "huggingface_hub",
        "kubernetes",
        "psutil",
        "pulumi",
        *(f"pulumi_inference.{one}" for one in ours),
    }
    assert modules & unwanted == set()


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(
        subprocess.run(
            [sys.executable, "-c", "from pulumi_inference import cli; cli.run(['schema'])"],
            capture_output=True,
        ).stdout
    )
    return jsonschema.Draft202012Validator(schema)


def test_the_schema_takes_what_we_take_and_catches_typos_in_pod_specs(validator):
    assert [
        error.message for document in examples.DOCUMENTS for error in validator.iter_errors(document)
    ] == []
    assert not validator.is_valid(service(template=pod(imgae="x")))
    assert "Default" in validator.schema["$defs"]["Spec"]["properties"]["replicas"]["description"]


@needs_samples
def test_the_schema_takes_kserves_samples(validator):
    documents = [
        document
        for file in samples.valid_services()
        for other in samples.with_configs(file)
        for document in samples.documents(other)
    ]
    assert [error.message for document in documents for error in validator.iter_errors(document)] == []


def test_the_version_is_the_packages(capsys):
    with pytest.raises(SystemExit):
        cli.run(["--version"])
    assert capsys.readouterr().out == f"pulumi-inference {version('pulumi-inference')}\n"

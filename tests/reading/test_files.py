"""Files as they are really saved."""

import json
import subprocess
import sys

import pytest
import yaml

from pulumi_inference.reading.errors import InvalidInputError
from tests.support import ROOT, findings, plan, pod, render, service

DOCUMENT = service(
    model={"uri": "hf://o/m", "name": "modèle"},
    replicas=2,
    template=pod(resources={"limits": {"cpu": "500m", "nvidia.com/gpu": "1"}}),
)
CLEAN = yaml.safe_dump(DOCUMENT, allow_unicode=True)
OTHER = "apiVersion: v1\nkind: Secret\nmetadata: {name: token}\n"
EXPORTED = DOCUMENT | {
    "metadata": {
        "name": "llm",
        "uid": "1",
        "resourceVersion": "2",
        "generation": 3,
        "creationTimestamp": None,
        "managedFields": [{}],
        "finalizers": ["a"],
        "annotations": {"kubectl.kubernetes.io/last-applied-configuration": '{"spec":{"a":{"b":"{{ x }}"}}}'},
    },
    "status": {"url": "http://x"},
}
ANCHORS = """apiVersion: serving.kserve.io/v1alpha1
kind: LLMInferenceService
metadata: {name: llm}
status: {cpu: &cpu {cpu: 0.5}}
spec:
  replicas: 2
  model: {uri: "hf://o/m", name: 'modèle'}
  template:
    containers:
    - name: main
      resources:
        limits: {<<: *cpu, nvidia.com/gpu: 1}
"""
SAVED = {
    "bom.yaml": CLEAN.encode("utf-8-sig"),
    "crlf.yaml": CLEAN.replace("\n", "\r\n").encode(),
    "utf16.yaml": CLEAN.encode("utf-16"),
    "utf16-no-bom.yml": CLEAN.encode("utf-16-be"),
    "empty-documents.yaml": f"---\n# nothing\n---\n{CLEAN}---\n".encode(),
    "other-kinds.yaml": f"{OTHER}---\n{CLEAN}".encode(),
    "list.yaml": yaml.safe_dump({"apiVersion": "v1", "kind": "List", "items": [DOCUMENT]}).encode(),
    "anchors.yaml": ANCHORS.encode(),
    "export.yaml": yaml.safe_dump(EXPORTED).encode(),
    "plain.json": json.dumps(DOCUMENT, indent="\t").encode(),
    "windows.json": json.dumps(DOCUMENT, ensure_ascii=False, indent=2).replace("\n", "\r\n").encode("utf-16"),
    "json-without-suffix": json.dumps(DOCUMENT).encode(),
}


def saved(tmp_path, content, name="llm.yaml"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path / name


@pytest.mark.parametrize("name", SAVED)
def test_the_result_is_that_of_the_clean_file(tmp_path, name):
    result = plan(saved(tmp_path, SAVED[name], name))
    assert [child.manifest for child in result.services[0].children] == render(DOCUMENT)
    expected = ["Secret 'token' is not deployed: apply it yourself"] if name == "other-kinds.yaml" else []
    assert [finding.problem.message for finding in result.findings] == expected


def test_an_empty_file_does_not_read_as_no_services(tmp_path):
    with pytest.raises(InvalidInputError, match="holds no document"):
        plan(saved(tmp_path, "# nothing\n"))


def test_a_folder(tmp_path):
    (tmp_path / "deeper").mkdir()
    for name, content in (
        ("deeper/llm.yaml", CLEAN),
        ("README.md", "# Hello"),
        (".hidden.yaml", "{"),
        ("values.yaml", "a: 1"),
    ):
        saved(tmp_path, content, name)
    assert render(tmp_path) == render(DOCUMENT)
    assert [finding.problem.where.rpartition("/")[2] for finding in findings("no-effect", tmp_path)] == [
        "values.yaml:1"
    ]


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        (CLEAN + "  replicas: 3\n", CLEAN.count("\n") + 1, "replicas"),
        (
            CLEAN + "  labels:\n    version: 1.10\n",
            CLEAN.count("\n") + 2,
            "reads as the number 1.1; put it in quotes",
        ),
        (CLEAN + "  labels:\n    country: no\n", CLEAN.count("\n") + 2, "reads as the boolean false"),
        (CLEAN + "\tbad: indent\n", CLEAN.count("\n") + 1, "not valid YAML"),
        ('{"kind": "LLMInferenceService",\n "kind": "Other"}', 2, "kind"),
        (CLEAN.encode("latin-1"), 7, "neither UTF-8 nor UTF-16"),
    ],
)
def test_a_fault_gets_its_file_and_line(tmp_path, content, line, words):
    with pytest.raises(InvalidInputError) as caught:
        plan(saved(tmp_path, content))
    (problem,) = caught.value.problems
    assert problem.where.rpartition("/")[2] == f"llm.yaml:{line}"
    assert words in problem.message


def test_an_error_is_traced_to_the_config_that_holds_it(tmp_path):
    saved(tmp_path, CLEAN + "  baseRefs: [{name: base}]\n")
    saved(
        tmp_path,
        "apiVersion: serving.kserve.io/v1alpha2\nkind: LLMInferenceServiceConfig\nmetadata: {name: base}\n"
        "spec:\n  tracng: {}\n",
        "base.yaml",
    )
    with pytest.raises(
        InvalidInputError, match=r"base\.yaml:5: spec\.tracng: unknown key; did you mean 'tracing'"
    ):
        plan(tmp_path)


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30))
IN_BOUNDED_MEMORY = (
    "import resource, sys; resource.setrlimit(resource.RLIMIT_AS, (2**29, "
    "2**29)); from pulumi_inference.cli import main; sys.exit(main())"
)


def test_past_the_limits_the_refusal_is_clear_in_bounded_memory(tmp_path):
    for name, content in (
        ("bomb.yaml", BOMB),
        ("deep.yaml", "a: " + "[" * 100_000),
        ("deep.json", "[" * 100_000),
        ("loop.yaml", "a: &a [*a]"),
    ):
        saved(tmp_path, content, name)
    with (tmp_path / "huge.yaml").open("wb") as file:
        file.truncate(2**32)
    done = subprocess.run(
        [sys.executable, "-c", IN_BOUNDED_MEMORY, "check", tmp_path], capture_output=True, text=True, cwd=ROOT
    )
    reasons = ("values", "deeper than 64", "deeper than 64", "larger than 16 MiB", "alias")
    assert done.returncode == 2
    for reason, line in zip(reasons, done.stderr.splitlines(), strict=True):
        assert reason in line

"""Oversized input gets a clear refusal in bounded memory, and a message names its cause but no secret."""

import json
import subprocess
import sys

import pytest

from pulumi_inference.reading.errors import InvalidInputError
from tests.support import ROOT, plan, pod, problems, service

UNDER_A_CAP = (
    "import resource; resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9)); "
    "from pulumi_inference.cli import main; main()"
)
DOUBLING = {"V0": "xx"} | {f"V{index + 1}": f"$(V{index})$(V{index})" for index in range(40)}
LARGE = {"annotations": {"a": "x" * 250_000}}


def run_under_a_cap(*arguments):
    done = subprocess.run(
        [sys.executable, "-c", UNDER_A_CAP, *arguments], capture_output=True, text=True, cwd=ROOT
    )
    assert "Traceback" not in done.stderr
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("main", "spec", "status", "words"),
    [
        ({"env": DOUBLING}, {}, 2, "env[17]: is too long once its variables are filled in"),
        ({"args": ["{{ .Spec.Annotations.a }}" * 10_000]}, LARGE, 2, "grows past 16 MiB"),
        ({"args": ["{{ .Spec.Annotations.a }}"] * 10_000}, LARGE, 2, "grows past 16 MiB"),
        (
            {"args": [f'{{{{ printf "{"%s" * 9000}" {".Spec.Annotations.a " * 9000}}}}}']},
            LARGE,
            2,
            "grows past",
        ),
        ({"args": ["$(" * 60_000]}, {}, 1, "[shell-quoting]"),
        ({"env": {"A": "x" * 100_000}, "args": ["$A " * 40_000]}, {}, 1, "belongs to no flag"),
    ],
    ids=["variables", "one-template", "many-templates", "printf", "brackets", "shell-variables"],
)
def test_text_that_multiplies(tmp_path, main, spec, status, words):
    document = service(template=pod(1, **main))
    document["spec"] |= spec
    (tmp_path / "big.json").write_text(json.dumps(document))
    actual, output = run_under_a_cap("check", tmp_path / "big.json")
    assert actual == status
    assert words in output
    assert len(output) < 5000


def test_a_huge_preview(tmp_path):
    with (tmp_path / "preview.json").open("wb") as file:
        file.truncate(3 * 10**9)
    status, output = run_under_a_cap("impact", tmp_path / "preview.json")
    assert status == 2
    assert "is larger than 256 MiB" in output


HEAD = "apiVersion: serving.kserve.io/v1alpha2\nkind: LLMInferenceService\nmetadata: {name: a}\nspec:\n"
MODEL = "  model: {uri: hf://o/m}\n"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("\treplicas: 2", "has a tab"),
        ("\u00a0\u00a0replicas: 2", "has a no-break space"),
        ("  replicas:\u00a02", "has a no-break space"),
        ("  router:\u00a0\n    route: {}", "has a no-break space"),
        ("  replicas: \u00a02", "has a no-break space"),
    ],
)
def test_a_wrong_kind_of_space_is_named(tmp_path, line, words):
    (tmp_path / "a.yaml").write_text(f"{HEAD}{MODEL}{line}\n")
    with pytest.raises(InvalidInputError, match=rf"a\.yaml:6: .*{words}"):
        plan(tmp_path / "a.yaml")


def test_a_file_key_without_a_value_says_so():
    assert problems({"file": None}) == {"file": "has no value"}


@pytest.mark.parametrize(
    "spec",
    [
        {"template": pod(env=["HF_TOKEN=hunter2"])},
        {"template": pod(env=[{"HF_TOKEN=hunter2": None, "name": "A"}, {"HF_TOKEN=hunter2": ""}])},
        {"template": pod(env={"PIN": 2222222})},
        {"template": pod(args="--api-key hunter2")},
        {"model": {"uri": "https://me:hunter2@host/model"}, "replicas": "https://me:hunter2@host"},
    ],
)
def test_a_message_does_not_repeat_a_secret(spec):
    text = str(problems(service(**spec)))
    assert "hunter2" not in text
    assert "2222222" not in text

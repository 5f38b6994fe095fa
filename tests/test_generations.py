"""The setting `defaults`."""

import json
import re

import pytest
import yaml

from pulumi_inference import cli
from tests.support import NEWEST, ROOT, ROUTER, pod, problems, render, service

LATENCY = {"config": {"inline": {"plugins": [{"type": "predicted-latency-producer"}]}}}


def images(objects):
    pods = [deployment["spec"]["template"]["spec"] for deployment in objects.all("Deployment")]
    containers = [one for spec in pods for one in spec["containers"] + spec.get("initContainers", [])]
    return {container["image"] for container in containers}


def test_generation_2_takes_kserves_newest_images():
    objects = render(service(prefill={}, router={"scheduler": LATENCY}), settings=NEWEST)
    assert images(objects) == {
        "docker.io/kserve/storage-initializer:v0.20.0",
        "ghcr.io/llm-d/llm-d-cuda:v0.9.0",
        "ghcr.io/llm-d/llm-d-latency-predictor-prediction-server:0.9.0",
        "ghcr.io/llm-d/llm-d-latency-predictor-training-server:0.9.0",
        "ghcr.io/llm-d/llm-d-router-disagg-sidecar:v0.10.0",
        "ghcr.io/llm-d/llm-d-router-endpoint-picker:v0.10.0",
    }


def test_unset_means_generation_1():
    document = service(router=ROUTER)
    assert render(document) == render(document, settings={"defaults": 1})
    assert render(document) != render(document, settings=NEWEST)


@pytest.mark.parametrize("value", [0, 3, "2", True, 2.5])
def test_an_unknown_generation_is_refused(value):
    assert list(problems(service(), settings={"defaults": value})) == ["defaults"]


@pytest.mark.parametrize(("settings", "lines"), [({}, 1), ({"defaults": 1}, 0), (NEWEST, 0)])
def test_check_names_the_newer_generation_only_while_none_is_set(settings, lines, tmp_path, capsys):
    (tmp_path / "llm.yaml").write_text(yaml.safe_dump(service(template=pod(1))))
    (tmp_path / "settings.yaml").write_text(yaml.safe_dump(settings))
    cli.run(["check", "--json", str(tmp_path / "llm.yaml"), "--settings", str(tmp_path / "settings.yaml")])
    output, errors = capsys.readouterr()
    assert json.loads(output) == []
    assert errors.count("`defaults: 2`") == lines


def test_only_the_table_compares_a_generations_number():
    sources = (ROOT / "components").rglob("*.py")
    comparison = re.compile(r"(\.defaults|generation\.number|\.since)\s*(==|!=|<|>)")
    assert [file.name for file in sources if comparison.search(file.read_text())] == []

"""Real SGLang reads every layout that we render, and answers on the CPU."""

import json
import re

import pytest

from pulumi_inference.engines.sglang import releases, tables
from pulumi_inference.facts.images import format_version
from tests.engines.sglang.layouts import LAYOUTS, TLS, sglang
from tests.engines.vllm.stand_in import start
from tests.serving.project import router
from tests.serving.test_real_vllm import PROBES
from tests.support import ROOT, plan, pod, render
from tools.agreement import sglang_tables
from tools.serving.images import REAL_MODEL

CPU_FLAGS = "--device cpu --attention-backend torch_native --dtype float32 --max-total-tokens 2048"
releases_with_tables = pytest.mark.parametrize("version", releases.WITH_TABLES, ids=format_version)


@releases_with_tables
def test_the_table_is_what_the_parser_says(version):
    assert tables.file_of(version).read_text() == sglang_tables.table_text(version), "run make sglang-flags"


@releases_with_tables
def test_the_parser_takes_every_layout(version, tmp_path):
    settings = TLS | {"images": {"sglang": f"lmsysorg/sglang:v{format_version(version)}"}}
    lines = {}
    for name, document in LAYOUTS.items():
        for server in plan(document, settings=settings).services[0].servers:
            for one in server.pods:
                arguments, _ = start(one.main, tmp_path, program="python3")
                lines[name, server.name, one.is_worker] = arguments[2:]
    lines["a wrong one"] = ["--model-path=/mnt/models", "--max-model-len=9"]
    text = "".join(json.dumps(words) + "\n" for words in lines.values())
    refusals = map(json.loads, sglang_tables.ask_parser(version, "judge", text=text).splitlines())
    assert [name for name, refusal in zip(lines, refusals, strict=True) if refusal] == ["a wrong one"]


def test_one_pod_answers_and_has_the_metrics_of_our_alerts_and_dashboard(project):
    model = {"uri": f"hf://{REAL_MODEL}", "name": "smol"}
    template = pod(1, args=[CPU_FLAGS, "--context-length 1024"], **PROBES)
    project.up(sglang("smol", model=model, router=router(), template=template))
    project.wait_until_serving("smol")
    assert project.ask("smol", temperature=0).content == "The capital of France is Paris."
    metrics = project.gateway.send(f"/{project.namespace}/smol/metrics/").text
    alerts = render(sglang(), settings={"prometheus": {"alerts": True}}).one("PrometheusRule")
    used = set(
        re.findall(r"sglang:\w+", str(alerts) + (ROOT / "docs" / "grafana-dashboard.json").read_text())
    )
    assert len(used) > 4
    assert used - set(re.findall(r"^[\w:]+", metrics, re.M)) == set()

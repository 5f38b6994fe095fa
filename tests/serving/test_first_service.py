"""From a model's name to an answer: `new`, `lock`, an update with the cache, and requests to real vLLM."""

import re
import subprocess

import pytest
import yaml

from pulumi_inference.checks.architecture import Architecture
from pulumi_inference.facts import kinds
from pulumi_inference.spec.settings import ModelFacts
from tests.e2e.project import COMMAND
from tests.serving.project import stand_in
from tests.support import ROOT, render, service
from tools.sandbox_objects import STORAGE_CLASS
from tools.serving.images.models import REAL_MODEL

NAME = "smol"
CACHE = {"cache": {"storageClassName": STORAGE_CLASS, "size": "20Gi"}}


@pytest.fixture(scope="module")
def served(shared_project, hub):
    def run(*arguments):
        folder = shared_project.folder
        environment = {"HF_ENDPOINT": hub, "HOME": str(folder)}
        return subprocess.check_output([COMMAND, *arguments], cwd=folder, env=environment, text=True)

    document = yaml.safe_load(run("new", f"hf://{REAL_MODEL}", "--accelerator=cpu", "--context=1024"))
    document["metadata"]["name"] = NAME
    shared_project.set(document, storage=CACHE | {"pinRevisions": True})
    run("lock", "--stack", shared_project.namespace)
    shared_project.up()
    shared_project.wait_until_serving(NAME, REAL_MODEL)
    return shared_project


def ask(project, **options):
    return project.ask(NAME, REAL_MODEL, temperature=0, **options)


def assert_downloaded_once(project):
    (download,) = project.sandbox.files.logs.glob(f"{project.namespace}_*_storage-initializer.log")
    assert download.read_text().count("Successfully copied") == 1


def test_the_model_answers_from_the_cache(served):
    assert ask(served).content == "The capital of France is Paris."
    assert_downloaded_once(served)


def test_a_token_takes_as_much_kv_cache_as_we_estimate(served):
    lock = yaml.safe_load((served.folder / "stacks" / f"{served.namespace}.lock.yaml").read_text())
    model = Architecture(ModelFacts(config=lock["models"][f"hf://{REAL_MODEL}"]["config"]))
    spec = served.get(kinds.DEPLOYMENT, f"{NAME}-kserve")["spec"]
    cache_bytes = int(re.search(r"kv-cache-memory-bytes=(\d+)", str(spec))[1])
    (pod,) = served.pod_names(NAME)
    tokens = int(re.search(r"KV cache size: ([\d,]+) tokens", served.log(pod))[1].replace(",", ""))
    assert cache_bytes / tokens == 4 * model.cached_values(1, 1)


def test_a_pod_without_a_connector_answers_both_calls_of_the_sidecar(served):
    # They come where the picker has taken such a pod for prefill.
    prefill = ask(served, max_tokens=1, kv_transfer_params={"do_remote_decode": True})
    assert prefill.body["kv_transfer_params"] is None
    assert "Paris" in ask(served, kv_transfer_params=None).content


def test_vllm_has_the_metrics_of_our_alerts_and_dashboard(served):
    metrics = served.gateway.send(f"/{served.namespace}/{NAME}/metrics").text
    alerts = render(service(), settings={"prometheus": {"alerts": True}}).one("PrometheusRule")
    queries = str(alerts) + (ROOT / "docs" / "grafana-dashboard.json").read_text()
    used = set(re.findall(r"vllm:\w+|http_requests_total", queries))
    assert len(used) > 5
    assert used - set(re.findall(r"^[\w:]+", metrics, re.M)) == set()
    assert re.search(r'^http_requests_total\{.*status="2xx"', metrics, re.M)


def test_three_replicas_share_one_download_and_go_on_serving_when_the_next_one_fails(project):
    in_place = {"rolloutStrategy": {"maxUnavailable": 1, "maxSurge": 0}, "replicas": 3}
    project.up(stand_in("chat", **in_place), storage=CACHE)
    project.wait_until_serving("chat")
    assert_downloaded_once(project)
    pods = project.pod_names("chat")
    assert len(pods) == 3

    missing = {"uri": "hf://nobody/nothing", "name": "chat"}
    said = project.up(stand_in("chat", model=missing, **in_place), storage=CACHE, fails=True)
    assert "gave up on Job chat-download-" in said
    assert "check model.uri" in said
    assert (project.pod_names("chat"), project.ask("chat").status) == (pods, 200)
    assert len(list(project.sandbox.files.claims.glob(f"{project.namespace}/*/*/.download-complete"))) == 1

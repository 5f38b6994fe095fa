"""From a model's name to an answer: `new`, `lock`, an update with the cache, and a request."""

import re
import subprocess

import yaml

from pulumi_inference.checks.architecture import Architecture
from pulumi_inference.spec.settings import ModelFacts
from tests.e2e.project import COMMAND
from tests.serving.project import stand_in
from tools.sandbox_objects import STORAGE_CLASS
from tools.serving.images.models import REAL_MODEL

CACHE = {"cache": {"storageClassName": STORAGE_CLASS, "size": "20Gi"}}


def test_three_replicas_answer_after_one_download(project, hub):
    def run(*arguments):
        environment = {"HF_ENDPOINT": hub, "HOME": str(project.folder)}
        return subprocess.check_output([COMMAND, *arguments], cwd=project.folder, env=environment, text=True)

    document = yaml.safe_load(run("new", f"hf://{REAL_MODEL}", "--accelerator=cpu", "--context=1024"))
    document["spec"]["replicas"], name = 3, document["metadata"]["name"]
    project.set(document, storage=CACHE | {"pinRevisions": True})
    run("lock", "--stack", project.namespace)
    project.up()
    project.wait_until_serving(name, REAL_MODEL)
    assert "Paris" in project.ask(name, REAL_MODEL, temperature=0, max_tokens=12).content

    (download,) = project.sandbox.files.logs.glob(f"{project.namespace}_*_storage-initializer.log")
    assert download.read_text().count("Successfully copied") == 1
    pods = project.pod_names(name)
    assert len(pods) == 3

    lock = yaml.safe_load((project.folder / "stacks" / f"{project.namespace}.lock.yaml").read_text())
    model = Architecture(ModelFacts(config=lock["models"][f"hf://{REAL_MODEL}"]["config"]))
    cache_bytes = int(re.search(r"kv-cache-memory-bytes=(\d+)", str(document))[1])
    tokens = int(re.search(r"KV cache size: ([\d,]+) tokens", project.log(pods[0]))[1].replace(",", ""))
    assert cache_bytes / tokens == 4 * model.cached_values(1, 1)


def test_a_download_that_fails_leaves_the_previous_model_serving(project):
    in_place = {"rolloutStrategy": {"maxUnavailable": 1, "maxSurge": 0}, "replicas": 1}
    project.up(stand_in("chat", **in_place), storage=CACHE)
    project.wait_until_serving("chat")
    pods = project.pod_names("chat")
    missing = {"uri": "hf://nobody/nothing", "name": "chat"}
    said = project.up(stand_in("chat", model=missing, **in_place), storage=CACHE, fails=True)
    assert "gave up on Job chat-download-" in said
    assert "check model.uri" in said
    assert (project.pod_names("chat"), project.ask("chat").status) == (pods, 200)
    assert len(list(project.sandbox.files.claims.glob(f"{project.namespace}/*/*/.download-complete"))) == 1

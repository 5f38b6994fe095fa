"""What the checks and the pods make of a lock file, and of an architecture that we do not know."""

import json

import pytest

from pulumi_inference.checks.architecture import Architecture
from pulumi_inference.facts.quantities import GIB
from pulumi_inference.loading.lock import read_lock
from pulumi_inference.spec.settings import ModelFacts
from tests.support import ROOT, adapters, finding, findings, pod, render, service

URI, COMMIT = "hf://org/model", "a" * 40
QWEN = json.loads((ROOT / "stacks" / "models" / "qwen3-32b.json").read_text())
SMALL_GPU = {"cluster": {"acceleratorMemory": "48Gi"}}
PINNED = {"storage": {"pinRevisions": True}}


@pytest.fixture
def lock(tmp_path):
    def read(*uris, problems=None, **facts):
        file = tmp_path / "prod.lock.yaml"
        entry = {"revision": COMMIT, "config": QWEN, "weightBytes": 61 * GIB} | facts
        file.write_text(json.dumps({"models": dict.fromkeys(uris or [URI], entry)}))
        return read_lock(file, [] if problems is None else problems)

    return read


def test_a_lock_restarts_no_pod(lock):
    assert render(service(), lock=lock(weightBytes=900 * GIB)) == render(service())


def test_pinned_downloads_take_the_locked_revision(lock):
    document = service(model=adapters(1) | {"uri": f"{URI}:v2"})
    objects = render(document, settings=PINNED, lock=lock(f"{URI}:v2", "hf://org/adapter-0"))
    assert objects.container(container="storage-initializer")["args"][::2] == [
        f"{URI}:{COMMIT}",
        f"hf://org/adapter-0:{COMMIT}",
    ]


def test_each_pinned_revision_has_its_own_download(lock):
    settings = {"storage": {"pinRevisions": True, "cache": {"size": "1Ti"}}}
    one, other = (render(service(), settings=settings, lock=lock(revision=digit * 40)) for digit in "12")
    assert one.names("Job") != other.names("Job")
    assert f"{URI}:{'1' * 40}" in one.one("Job")["spec"]["template"]["spec"]["containers"][0]["args"]


def test_an_entry_that_no_longer_matches_is_named_on_both_sides(lock):
    old = lock("hf://org/old")
    assert finding("model-lock", service(), lock=old)[:2] == ("warning", "spec.model.uri")
    assert finding("no-effect", service(), lock=old)[1] == 'models["hf://org/old"]'
    assert finding("model-lock", service(), lock=old, settings=PINNED)[0] == "error"
    assert finding("model-lock", service(), settings=PINNED)[0] == "error"
    assert findings("model-lock", service()) == []


def test_a_faulty_lock_is_named_by_its_field(lock):
    problems = []
    assert lock(revision="main", problems=problems) is None
    assert [problem.path for problem in problems] == ['models["hf://org/model"].revision']


def test_the_files_sizes_win_over_the_count_and_follow_the_engines_quantisation(lock):
    def fits(*args, settings=SMALL_GPU, **facts):
        document = service(template=pod(1, args=["--max-model-len=1024", *args]))
        return not findings("model-memory", document, settings=settings, lock=lock(**facts))

    assert not fits()
    assert fits(weightBytes=20 * GIB)
    assert fits("--quantization=fp8")
    assert fits(settings=SMALL_GPU | {"models": {URI: {"weights": "20Gi"}}})


def test_files_of_float32_count_half():
    model = Architecture(ModelFacts(config=QWEN), stored_bytes=122 * GIB)
    assert sum(model.weights()) == pytest.approx(61 * GIB)


def test_a_download_is_as_large_as_the_whole_repository(lock):
    document = service(template=pod(1, resources={"limits": {"ephemeral-storage": "100Gi"}}))
    assert findings("download-room", document, lock=lock()) == []
    assert finding("download-room", document, lock=lock(downloadBytes=122 * GIB))[0] == "warning"


@pytest.mark.parametrize(
    ("changes", "severity"),
    [
        ({"model_type": "qwen3"}, "error"),
        ({"model_type": "novel"}, "warning"),
        ({"quantization_config": {"quant_method": "novel"}}, "warning"),
    ],
)
def test_what_we_do_not_know_gives_a_warning_at_most(changes, severity):
    settings = {
        "cluster": {"acceleratorMemory": "24Gi"},
        "models": {URI: {"config": QWEN | changes}},
    }
    assert finding("model-memory", service(template=pod(1)), settings=settings)[0] == severity


def test_a_published_config_may_leave_its_familys_defaults_out():
    text = {"hidden_size": 2560, "intermediate_size": 10240, "num_hidden_layers": 34, "sliding_window": 1024}
    gemma_3_4b = Architecture(ModelFacts(config={"model_type": "gemma3", "text_config": text}))
    assert sum(gemma_3_4b.weights()) / 2 == pytest.approx(3.88e9, rel=0.01)
    assert gemma_3_4b.cached_values(10_000, 1) == 2 * 4 * 256 * (5 * 10_000 + 29 * 1024)

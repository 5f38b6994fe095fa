import os
import subprocess

import pytest

from tests.support import (
    ROUTER,
    TWO_PODS,
    adapters,
    finding,
    findings,
    mocked,
    named,
    pod,
    render,
    service,
    variables,
)

DOWNLOADER, WAITER, CLAIM = "storage-initializer", "wait-for-weights", "pulumi-inference-weights"


def settings(**cache):
    return {"storage": {"cache": {"storageClassName": "shared", "size": "1Ti", **cache}}}


def cached(*services, **cache):
    return render(*services, settings=settings(**cache))


def job_pod(objects):
    return objects.one("Job")["spec"]["template"]["spec"]


def weights_mount(container):
    return named(container["volumeMounts"], "mountPath")["/mnt/models"]


def with_downloader(name="llm", volumes=(), **changes):
    template = pod(1) | {"initContainers": [{"name": DOWNLOADER, **changes}], "volumes": list(volumes)}
    return service(name, template=template)


def test_every_pod_waits_for_the_jobs_folder_and_mounts_it_read_only():
    objects = cached(service(**TWO_PODS, prefill={}))
    assert objects.one("PersistentVolumeClaim", CLAIM)["spec"] == {
        "accessModes": ["ReadWriteMany"],
        "resources": {"requests": {"storage": "1Ti"}},
        "storageClassName": "shared",
    }
    uri, folder, _ = job_pod(objects)["containers"][0]["args"]
    for template in (*objects.templates("llm-kserve-mn"), *objects.templates("llm-kserve-prefill")):
        waiting, mount = (
            named(template["spec"]["initContainers"]),
            weights_mount(template["spec"]["containers"][0]),
        )
        assert DOWNLOADER not in waiting
        assert (
            waiting[WAITER]["args"] == [uri, folder] == ["hf://org/model", f"/mnt/cache/{mount['subPath']}"]
        )
        assert mount["readOnly"]


def test_services_of_a_namespace_share_the_claim_and_a_job_for_each_model_and_revision():
    objects = cached(
        service("a"),
        service("b"),
        service("c", model={"uri": "hf://org/model:v2"}),
        service("d", metadata={"namespace": "other"}),
    )
    assert [name.partition("-")[0] for name in objects.names("Job")] == ["a", "c", "d"]
    assert [claim["metadata"]["namespace"] for claim in objects.all("PersistentVolumeClaim")] == [
        "demo",
        "other",
    ]
    a, b, c = (weights_mount(objects.container(f"{name}-kserve"))["subPath"] for name in "abc")
    assert a == b != c


def test_what_decides_the_files_gets_a_folder_of_its_own():
    def in_store(name, endpoint):
        return service(name, {"serving.kserve.io/s3-endpoint": endpoint}, model={"uri": "s3://b/m"})

    few_files = with_downloader("d", env=[{"name": "STORAGE_ALLOW_PATTERNS", "value": "*.json"}])
    assert len(cached(in_store("a", "one"), in_store("b", "two"), service("c"), few_files).all("Job")) == 4


def test_the_services_own_downloader_settings_go_to_the_job():
    volume, mount = {"name": "ca", "configMap": {"name": "ca"}}, {"name": "ca", "mountPath": "/ca"}
    document = with_downloader(volumes=[volume], volumeMounts=[mount], env=[{"name": "A", "value": "b"}])
    spec = job_pod(cached(document, template={"nodeSelector": {"pool": "cpu"}}))
    assert variables(spec["containers"][0])["A"] == "b"
    assert mount in spec["containers"][0]["volumeMounts"]
    assert volume in spec["volumes"]
    assert spec["nodeSelector"] == {"pool": "cpu"}
    assert findings("no-effect", document, settings=settings()) == []


def test_credentials_that_the_shared_job_lacks_are_named():
    gated = service("b", {"serving.kserve.io/storageSecretName": "token"})
    assert (
        "is downloaded by Job a-download-"
        in finding("no-effect", service("a"), gated, settings=settings())[2]
    )
    assert findings("no-effect", gated, service("a"), settings=settings()) == []


def test_adapters_are_still_downloaded_by_each_pod():
    objects = cached(service(model=adapters(1)))
    assert objects.container(container=DOWNLOADER)["args"] == ["hf://org/adapter-0", "/mnt/lora/adapter-00"]


@pytest.mark.parametrize(
    "spec",
    [
        {"model": {"uri": "pvc://weights/m"}},
        {"storageInitializer": {"enabled": False}},
        {
            "template": pod(volumeMounts=[{"name": "ssd", "mountPath": "/mnt"}])
            | {"volumes": [{"name": "ssd"}]}
        },
    ],
)
def test_weights_that_arrive_in_another_way_are_left_alone(spec):
    assert cached(service(**spec)) == render(service(**spec))


@pytest.mark.parametrize(
    ("document", "why"),
    [
        (service(model={"uri": "hf://o/m", "confidential": {"enabled": True}}), "decrypted weights"),
        (with_downloader(image="example.com/fetch:1"), "is not KServe's"),
    ],
)
def test_a_download_that_cannot_be_shared_says_so(document, why):
    assert why in finding("no-effect", document, settings=settings())[2]
    assert cached(document) == render(document)


def test_the_models_of_a_namespace_must_fit_the_claim():
    models = {"models": {name: {"weights": "600Gi"} for name in ("hf://org/model", "hf://org/other")}}
    options = {"settings": settings() | models}
    assert findings("cache-room", service("a"), service("b"), **options) == []
    too_many = findings("cache-room", service("a"), service("b", model={"uri": "hf://org/other"}), **options)
    assert [(one.severity, "1200 GiB" in one.problem.message) for one in too_many] == [("error", True)] * 2


def test_each_workload_waits_for_the_shared_job_and_the_claim_outlasts_them():
    run = mocked(service("a"), service("b", router=ROUTER), settings=settings())
    job = run.one("Job")
    assert job.urn in run.one("Deployment", "a-kserve").depends_on
    assert job.urn in run.one("Deployment", "b-kserve").depends_on
    assert run.one("PersistentVolumeClaim").retain_on_delete


class Cache:
    """Runs the Job's own command on a folder, with a shell script in place of the downloader."""

    def __init__(self, folder):
        self.root, self.model = folder, folder / "model"
        self.command = [
            word.replace("$$", "$") for word in job_pod(cached(service()))["containers"][0]["command"]
        ]

    def start(self, script, uri="hf://o/m", name="a"):
        arguments = [uri, self.model, "sh", "-c", script, "downloader"]
        return subprocess.Popen(
            [*self.command, *arguments], env=os.environ | {"SERVICE_NAME": name}, cwd=self.root
        )

    @property
    def files(self):
        return sorted(file.name for file in self.model.iterdir())


@pytest.mark.parametrize("end", ["exit 1", "kill -9 $PPID"])
@pytest.mark.parametrize(("uri", "kept"), [("hf://o/m", ["first"]), ("s3://b/m", [])])
def test_a_failed_or_killed_download_never_looks_complete(tmp_path, end, uri, kept):
    cache = Cache(tmp_path)
    assert cache.start(f'touch "$2/first"; {end}', uri).wait() != 0
    assert not cache.model.exists()
    assert cache.start('touch "$2/second"', uri).wait() == 0
    assert cache.files == [".download-complete", *kept, "second"]


def test_jobs_that_run_side_by_side_download_once(tmp_path):
    cache = Cache(tmp_path)
    jobs = [cache.start('echo >> downloads; sleep 0.2; touch "$2/weights"', name=name) for name in "abc"]
    assert [job.wait() for job in jobs] == [0, 0, 0]
    assert (tmp_path / "downloads").read_text() == "\n"
    assert cache.files == [".download-complete", "weights"]


def test_a_uri_stays_text(tmp_path):
    cache, uri = Cache(tmp_path), "s3://b/$(touch ran) `touch ran`; *"
    assert cache.start('printf %s "$1" > "$2/uri"', uri).wait() == 0
    assert (cache.model / "uri").read_text() == uri
    assert not (tmp_path / "ran").exists()

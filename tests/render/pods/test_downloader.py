"""The sources of weights, and what a whole stack can say about the downloader."""

import pytest

from tests.support import adapters, finding, findings, named, problems, render, service, variables

SECRET = {"serving.kserve.io/storageSecretName": "store"}
PROXY = {"name": "HTTPS_PROXY", "value": "http://proxy:3128"}


def downloader(*items, settings=None):
    return render(*items, settings=settings).container(container="storage-initializer")


def storage_container(name="default", formats=None, container=None, **spec):
    spec |= {"container": {"name": "storage-initializer", **(container or {"env": [PROXY]})}}
    spec |= {"supportedUriFormats": formats} if formats else {}
    return {
        "apiVersion": "serving.kserve.io/v1alpha1",
        "kind": "ClusterStorageContainer",
        "metadata": {"name": name},
        "spec": spec,
    }


@pytest.mark.parametrize(
    ("uri", "variable", "key"),
    [
        ("https://acct.blob.core.windows.net/models/m", "AZURE_CLIENT_SECRET", "AZURE_CLIENT_SECRET"),
        (
            "https://acct.file.core.windows.net/models/m",
            "AZURE_STORAGE_ACCESS_KEY",
            "AZURE_STORAGE_ACCESS_KEY",
        ),
        ("https://git.example.com/o/m.git", "GIT_PASSWORD", "GIT_PASSWORD"),
        ("http://files.example.com:8080/m.tar.gz", "files.example.com-headers", "headers"),
    ],
)
def test_each_source_gets_its_own_keys_of_the_secret(uri, variable, key):
    container = downloader(service(annotations=SECRET, model={"uri": uri, "name": "m"}))
    assert container["args"] == [uri, "/mnt/models"]
    assert variables(container)[variable] == {"secretKeyRef": {"name": "store", "key": key, "optional": True}}
    assert "HF_TOKEN" not in variables(container)


@pytest.mark.parametrize(
    ("uri", "variable"),
    [
        ("gs://b/m", "GOOGLE_APPLICATION_CREDENTIALS"),
        ("hdfs://m", "HDFS_SECRET_DIR"),
        ("webhdfs://m", "HDFS_SECRET_DIR"),
    ],
)
def test_credentials_in_files_are_mounted_where_their_variable_points(uri, variable):
    container = downloader(service(annotations=SECRET, model={"uri": uri}))
    assert any(
        variables(container)[variable].startswith(path)
        for path in named(container["volumeMounts"], "mountPath")
    )
    assert variable not in variables(downloader(service(model={"uri": uri})))


def test_a_source_that_nothing_downloads_is_refused():
    assert "names only a host" in problems(service(model={"uri": "https://example.com"}))["spec.model.uri"]
    assert (
        "the scheme"
        in problems(service(model={"uri": "registry://m"}), storage_container())["spec.model.uri"]
    )


def test_a_service_wins_over_the_settings_and_those_over_a_storage_container():
    def env(**values):
        return [{"name": name, "value": value} for name, value in values.items()]

    container = downloader(
        service(template={"initContainers": [{"name": "storage-initializer", "env": env(A="service")}]}),
        storage_container(
            container={"image": "mine/storage-initializer:1", "env": env(A="file", B="file", C="file")}
        ),
        settings={"storage": {"env": env(A="settings", B="settings")}},
    )
    assert {name: variables(container)[name] for name in "ABC"} == {
        "A": "service",
        "B": "settings",
        "C": "file",
    }
    assert container["image"] == "mine/storage-initializer:1"


def test_a_storage_container_brings_a_source_of_its_own():
    own = storage_container("registry", [{"regex": "^registry://"}], {"image": "example.com/fetch:1"})
    container = downloader(service(model={"uri": "registry://m"}), own)
    assert (container["image"], container["args"]) == ("example.com/fetch:1", ["registry://m", "/mnt/models"])
    several = service(model=adapters(1) | {"uri": "registry://m"})
    assert "supportsMultiModelDownload" in finding("no-effect", several, own)[2]


def test_a_storage_container_reaches_a_download_from_the_hub():
    assert variables(downloader(service(), storage_container()))["HTTPS_PROXY"] == PROXY["value"]


def test_a_faulty_storage_container_is_invalid_input():
    faulty = storage_container(formats=[{"regex": "("}])
    assert list(problems(service(), faulty)) == ["spec.supportedUriFormats[0].regex"]


@pytest.mark.parametrize(
    ("document", "why"),
    [
        (storage_container(formats=[{"prefix": "gs://"}]), "not the first to support"),
        (storage_container(workloadType="localModelDownloadJob"), "cache on nodes"),
        (storage_container(container={"args": ["x"]}), "follow from the model's URIs"),
    ],
)
def test_a_storage_container_without_effect_is_named(document, why):
    assert why in finding("no-effect", service(), document)[2]
    assert downloader(service(), document) == downloader(service())


def test_a_disabled_storage_container_is_passed_over():
    disabled = storage_container() | {"disabled": True}
    assert downloader(service(), disabled) == downloader(service())
    assert findings("no-effect", service(), disabled) == []

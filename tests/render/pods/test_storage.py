import pytest

from tests.support import named, pod, render, service, variables

DOWNLOADER = "storage-initializer"
KSERVE = "serving.kserve.io/"


def stored(uri, settings=None, model=None, **spec):
    return render(service(model={"uri": uri, **(model or {})}, **spec), settings=settings)


def mounts(container):
    return named(container["volumeMounts"], "mountPath")


def optional(secret, key):
    return {"secretKeyRef": {"name": secret, "key": key, "optional": True}}


def accounts(**stated):
    return {"cluster": {"serviceAccounts": stated}}


@pytest.mark.parametrize("enabled", [True, False])
def test_a_claim_is_mounted_with_or_without_the_downloader(enabled):
    objects = stored("pvc://weights/llama/8b", storageInitializer={"enabled": enabled})
    assert mounts(objects.container())["/mnt/models"] == {
        "name": "kserve-pvc-source",
        "mountPath": "/mnt/models",
        "readOnly": True,
        "subPath": "llama/8b",
    }
    assert "initContainers" not in objects.pod()


@pytest.mark.parametrize(
    ("uri", "mode"), [("oci+native://r.example/m:1", "modelcar"), ("oci://r.example/m:1", "native")]
)
def test_image_volumes(uri, mode):
    objects = stored(uri, {"storage": {"ociMode": mode}})
    assert named(objects.pod()["volumes"])["mnt-models"]["image"]["reference"] == "r.example/m:1"
    assert mounts(objects.container())["/mnt/models"]["subPath"] == "models"


def test_a_model_car_shares_its_files_and_leaves_room_for_downloaded_adapters():
    objects = stored("oci://r.example/m:1", model={"lora": {"adapters": [{"name": "a", "uri": "hf://o/a"}]}})
    main, car, fetcher = (objects.container(container=name) for name in ("main", "modelcar", DOWNLOADER))
    assert objects.pod()["shareProcessNamespace"]
    assert car["image"] == "r.example/m:1"
    assert car["securityContext"]["runAsUser"] == 1010
    assert main["securityContext"]["runAsUser"] == 1010
    assert mounts(main)["/mnt"] == mounts(car)["/mnt"] == mounts(fetcher)["/mnt"]
    assert fetcher["args"] == ["hf://o/a", "/mnt/lora/a"]


def test_credentials_come_by_secret_name_and_are_never_read():
    named_secret = stored("s3://b/m", annotations={f"{KSERVE}storageSecretName": "s3"}).container(
        container=DOWNLOADER
    )
    assert variables(named_secret)["AWS_SECRET_ACCESS_KEY"] == optional("s3", "AWS_SECRET_ACCESS_KEY")
    one = stored(
        "hf://o/m", accounts(hfsa={"secrets": [{"name": "hf"}]}), template={"serviceAccountName": "hfsa"}
    )
    assert variables(one.container(container=DOWNLOADER))["HF_TOKEN"] == optional("hf", "HF_TOKEN")
    several = stored("hf://o/m", accounts(default={"secrets": [{"name": "a"}, {"name": "b"}]}))
    assert several.container(container=DOWNLOADER)["envFrom"] == [
        {"secretRef": {"name": name, "optional": True}} for name in "ab"
    ]
    assert "HF_TOKEN" not in str(one.container())


def test_s3_settings_and_ca_bundle():
    s3 = {
        "endpoint": "minio:9000",
        "useHttps": False,
        "region": "eu",
        "verifySSL": False,
        "caBundleConfigMap": "ca",
    }
    annotations = {f"{KSERVE}s3-region": "us", f"{KSERVE}s3-cabundle": "/certs/ca.pem"}
    objects = stored("s3://b/m", {"storage": {"s3": s3}}, annotations=annotations)
    assert variables(objects.container(container=DOWNLOADER)) == {
        "S3_ENDPOINT": "minio:9000",
        "AWS_ENDPOINT_URL": "http://minio:9000",
        "S3_USE_HTTPS": "0",
        "S3_VERIFY_SSL": "0",
        "AWS_DEFAULT_REGION": "us",
        "AWS_CA_BUNDLE": "/certs/ca.pem",
        "AWS_CA_BUNDLE_CONFIGMAP": "ca",
        "CA_BUNDLE_CONFIGMAP_NAME": "ca",
        "CA_BUNDLE_VOLUME_MOUNT_POINT": "/certs",
    }
    assert named(objects.pod()["volumes"])[mounts(objects.container(container=DOWNLOADER))["/certs"]["name"]][
        "configMap"
    ] == {"name": "ca"}


def test_a_confidential_model_stays_so_with_adapters():
    model = {
        "confidential": {"enabled": True, "resourceId": "kbs:///a/b/c"},
        "lora": {"adapters": [{"name": "a", "uri": "s3://b/a"}]},
    }
    env = variables(stored("hf://o/m", model=model).container(container=DOWNLOADER))
    assert env["CONFIDENTIAL_ENABLED"] == "true"
    assert env["CONFIDENTIAL_RESOURCE_ID"] == "kbs:///a/b/c"


def test_the_download_follows_the_users_volume():
    template = pod(volumeMounts=[{"name": "cache", "mountPath": "/mnt/models", "readOnly": True}])
    objects = stored(
        "hf://o/m", template=template | {"volumes": [{"name": "cache", "hostPath": {"path": "/ssd"}}]}
    )
    assert objects.container(container=DOWNLOADER)["volumeMounts"] == [
        {"name": "cache", "mountPath": "/mnt/models"}
    ]
    assert "kserve-provision-location" not in named(objects.pod()["volumes"])


def test_awkward_adapter_names_get_valid_volumes_and_folders_of_their_own():
    listed = [{"name": name, "uri": f"pvc://lora/{index}"} for index, name in enumerate(("Org/A", "Org-A"))]
    objects = stored(
        "hf://o/m", model={"lora": {"maxRank": 64, "adapters": [*listed, {"name": "c", "uri": "hf://o/c"}]}}
    )
    mounted = mounts(objects.container())
    folders = [path for path in mounted if path.startswith("/mnt/lora/")]
    assert len(folders) == 2
    assert {mounted[path]["name"] for path in folders} == {
        name for name in named(objects.pod()["volumes"]) if name.startswith("lora-pvc-") and name.islower()
    }
    assert "readOnly" not in mounted["/mnt"]
    assert objects.flags()["max-lora-rank"] == "64"
    assert all(folder in objects.flags()["lora-modules"] for folder in folders)

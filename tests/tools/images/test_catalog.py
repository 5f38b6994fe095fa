"""Which programs play which image. Nothing is installed here."""

import os
from pathlib import Path

import pytest

from tests.support import render, service
from tools.installs import ToolError
from tools.serving import images
from tools.serving.images import catalog, llm_d


@pytest.fixture(autouse=True)
def pretend_installed(monkeypatch):
    monkeypatch.setattr(catalog, "pod_python", lambda: Path("/cache/vllm/bin/python"))
    monkeypatch.setattr(llm_d, "install_once", lambda *_: Path("/cache/llm-d"))


def first_on_path(image):
    """The folder on this machine that comes first on the image's PATH."""
    folder = Path(image.env["PATH"].split(":")[0])
    return image.files[str(folder.parent)] / folder.name


def test_the_default_engine_and_downloader_are_played_by_the_real_programs():
    pod = render(service()).pod()
    engine, downloader = (images.find(pod[kind][0]["image"]) for kind in ("containers", "initContainers"))
    assert first_on_path(engine).name == "cpu_vllm"
    assert first_on_path(downloader).name == "downloader"


@pytest.mark.parametrize(
    ("reference", "user"),
    [
        ("ghcr.io/llm-d/llm-d-cuda@sha256:0123", 2000),
        ("vllm/vllm-openai:v0.23.0", 0),
        ("docker.io/kserve/storage-initializer:v0.20.0", 1000),
        (images.STAND_IN_IMAGE, 2000),
    ],
)
def test_a_python_image_has_its_user_and_its_entrypoint(reference, user):
    image = images.find(reference)
    assert image.user == user
    assert os.access(first_on_path(image) / image.entrypoint[0], os.X_OK)


def test_the_picker_and_the_sidecar_lie_where_the_manifests_call_them():
    assert images.find(images.PICKER_IMAGE).files == {"/app/epp": Path("/cache/llm-d/epp")}
    assert images.find(images.SIDECAR_IMAGE).files == {"/app/pd-sidecar": Path("/cache/llm-d/pd-sidecar")}


def test_a_registry_mirror_makes_no_difference():
    mirrored = images.PICKER_IMAGE.replace("ghcr.io", "mirror.example:5000/ghcr")
    assert images.find(mirrored) == images.find(images.PICKER_IMAGE)


@pytest.mark.parametrize(
    "reference",
    [
        "ghcr.io/llm-d/llm-d-inference-scheduler:v0.6.0",
        "ghcr.io/llm-d/llm-d-routing-sidecar",
        "ghcr.io/llm-d/llm-d-router-endpoint-picker:v0.10.0",
        "nginx",
    ],
)
def test_no_program_plays_another_release_or_an_unknown_image(reference):
    assert images.find(reference) is None


def test_envoy_says_for_which_machines_it_is_pinned(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr("platform.machine", lambda: "riscv64")
    with pytest.raises(ToolError, match="pinned for Linux on x86_64 and aarch64"):
        images.envoy()

"""The stand-in for the model hub. The serving tests download from it with the real downloader."""

import asyncio

import pytest
from aiohttp.test_utils import TestClient, TestServer

from tools.serving.images.hub import Hub
from tools.serving.images.models import REAL_MODEL, REAL_MODEL_FILES


@pytest.fixture
def get(tmp_path):
    """Asks a hub in which each file of the real model holds its own name."""
    for name in REAL_MODEL_FILES:
        (tmp_path / name).write_text(name)

    async def request(path):
        async with TestClient(TestServer(Hub(tmp_path).application())) as client:
            answer = await client.get(path)
            is_listing = answer.content_type == "application/json" and path.startswith("/api/")
            return answer, await (answer.json() if is_listing else answer.text())

    return lambda path: asyncio.run(request(path))


def test_the_real_model_is_served_at_the_commit_that_it_names(get):
    _, description = get(f"/api/models/{REAL_MODEL}/revision/main")
    assert tuple(file["rfilename"] for file in description["siblings"]) == REAL_MODEL_FILES
    answer, content = get(f"/{REAL_MODEL}/resolve/{description['sha']}/model.safetensors")
    assert content == "model.safetensors"
    assert answer.headers["X-Repo-Commit"] == description["sha"]


def test_any_name_under_sandbox_is_both_a_model_and_an_adapter(get):
    _, files = get("/api/models/sandbox/anything/tree/main")
    assert [file["path"] for file in files] == ["config.json", "adapter_config.json"]
    _, content = get("/sandbox/anything/resolve/main/config.json")
    assert len(content) == files[0]["size"]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("/api/models/Qwen/Qwen3-8B", "RepoNotFound"),
        ("/api/models/sandbox/anything/revision/v2", "RevisionNotFound"),
        (f"/{REAL_MODEL}/resolve/main/onnx/model.onnx", "EntryNotFound"),
    ],
)
def test_all_else_is_not_found(get, path, code):
    answer, _ = get(path)
    assert answer.status == 404
    assert answer.headers["X-Error-Code"] == code

"""A stand-in for the model hub, because pods reach nothing outside the sandbox.

It answers what `huggingface_hub.snapshot_download` asks. It holds the real model, and a tiny made-up
repository for every name under `sandbox/`, which serves the stand-in for vLLM as a model or an adapter.
"""

import argparse
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from aiohttp import web

from tools.serving.images.models import REAL_MODEL, REAL_MODEL_FILES, real_model

MADE_UP_OWNER = "sandbox"
MADE_UP_FILES = ("config.json", "adapter_config.json")


def _sha1(text: str) -> str:
    return hashlib.sha1(text.encode(), usedforsecurity=False).hexdigest()


def _not_found(code: str, message: str) -> web.HTTPNotFound:
    """The client chooses its exception by the header."""
    return web.HTTPNotFound(text=message, headers={"X-Error-Code": code})


@dataclass(frozen=True)
class Repository:
    """The files of one model."""

    name: str
    files: Mapping[str, Path | bytes]

    @property
    def commit(self) -> str:
        return _sha1(self.name)

    def object_id(self, file: str) -> str:
        return _sha1(f"{self.name}/{file}")

    def size(self, file: str) -> int:
        content = self.files[file]
        return content.stat().st_size if isinstance(content, Path) else len(content)


class Hub:
    """Serves models as the Hugging Face hub does."""

    def __init__(self, real_model_folder: Path) -> None:
        self._real_files = {name: real_model_folder / name for name in REAL_MODEL_FILES}

    def application(self) -> web.Application:
        app = web.Application()
        app.router.add_get("/api/models/{owner}/{name}", self._describe)
        app.router.add_get("/api/models/{owner}/{name}/revision/{revision}", self._describe)
        app.router.add_get("/api/models/{owner}/{name}/tree/{revision}", self._list_files)
        app.router.add_get("/{owner}/{name}/resolve/{revision}/{file:.+}", self._send_file)
        return app

    def _repository(self, request: web.Request) -> Repository:
        owner = request.match_info["owner"]
        name = f"{owner}/{request.match_info['name']}"
        if name == REAL_MODEL:
            repository = Repository(name, self._real_files)
        elif owner == MADE_UP_OWNER:
            content = json.dumps({"_name_or_path": name}).encode()
            repository = Repository(name, dict.fromkeys(MADE_UP_FILES, content))
        else:
            raise _not_found("RepoNotFound", f"The sandbox has only {REAL_MODEL} and {MADE_UP_OWNER}/NAME.")
        if request.match_info.get("revision", "main") not in ("main", repository.commit):
            raise _not_found("RevisionNotFound", "The sandbox has only the revision main.")
        return repository

    async def _describe(self, request: web.Request) -> web.Response:
        repository = self._repository(request)
        siblings = [{"rfilename": file} for file in repository.files]
        return web.json_response({"id": repository.name, "sha": repository.commit, "siblings": siblings})

    async def _list_files(self, request: web.Request) -> web.Response:
        repository = self._repository(request)
        return web.json_response(
            [
                {
                    "type": "file",
                    "path": file,
                    "size": repository.size(file),
                    "oid": repository.object_id(file),
                }
                for file in repository.files
            ]
        )

    async def _send_file(self, request: web.Request) -> web.StreamResponse:
        repository = self._repository(request)
        file = request.match_info["file"]
        if file not in repository.files:
            raise _not_found("EntryNotFound", f"{repository.name} has no {file}.")
        content = repository.files[file]
        headers = {"X-Repo-Commit": repository.commit, "X-Linked-Etag": repository.object_id(file)}
        if isinstance(content, Path):
            return web.FileResponse(content, headers=headers)
        return web.Response(body=content, headers=headers)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", required=True)
    parser.add_argument("--port", required=True, type=int)
    options = parser.parse_args()
    web.run_app(Hub(real_model()).application(), host=options.host, port=options.port)

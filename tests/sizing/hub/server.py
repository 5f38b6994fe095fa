"""A stand-in for the hub on loopback. It has configs and file sizes, and no weights to give."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN = "let-me-in"
_PATH = re.compile(
    r"/(?:api/models/)?(?P<name>[^/]+/[^/?]+)(?:/(?P<what>revision|tree|resolve)/(?P<revision>[^/?]+))?"
)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def _send(self, status, value, **headers):
        body = json.dumps(value).encode()
        self.send_response(status)
        for key, text in (headers | {"Content_Length": len(body)}).items():
            self.send_header(key.replace("_", "-"), text)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def do_GET(self):
        name, what, revision = _PATH.match(self.path).groups() if _PATH.match(self.path) else [None] * 3
        if not (model := self.server.models.get(name)):
            return self._send(404, {}, X_Error_Code="RepoNotFound")
        if revision not in (None, "main", model["commit"]):
            return self._send(404, {}, X_Error_Code="RevisionNotFound")
        if what == "tree":
            sizes = model["files"] | ({"config.json": 1} if "config" in model else {})
            return self._send(
                200, [{"type": "file", "path": key, "size": sizes[key], "oid": "0"} for key in sizes]
            )
        if what != "resolve":
            return self._send(200, {"id": name, "sha": model["commit"], "gated": model.get("gated", False)})
        if model.get("gated") and self.headers["Authorization"] != f"Bearer {TOKEN}":
            return self._send(401, {}, X_Error_Code="GatedRepo")
        assert self.path.endswith("/config.json")
        return self._send(200, model["config"], X_Repo_Commit=model["commit"], ETag='"config"')

    do_HEAD = do_GET


@contextmanager
def hub(models):
    """Yields its address. `models` holds `commit`, `files`, and perhaps `config` and `gated`, by name."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.models = models
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()

"""A client of the sandbox's gateway."""

import json
import urllib.error
import urllib.request
from typing import NamedTuple

from tools.serving.sandbox import WITHOUT_PROXY

_TIMEOUT_SECONDS = 240


class Answer(NamedTuple):
    status: int
    text: str

    @property
    def body(self):
        assert self.status == 200, self.text
        return json.loads(self.text)

    @property
    def content(self):
        return self.body["choices"][0]["message"]["content"]

    @property
    def served_by(self):
        """The pods that the stand-in for vLLM says took part: `pod`, `prefill_pod` and `group`."""
        return self.body["sandbox"]


def chat(model, prompt="What is the capital of France?", **options):
    return {"model": model, "messages": [{"role": "user", "content": prompt}], "max_tokens": 8, **options}


class Gateway:
    def __init__(self, url):
        self._url = url

    def _open(self, path, body, headers=None):
        data = None if body is None else json.dumps(body).encode()
        headers = {"Content-Type": "application/json", **(headers or {})}
        request = urllib.request.Request(self._url + path, data, headers)
        return WITHOUT_PROXY.open(request, timeout=_TIMEOUT_SECONDS)

    def send(self, path, body=None, headers=None):
        """Sends a POST with `body`, or a GET without."""
        try:
            with self._open(path, body, headers) as response:
                return Answer(response.status, response.read().decode())
        except urllib.error.HTTPError as error:
            return Answer(error.code, error.read().decode())

    def stream(self, path, body, headers=None):
        """Yields each event as it arrives: a chunk, or at last the text [DONE]."""
        try:
            response = self._open(path, body | {"stream": True}, headers)
        except urllib.error.HTTPError as error:
            with error:
                raise ConnectionError(f"{error.code}: {error.read().decode()}") from None
        with response:
            for line in response:
                if data := line.decode().removeprefix("data:").strip():
                    yield data if data == "[DONE]" else json.loads(data)

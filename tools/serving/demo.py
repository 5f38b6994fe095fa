"""The last step of `make serve`: waits for the demo's answers, and says how to ask for more."""

import json
import urllib.request
from functools import partial

from pulumi_inference.cli.curl import CHAT_PATH, chat_body, curl
from tools.installs import say
from tools.serving.sandbox import WITHOUT_PROXY, ServingSandbox
from tools.watching import wait_for


def _ask(url: str, model: str) -> str:
    headers = {"Content-Type": "application/json"}
    request = urllib.request.Request(url + CHAT_PATH, chat_body(model).encode(), headers)
    with WITHOUT_PROXY.open(request, timeout=120) as response:
        return str(json.load(response)["choices"][0]["message"]["content"])


def wait_for_answers(sandbox: ServingSandbox, models_by_url: dict[str, str]) -> None:
    for url, model in models_by_url.items():
        if url.startswith(sandbox.gateway):
            what = f"an answer from {model} (see {sandbox.files.logs})"
            say(f"{model} answers: {wait_for(what, partial(_ask, url, model), seconds=120)}")


def instructions(sandbox: ServingSandbox, models_by_url: dict[str, str]) -> str:
    """Returns them with a request to the first service."""
    first = [curl(url, model) for url, model in models_by_url.items()][:1]
    return f"""
smol is real vLLM with a small model. split is prefill/decode on a stand-in for vLLM.
The containers' logs are in {sandbox.files.logs}. make down stops it all.

GATEWAY={sandbox.gateway}
{"".join(first)}"""

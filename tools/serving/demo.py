"""The last step of `make serve`: waits for the demo's answers, and says how to ask for more."""

import json
import shlex
import urllib.request
from functools import partial

from tools.installs import say
from tools.serving.sandbox import WITHOUT_PROXY, ServingSandbox
from tools.watching import wait_for

SERVICES = ("smol", "split")
_PROMPT = "What is the capital of France?"


def _path(service: str) -> str:
    return f"/inference/{service}/v1/chat/completions"


def _body(service: str) -> str:
    messages = [{"role": "user", "content": _PROMPT}]
    return json.dumps({"model": service, "messages": messages, "max_tokens": 20, "temperature": 0})


def _ask(sandbox: ServingSandbox, service: str) -> str:
    headers = {"Content-Type": "application/json"}
    request = urllib.request.Request(sandbox.gateway + _path(service), _body(service).encode(), headers)
    with WITHOUT_PROXY.open(request, timeout=120) as response:
        return str(json.load(response)["choices"][0]["message"]["content"])


def wait_for_answers(sandbox: ServingSandbox) -> None:
    for service in SERVICES:
        what = f"an answer from {service} (see {sandbox.files.logs})"
        say(f"{service} answers: {wait_for(what, partial(_ask, sandbox, service), seconds=120)}")


def instructions(sandbox: ServingSandbox) -> str:
    return f"""
smol is real vLLM with a small model. split is prefill/decode on a stand-in for vLLM. To ask:

GATEWAY={sandbox.gateway}
curl {sandbox.gateway}{_path("smol")} -H 'Content-Type: application/json' -d {shlex.quote(_body("smol"))}

The containers' logs are in {sandbox.files.logs}. make down stops it all."""

"""The `curl` command that asks a service."""

import json
import shlex

PROMPT = "What is the capital of France?"
CHAT_PATH = "/v1/chat/completions"


def chat_body(model: str) -> str:
    messages = [{"role": "user", "content": PROMPT}]
    return json.dumps({"model": model, "messages": messages, "max_tokens": 20, "temperature": 0})


def curl(url: str, model: str) -> str:
    """`url` is a service's output. Where that is only a path, a variable stands for the gateway."""
    address = ('"$GATEWAY"' if url.startswith("/") else "") + shlex.quote(url + CHAT_PATH)
    return f"curl {address} -H 'Content-Type: application/json' -d {shlex.quote(chat_body(model))}"

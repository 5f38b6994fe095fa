"""Answers completions and chat completions, whole or as a stream, with or without a KV hand-over."""

import json
import os
import time
import uuid
from contextlib import aclosing

from aiohttp import web

from . import handover
from .engine import Engine
from .pod import Json, Pod, RefusalError, open_stream, required, send_event, tokens_asked_for


def _envelope(body: Json, is_chat: bool) -> Json:
    """The fields that a whole answer and each chunk of a stream have in common."""
    kind = "text_completion"
    if is_chat:
        kind = "chat.completion.chunk" if body.get("stream") else "chat.completion"
    return {
        "id": f"cmpl-{uuid.uuid4().hex}",
        "object": kind,
        "created": int(time.time()),
        "model": body["model"],
    }


def _choice(kind: str, text: str, is_last: bool) -> Json:
    choice: Json = {"index": 0, "finish_reason": "length" if is_last else None}
    if kind == "text_completion":
        return choice | {"text": text}
    field = "message" if kind == "chat.completion" else "delta"
    return choice | {field: {"role": "assistant", "content": text}}


def _usage(prompt: str, tokens: int) -> Json:
    words = len(prompt.split())
    return {"prompt_tokens": words, "completion_tokens": tokens, "total_tokens": words + tokens}


def _is_prefill(body: Json) -> bool:
    return bool((body.get("kv_transfer_params") or {}).get("do_remote_decode"))


class Completions:
    """The endpoints for completions and chat."""

    def __init__(self, pod: Pod, engine: Engine) -> None:
        self._pod = pod
        self._engine = engine

    async def create(self, request: web.Request) -> web.StreamResponse:
        body = await self._pod.accept(request)
        is_chat = request.path.endswith("/chat/completions")
        prompt = json.dumps(required(body, "messages" if is_chat else "prompt"), sort_keys=True)
        count = tokens_asked_for(body)
        envelope = self._pod.signed(_envelope(body, is_chat), await self._prefill_pod(body, prompt))
        if body.get("stream"):
            return await self._stream(request, body, envelope, _usage(prompt, count))

        text = "".join([token async for token in self._engine.generate(body["model"], count)])
        hands_over = _is_prefill(body) and self._pod.options.uses_nixl
        return web.json_response(
            {
                **envelope,
                "choices": [_choice(envelope["object"], text, is_last=True)],
                "usage": _usage(prompt, count),
                "kv_transfer_params": self._pod.side_channel.offer(prompt) if hands_over else None,
            }
        )

    async def _prefill_pod(self, body: Json, prompt: str) -> str | None:
        """The pod that prefilled a decode request. As in vLLM, any other request is computed here."""
        if "kv_transfer_params" not in body or _is_prefill(body):
            return None
        # vLLM does this too. It is off by default, so that a test notices a prefill pod without a connector.
        if body["kv_transfer_params"] is None and os.environ.get("STAND_IN_ACCEPTS_EMPTY_PREFILL"):
            return None
        if not self._pod.options.uses_nixl:
            raise RefusalError(500, "This decode pod has no NixlConnector, so the prefill cannot reach it.")
        try:
            return await handover.claim(body["kv_transfer_params"], prompt)
        except handover.PrefillMissingError as error:
            raise RefusalError(500, f"The prefill of this request did not happen: {error}.") from error

    async def _stream(
        self, request: web.Request, body: Json, envelope: Json, usage: Json
    ) -> web.StreamResponse:
        stream = await open_stream(request)
        remaining = usage["completion_tokens"]
        async with aclosing(self._engine.generate(body["model"], remaining)) as tokens:
            async for token in tokens:
                remaining -= 1
                choice = _choice(envelope["object"], token, is_last=remaining == 0)
                await send_event(stream, envelope | {"choices": [choice]})
        if (body.get("stream_options") or {}).get("include_usage"):
            await send_event(stream, envelope | {"choices": [], "usage": usage})
        await stream.write_eof(b"data: [DONE]\n\n")
        return stream

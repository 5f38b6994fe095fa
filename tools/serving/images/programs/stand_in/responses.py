"""Answers the Responses API. As in vLLM, only the pod that made a response knows it.

Unlike vLLM, it stores responses without being told to by VLLM_ENABLE_RESPONSES_API_STORE.
"""

import asyncio
import time
import uuid
from collections.abc import AsyncGenerator
from contextlib import aclosing

from aiohttp import web

from .engine import Engine
from .pod import Json, Pod, RefusalError, open_stream, required, send_event, tokens_asked_for


class Responses:
    """The endpoints that create, read and cancel a response."""

    def __init__(self, pod: Pod, engine: Engine) -> None:
        self._pod = pod
        self._engine = engine
        self._stored: dict[str, Json] = {}
        self._in_background: dict[str, asyncio.Task[None]] = {}

    async def create(self, request: web.Request) -> web.StreamResponse:
        body = await self._pod.accept(request)
        required(body, "input")
        count = tokens_asked_for(body)
        response: Json = {
            "id": f"resp_{uuid.uuid4().hex}",
            "object": "response",
            "created_at": int(time.time()),
            "model": body["model"],
            "status": "queued",
            "output": [],
        }
        self._stored[response["id"]] = response
        if body.get("stream"):
            return await self._stream(request, response, count)
        if body.get("background"):
            self._in_background[response["id"]] = asyncio.create_task(self._complete(response, count))
        else:
            await self._complete(response, count)
        return web.json_response(self._pod.signed(response))

    async def get(self, request: web.Request) -> web.Response:
        return web.json_response(self._pod.signed(self._find(request)))

    async def cancel(self, request: web.Request) -> web.Response:
        response = self._find(request)
        task = self._in_background.get(response["id"])
        if task is None or not task.cancel():
            raise RefusalError(400, "Only a response that runs in the background can be cancelled.")
        response["status"] = "cancelled"
        return web.json_response(self._pod.signed(response))

    def _find(self, request: web.Request) -> Json:
        response_id = request.match_info["id"]
        if response_id not in self._stored:
            raise RefusalError(404, f"This pod has no response {response_id}.")
        return self._stored[response_id]

    async def _generate(self, response: Json, count: int) -> AsyncGenerator[str]:
        """Yields the tokens, and records them in the response."""
        content = {"type": "output_text", "text": ""}
        response["status"] = "in_progress"
        response["output"] = [{"type": "message", "role": "assistant", "content": [content]}]
        async with aclosing(self._engine.generate(response["model"], count)) as tokens:
            async for token in tokens:
                content["text"] += token
                yield token
        response["status"] = "completed"

    async def _complete(self, response: Json, count: int) -> None:
        async for _ in self._generate(response, count):
            pass

    async def _stream(self, request: web.Request, response: Json, count: int) -> web.StreamResponse:
        stream = await open_stream(request)
        await send_event(stream, self._pod.signed({"type": "response.created", "response": response}))
        async with aclosing(self._generate(response, count)) as tokens:
            async for token in tokens:
                await send_event(
                    stream, self._pod.signed({"type": "response.output_text.delta", "delta": token})
                )
        await send_event(stream, self._pod.signed({"type": "response.completed", "response": response}))
        return stream

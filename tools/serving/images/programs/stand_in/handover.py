"""Plays NIXL's hand-over of a prompt's KV cache from a prefill pod to a decode pod.

The prefill pod notes the prompt and answers with `kv_transfer_params`, which the sidecar passes to the
decode pod. That pod then claims the prompt on the prefill pod's side channel, once. The fields are those of
https://github.com/vllm-project/vllm/tree/v0.23.0/vllm/distributed/kv_transfer/kv_connector/v1/nixl
"""

import os
import uuid
from typing import Any

import aiohttp
from aiohttp import web

CLAIM_TIMEOUT = aiohttp.ClientTimeout(total=10)


class PrefillMissingError(Exception):
    """No prefill pod vouches for a decode request."""


class SideChannel:
    """The prefill pod's half."""

    def __init__(self, pod: str) -> None:
        # vLLM's defaults. With this host, no other pod can reach the channel.
        self.host = os.environ.get("VLLM_NIXL_SIDE_CHANNEL_HOST", "localhost")
        self.port = int(os.environ.get("VLLM_NIXL_SIDE_CHANNEL_PORT", "5600"))
        self._pod = pod
        self._prompts: dict[str, str] = {}

    def application(self) -> web.Application:
        app = web.Application()
        app.router.add_post("/{request_id}", self._hand_over)
        return app

    def offer(self, prompt: str) -> dict[str, Any]:
        """Keeps a prefilled prompt, and returns the `kv_transfer_params` that lead to it."""
        request_id = uuid.uuid4().hex
        self._prompts[request_id] = prompt
        return {
            "do_remote_prefill": True,
            "do_remote_decode": False,
            "remote_engine_id": self._pod,
            "remote_request_id": request_id,
            "remote_host": self.host,
            "remote_port": self.port,
        }

    async def _hand_over(self, request: web.Request) -> web.Response:
        if self._prompts.pop(request.match_info["request_id"], None) != await request.text():
            raise web.HTTPNotFound
        return web.Response(text=self._pod)


async def claim(params: dict[str, Any] | None, prompt: str) -> str:
    """The decode pod's half. Returns the name of the pod that prefilled this prompt."""
    match params:
        case {"remote_host": str(host), "remote_port": int(port), "remote_request_id": str(request_id)}:
            url = f"http://{host}:{port}/{request_id}"
        case _:
            raise PrefillMissingError("kv_transfer_params names no prefill pod")
    try:
        async with aiohttp.request("POST", url, data=prompt, timeout=CLAIM_TIMEOUT) as answer:
            if not answer.ok:
                raise PrefillMissingError(f"{host} did not prefill this prompt")
            return await answer.text()
    except (aiohttp.ClientError, TimeoutError) as error:
        raise PrefillMissingError(f"the side channel at {host}:{port} does not answer") from error

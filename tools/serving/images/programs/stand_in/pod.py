"""What all of one stand-in's routes share, and how they answer."""

import json
from dataclasses import dataclass
from typing import Any

from aiohttp import web

from .group import Group
from .handover import SideChannel
from .options import Options

Json = dict[str, Any]
DEFAULT_TOKENS = 16


class RefusalError(Exception):
    """Ends a request with an error in OpenAI's form."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Pod:
    """What the stand-in knows of the pod that it runs in."""

    name: str
    options: Options
    group: Group
    side_channel: SideChannel

    def signed(self, answer: Json, prefill_pod: str | None = None) -> Json:
        """The answer, with the pods that took part in it."""
        return answer | {"sandbox": {"pod": self.name, "prefill_pod": prefill_pod, "group": self.group.pods}}

    async def accept(self, request: web.Request) -> Json:
        """Returns the body of a request for tokens, with its model filled in, or refuses it."""
        try:
            body = await request.json()
        except ValueError as error:
            raise RefusalError(400, f"The body is not JSON: {error}") from error
        if not isinstance(body, dict):
            raise RefusalError(400, "The body is not a JSON object.")
        model = body.get("model") or self.options.names[0]
        if model not in [*self.options.names, *self.options.adapters]:
            raise RefusalError(404, f"The model `{model}` does not exist.")
        return body | {"model": model}


def required(body: Json, field: str) -> Any:
    if field not in body:
        raise RefusalError(400, f"The field {field} is required.")
    return body[field]


def tokens_asked_for(body: Json) -> int:
    fields = ("max_output_tokens", "max_completion_tokens", "max_tokens")
    count = next((body[field] for field in fields if body.get(field) is not None), DEFAULT_TOKENS)
    if not isinstance(count, int) or count < 1:
        raise RefusalError(400, "The number of tokens must be at least 1.")
    return count


async def open_stream(request: web.Request) -> web.StreamResponse:
    stream = web.StreamResponse(headers={"Content-Type": "text/event-stream; charset=utf-8"})
    await stream.prepare(request)
    return stream


async def send_event(stream: web.StreamResponse, event: Json) -> None:
    await stream.write(f"data: {json.dumps(event)}\n\n".encode())

"""Passes connections on from one socket to another."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Coroutine

Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]
Handler = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Coroutine[None, None, None]]


async def _copy(source: asyncio.StreamReader, target: asyncio.StreamWriter) -> None:
    with contextlib.closing(target), contextlib.suppress(OSError):
        while data := await source.read(2**16):
            target.write(data)
            await target.drain()


def relay_to(connect: Callable[[], Awaitable[Connection]]) -> Handler:
    """Returns a handler for asyncio's servers. When either end closes, it closes the other."""

    async def relay(client_reader: asyncio.StreamReader, client_writer: asyncio.StreamWriter) -> None:
        try:
            server_reader, server_writer = await connect()
        except OSError:
            client_writer.close()
            return
        await asyncio.gather(_copy(client_reader, server_writer), _copy(server_reader, client_writer))

    return relay

"""The stand-in's life: it forms its group, "loads", serves, and drains on SIGTERM."""

import asyncio
import os
import signal
import socket
import ssl
import sys
from collections.abc import Coroutine
from contextlib import aclosing
from typing import Any

from aiohttp import web

from . import api
from .engine import Engine
from .group import Group
from .handover import SideChannel
from .options import Options, parse
from .pod import Pod

SECONDS_BETWEEN_LOOKS = 0.05
SECONDS_FOR_LAST_BYTES = 0.1


def _tls(options: Options) -> ssl.SSLContext | None:
    if not options.certificate:
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(options.certificate, options.private_key)
    return context


class Servers:
    """The HTTP servers of one pod."""

    def __init__(self) -> None:
        self._runners: list[web.AppRunner] = []

    async def listen(
        self, app: web.Application, host: str, port: int, tls: ssl.SSLContext | None = None
    ) -> None:
        # As in vLLM, a request ends when its client goes away.
        runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=SECONDS_FOR_LAST_BYTES)
        self._runners.append(runner)
        await runner.setup()
        await web.TCPSite(runner, host, port, ssl_context=tls).start()

    async def close_ports(self) -> None:
        """Takes no more connections. Requests in flight go on."""
        for runner in self._runners:
            for site in runner.sites:
                await site.stop()

    async def aclose(self) -> None:
        for runner in self._runners:
            await runner.cleanup()


async def _serve(pod: Pod, engines: dict[int, Engine], servers: Servers) -> None:
    """Starts to serve, and returns when the group breaks. As in vLLM, no port opens before the load ends."""
    await pod.group.form()
    await asyncio.sleep(float(os.environ.get("STAND_IN_LOAD_SECONDS", "0")))
    if pod.options.uses_nixl:
        await servers.listen(pod.side_channel.application(), pod.side_channel.host, pod.side_channel.port)
    for port, engine in engines.items():
        await servers.listen(api.application(pod, engine), pod.options.host, port, _tls(pod.options))
    print(f"The stand-in for vLLM is ready. Ports: {list(engines)}. Group: {pod.group.pods}")
    await pod.group.broken.wait()


async def _until_idle(engines: dict[int, Engine]) -> None:
    while not all(engine.is_idle for engine in engines.values()):
        await asyncio.sleep(SECONDS_BETWEEN_LOOKS)


async def _first_of(*waits: Coroutine[Any, Any, object]) -> None:
    """Waits for the first to end, and cancels the others."""
    done, pending = await asyncio.wait(map(asyncio.create_task, waits), return_when=asyncio.FIRST_COMPLETED)
    for task in pending:
        task.cancel()
    for task in done:
        task.result()


async def _run(options: Options) -> str | None:
    """Returns why it failed, if it did."""
    name = os.environ.get("HOSTNAME") or socket.gethostname()
    pod = Pod(name, options, Group(name, options.membership), SideChannel(name))
    engines = {port: Engine(options) for port in options.ports}
    terminated = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, terminated.set)

    async with aclosing(Servers()) as servers:
        await _first_of(_serve(pod, engines, servers), terminated.wait())
        if not terminated.is_set():
            return "A pod of the group is gone"
        await servers.close_ports()
        print(f"Draining for up to {options.drain_seconds:g} s")
        waits = [pod.group.broken.wait(), asyncio.sleep(options.drain_seconds)]
        # A headless worker cannot see the requests, so it stays for as long as its leader does.
        if engines:
            waits.append(_until_idle(engines))
        await _first_of(*waits)
    return None


if __name__ == "__main__":
    sys.exit(asyncio.run(_run(parse(sys.argv[1:]))))

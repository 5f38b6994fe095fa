"""Runs the action of a probe or a hook against a container."""

import asyncio
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass

import aiohttp
import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from pulumi_inference.facts.kinds import Manifest
from tools.serving.kubelet.runtime import Process

# Without these, gRPC would use this machine's proxy, and remember an earlier probe's failure.
_GRPC_OPTIONS = (("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1))


class ActionFailedError(Exception):
    """A probe or a hook did not succeed."""


@dataclass(frozen=True)
class Target:
    """The container that a probe or a hook acts on."""

    container: Manifest
    address: str
    process: Process

    def port(self, action: Manifest) -> int:
        named = {port.get("name"): port["containerPort"] for port in self.container.get("ports", [])}
        port = named.get(action["port"], action["port"])
        if not isinstance(port, int):
            raise ActionFailedError(f"the container has no port named {port}")
        return port


async def _http_get(action: Manifest, target: Target) -> None:
    host = f"{action.get('host', target.address)}:{target.port(action)}"
    url = f"{action['scheme'].lower()}://{host}/{action.get('path', '').removeprefix('/')}"
    headers = [(header["name"], header["value"]) for header in action.get("httpHeaders", [])]
    # The kubelet does not verify a pod's certificate either.
    async with aiohttp.ClientSession() as session, session.get(url, headers=headers, ssl=False) as response:
        if response.status >= 400:
            raise ActionFailedError(f"HTTP status {response.status}")


async def _tcp_socket(action: Manifest, target: Target) -> None:
    _, writer = await asyncio.open_connection(action.get("host", target.address), target.port(action))
    writer.close()


async def _grpc(action: Manifest, target: Target) -> None:
    request = health_pb2.HealthCheckRequest(service=action.get("service", ""))
    async with grpc.aio.insecure_channel(f"{target.address}:{action['port']}", _GRPC_OPTIONS) as channel:
        try:
            response = await health_pb2_grpc.HealthStub(channel).Check(request)  # type: ignore[attr-defined]
        except grpc.aio.AioRpcError as error:
            raise ActionFailedError(error.details()) from None
    if response.status != health_pb2.HealthCheckResponse.SERVING:
        raise ActionFailedError("the service is not serving")


async def _exec(action: Manifest, target: Target) -> None:
    status, output = await target.process.execute(action["command"])
    if status:
        raise ActionFailedError(f"exit status {status}: {output}")


async def _sleep(action: Manifest, _: Target) -> None:
    await asyncio.sleep(action["seconds"])


_ACTIONS = {"httpGet": _http_get, "tcpSocket": _tcp_socket, "grpc": _grpc, "exec": _exec, "sleep": _sleep}


async def failure_of(handler: Manifest, target: Target, seconds: float) -> str | None:
    """Runs a probe or a hook once. Returns why it failed, or None."""
    (name,) = _ACTIONS.keys() & handler.keys()
    try:
        async with asyncio.timeout(seconds):
            await _ACTIONS[name](handler[name], target)
    except TimeoutError:
        return f"no result after {seconds:.0f} s"
    except (ActionFailedError, OSError, aiohttp.ClientError) as error:
        return str(error) or type(error).__name__
    return None


async def verdicts(probe: Manifest, target: Target, report: Callable[[str], None]) -> AsyncIterator[bool]:
    """Probes for ever. Yields True or False whenever the latest results reach the probe's threshold."""
    await asyncio.sleep(probe.get("initialDelaySeconds", 0))
    successes = failures = 0
    while True:
        period = asyncio.create_task(asyncio.sleep(probe["periodSeconds"]))
        failure = await failure_of(probe, target, probe["timeoutSeconds"])
        successes, failures = (0, failures + 1) if failure else (successes + 1, 0)
        if successes >= probe["successThreshold"]:
            yield True
        elif failure and failures >= probe["failureThreshold"]:
            if failures == probe["failureThreshold"]:
                report(failure)
            yield False
        await period

"""The pods' network: one bridge, and a network namespace for each pod."""

import asyncio
import contextlib
import ipaddress
from collections.abc import AsyncIterator
from typing import NamedTuple

from tools.installs import ToolError

POD_RANGE = ipaddress.ip_network("10.244.0.0/16")
NODE_ADDRESS = "10.244.0.1"
SERVICE_RANGE = "10.96.0.0/16"
API_SERVICE_ADDRESS = "10.96.0.1"
_BRIDGE = "pods"
# No address is used twice, so a stale endpoint never leads to another pod.
_unused_addresses = (address for address in POD_RANGE.hosts() if str(address) != NODE_ADDRESS)


class PodNetwork(NamedTuple):
    """The network namespace and the address of one pod."""

    address: str
    pause_pid: int
    """The process that holds the namespaces which the pod's containers share."""


async def run_command(*command: str, text: str = "") -> None:
    """Runs a command with `text` as its input, and raises its output if it fails."""
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stderr=pipe)
    _, error = await process.communicate(text.encode())
    if process.returncode:
        raise ToolError(f"{' '.join(command)}: {error.decode().strip()}")


async def create_bridge() -> None:
    # Without a hardware address of its own, a bridge changes it as pods come and go.
    # The local route lets the Service proxy listen on any cluster IP.
    commands = f"""
        link set lo up
        link add name {_BRIDGE} address 02:00:00:00:00:01 type bridge
        address add {NODE_ADDRESS}/{POD_RANGE.prefixlen} dev {_BRIDGE}
        link set {_BRIDGE} up
        route add local {SERVICE_RANGE} dev lo
    """
    await run_command("ip", "-batch", "-", text=commands)


@contextlib.asynccontextmanager
async def pod_network() -> AsyncIterator[PodNetwork]:
    """Makes a pod's network and IPC namespaces, and connects them to the bridge."""
    address = next(_unused_addresses)
    hold = "echo created; exec sleep infinity"
    pause = await asyncio.create_subprocess_exec(
        "unshare",
        "--net",
        "--ipc",
        "sh",
        "-c",
        hold,
        stdout=asyncio.subprocess.PIPE,
    )
    assert pause.stdout
    if not await pause.stdout.readline():
        raise ToolError("the pod's namespaces could not be made: see node.log")
    link = f"veth{int(address):x}"
    on_node = f"""
        link add name {link} type veth peer name eth0 netns {pause.pid}
        link set {link} master {_BRIDGE} up
    """
    in_pod = f"""
        link set lo up
        address add {address}/{POD_RANGE.prefixlen} dev eth0
        link set eth0 up
        route add default via {NODE_ADDRESS}
    """
    try:
        await run_command("ip", "-batch", "-", text=on_node)
        await run_command("nsenter", f"--target={pause.pid}", "--net", "ip", "-batch", "-", text=in_pod)
        yield PodNetwork(str(address), pause.pid)
    finally:
        pause.kill()
        await pause.wait()

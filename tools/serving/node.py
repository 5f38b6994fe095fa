"""Runs all that lives in the node's namespaces: kubelet, DNS, Service proxy, gateway and model hub."""

import asyncio
import logging
import os
import sys
import threading
from functools import partial
from pathlib import Path

from tools.installs import ToolError
from tools.sandbox import Sandbox
from tools.serving import cluster_dns, images, network, service_proxy
from tools.serving.cluster import Cluster
from tools.serving.files import API_SOCKET, NodeFiles
from tools.serving.gateway.envoy import EnvoyConfig
from tools.serving.kubelet.kubelet import run_pods
from tools.serving.relay import relay_to


async def _run_program(log: Path, *command: str) -> None:
    """Runs a program that the node cannot do without, so its end is an error."""
    with log.open("a") as output:
        process = await asyncio.create_subprocess_exec(
            *command, stdin=asyncio.subprocess.DEVNULL, stdout=output, stderr=output
        )
    raise ToolError(f"{command[0]} ended with status {await process.wait()}: see {log}")


async def run(folder: Path) -> None:
    files, sandbox = NodeFiles(folder), Sandbox(folder)
    await network.create_bridge()
    to_api = relay_to(partial(asyncio.open_unix_connection, API_SOCKET))
    await asyncio.start_server(to_api, network.API_SERVICE_ADDRESS, 443)
    # With the same port as outside, the sandbox's kubeconfig works in here too.
    await asyncio.start_server(to_api, "127.0.0.1", sandbox.api_port)

    cluster = Cluster(sandbox.kube)
    await cluster.start_watching()
    await cluster_dns.start(cluster)
    envoy = EnvoyConfig(files.gateway, cluster)
    hub = ("-m", "tools.serving.images.hub", "--host", network.NODE_ADDRESS, "--port", str(images.HUB_PORT))
    await asyncio.gather(
        run_pods(cluster, files),
        service_proxy.run(cluster),
        envoy.keep_current(),
        _run_program(folder / "envoy.log", str(images.envoy()), *envoy.arguments),
        _run_program(folder / "hub.log", sys.executable, *hub),
    )


def _exit_when_input_closes() -> None:
    # A read of sys.stdin would hold a lock that Python needs when it exits on an error.
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    threading.Thread(target=_exit_when_input_closes, daemon=True).start()
    asyncio.run(run(Path(sys.argv[1])))

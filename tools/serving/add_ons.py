"""Runs programs in the pods' network that a cluster would have installed, such as Prometheus."""

import asyncio
import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

from tools.sandbox import ROOT, free_ports
from tools.serving.relay import relay_to
from tools.serving.sandbox import ServingSandbox


class AddOns:
    """The programs that one caller has started. Each has a log in the sandbox's folder."""

    def __init__(self, sandbox: ServingSandbox) -> None:
        self.sandbox = sandbox
        self._processes: list[subprocess.Popen[bytes]] = []

    def start(self, name: str, *command: str | Path, variables: dict[str, str] | None = None) -> None:
        self._start(name, self.sandbox.in_pod_network(*map(str, command)), variables or {})

    def start_module(self, module: str, *arguments: str) -> None:
        self.start(module.rpartition(".")[2], sys.executable, "-m", module, *arguments)

    def shared_port(self) -> int:
        """Returns a port of this machine's loopback that leads to the same port in the pods' network."""
        (port,) = free_ports(1)
        self.start_module(__name__, "inside", str(port))
        self._start("add_ons", [sys.executable, "-m", __name__, "outside", str(port)], {})
        return port

    def close(self) -> None:
        for process in self._processes:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def _start(self, name: str, command: list[str], variables: dict[str, str]) -> None:
        folder = self.sandbox.folder
        environment = (
            os.environ | {"KUBECONFIG": str(self.sandbox.kubeconfig), "PYTHONPATH": str(ROOT)} | variables
        )
        with (folder / f"{name}.log").open("a") as log:
            self._processes.append(
                subprocess.Popen(
                    command, cwd=folder, env=environment, stdout=log, stderr=log, start_new_session=True
                )
            )


async def _relay(end: str, port: int) -> None:
    """Runs one end of a shared port. The two meet at a Unix socket."""
    socket = f"port-{port}.sock"
    if end == "inside":
        server = await asyncio.start_unix_server(
            relay_to(partial(asyncio.open_connection, "127.0.0.1", port)), socket
        )
    else:
        server = await asyncio.start_server(
            relay_to(partial(asyncio.open_unix_connection, socket)), "127.0.0.1", port
        )
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(_relay(sys.argv[1], int(sys.argv[2])))

"""A sandbox whose pods are real processes, behind a real gateway."""

import sys
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from pulumi_inference.facts.kinds import Manifest
from tools import sandbox_objects, toolchain
from tools.installs import ToolError, conda
from tools.sandbox import PROGRAMS, Sandbox, free_ports
from tools.serving import images, namespaces
from tools.serving.files import NodeFiles
from tools.serving.gateway.envoy import HEALTH_PATH
from tools.serving.kube_state_metrics import kube_state_metrics
from tools.serving.kubelet.runtime import BUBBLEWRAP
from tools.watching import wait_for

# The user's HTTP proxy cannot reach this machine's loopback.
WITHOUT_PROXY = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def install_for_serving() -> None:
    # First, so that a machine that cannot run pods does not compile for minutes to find that out.
    namespaces.require_support()
    conda(BUBBLEWRAP)
    images.install_all()


class ServingSandbox(Sandbox):
    """The same control plane. In place of kwok, the program `node` runs the pods of all its nodes."""

    description = "The pods of this sandbox are processes on this machine."
    programs = (*(program for program in PROGRAMS if program not in ("kwok", "infer-operator")), "node")

    def __init__(self, folder: Path, node_count: int = 1) -> None:
        super().__init__(folder)
        self.files = NodeFiles(self.folder)
        self._node_count = node_count

    @property
    def gateway(self) -> str:
        """The gateway's URL on this machine."""
        return f"http://127.0.0.1:{self.files.gateway_port.read_text()}"

    def install(self) -> None:
        install_for_serving()
        super().install()

    def start(self) -> None:
        super().start()
        wait_for(f"the gateway (see {self.folder / 'node.log'})", self._gateway_is_up)

    def in_pod_network(self, *command: str) -> list[str]:
        """Wraps a command so that it reaches pods and Services by address, and nothing else."""
        return namespaces.join_network(int(self.files.namespaces_pid.read_text()), command)

    def _gateway(self) -> Manifest:
        port = int(self.files.gateway_port.read_text())
        return sandbox_objects.gateway({"type": "IPAddress", "value": "127.0.0.1"}, port)

    def _gateway_is_up(self) -> bool:
        with WITHOUT_PROXY.open(f"{self.gateway}{HEALTH_PATH}", timeout=5):
            return True

    def _nodes(self) -> Iterator[Manifest]:
        for index in range(self._node_count):
            node = sandbox_objects.node(f"node-{index}", {}, {"nvidia.com/gpu": "64"})
            node["status"]["conditions"] = [{"type": "Ready", "status": "True", "reason": "KubeletReady"}]
            yield node

    def _create(self) -> None:
        self.files.gateway_port.write_text(str(free_ports(1)[0]))
        super()._create()

    def _command_lines(self, etcd: int, peer: int, api: int, webhook: int) -> dict[str, list[str]]:
        node = [sys.executable, "-m", "tools.serving.host", str(self.folder)]
        return super()._command_lines(etcd, peer, api, webhook) | {"node": node}


if __name__ == "__main__":
    try:
        install_for_serving()
        toolchain.install_for_sandbox()
        kube_state_metrics()
    except ToolError as failure:
        sys.exit(str(failure))

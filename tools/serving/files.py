"""Where the node keeps its files in the sandbox's folder."""

from pathlib import Path

# A socket's path may have only 107 bytes, so these are relative to the folder, in which the node runs.
API_SOCKET = "api.sock"
GATEWAY_SOCKET = "gateway.sock"


class NodeFiles:
    """Where the node keeps its pods' files and logs."""

    def __init__(self, folder: Path) -> None:
        self.claims = folder / "claims"
        self.gateway = folder / "gateway"
        self.gateway_port = folder / "gateway.port"
        self.logs = folder / "logs"
        self.namespaces_pid = folder / "namespaces.pid"
        self.pods = folder / "pods"

    def container_log(self, namespace: str, pod: str, container: str) -> Path:
        """The output of all runs of the container. It outlasts the pod."""
        return self.logs / f"{namespace}_{pod}_{container}.log"

"""Starts the node in its namespaces, and relays the only two ports that cross them.

Pods reach the API server, and this machine's loopback reaches the gateway. Both go through a Unix socket,
since the node's network has no interface to the outside.
"""

import asyncio
import os
import signal
import sys
from functools import partial
from pathlib import Path

from tools.sandbox import ROOT, Sandbox
from tools.serving.files import API_SOCKET, GATEWAY_SOCKET, NodeFiles
from tools.serving.namespaces import REAPER, UNSHARE
from tools.serving.relay import relay_to


async def run(folder: Path) -> int:
    files = NodeFiles(folder)
    to_api = relay_to(partial(asyncio.open_connection, "127.0.0.1", Sandbox(folder).api_port))
    to_gateway = relay_to(partial(asyncio.open_unix_connection, GATEWAY_SOCKET))
    await asyncio.start_unix_server(to_api, API_SOCKET)
    await asyncio.start_server(to_gateway, "127.0.0.1", int(files.gateway_port.read_text()))

    node = await asyncio.create_subprocess_exec(
        *UNSHARE,
        *REAPER,
        *(sys.executable, "-m", "tools.serving.node", str(folder)),
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        stdin=asyncio.subprocess.PIPE,
    )
    files.namespaces_pid.write_text(str(node.pid))
    # The node ends when its input closes, which also happens if this process is killed.
    assert node.stdin
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, node.stdin.close)
    return await node.wait()


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    sys.exit(asyncio.run(run(Path(sys.argv[1]))))

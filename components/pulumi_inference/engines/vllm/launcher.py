"""The scripts that start and drain vLLM. They are part of every pod spec: any edit restarts all pods."""

from pathlib import Path

from pulumi_inference.engines import launcher
from pulumi_inference.facts import defaults

_FOLDER = Path(__file__).parent
_SCRIPT = launcher.read_script(_FOLDER / "launcher.sh")
# A worker gives up after five minutes without its leader, and no setting changes that:
# https://github.com/vllm-project/vllm/blob/v0.23.0/vllm/v1/engine/core.py#L90
_JOIN_GROUP = launcher.read_script(_FOLDER / "join_group.sh")
_SCRIPT_IN_GROUP = _SCRIPT.replace("exec vllm serve", f"{_JOIN_GROUP}exec vllm serve")
_WAIT_UNTIL_IDLE = (_FOLDER / "wait_until_idle.py.txt").read_text()


def command(flags: list[str], *, joins_group: bool = False) -> list[str]:
    """Returns a container's command. With `joins_group`, a worker first waits until its leader listens."""
    return launcher.command(_SCRIPT_IN_GROUP if joins_group else _SCRIPT, flags)


def drain_command(port: int, seconds: int, *, tls: bool, is_worker: bool) -> list[str]:
    """Returns a preStop command that waits until the replica has no request, for `seconds` at most."""
    host = "$LWS_LEADER_ADDRESS" if is_worker else "localhost"
    url = f"{'https' if tls else 'http'}://{host}:{port}/metrics"
    script = f'sleep {defaults.PRE_STOP_SECONDS}; exec python3 -c "$0" "{url}" {seconds}'
    return ["/bin/bash", "-c", script, _WAIT_UNTIL_IDLE]


def tokenizer_command(port: int) -> list[str]:
    """Returns the command of a vLLM that only tokenizes, for the picker."""
    return ["vllm", "launch", "render", defaults.TOKENIZER_MODEL_PATH, f"--port={port}"]

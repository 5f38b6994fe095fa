"""The launcher does what needs the running pod. Flags reach it as separate items, which no shell parses.

Its script is part of every pod spec: any edit to it restarts all pods.
"""

from pathlib import Path

from pulumi_inference.facts import defaults, kubelet

NAME = "pulumi-inference-launcher"
LEADER = "@leader"
"""As a flag's value: the leader's address."""
INDEX_TIMES = "@index*"
"""As a flag's value, before a number: the pod's index in its group, times that number."""
LAST = "--last:"
"""Before a flag that has to win over the user's."""
END = "--"
_FOLDER = Path(__file__).parent
_SCRIPT = kubelet.literal((_FOLDER / "launcher.sh").read_text())
# A worker gives up after five minutes without its leader, and no setting changes that:
# https://github.com/vllm-project/vllm/blob/v0.23.0/vllm/v1/engine/core.py#L90
_JOIN_GROUP = kubelet.literal((_FOLDER / "join_group.sh").read_text())
_SCRIPT_IN_GROUP = _SCRIPT.replace("exec vllm serve", f"{_JOIN_GROUP}exec vllm serve")
_WAIT_UNTIL_IDLE = (_FOLDER / "wait_until_idle.py.txt").read_text()


def command(flags: list[str], *, joins_group: bool = False) -> list[str]:
    """Returns a container's command. With `joins_group`, a worker first waits until its leader listens."""
    script = _SCRIPT_IN_GROUP if joins_group else _SCRIPT
    return ["/bin/bash", "-c", script, NAME, defaults.MODEL_PATH, *map(kubelet.literal, flags), END]


def drain_command(port: int, seconds: int, *, tls: bool, is_worker: bool) -> list[str]:
    """Returns a preStop command that waits until the replica has no request, for `seconds` at most."""
    host = "$LWS_LEADER_ADDRESS" if is_worker else "localhost"
    url = f"{'https' if tls else 'http'}://{host}:{port}/metrics"
    script = f'sleep {defaults.PRE_STOP_SECONDS}; exec python3 -c "$0" "{url}" {seconds}'
    return ["/bin/bash", "-c", script, _WAIT_UNTIL_IDLE]


def flags_in(words: list[str]) -> list[str] | None:
    """The flags of a launcher's command; None for any other command."""
    return words[5:-1] if words[3:4] == [NAME] else None

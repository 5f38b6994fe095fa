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
_SCRIPT = kubelet.literal(Path(__file__).with_name("launcher.sh").read_text())


def command(flags: list[str]) -> list[str]:
    return ["/bin/bash", "-c", _SCRIPT, NAME, defaults.MODEL_PATH, *map(kubelet.literal, flags), END]


def flags_in(words: list[str]) -> list[str] | None:
    """The flags of a launcher's command; None for any other command."""
    return words[5:-1] if words[3:4] == [NAME] else None

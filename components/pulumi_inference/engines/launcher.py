"""The form of a container's command that starts an engine through one of our launcher scripts.

A launcher does what needs the running pod, such as finding the leader. Our flags reach it as separate
items, which no shell parses, so a changed flag is a one-line diff.
"""

import re
from pathlib import Path
from typing import Any

from pulumi_inference.facts import defaults, kubelet, variables

NAME = "pulumi-inference-launcher"
LEADER = "@leader"
"""As a flag's value: the leader's address."""
INDEX_TIMES = "@index*"
"""As a flag's value, before a number: the pod's index in its group, times that number."""
LAST = "--last:"
"""Before a flag that has to win over the user's."""
END = "--"


def read_script(file: Path) -> str:
    """Returns a script as a pod spec holds it. A line `# NAME.sh` stands for that file of this folder.

    `network.sh` finds the RoCE devices, and defines `resolve`. `wait_for_leader.sh` holds a worker back until
    its leader listens on `$port`. In a rollout the leader ends first, and its worker restarts. That one must
    not join the new leader, whose group would end when the old worker is killed.
    """
    text = re.sub(
        r"(?m)^ *# (\w+\.sh)\n", lambda line: Path(__file__).with_name(line[1]).read_text(), file.read_text()
    )
    return kubelet.literal(text)


def identify_worker(main: dict[str, Any]) -> None:
    """Gives a worker the variable by which `wait_for_leader.sh` knows a restart."""
    main["env"] = [*main.get("env", ()), variables.from_field("POD_UID", "metadata.uid")]


def command(script: str, flags: list[str]) -> list[str]:
    """Returns a container's command. The script gets the model's folder, the flags, `END`, then `args`."""
    return ["/bin/bash", "-c", script, NAME, defaults.MODEL_PATH, *map(kubelet.literal, flags), END]


def flags_in(words: list[str]) -> list[str] | None:
    """Returns the flags of a launcher's command, and None for any other command."""
    return words[5:-1] if words[3:4] == [NAME] else None


def as_flags(values: dict[str, object]) -> list[str]:
    """Returns one item for each flag: `--name` for True, nothing for False and None, else `--name=value`."""
    present = {name: value for name, value in values.items() if value is not None and value is not False}
    return [f"--{name}" if value is True else f"--{name}={value}" for name, value in present.items()]

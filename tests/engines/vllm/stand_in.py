"""Runs a container's command as the kubelet would, with stand-ins for the programs that it starts."""

import os
import subprocess

_VLLM = """#!/bin/bash
[[ $1 == --version ]] && { printf 'INFO loading\\n%s\\n' "$STAND_IN_VERSION"; exit; }
printf '%s\\0' "$@" > "$STAND_IN/arguments"
env -0 > "$STAND_IN/variables"
"""
_GETENT = """#!/bin/bash
echo try >> "$STAND_IN/lookups"
[[ $2 == leader.example && $(wc -l < "$STAND_IN/lookups") -ge ${STAND_IN_READY_AT:-1} ]] &&
  echo "10.0.0.7   $2"
"""


def kubelet_expand(text, variables):
    """Written apart from the product's own, character by character as Kubernetes does it."""
    result, at = "", 0
    while at < len(text):
        pair, end = text[at : at + 2], text.find(")", at)
        if pair == "$$":
            result, at = result + "$", at + 2
        elif pair == "$(" and end > 0:
            result, at = result + variables.get(text[at + 2 : end], text[at : end + 1]), end + 1
        else:
            result, at = result + text[at], at + 1
    return result


def install(folder, name, script):
    (folder / name).write_text(script)
    (folder / name).chmod(0o755)


def start(container, folder, *, index=0, version="0.23.0", timeout=30, program="vllm", **extra):
    """What the program received: its arguments and its variables.

    A worker finds its leader listening, unless the test names a leader of its own.
    """
    if "LWS_LEADER_ADDRESS" not in extra:
        install(folder, "timeout", "#!/bin/sh\n")
    for name, script in ((program, _VLLM), ("getent", _GETENT), ("sleep", "#!/bin/sh\n")):
        install(folder, name, script)
    variables = {"LWS_LEADER_ADDRESS": "leader.example", "LWS_WORKER_INDEX": str(index)}
    for variable in container.get("env", ()):
        variables[variable["name"]] = kubelet_expand(variable.get("value", "10.0.0.9"), variables)
    command = [kubelet_expand(word, variables) for word in container["command"] + container.get("args", [])]
    variables |= {
        "PATH": f"{folder}:{os.defpath}",
        "STAND_IN": str(folder),
        # With one, a worker leaves a file in /tmp.
        "POD_UID": "",
        "STAND_IN_VERSION": version,
        **extra,
    }
    subprocess.run(command, env=variables, cwd=folder, check=True, capture_output=True, timeout=timeout)
    arguments, seen = ((folder / name).read_text().split("\0")[:-1] for name in ("arguments", "variables"))
    return arguments, dict(line.split("=", 1) for line in seen)


def as_flags(arguments):
    """Whichever way a flag and its value are joined."""
    flags, values = {}, []
    for word in arguments:
        if word.startswith("--"):
            name, joined, value = word[2:].partition("=")
            values = flags[name.replace("_", "-")] = [value] if joined else []
        else:
            values.append(word)
    return {name: " ".join(values) for name, values in flags.items()}

"""A stand-in for Pulumi's CLI. It answers from `pulumi-answers.json`, and logs to `pulumi-calls.txt`."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path


def log(line):
    with Path("pulumi-calls.txt").open("a") as file:
        file.write(f"{line}\n")


def work_until_interrupted():
    """Starts a plugin in a group of its own, as Pulumi does, and needs a moment to save its state."""
    interrupts = []
    signal.signal(signal.SIGINT, lambda *_: interrupts.append(1))
    plugin = subprocess.Popen(["sleep", "60"], process_group=0)
    time.sleep(1)
    log(f"working {os.getpid()} {plugin.pid}")
    deadline = time.monotonic() + 60
    while not interrupts and time.monotonic() < deadline:
        time.sleep(0.02)
    print("saving", flush=True)
    time.sleep(0.3)
    log(f"saved after {len(interrupts)} interrupt")
    sys.exit(255)


def main(arguments):
    if arguments == ["version"]:
        print("v3.125.0")
        return 0
    log(" ".join(arguments))
    command = " ".join(arguments[: 2 if arguments[0] == "stack" else 1])
    stack = arguments[arguments.index("--stack") + 1]
    answers = json.loads(Path("pulumi-answers.json").read_text())
    answer = answers.get(f"{command} {stack}") or answers[command]
    if answer.get("hangs"):
        work_until_interrupted()
    if "stdout" in answer:
        print(json.dumps(answer["stdout"]))
    sys.stderr.write(answer.get("stderr", ""))
    return answer.get("status", 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

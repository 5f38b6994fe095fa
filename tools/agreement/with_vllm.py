"""Compares our verdict on changed services with real vLLM's, on the flags that the launcher gives it."""

import json
import os
import shlex
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from pulumi_inference.engines.vllm import launcher
from pulumi_inference.engines.vllm.tables import table_of
from pulumi_inference.facts import defaults, kubelet
from pulumi_inference.facts.images import Version, format_version
from pulumi_inference.plan import Plan
from pulumi_inference.render.model_server import ServerPod
from tools.agreement.cases import Agreement, Case, plans
from tools.agreement.vllm_changes import MODELS, changed_service
from tools.agreement.vllm_releases import run_program

CHECK_IDS = (
    "engine-flags",
    "flags-misread",
    "shell-quoting",
    "context-too-long",
    "parallel-flags",
)
_PRINTS_ITS_WORDS = """#!/bin/bash
[[ $1 == --version ]] && exec echo "$RELEASE"
printf '%s\\0' "$@"
"""


def _tokenizer() -> dict[str, object]:
    """Returns the least that vLLM takes for a tokenizer: the marks that reasoning parsers look for."""
    marks = ("<|endoftext|>", "<think>", "</think>", "<tool_call>", "</tool_call>")
    options = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized", "special"), False)
    return {
        "added_tokens": [{"id": index, "content": mark, **options} for index, mark in enumerate(marks)],
        "model": {"type": "BPE", "vocab": {mark: index for index, mark in enumerate(marks)}, "merges": []},
    }


def _words(pod: ServerPod, folder: Path, release: str) -> list[str] | None:
    """Runs the pod's command with a `vllm` that prints its words. None where the launcher ends first."""
    variables = {variable["name"]: variable.get("value", "") for variable in pod.main["env"]}
    command = [
        kubelet.expanded(word, variables) for word in (*pod.main["command"], *pod.main.get("args", ()))
    ]
    in_group = {"LWS_LEADER_ADDRESS": "127.0.0.1", "LWS_WORKER_INDEX": str(int(pod.is_worker))}
    environment = variables | in_group | {"PATH": f"{folder}{os.pathsep}{os.defpath}", "RELEASE": release}
    if pod.view.line.uses_launcher:
        # The script of a single pod, since a worker's would wait for its leader.
        command[2] = kubelet.expanded(launcher.command([])[2], {})
    done = subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True)
    return None if done.returncode else done.stdout.split("\0")[:-1]


def _command_lines(plan: Plan, folder: Path, release: str) -> list[list[str] | None]:
    """Returns the words of each pod that has flags of the user's, with a folder that holds the model."""
    (rendered,) = plan.services
    model = folder / rendered.service.model_uri.rpartition("/")[2]
    lines = [_words(pod, folder, release) for pod in rendered.main.pods]
    return [line and [str(model) if word == defaults.MODEL_PATH else word for word in line] for line in lines]


def _describe(plan: Plan) -> str:
    server = plan.services[0].main
    words = [word.text for word in server.view.line.words if word.origin != "service"]
    return f"{server.pods_per_replica} pods, {server.view.sizes}, {server.role}: {shlex.join(words)}"


def compare(version: Version, count: int, seed: int) -> Agreement:
    release = format_version(version)
    settings = {
        "images": {"vllm": f"docker.io/vllm/vllm-openai:v{release}"},
        "models": {uri: {"config": config} for uri, config in MODELS.items()},
    }
    planned = plans(count, seed, partial(changed_service, table_of(version)), settings)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "vllm").write_text(_PRINTS_ITS_WORDS)
        (folder / "vllm").chmod(0o755)
        for uri, config in MODELS.items():
            (model := folder / uri.rpartition("/")[2]).mkdir()
            (model / "config.json").write_text(json.dumps(config))
            (model / "tokenizer.json").write_text(json.dumps(_tokenizer()))
        lines_of = [_command_lines(plan, folder, release) for plan in planned]
        questions = "".join(f"{json.dumps(line)}\n" for lines in lines_of for line in lines if line)
        answers = map(json.loads, run_program("judge", release, questions).splitlines())
    cases = []
    for plan, lines in zip(planned, lines_of, strict=True):
        refusals = [next(answers) if line else "the launcher exits" for line in lines]
        cases.append(Case.of(plan, CHECK_IDS, _describe(plan), next(filter(None, refusals), None)))
    return Agreement(cases)

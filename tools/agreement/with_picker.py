"""Compares our verdict on changed picker configs and flags with that of the real picker, as it starts."""

import copy
import json
import os
import subprocess
from collections.abc import Iterator
from random import Random
from typing import Any

from pulumi_inference.facts import kubelet
from pulumi_inference.facts.images import parse_version
from pulumi_inference.picker.defaults import default_config
from pulumi_inference.picker.releases import release_of
from pulumi_inference.picker.shapes import Shape
from pulumi_inference.plan import Plan
from tools.agreement.cases import Agreement, Case, Document, misspelt, plans, service
from tools.installs import ToolError
from tools.serving import images
from tools.serving.images import llm_d
from tools.serving.sandbox import ServingSandbox

CHECK_IDS = ("picker-refuses", "picker-config", "picker-flags")
_VERSION = parse_version(llm_d.VERSION) or (0, 0, 0)
# The picker logs this once it has loaded its config and all plugins.
_HAS_STARTED = "Controller manager starting"
_TIMED_OUT = 124
# These need a tokenizer or a predictor beside the picker.
_LEFT_OUT = ("precise-prefix-cache-scorer", "tokenizer", "predicted-latency-scorer")
# These name files, or would silence the line that we wait for.
_FLAGS_LEFT_OUT = ("cert-path", "config-file", "config-text", "enable-cert-reload", "zap-log-level", "v")
_SAMPLES: dict[str, list[Any]] = {
    "int": [1, 64, 0, -1],
    "float": [0.5, 2, -1],
    "bool": [True, False],
    "duration": ["30s", "5"],
    "string": ["decode", "queue-scorer"],
}
_ANY_VALUE: list[Any] = [7, 0.5, "seven", True, [], {}, None]


def _value(shape: Shape, random: Random) -> Any:
    """Draws a value of the shape, which need not make sense."""
    if isinstance(shape, list):
        return [_value(shape[0], random)]
    if isinstance(shape, dict):
        return {key: _value(shape[key], random) for key in random.sample(sorted(shape), min(2, len(shape)))}
    return random.choice(shape.split("|") if "|" in shape else _SAMPLES.get(shape.split()[0], _ANY_VALUE))


def _places(value: Any) -> Iterator[tuple[Any, Any]]:
    """Yields each mapping or list within the value, with each of its keys or indexes."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


def _mistake(config: Document, random: Random) -> None:
    """Misspells, replaces, removes or repeats one thing anywhere in the config."""
    holder, key = random.choice(list(_places(config)))
    value, mistake = holder[key], random.choice(("key", "text", "type", "remove"))
    if mistake == "key" and isinstance(holder, dict):
        holder[misspelt(key, random)] = holder.pop(key)
    elif mistake == "key":
        holder.append(copy.deepcopy(value))
    elif mistake == "text" and isinstance(value, str):
        holder[key] = misspelt(value, random)
    elif mistake == "remove":
        del holder[key]
    else:
        holder[key] = copy.deepcopy(random.choice(_ANY_VALUE))


def _changed_service(random: Random) -> Document:
    release, has_prefill = release_of(_VERSION), random.random() < 0.5
    assert release
    config = copy.deepcopy(default_config(_VERSION, disaggregated=has_prefill, lora=False))
    args, addition = [], random.choice(("plugin", "plugin", "section", "flag", "nothing"))
    if addition == "plugin":
        kind = random.choice(sorted(release.plugins.keys() - set(_LEFT_OUT)))
        parameters = _value(release.plugins[kind].parameters or {}, random)
        config["plugins"].append({"type": kind, "name": "added", "parameters": parameters})
        if random.random() < 0.5:
            random.choice(config["schedulingProfiles"])["plugins"].append({"pluginRef": "added"})
    elif addition == "section":
        section = random.choice(("data", "flowControl", "saturationDetector"))
        config[section] = _value(release.config[section], random)
        config["featureGates"] = random.sample(sorted(release.gates), random.randint(0, 2))
    elif addition == "flag":
        name = random.choice(
            sorted(one for one in release.flags if one not in _FLAGS_LEFT_OUT and "port" not in one)
        )
        value = _value(release.flags[name], random) if random.random() < 0.7 else random.choice(_ANY_VALUE)
        args = [f"--{misspelt(name, random) if random.random() < 0.25 else name}={str(value).lower()}"]
    if addition == "nothing" or random.random() < 0.25:
        _mistake(config, random)
    scheduler = {"config": {"inline": config}, "template": {"containers": [{"name": "main", "args": args}]}}
    return service(router={"scheduler": scheduler}, **({"prefill": {}} if has_prefill else {}))


def _words(plan: Plan) -> list[str]:
    picker = plan.services[0].picker
    assert picker
    return [
        kubelet.expanded(word, {}) for word in (*picker.pod.main["command"][1:], *picker.pod.main["args"])
    ]


def _refusal(words: list[str], sandbox: ServingSandbox) -> str | None:
    """Starts the picker, and ends it once it has loaded. It listens on all addresses, so not out here."""
    command = sandbox.in_pod_network("timeout", "60", str(images.picker()), *words)
    environment = {"KUBECONFIG": str(sandbox.kubeconfig), "PATH": os.environ["PATH"]}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as picker:
        assert picker.stdout
        output = []
        for line in picker.stdout:
            if _HAS_STARTED in line:
                picker.terminate()
                return None
            output.append(line)
    if picker.returncode == _TIMED_OUT:
        raise ToolError(f"the picker neither started nor ended with {words}")
    return next((line for line in output if '"error"' in line), "".join(output[-2:]))[:600]


def compare(sandbox: ServingSandbox, count: int, seed: int) -> Agreement:
    settings = {"images": {"picker": images.PICKER_IMAGE}, "gateway": {"pickerTls": False}}
    cases = []
    for plan in plans(count, seed, _changed_service, settings):
        words = _words(plan)
        cases.append(Case.of(plan, CHECK_IDS, json.dumps(words[7:]), _refusal(words, sandbox)))
    return Agreement(cases)

"""Runs the commands of docs/tutorial.md in one shell, from a wheel, outside the checkout."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from pulumi_inference.facts import kinds
from tests.documentation import blocks
from tests.packaging import build_wheel
from tests.serving.project import SETTINGS
from tests.support import ROOT
from tools import toolchain
from tools.installs import conda
from tools.sandbox import CONTEXT
from tools.serving.images.models import REAL_MODEL

PAGE = ROOT / "docs" / "tutorial.md"


def test_the_tutorial_leads_to_an_answer(sandbox, hub, tmp_path):
    examples, *steps = blocks(PAGE, "sh")
    ours = {
        "PACKAGE": build_wheel(tmp_path / "package"),
        "MODEL": REAL_MODEL,
        "ACCELERATOR": "cpu",
        "CONTEXT_TOKENS": 1024,
        "KUBE_CONTEXT": CONTEXT,
    }
    script = [examples, *(f"{name}={shlex.quote(str(value))}" for name, value in ours.items())]
    for step in steps:
        script.append(step)
        if "pulumi stack init" in step:
            # The sandbox has only these releases of the picker and the sidecar.
            script += [
                f"pulumi config set --path inference:settings.images.{name} {image}"
                for name, image in SETTINGS["images"].items()
            ]

    environment = sandbox.pulumi_environment()
    programs = (conda(toolchain.CONTROL_PLANE), conda(toolchain.TUTORIAL_TOOLS), Path(sys.base_prefix, "bin"))
    environment |= {
        "PATH": os.pathsep.join(map(str, (*programs, environment["PATH"]))),
        "HF_ENDPOINT": hub,
        # Most of the packages' modules are never imported.
        "PIP_COMPILE": "false",
        "PIP_CONSTRAINT": str(ROOT / "constraints.txt"),
        "PULUMI_SKIP_CONFIRMATIONS": "true",
        "no_proxy": "127.0.0.1",
    }
    command = ["bash", "-euo", "pipefail", "-c", "\n".join(script)]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    assert blocks(PAGE, "text")[0] in done.stdout
    assert sandbox.kube.items(kinds.DEPLOYMENT, "llm") == []
    assert sandbox.kube.get(kinds.SECRET, "llm", "hf-token")

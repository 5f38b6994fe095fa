"""The services that are measured, and the same objects in the forms that the alternatives take."""

import json
import re
from pathlib import Path

import yaml

from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.render.stream import yaml_stream
from tools.sandbox import ROOT


def write_services(folder: Path, count: int) -> Path:
    """Writes `count` copies of the shipped multi-node prefill/decode service, each under its own name."""
    text = (ROOT / "stacks" / "services" / "deepseek.yaml").read_text()
    folder.mkdir(parents=True)
    for index in range(count):
        named = text.replace("name: deepseek-ai/DeepSeek-R1-0528", f"name: model-{index}")
        (folder / f"{index}.yaml").write_text(named.replace("name: deepseek\n", f"name: service-{index}\n"))
    return folder


def shorten_context(services: Path) -> None:
    """Changes one engine flag of the first service, to a value that it has not had before."""
    file = services / "0.yaml"
    text = re.sub(r"(?<=--max-model-len=)\d+", lambda found: str(int(found[0]) - 1), file.read_text())
    file.write_text(text)


def settings() -> Manifest:
    """Returns settings with which the checks of model and capacity run too."""
    figures = json.loads((ROOT / "stacks" / "models" / "deepseek-r1.json").read_text())
    return {
        "gangScheduling": {"scheduler": "volcano"},
        "cluster": {"acceleratorMemory": "80Gi", "budget": {"nvidia.com/gpu": 10**6}},
        "models": {"hf://deepseek-ai/DeepSeek-R1-0528": {"config": figures, "weights": "642Gi"}},
    }


def write_chart(folder: Path, manifests: list[Manifest]) -> Path:
    """Writes a Helm chart that holds these manifests as they are."""
    (folder / "templates").mkdir(parents=True)
    (folder / "Chart.yaml").write_text(
        yaml.safe_dump({"apiVersion": "v2", "name": "bench", "version": "1.0.0"})
    )
    (folder / "templates" / "all.yaml").write_text(yaml_stream(manifests))
    return folder

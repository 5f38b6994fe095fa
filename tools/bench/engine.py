"""Pulumi with our program, and with programs that register the same manifests ready-made."""

import json
import os
import sys
from pathlib import Path

from pulumi_inference import deploy, testing
from tools.bench import fleet
from tools.bench.timing import Command, compare, once, row
from tools.sandbox import Sandbox
from tools.sandbox_stack import SKIP_CHECKPOINTS, SandboxStack

_PROGRAMS = {
    "ours": "from pulumi_inference import deploy_stack\ndeploy_stack()\n",
    "a bare program": """
import json, pulumi
from importlib.metadata import version
release = version("pulumi-kubernetes")
for token, name, manifest in json.load(open("../objects.json")):
    pulumi.CustomResource(token, name, manifest, pulumi.ResourceOptions(version=release))
""",
    "`helm.v4.Chart`": "import pulumi_kubernetes as k\nk.helm.v4.Chart('all', chart='../chart')\n",
    "`yaml.v2.ConfigGroup`": (
        "import pulumi_kubernetes as k\nk.yaml.v2.ConfigGroup('all', files=['../chart/templates/all.yaml'])\n"
    ),
}


def _stack(sandbox: Sandbox, project: Path, program: str, config: dict[str, object]) -> SandboxStack:
    (project / "stacks").mkdir(parents=True)
    runtime = {"name": "python", "options": {"virtualenv": sys.prefix}}
    (project / "Pulumi.yaml").write_text(json.dumps({"name": "inference", "runtime": runtime}))
    (project / "__main__.py").write_text(program)
    stack = SandboxStack(sandbox, project, f"{project.parent.name}-{project.name}")
    (project / "stacks" / f"Pulumi.{stack.name}.yaml").write_text(json.dumps({"config": config}))
    stack.configure(config)
    return stack


def _preview(sandbox: Sandbox, project: Path, program: str, config: dict[str, object]) -> Command:
    stack = _stack(sandbox, project, program, config)
    return Command(stack.command("preview"), project, stack.environment | SKIP_CHECKPOINTS)


def first_update(folder: Path, sandbox: Sandbox, count: int) -> None:
    """Times the first `up` of `count` services: with checkpoints, as on a real stack, and without waits."""
    config: dict[str, object] = {
        "inference:namespace": folder.name,
        "inference:services": [{"file": str(fleet.write_services(folder / "services", count))}],
        "inference:settings": fleet.settings() | {"wait": False, "createNamespace": True},
    }
    stack = _stack(sandbox, folder / "ours", _PROGRAMS["ours"], config)
    command = Command(stack.command("up", "--yes", "--skip-preview"), stack.project, stack.environment)
    seconds = once(command).seconds
    print(f"The first `up` of {count} services: {seconds:.0f} s", flush=True)


def previews(folder: Path, sandbox: Sandbox, count: int) -> None:
    """Prints the rows that compare our preview of `count` services with the other programs'."""
    services = fleet.write_services(folder / "services", count)
    objects = testing.run(lambda: deploy("bench", [services], settings=fleet.settings())).objects  # type: ignore[arg-type]
    (folder / "objects.json").write_text(
        json.dumps([(resource.type, resource.name, resource.manifest) for resource in objects])
    )
    fleet.write_chart(folder / "chart", [resource.manifest for resource in objects])
    ours: dict[str, object] = {
        "inference:services": [{"file": str(services)}],
        "inference:settings": fleet.settings(),
    }
    commands = {
        name: _preview(sandbox, folder / str(index), program, ours if name == "ours" else {})
        for index, (name, program) in enumerate(_PROGRAMS.items())
    }
    costs = compare(commands, int(os.environ.get("ROUNDS", 5)))
    for name in list(costs)[1:]:
        limit = 1.1 if name == "a bare program" else 1
        row(f"`preview` of {count}, against {name}", costs["ours"].seconds, costs[name].seconds, limit)
    print(f"Rounds differed by up to {max(cost.spread for cost in costs.values()):.2f} s.", file=sys.stderr)

"""Our Pulumi program, and programs that register the same manifests ready-made."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pulumi_inference import deploy, testing
from tools.bench import fleet
from tools.sandbox import Sandbox
from tools.sandbox_stack import SandboxStack

OURS, BARE, HELM, YAML = "ours", "a bare program", "`helm.v4.Chart`", "`yaml.v2.ConfigGroup`"
OURS_WITHOUT_LOOK_UPS = "ours, with the default ServiceAccount stated"
_OUR_KINDS = (OURS, OURS_WITHOUT_LOOK_UPS)
_SOURCES = {
    **dict.fromkeys(_OUR_KINDS, "from pulumi_inference import deploy_stack\ndeploy_stack()\n"),
    BARE: """
import json, pulumi
from importlib.metadata import version
release = version("pulumi-kubernetes")
for token, name, manifest in json.load(open("objects.json")):
    pulumi.CustomResource(token, name, manifest, pulumi.ResourceOptions(version=release))
""",
    HELM: "import pulumi_kubernetes as k\nk.helm.v4.Chart('all', chart='chart')\n",
    YAML: "import pulumi_kubernetes as k\nk.yaml.v2.ConfigGroup('all', files=['chart/templates/all.yaml'])\n",
}


@contextmanager
def new_sandbox(folder: Path) -> Iterator[Sandbox]:
    """An empty cluster, so that no measure pays for the pods of the one before."""
    sandbox = Sandbox(folder)
    sandbox.start()
    try:
        yield sandbox
    finally:
        sandbox.remove()


class Program:
    """A project with one stack and one namespace, both named after its folder, that waits for no pod."""

    def __init__(self, sandbox: Sandbox, folder: Path, kind: str, service_count: int) -> None:
        self._folder, self._kind = folder, kind
        self._services = fleet.write_services(folder / "services", service_count)
        self._settings: Any = fleet.settings() | {"wait": False}
        if kind == OURS_WITHOUT_LOOK_UPS:
            self._settings["cluster"]["serviceAccounts"] = {"default": {}}
        config: dict[str, Any] = {}
        if kind in _OUR_KINDS:
            config = {
                "inference:namespace": folder.name,
                "inference:services": [{"file": str(self._services)}],
                "inference:settings": self._settings,
            }
        runtime = {"name": "python", "options": {"virtualenv": sys.prefix}}
        (folder / "Pulumi.yaml").write_text(json.dumps({"name": "inference", "runtime": runtime}))
        (folder / "__main__.py").write_text(_SOURCES[kind])
        (folder / "stacks").mkdir()
        (folder / "stacks" / f"Pulumi.{folder.name}.yaml").write_text(json.dumps({"config": config}))
        sandbox.kube.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": folder.name}})
        self.stack = SandboxStack(sandbox, folder, folder.name)
        self.stack.configure(config)
        self._write_manifests()

    def change_one_service(self) -> None:
        fleet.shorten_context(self._services)
        self._write_manifests()

    def _write_manifests(self) -> None:
        if self._kind in _OUR_KINDS:
            return
        objects = testing.run(
            lambda: deploy("bench", [self._services], namespace=self._folder.name, settings=self._settings)
        ).objects
        if self._kind == BARE:
            entries = [(resource.type, resource.name, resource.manifest) for resource in objects]
            (self._folder / "objects.json").write_text(json.dumps(entries))
        else:
            fleet.write_chart(self._folder / "chart", [resource.manifest for resource in objects])

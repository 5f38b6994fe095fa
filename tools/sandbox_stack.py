"""A Pulumi stack whose state and cluster are the sandbox's."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import yaml

from pulumi_inference.automation.stack import SKIP_CHECKPOINTS
from tools import toolchain
from tools.installs import ToolError
from tools.sandbox import CONTEXT, Sandbox


class SandboxStack:
    """Runs Pulumi on one stack of a project, and writes nothing into that project."""

    def __init__(self, sandbox: Sandbox, project: Path, name: str) -> None:
        self.sandbox, self.project, self.name = sandbox, project, name
        self.environment = sandbox.pulumi_environment()
        self._project_name = yaml.safe_load((project / "Pulumi.yaml").read_text())["name"]
        self._salt = sandbox.folder / f"{self._project_name}.{name}.salt"
        self.config_file = self._salt.with_suffix(".yaml")

    def _init(self) -> None:
        """Creates the stack. A scratch project keeps Pulumi's salt out of the checkout's stack file."""
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "Pulumi.yaml").write_text(
                json.dumps({"name": self._project_name, "runtime": "python"})
            )
            command = [str(toolchain.pulumi()), "stack", "init", self.name, "--non-interactive"]
            done = subprocess.run(command, cwd=scratch, env=self.environment, capture_output=True, text=True)
            if done.returncode:
                raise ToolError(done.stderr)
            self._salt.write_text(
                yaml.safe_load(Path(scratch, f"Pulumi.{self.name}.yaml").read_text())["encryptionsalt"]
            )

    def configure(self, config: dict[str, Any], context: str = CONTEXT) -> None:
        """Sets the stack's config, in a file of the sandbox."""
        if not self._salt.exists():
            self._init()
        content = {
            "encryptionsalt": self._salt.read_text(),
            "config": config | {"kubernetes:context": context},
        }
        self.config_file.write_text(json.dumps(content))

    def command(self, *arguments: str) -> list[str]:
        """Returns the command line of `pulumi ARGUMENTS` for this stack."""
        takes_config = arguments[0] in ("up", "preview", "refresh", "destroy", "config")
        config = ["--config-file", str(self.config_file)] if takes_config else []
        return [str(toolchain.pulumi()), *arguments, *config, "--stack", self.name, "--non-interactive"]

    def run(self, *arguments: str, checkpoints: bool = False) -> subprocess.CompletedProcess[str]:
        environment = self.environment | ({} if checkpoints else SKIP_CHECKPOINTS)
        return subprocess.run(
            self.command(*arguments), cwd=self.project, env=environment, capture_output=True, text=True
        )

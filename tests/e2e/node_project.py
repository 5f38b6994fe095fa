"""A TypeScript program that reaches our components through the plugin."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tools import toolchain


class NodeProject:
    def __init__(self, project, sandbox, sdk_files=None):
        self.project, self._kubeconfig, folder = project, sandbox.kubeconfig, project.folder
        shutil.copytree(Path(__file__).with_name("typescript"), folder, dirs_exist_ok=True)
        for name, content in (sdk_files or {}).items():
            (folder / "sdk" / name).parent.mkdir(exist_ok=True)
            (folder / "sdk" / name).write_bytes(content)
        node, modules = toolchain.node()
        (folder / "node_modules").symlink_to(modules)
        (folder / "Pulumi.yaml").write_text(json.dumps({"name": "inference", "runtime": "nodejs"}))
        # For such a program Pulumi runs no plugin from its source, so it finds the installed one on PATH.
        path = [str(Path(sys.executable).parent), str(node), project.stack.environment["PATH"]]
        # Only the program's own provider knows the cluster.
        self._environment = project.stack.environment | {
            "PATH": os.pathsep.join(path),
            "KUBECONFIG": os.devnull,
        }
        options = [
            "--strict",
            "--skipLibCheck",
            "--resolveJsonModule",
            "--target",
            "es2022",
            "--module",
            "commonjs",
        ]
        self._run(modules / "typescript" / "bin" / "tsc", *options, "program.ts")

    def _run(self, *arguments, fails=False):
        done = subprocess.run(
            ["node", *arguments],
            cwd=self.project.folder,
            env=self._environment,
            capture_output=True,
            text=True,
        )
        output = done.stdout + done.stderr
        assert (bool(done.returncode), "Traceback" in output) == (fails, False), output[-6000:]
        return output

    def up(self, fails=False, **changes):
        return self._run(
            "program.js", self.project.namespace, self._kubeconfig, json.dumps(changes), fails=fails
        )

import json
import os
import sys
from pathlib import Path

import pytest
import yaml

from pulumi_inference import cli

UPDATE = {"kind": "update", "startTime": "2026-01-01T00:00:00.000Z", "result": "succeeded"}
ANSWERS = {
    "preview": {"stdout": {"steps": [], "changeSummary": {}}},
    "up": {"stdout": "done"},
    "stack output": {"stdout": {}},
    "stack history": {"stdout": [UPDATE | {"message": "", "environment": {}, "config": {}}]},
}


class Folder:
    """A project in the current folder, with a stand-in for Pulumi's CLI first on PATH."""

    def __init__(self, path, capsys):
        self.path, self._capsys = path, capsys
        self.write("Pulumi.yaml", {"name": "acme", "stackConfigDir": "stacks"})
        self.write("pulumi-calls.txt", "")
        self.answer()
        source = Path(__file__).with_name("stand_in_pulumi.py").read_text()
        self.write("bin/pulumi", f"#!{sys.executable} -S\n{source}").chmod(0o755)

    def write(self, name, content):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        dump = json.dumps if file.suffix == ".json" else yaml.safe_dump
        file.write_text(content if isinstance(content, str) else dump(content))
        return file

    def answer(self, answers=None):
        self.write("pulumi-answers.json", ANSWERS | (answers or {}))

    def calls(self, command=""):
        lines = (self.path / "pulumi-calls.txt").read_text().splitlines()
        return [line for line in lines if line.startswith(command)]

    def run(self, *arguments):
        return cli.run(list(arguments)), *self._capsys.readouterr()


@pytest.fixture
def folder(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    return Folder(tmp_path, capsys)

"""Writes what `render` and `check --json` print for many inputs, in every generation of defaults.

Record before and after a change that should alter nothing, and compare the two folders with `diff -r`.
"""

import argparse
import contextlib
import io
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import yaml

from pulumi_inference import cli
from pulumi_inference.facts import generations

COMMANDS = (("render",), ("check", "--json"))
# With these, scalers are valid and the checks of capacity run.
SETTINGS = {"prometheus": {"url": "http://prometheus:9090"}, "cluster": {"budget": {"nvidia.com/gpu": 16}}}


def _inputs(folder: Path) -> Iterator[Path]:
    for file in sorted(folder.rglob("*")):
        if file.suffix in (".yaml", ".json") and "settings" not in file.name:
            yield file


def _settings_for(file: Path) -> dict[str, object]:
    """Returns SETTINGS, overridden by a `settings.yaml` beside the file."""
    beside = file.with_name("settings.yaml")
    return dict(SETTINGS) | (yaml.safe_load(beside.read_text()) if beside.exists() else {})


def _output_of(arguments: list[str]) -> str:
    output = io.StringIO()
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
        status = cli.run(arguments)
    return f"{output.getvalue()}exit status {status}\n"


def record(folder: Path, target: Path, settings_file: Path) -> int:
    """Records every input of `folder` under `target`, and returns how many there are."""
    files = list(_inputs(folder))
    for file in files:
        configs = [str(other) for other in sorted(file.parent.glob("llmisvc_config*")) if other != file]
        for generation in range(generations.FIRST.number, generations.NEWEST.number + 1):
            settings_file.write_text(json.dumps(_settings_for(file) | {"defaults": generation}))
            for command in COMMANDS:
                output = target / folder.name / f"{file.relative_to(folder)}.{generation}.{command[0]}"
                output.parent.mkdir(parents=True, exist_ok=True)
                output.write_text(
                    _output_of([*command, str(file), *configs, "--settings", str(settings_file)])
                )
    return len(files)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", type=Path, help="the folder to write")
    parser.add_argument("folders", type=Path, nargs="+", help="folders of service files")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        count = sum(
            record(folder, options.target, Path(scratch, "settings.json")) for folder in options.folders
        )
    print(f"Recorded {count} inputs in {options.target}")


if __name__ == "__main__":
    main()

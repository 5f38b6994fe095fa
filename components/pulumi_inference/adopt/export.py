"""Writes the files of a running service that the stack does not list yet."""

import argparse
import json
from pathlib import Path
from typing import Any

import yaml

from pulumi_inference.adopt.found import Found
from pulumi_inference.adopt.record import documents_of, write
from pulumi_inference.ascend import adopt as motor
from pulumi_inference.facts.untyped import dig
from pulumi_inference.loading.inputs import Inputs, from_argument


def _files_and_items(key: str, found: Found, folder: Path) -> tuple[dict[Path, str], list[Any]]:
    """Returns the files, the one to list first, and the same as items of `inference:services`."""
    name = key.replace("/", ".")
    if found.parent:
        text = documents_of(found)
        return {folder / "services" / f"{name}.yaml": text}, list(yaml.safe_load_all(text))
    files = {folder / "services" / name / file: text for file, text in motor.files_of(found).items()}
    config, env = map(json.loads, files.values())
    return files, [{"document": config, "env": env}]


def _next_step(stack_file: Path, main: Path, inputs: Inputs) -> str:
    listed = [
        inputs.folder / file for item in inputs.services if isinstance(file := dig(item.value, "file"), str)
    ]
    if any(folder in main.parents for folder in listed):
        return "The stack reads that folder. Run this command again before any pulumi up."
    return (
        f"Add this line under inference:services in {stack_file}, "
        f"and run this command again:\n\n    - file: {main.relative_to(inputs.folder)}"
    )


def export(options: argparse.Namespace, found: Found, inputs: Inputs, stack_file: Path) -> Inputs:
    """Writes the files, and says how to list them. Returns the stack as if it did."""
    files, items = _files_and_items(options.service, found, inputs.folder)
    main = next(iter(files))
    if main.exists():
        outcome = f"{main} exists, and stays as it is"
    elif options.dry_run:
        outcome = f"Without --dry-run, it is written to {main}"
    else:
        outcome = f"It is now written to {main}"
        for file, text in reversed(files.items()):
            write(file, text)
    print(f"The stack does not list {options.service}. {outcome}.")
    print(_next_step(stack_file, main, inputs), end="\n\n")
    items = [{"file": str(main.relative_to(inputs.folder))}] if main.exists() else items
    return inputs._replace(services=[*inputs.services, *(from_argument(item, str(main)) for item in items)])

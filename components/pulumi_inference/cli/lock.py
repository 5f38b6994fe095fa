"""The command `lock`."""

import argparse
import sys

import yaml

from pulumi_inference.cli.stack import read_stack
from pulumi_inference.loading.inputs import load
from pulumi_inference.loading.lock import lock_path
from pulumi_inference.loading.services import Service
from pulumi_inference.reading.errors import FieldError, InvalidInputError, LocatedError, printable, shown
from pulumi_inference.sizing.hub.client import HubError, describe
from pulumi_inference.spec.lock import Lock, LockedModel

_HEADER = "# Written by `pulumi-inference lock`. Commit it with the stack.\n"


def _locked(services: list[Service], kept: dict[str, LockedModel]) -> dict[str, LockedModel]:
    """Looks up each URI that `kept` lacks. Raises InvalidInputError with every failure."""
    models, failures = {}, {}
    problems: list[LocatedError] = []
    for service in services:
        for path, uri in service.uris.items():
            if uri.startswith("hf://") and uri not in models and uri not in failures:
                try:
                    models[uri] = kept.get(uri) or describe(uri).facts
                except HubError as error:
                    failures[uri] = f"{shown(uri)}: {error}"
                    problems.append(service.locate(FieldError(path, failures[uri])))
    if problems:
        raise InvalidInputError(problems)
    return models


def run(options: argparse.Namespace) -> bool:
    """Writes the stack's lock file, unless the look-up of a model fails."""
    inputs = read_stack(options.stack).inputs()
    file = lock_path(inputs.folder, options.stack)
    before = inputs.lock.models if inputs.lock else {}
    models = _locked(load(inputs).services, {} if options.update else before)
    content = Lock.model_construct(models=models).model_dump(by_alias=True)
    try:
        file.write_text(_HEADER + yaml.safe_dump(content, default_flow_style=None, width=110))
    except OSError as error:
        raise InvalidInputError(
            [LocatedError(str(file), "", f"cannot be written: {error.strerror}")]
        ) from None
    for uri in sorted(before.keys() | models.keys()):
        old, new = (one[uri].revision[:12] if uri in one else "none" for one in (before, models))
        print(printable(f"{uri}: {new}" if old == new else f"{uri}: {old} -> {new}"))
    print(f"Wrote {file}", file=sys.stderr)
    return True

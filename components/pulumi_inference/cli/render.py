"""The command `render`."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from pulumi_inference.checks.ignored import FOREIGN_ANNOTATION, NO_EFFECT
from pulumi_inference.cli.files import file_inputs
from pulumi_inference.cli.stack import read_stack
from pulumi_inference.facts import kinds
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.loading.inputs import load
from pulumi_inference.plan import Plan, make_plan
from pulumi_inference.reading.errors import InvalidInputError, LocatedError
from pulumi_inference.render import gitops
from pulumi_inference.render.stream import yaml_stream

_MARK = "# Written by pulumi-inference render.\n"


def _gitops_warnings(plan: Plan) -> Iterator[str]:
    for rendered in plan.services:
        for secret in rendered.of_kind(kinds.SECRET):
            yield (
                f"{rendered.service.key}: the {kinds.title(secret)} is left out, since only Pulumi makes its "
                "key, and pods cannot start without it. Create it, or use tls.issuerRef"
            )
        if rendered.of_kind(kinds.INFER_SERVICE_SET):
            yield f"{rendered.service.key}: only Pulumi replaces a set in an order that keeps it serving"
    for lookup in dict.fromkeys(one for rendered in plan.services for one in rendered.lookups):
        if lookup.name != "default":
            yield f"the {lookup.kind.kind} {lookup.name} is not looked up. State it under `cluster`"


def _file_name(manifest: Manifest) -> str:
    metadata = manifest["metadata"]
    parts = (metadata.get("namespace"), manifest["kind"].lower(), metadata["name"])
    return "_".join(filter(None, parts)) + ".yaml"


def _write_files(manifests: list[Manifest], folder: Path) -> None:
    """Writes a file for each object, and removes those of ours whose object is gone. Raises OSError."""
    folder.mkdir(parents=True, exist_ok=True)
    texts = {folder / _file_name(manifest): _MARK + yaml_stream([manifest]) for manifest in manifests}
    for file, text in texts.items():
        file.write_text(text, encoding="utf-8")
    for file in set(folder.glob("*.yaml")) - texts.keys():
        if file.read_bytes().startswith(_MARK.encode()):
            file.unlink()


def run(options: argparse.Namespace) -> bool:
    inputs = file_inputs(options) or read_stack(options.stack).inputs()
    plan = make_plan(load(inputs), (NO_EFFECT, FOREIGN_ANNOTATION))
    for passed_over in plan.loaded.passed_over:
        print(f"note: {passed_over}", file=sys.stderr)
    for warning in (*plan.findings, *(_gitops_warnings(plan) if options.gitops else ())):
        print(f"warning: {warning}", file=sys.stderr)
    manifests = [*plan.new_namespaces, *(one for rendered in plan.services for one in rendered.manifests)]
    if options.gitops:
        manifests = list(filter(None, map(gitops.for_gitops, manifests)))
    if not options.output_dir:
        sys.stdout.write(yaml_stream(manifests))
        return True
    try:
        _write_files(manifests, options.output_dir)
    except OSError as error:
        raise InvalidInputError([LocatedError(str(error.filename), "", str(error.strerror))]) from None
    return True

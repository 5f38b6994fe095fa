"""The `pulumi-inference` command.

`new` and `lock` ask the model hub. `status` and `doctor` need a cluster, and `adopt` needs Pulumi too.
"""

import argparse
import gc
import json
import os
import sys
from pathlib import Path
from typing import NoReturn

from pulumi_inference.reading.errors import InvalidInputError, printable
from pulumi_inference.reading.output import text_stream

FINE, FOUND_ERROR, BAD_INPUT = 0, 1, 2

# Each command imports what it needs: for one service, importing is most of the time.


def _render(options: argparse.Namespace) -> int:
    from pulumi_inference.commands.render import render

    render(options)
    return FINE


def _check(options: argparse.Namespace) -> int:
    from pulumi_inference.commands.check import passes

    return FINE if passes(options) else FOUND_ERROR


def _impact(options: argparse.Namespace) -> int:
    from pulumi_inference.impact.assess import assess
    from pulumi_inference.impact.preview import read_preview
    from pulumi_inference.impact.report import report

    impact = assess(read_preview(options.file))
    sys.stdout.write(report(impact, options.max_bytes))
    return FOUND_ERROR if impact.preview.errors or (options.fail_on_outage and impact.outages) else FINE


def _schema(options: argparse.Namespace) -> int:
    from pulumi_inference.spec.schema import document_schema

    print(json.dumps(document_schema(), indent=2))
    return FINE


def _ask_cluster(options: argparse.Namespace) -> int:
    from pulumi_inference.cluster import commands
    from pulumi_inference.cluster.address import ClusterError

    # These commands can run for long, and a connection does make cycles.
    gc.enable()
    is_fine = commands.is_healthy if options.command == "status" else commands.is_deployable
    try:
        return FINE if is_fine(options) else FOUND_ERROR
    except ClusterError as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        return FOUND_ERROR


def _adopt(options: argparse.Namespace) -> int:
    from pulumi_inference.adopt.command import adopt

    gc.enable()
    return FINE if adopt(options) else FOUND_ERROR


def _new(options: argparse.Namespace) -> int:
    from pulumi_inference.sizing.command import new

    new(options)
    return FINE


def _lock(options: argparse.Namespace) -> int:
    from pulumi_inference.sizing.hub.lock import lock

    lock(Path("stacks"), options.stack, update=options.update)
    return FINE


def _add_hub_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    new = commands.add_parser("new", help="print a service that fits a model to an accelerator")
    new.add_argument("uri", metavar="URI", help="such as hf://Qwen/Qwen3-32B")
    new.add_argument("--accelerator", metavar="NAME", required=True, help="such as H100, MI300X, 910B or cpu")
    new.add_argument(
        "--context", metavar="TOKENS", type=int, help="the longest request (default: the model's own)"
    )
    new.add_argument("--config", metavar="FILE", help="the model's config.json, in place of the hub")
    new.add_argument(
        "--prefill-decode", action="store_true", help="give prompts and answers pods of their own"
    )
    new.set_defaults(run=_new)
    lock = commands.add_parser("lock", help="store the facts of a stack's hf:// models beside it")
    lock.add_argument("--stack", metavar="NAME", required=True, help="write stacks/NAME.lock.yaml")
    lock.add_argument(
        "--update", action="store_true", help="move the models that it has to their newest revision"
    )
    lock.set_defaults(run=_lock)


def _add_cluster_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    status = commands.add_parser("status", help="say whether a stack's services are healthy, and if not, why")
    doctor = commands.add_parser("doctor", help="hold a stack against its cluster, before the first update")
    adopt = commands.add_parser(
        "adopt", help="take over a running service of KServe's or Motor's, with its pods"
    )
    for command in (status, doctor, adopt):
        command.add_argument("--stack", metavar="NAME", required=True, help="read stacks/Pulumi.NAME.yaml")
        command.add_argument("--context", metavar="NAME", help="in place of the stack's kubernetes:context")
        command.add_argument(
            "--kubeconfig", metavar="FILE", help="in place of the stack's, or of $KUBECONFIG"
        )
        command.set_defaults(run=_ask_cluster)
    status.add_argument("service", nargs="?", metavar="SERVICE", help="NAME or NAMESPACE/NAME (default: all)")
    status.add_argument("--json", action="store_true", help="print a list of {service, state, url, parts}")
    status.add_argument("--watch", action="store_true", help="print again after each change, until Ctrl-C")
    adopt.add_argument(
        "service", metavar="NAMESPACE/NAME", help="an LLMInferenceService or an InferServiceSet"
    )
    adopt.add_argument("--dry-run", action="store_true", help="print the plan, and stop")
    adopt.add_argument("--yes", action="store_true", help="do not ask before the first step")
    adopt.set_defaults(run=_adopt, pulumi=None)


class _PrintVersion(argparse.Action):
    """Unlike argparse's own action, it looks the version up only when asked."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(parser.prog, version("pulumi-inference"))
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pulumi-inference", description="LLM inference on Kubernetes, before it is applied."
    )
    parser.add_argument("--version", action=_PrintVersion, nargs=0, help="print this package's version")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    render = commands.add_parser("render", help="print the manifests of services")
    check = commands.add_parser("check", help="print what would go wrong")
    for command, run in ((render, _render), (check, _check)):
        command.add_argument(
            "files", nargs="*", metavar="FILE", help="KServe documents, a Motor user_config.json, or a folder"
        )
        command.add_argument(
            "--namespace", metavar="NS", help="for documents that name none (default: default)"
        )
        command.add_argument("--settings", metavar="FILE", type=Path, help="the value of inference:settings")
        command.set_defaults(run=run, parser=command)
    render.add_argument("--stack", metavar="NAME", help="read stacks/Pulumi.NAME.yaml in place of files")
    render.add_argument("--gitops", action="store_true", help="leave out what Argo CD or Flux must not apply")
    render.add_argument("--output-dir", metavar="FOLDER", type=Path, help="write one file for each object")
    check.add_argument(
        "--stack",
        metavar="NAME",
        action="append",
        help="read stacks/Pulumi.NAME.yaml in place of files. Several on one cluster are judged together",
    )
    check.add_argument(
        "--json", action="store_true", help="print a list of {id, severity, service, path, message}"
    )
    check.add_argument("--strict", action="store_true", help="exit 1 for a warning too")
    impact = commands.add_parser("impact", help="turn a preview into a Markdown report")
    impact.add_argument(
        "file", metavar="FILE", help="from pulumi preview --json --show-sames --refresh; - for standard input"
    )
    impact.add_argument(
        "--fail-on-outage", action="store_true", help="exit 1 where the change causes an outage"
    )
    impact.add_argument(
        "--max-bytes",
        type=int,
        default=60_000,
        metavar="N",
        help="the report's size limit (default: 60000, which fits a GitHub comment)",
    )
    impact.set_defaults(run=_impact)
    _add_hub_commands(commands)
    _add_cluster_commands(commands)
    commands.add_parser("schema", help="print the JSON Schema of a service document").set_defaults(
        run=_schema
    )
    return parser


def run(arguments: list[str] | None = None, **overrides: object) -> int:
    """Runs one command, and returns its exit status. `overrides` are options that no flag can give."""
    return _run(argparse.Namespace(**vars(_parser().parse_args(arguments)) | overrides))


def _run(options: argparse.Namespace) -> int:
    try:
        return int(options.run(options))
    except InvalidInputError as error:
        for problem in error.problems:
            print(f"error: {problem}", file=sys.stderr)
        return BAD_INPUT


def main() -> NoReturn:
    """The program's entry point."""
    # Nothing here makes cycles worth collecting, and scanning a fleet's manifests for them is slow.
    gc.disable()
    # Pydantic would read the metadata of every installed package in search of plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    sys.stdout, sys.stderr = text_stream(sys.stdout), text_stream(sys.stderr)
    # These hold on to the plan: freeing a fleet's manifests, only to end, takes time too.
    options = _parser().parse_args()
    status = _run(options)
    sys.stdout.flush()
    sys.stderr.flush()
    # Taking every module apart, only to end, would add a tenth to a short run.
    os._exit(status)

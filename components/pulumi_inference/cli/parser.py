"""The commands and their flags."""

import argparse
from pathlib import Path


def _add_report_flags(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--fail-on-outage", action="store_true", help="exit 1 where the change causes an outage"
    )
    command.add_argument(
        "--max-bytes",
        type=int,
        default=60_000,
        metavar="N",
        help="the report's size limit (default: 60000, which fits a GitHub comment)",
    )


def _add_pulumi_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    preview = commands.add_parser("preview", help="preview stacks with Pulumi, and print one impact report")
    up = commands.add_parser("up", help="update stacks with Pulumi")
    for command in (preview, up):
        command.add_argument(
            "--stack", metavar="NAME", action="append", required=True, help="several run in parallel"
        )
        _add_report_flags(command)
    preview.add_argument("--expect-no-changes", action="store_true", help="exit 1 if anything would change")
    preview.add_argument(
        "--save-plan", metavar="FILE", type=Path, help="list the changes, for up --reviewed-plan"
    )
    preview.add_argument("--output-dir", metavar="FOLDER", type=Path, help="keep Pulumi's own JSON there")
    up.add_argument("--yes", action="store_true", help="do not ask before the update")
    up.add_argument(
        "--reviewed-plan",
        metavar="FILE",
        type=Path,
        help="stop unless the changes are those of preview --save-plan",
    )


def _add_hub_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    new = commands.add_parser("new", help="print a service that fits a model to an accelerator")
    new.add_argument("uri", metavar="URI", help="such as hf://Qwen/Qwen3-32B")
    new.add_argument("--accelerator", metavar="NAME", required=True, help="such as H100, MI300X, 910B or cpu")
    new.add_argument(
        "--context", metavar="TOKENS", type=int, help="the longest request (default: the model's own)"
    )
    new.add_argument("--config", metavar="FILE", help="the model's config.json, in place of the hub")
    new.add_argument("--prefill-decode", action="store_true", help="run prefill and decode in separate pods")
    lock = commands.add_parser("lock", help="record the revisions and sizes of a stack's hf:// models")
    lock.add_argument(
        "--stack", metavar="NAME", required=True, help="write NAME.lock.yaml beside its stack file"
    )
    lock.add_argument("--update", action="store_true", help="move locked models to their newest revision")


def _add_cluster_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    status = commands.add_parser("status", help="say whether a stack's services are healthy, and if not, why")
    doctor = commands.add_parser("doctor", help="check that the cluster can run the stack")
    adopt = commands.add_parser(
        "adopt", help="take over a running service of KServe's or Motor's, with its pods"
    )
    for command in (status, doctor, adopt):
        command.add_argument("--stack", metavar="NAME", required=True, help="the Pulumi stack")
        command.add_argument("--context", metavar="NAME", help="in place of the stack's kubernetes:context")
        command.add_argument(
            "--kubeconfig", metavar="FILE", help="in place of the stack's, or of $KUBECONFIG"
        )
    status.add_argument("service", nargs="?", metavar="SERVICE", help="NAME or NAMESPACE/NAME (default: all)")
    status.add_argument("--json", action="store_true", help="print a list of {service, state, url, parts}")
    status.add_argument("--watch", action="store_true", help="print again after each change, until Ctrl-C")
    adopt.add_argument(
        "service", metavar="NAMESPACE/NAME", help="an LLMInferenceService or an InferServiceSet"
    )
    adopt.add_argument("--dry-run", action="store_true", help="print the plan, and stop")
    adopt.add_argument("--yes", action="store_true", help="do not ask before the first step")


class _PrintVersion(argparse.Action):
    """Unlike argparse's own action, it looks the version up only when asked."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(parser.prog, version("pulumi-inference"))
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pulumi-inference", description="Checks, deploys and inspects LLM inference on Kubernetes."
    )
    parser.add_argument("--version", action=_PrintVersion, nargs=0, help="print this package's version")
    # For callers of `run`: RunOptions by stack, and what `up` calls in place of printing requests.
    parser.set_defaults(run_options={}, after_update=None)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    render = commands.add_parser("render", help="print the manifests of services")
    check = commands.add_parser("check", help="find errors in services before they are deployed")
    for command in (render, check):
        command.add_argument(
            "files", nargs="*", metavar="FILE", help="KServe documents, a Motor user_config.json, or a folder"
        )
        command.add_argument(
            "--namespace", metavar="NS", help="for documents that name none (default: default)"
        )
        command.add_argument("--settings", metavar="FILE", type=Path, help="the value of inference:settings")
        command.set_defaults(parser=command)
    render.add_argument("--stack", metavar="NAME", help="read a Pulumi stack in place of files")
    render.add_argument("--gitops", action="store_true", help="leave out what Argo CD or Flux must not apply")
    render.add_argument("--output-dir", metavar="FOLDER", type=Path, help="write one file for each object")
    check.add_argument(
        "--stack",
        metavar="NAME",
        action="append",
        help="read a Pulumi stack in place of files. Several on one cluster are checked together",
    )
    check.add_argument(
        "--json", action="store_true", help="print a list of {id, severity, service, path, message}"
    )
    check.add_argument("--strict", action="store_true", help="exit 1 for a warning too")
    impact = commands.add_parser("impact", help="turn a preview into a Markdown report")
    impact.add_argument(
        "file", metavar="FILE", help="from pulumi preview --json --show-sames --refresh; - for standard input"
    )
    _add_report_flags(impact)
    _add_pulumi_commands(commands)
    _add_hub_commands(commands)
    _add_cluster_commands(commands)
    commands.add_parser("schema", help="print the JSON Schema of a service document")
    return parser

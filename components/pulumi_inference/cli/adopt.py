"""The command `adopt`."""

import argparse
import os
import sys
from pathlib import Path

from pulumi_inference.adopt.cluster import AdoptionError, Cluster
from pulumi_inference.adopt.export import export
from pulumi_inference.adopt.found import find
from pulumi_inference.adopt.pulumi_cli import ServiceUpdate
from pulumi_inference.adopt.record import Record
from pulumi_inference.adopt.report import plan_text
from pulumi_inference.adopt.steps import steps_of
from pulumi_inference.adopt.takeover import Takeover
from pulumi_inference.automation.command import PulumiError, RunOptions
from pulumi_inference.cli.confirm import is_confirmed
from pulumi_inference.cli.connection import address_of, connect
from pulumi_inference.cli.stack import read_stack
from pulumi_inference.facts import names
from pulumi_inference.loading.adoptions import PODS_FILE, record_folder, records_folder
from pulumi_inference.loading.inputs import load
from pulumi_inference.loading.stack_file import StackConfig
from pulumi_inference.reading.errors import InvalidInputError, LocatedError, printable


def _namespace_and_name(key: str) -> tuple[str, str]:
    namespace, _, name = key.partition("/")
    if not (names.DNS_LABEL.fullmatch(namespace) and names.DNS_SUBDOMAIN.fullmatch(name)):
        raise InvalidInputError([LocatedError("NAMESPACE/NAME", "", f"{key!r} is not of that form")])
    return namespace, name


def _run_options(options: argparse.Namespace) -> RunOptions:
    kubeconfig = {"KUBECONFIG": str(Path(options.kubeconfig).resolve())} if options.kubeconfig else {}
    return options.run_options.get(options.stack) or RunOptions(os.environ | kubeconfig)


def _run_steps(options: argparse.Namespace, takeover: Takeover, config: StackConfig) -> None:
    record = takeover.record
    update = ServiceUpdate(config, _run_options(options), takeover.plan, takeover.adopted, record)
    steps = list(steps_of(takeover, update, address_of(config, options).context))
    for number, (text, step) in enumerate(steps, 1):
        print(f"Step {number} of {len(steps)}: {text}", flush=True)
        step()
    record.marker.unlink()
    print(f"\n{takeover.key} is adopted, and its pods are the same. Commit {record.folder}.")
    print(f"To move to our pods when it suits you, set keepPods: false in {record.folder / PODS_FILE}.")


def _adopt(options: argparse.Namespace, cluster: Cluster, record: Record, config: StackConfig) -> bool:
    inputs = config.inputs()
    listed = [service.key for service in load(inputs).services]
    earlier = record.earlier()
    found = find(cluster, *_namespace_and_name(options.service), earlier)
    if record.is_finished and not (found and found.parent):
        print(f"{options.service} is adopted already.")
        return True
    if not found:
        raise AdoptionError(
            f"the cluster has no LLMInferenceService and no InferServiceSet {options.service}"
        )
    is_listed = options.service in listed
    takeover = Takeover(
        cluster,
        options.service,
        found,
        inputs if is_listed else export(options, found, inputs, config.file),
        record,
    )
    if options.service not in (service.key for service in load(takeover.inputs).services):
        raise AdoptionError(f"that file does not describe {options.service}")
    if takeover.obstacles:
        print(f"{options.service} cannot be adopted as it is:", file=sys.stderr)
        for obstacle in takeover.obstacles:
            print(f"  - {printable(obstacle)}", file=sys.stderr)
        raise AdoptionError("make the stack describe what runs. Any other change can follow the adoption")
    print(plan_text(takeover), end="\n\n")
    if options.dry_run or not is_listed:
        return is_listed
    if not (options.yes or sys.stdin.isatty()):
        raise AdoptionError("there is no terminal to ask on. To go ahead, give --yes")
    if not (options.yes or is_confirmed(f"Adopt {options.service}?")):
        raise AdoptionError("the adoption was not confirmed")
    _run_steps(options, takeover, config)
    return True


def run(options: argparse.Namespace) -> bool:
    """Returns whether the service is adopted, or with `--dry-run` whether it can be."""
    _namespace_and_name(options.service)
    config = read_stack(options.stack)
    record = Record(record_folder(records_folder(config.folder, options.stack), options.service))
    try:
        with connect(config, options) as kube:
            return _adopt(options, Cluster(kube), record, config)
    except (AdoptionError, PulumiError, OSError, KeyboardInterrupt) as error:
        reason = str(error) or "interrupted"
    outcome = (
        "The service still answers. Run the same command again to finish."
        if record.marker.exists()
        else "Nothing was changed in the cluster."
    )
    print("\n".join(map(printable, f"error: {reason}\n{outcome}".splitlines())), file=sys.stderr)
    return False

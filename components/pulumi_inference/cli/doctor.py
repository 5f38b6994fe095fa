"""The command `doctor`."""

import argparse

from pulumi_inference.cli.connection import connect, plan_of
from pulumi_inference.cli.stack import read_stack
from pulumi_inference.cluster.doctor.report import print_report


def run(options: argparse.Namespace) -> bool:
    """Returns whether the cluster can run the stack."""
    config = read_stack(options.stack)
    plan = plan_of(config)
    with connect(config, options) as kube:
        return all(verdict.level != "error" for verdict in print_report(kube, plan))

"""The command `doctor`."""

import argparse

from pulumi_inference.cli.connection import cluster_of, plan_of
from pulumi_inference.cluster.doctor.report import print_report


def run(options: argparse.Namespace) -> bool:
    """Returns whether the cluster can run the stack."""
    plan = plan_of(options)
    with cluster_of(options) as kube:
        return all(verdict.level != "error" for verdict in print_report(kube, plan))

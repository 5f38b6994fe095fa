"""The connection to a stack's cluster, for `status`, `doctor` and `adopt`."""

import argparse
from collections.abc import Iterator
from contextlib import closing, contextmanager

from pulumi_inference.cli.stack import STACKS
from pulumi_inference.cluster.address import ClusterAddress, ClusterError
from pulumi_inference.cluster.client import Kube
from pulumi_inference.loading.inputs import load
from pulumi_inference.loading.stack_file import is_secure, read_config, read_stack, stack_path
from pulumi_inference.plan import Plan, make_plan
from pulumi_inference.reading.errors import InvalidInputError, LocatedError
from pulumi_inference.reading.placeholders import is_pending


def plan_of(options: argparse.Namespace) -> Plan:
    """Renders the stack, and runs no check: a service with a finding may well be running."""
    plan = make_plan(load(read_stack(STACKS, options.stack)), only=())
    if any(is_pending(rendered.namespace) for rendered in plan.services):
        file = str(stack_path(STACKS, options.stack))
        raise InvalidInputError(
            [LocatedError(file, "", "a namespace is encrypted, and only Pulumi can read it")]
        )
    return plan


def address_of(options: argparse.Namespace) -> ClusterAddress:
    """Returns the cluster that the stack file names, unless the command line names another."""
    config = read_config(stack_path(STACKS, options.stack), [])
    values = {}
    for name in ClusterAddress._fields:
        stated = config.at(f"kubernetes:{name}")
        values[name] = getattr(options, name, None) or stated.value or ""
        if is_secure(values[name]):
            raise InvalidInputError(
                [stated.problem(f"is encrypted, and only Pulumi can read it. Give --{name}")]
            )
    return ClusterAddress(**{name: str(value) for name, value in values.items()})


@contextmanager
def cluster_of(options: argparse.Namespace) -> Iterator[Kube]:
    """Connects to the cluster of `address_of`."""
    config, address = read_config(stack_path(STACKS, options.stack), []), address_of(options)
    key = ("kubernetes:context",)
    if not (address.context or address.kubeconfig):
        raise InvalidInputError([config.problem("is required, unless you give --context", key)])
    try:
        kube = Kube(address)
    except ClusterError as error:
        raise InvalidInputError([config.problem(str(error), key)]) from None
    with closing(kube):
        yield kube

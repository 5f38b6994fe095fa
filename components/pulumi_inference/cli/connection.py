"""The connection to a stack's cluster, for `status`, `doctor` and `adopt`."""

import argparse
from contextlib import closing

from pulumi_inference.cluster.address import ClusterAddress, ClusterError
from pulumi_inference.cluster.client import Kube
from pulumi_inference.loading.inputs import load
from pulumi_inference.loading.stack_file import StackConfig, is_secure
from pulumi_inference.plan import Plan, make_plan
from pulumi_inference.reading.errors import InvalidInputError, LocatedError
from pulumi_inference.reading.placeholders import is_pending


def plan_of(config: StackConfig) -> Plan:
    """Renders the stack, and runs no check: a service with a finding may well be running."""
    plan = make_plan(load(config.inputs()), only=())
    if any(is_pending(rendered.namespace) for rendered in plan.services):
        message = "a namespace is encrypted, and only Pulumi can read it"
        raise InvalidInputError([LocatedError(str(config.file), "", message)])
    return plan


def address_of(config: StackConfig, options: argparse.Namespace) -> ClusterAddress:
    """Returns the cluster that the stack names, unless the command line names another."""
    values = {}
    for name in ClusterAddress._fields:
        stated = config.get(f"kubernetes:{name}")
        values[name] = getattr(options, name, None) or stated.value or ""
        if is_secure(values[name]):
            message = f"the {name} is encrypted, and only Pulumi can read it. Give --{name}"
            raise InvalidInputError([stated.problem(message)])
    return ClusterAddress(**{name: str(value) for name, value in values.items()})


def connect(config: StackConfig, options: argparse.Namespace) -> closing[Kube]:
    """Connects to the cluster of `address_of`."""
    address, context = address_of(config, options), config.get("kubernetes:context")
    if not (address.context or address.kubeconfig):
        raise InvalidInputError([*config.problems, context.problem("is required, unless you give --context")])
    try:
        return closing(Kube(address))
    except ClusterError as error:
        raise InvalidInputError([*config.problems, context.problem(str(error))]) from None

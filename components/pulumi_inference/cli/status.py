"""The command `status`."""

import argparse
from functools import partial

from pulumi_inference.cli.connection import connect, plan_of
from pulumi_inference.cli.stack import read_stack
from pulumi_inference.cluster import status
from pulumi_inference.reading.errors import InvalidInputError, LocatedError, did_you_mean
from pulumi_inference.render.rendered import Rendered


def _chosen(services: list[Rendered], wanted: str | None) -> list[Rendered]:
    chosen = [rendered for rendered in services if wanted in (None, rendered.name, rendered.service.key)]
    if wanted is not None and not chosen:
        known = [name for rendered in services for name in (rendered.name, rendered.service.key)]
        message = f"the stack has no service {wanted!r}{did_you_mean(wanted, known)}"
        raise InvalidInputError([LocatedError("SERVICE", "", message)])
    return chosen


def run(options: argparse.Namespace) -> bool:
    """Returns whether the services are healthy."""
    config = read_stack(options.stack)
    plan = plan_of(config)
    services, settings = _chosen(plan.services, options.service), plan.loaded.settings
    write = partial(status.as_json, indent=None if options.watch else 2) if options.json else status.as_text
    with connect(config, options) as kube:
        if options.watch:
            healths = status.watch(kube, services, settings, write)
        else:
            healths = status.look(kube, services, settings)
            print(write(healths))
    return not any(health.state.needs_attention for health in healths)

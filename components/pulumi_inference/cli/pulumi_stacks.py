"""The stacks of `preview` and `up`: loaded, checked together, and ready for Pulumi."""

import argparse
import getpass
import sys

from pulumi_inference.automation.command import RunOptions
from pulumi_inference.automation.stack import PulumiStack
from pulumi_inference.cli.stack import plan_stacks, read_stacks
from pulumi_inference.loading.config_keys import SERVICES
from pulumi_inference.loading.stack_file import StackConfig
from pulumi_inference.reading.errors import printable

_PASSPHRASE = "PULUMI_CONFIG_PASSPHRASE"


def _passphrase(config: StackConfig, options: RunOptions) -> dict[str, str]:
    """Asks for the stack's passphrase, since Pulumi cannot ask under the Automation API."""
    is_given = options.environment.keys() & {_PASSPHRASE, f"{_PASSPHRASE}_FILE"}
    if is_given or not (config.has_passphrase and sys.stdin.isatty()):
        return {}
    return {_PASSPHRASE: getpass.getpass(printable(f"Passphrase of the stack {config.name}: "))}


def open_stacks(options: argparse.Namespace) -> tuple[list[PulumiStack], list[str]]:
    """Returns the stacks, and the errors of checking them together. Raises InvalidInputError."""
    configs = read_stacks(options.stack)
    # A program that makes its components in code has no services in its config.
    plans = plan_stacks([config for config in configs if SERVICES in config.values or config.problems])
    # A single stack is left to its program, which runs the same checks with the results of its look-ups.
    findings = [(name, one) for name, plan in plans.items() for one in plan.findings if len(plans) > 1]
    for name, warning in (pair for pair in findings if pair[1].severity != "error"):
        print(f"warning: {printable(name)}: {warning}", file=sys.stderr)
    stacks = []
    for config in configs:
        run_options = options.run_options.get(config.name) or RunOptions()
        stacks.append(PulumiStack(config, run_options, _passphrase(config, run_options)))
    return stacks, [f"{printable(name)}: {one}" for name, one in findings if one.severity == "error"]

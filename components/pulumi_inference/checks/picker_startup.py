"""Whether the endpoint picker starts with the config and the flags that the user wrote.

Tests hold our own against the tables, so most users are spared the time that `picker_tables` takes to load.
"""

from collections.abc import Iterator

from pulumi_inference.checks.api import Violation, check
from pulumi_inference.checks.stack import Stack
from pulumi_inference.facts import defaults
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.spec.layout import container_named
from pulumi_inference.spec.router import SCHEDULER


@check("picker-config", "error")
def picker_config(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The picker's release would refuse a key, parameter, value or reference of its config."""
    picker = rendered.picker
    if picker and picker.config is not None and picker.config_path != SCHEDULER and not picker.is_foreign:
        from pulumi_inference.checks import picker_tables

        yield from picker_tables.config_violations(picker)


@check("picker-flags", "error")
def picker_flags(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The picker's release would refuse a flag, its value, or two flags together."""
    if not (picker := rendered.picker) or picker.is_foreign:
        return
    written = container_named(picker.pod.user_spec, defaults.MAIN)
    if key := next((key for key in ("args", "command") if written.get(key)), None):
        from pulumi_inference.checks import picker_tables

        yield from picker_tables.flag_violations(picker, picker.pod.at(key))

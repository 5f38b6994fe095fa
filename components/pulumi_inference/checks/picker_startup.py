"""Whether the endpoint picker starts with its config and flags, by the tables of its release."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import PurePosixPath

from pulumi_inference.checks.api import Violation, check
from pulumi_inference.checks.stack import Stack
from pulumi_inference.facts.generations import Change
from pulumi_inference.facts.images import Version, format_version
from pulumi_inference.picker import flags, loader, vocabulary
from pulumi_inference.picker.config import parse
from pulumi_inference.picker.objection import Objection
from pulumi_inference.picker.releases import Release, release_of
from pulumi_inference.picker.validate import refusals
from pulumi_inference.reading.errors import FieldPath
from pulumi_inference.render.rendered import Picker, Rendered
from pulumi_inference.spec.layout import container_named
from pulumi_inference.spec.router import SCHEDULER

_PROGRAM = "epp"


def _user_key(picker: Picker) -> str | None:
    """Returns `args` or `command`, whichever the user wrote for the picker."""
    user_container = container_named(picker.pod.user_spec, picker.pod.main["name"])
    return next((key for key in ("args", "command") if user_container.get(key)), None)


def _command_line(picker: Picker, release: Release) -> flags.CommandLine | None:
    """Reads the picker's flags. Returns None where another program, such as a shell, gets the words."""
    program, *words = [*picker.pod.main["command"], *picker.pod.main.get("args", ())] or [""]
    return flags.read(words, release.flags) if PurePosixPath(program).name == _PROGRAM else None


def _violations(
    objections: Iterable[Objection], field: FieldPath, picker: Picker, release: Release
) -> Iterator[Violation]:
    who = f"picker {format_version(picker.version)}"
    if not picker.version_is_known:
        who = f"the picker, judged as release {release.name},"
    for reason, is_fatal in objections:
        outcome = "does not start" if is_fatal else "ignores part of what is written"
        yield Violation(
            field, f"{who} {outcome}: {reason}", uncertain=not (is_fatal and picker.version_is_known)
        )


@lru_cache(maxsize=64)
def _config_objections(text: str, version: Version, release: Release, allows_alpha: bool) -> list[Objection]:
    """Judges a config. Cached by text, since most pickers of a fleet have the same."""
    config = parse(text)
    is_reported_already = any(refusals(config, version))
    return [] if is_reported_already else loader.objections(config, release, allows_alpha=allows_alpha)


@check("picker-config", "error", errors_need=Change.NEW_ERRORS)
def picker_config(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The picker's release would refuse a key, parameter, value or reference of its config."""
    picker = rendered.picker
    # Tests hold our own default configs against the tables, which spares most users their loading.
    if not picker or picker.config is None or picker.config_path == SCHEDULER or picker.is_foreign:
        return
    if release := release_of(picker.version):
        line = _command_line(picker, release)
        allows_alpha = line is None or line.is_on(loader.ALPHA_FLAG)
        objections = _config_objections(picker.config_text, picker.version, release, allows_alpha)
        yield from _violations(objections, picker.config_path, picker, release)


@check("picker-flags", "error", errors_need=Change.NEW_ERRORS)
def picker_flags(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The picker's release would refuse a flag, its value, or two flags together."""
    picker = rendered.picker
    if not (picker and (key := _user_key(picker)) and (release := release_of(picker.version))):
        return
    if not picker.is_foreign and (line := _command_line(picker, release)):
        # The check picker-refuses reports these.
        line.unknown = [name for name in line.unknown if name not in vocabulary.METRIC_FLAGS]
        yield from _violations(flags.objections(line, release), picker.pod.at(key), picker, release)

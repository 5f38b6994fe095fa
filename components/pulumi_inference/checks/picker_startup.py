"""Whether the endpoint picker starts with the config and the flags that the user wrote."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import PurePosixPath

from pulumi_inference.checks.api import Violation, check
from pulumi_inference.checks.stack import Stack
from pulumi_inference.facts import defaults
from pulumi_inference.facts.images import Version, format_version
from pulumi_inference.picker import flags, loader, vocabulary
from pulumi_inference.picker.config import parse
from pulumi_inference.picker.objection import Objection
from pulumi_inference.picker.releases import Release, release_of
from pulumi_inference.reading.errors import FieldPath
from pulumi_inference.render.rendered import Picker, Rendered
from pulumi_inference.spec.layout import container_named
from pulumi_inference.spec.router import SCHEDULER

_PROGRAM = "epp"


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
    for reason, is_fatal, _ in objections:
        outcome = "does not start" if is_fatal else "ignores part of what is written"
        yield Violation(
            field, f"{who} {outcome}: {reason}", uncertain=not (is_fatal and picker.version_is_known)
        )


@lru_cache(maxsize=64)
def _config_objections(text: str, version: Version, allows_alpha: bool) -> list[Objection]:
    """Judges a config. Cached by text, since most pickers of a fleet have the same."""
    objections = loader.objections(parse(text), version, allows_alpha=allows_alpha)
    # The check picker-refuses reports the others.
    return [one for one in objections if not one.hides_routing]


def _config_violations(picker: Picker) -> Iterator[Violation]:
    if release := release_of(picker.version):
        line = _command_line(picker, release)
        allows_alpha = line is None or line.is_on(loader.ALPHA_FLAG)
        objections = _config_objections(picker.config_text, picker.version, allows_alpha)
        yield from _violations(objections, picker.config_path, picker, release)


def _flag_violations(picker: Picker, field: FieldPath) -> Iterator[Violation]:
    if (release := release_of(picker.version)) and (line := _command_line(picker, release)):
        # The check picker-refuses reports these.
        line.unknown = [name for name in line.unknown if name not in vocabulary.METRIC_FLAGS]
        yield from _violations(flags.objections(line, release), field, picker, release)


@check("picker-config", "error")
def picker_config(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The picker's release would refuse a key, parameter, value or reference of its config."""
    picker = rendered.picker
    if picker and picker.config is not None and picker.config_path != SCHEDULER and not picker.is_foreign:
        yield from _config_violations(picker)


@check("picker-flags", "error")
def picker_flags(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The picker's release would refuse a flag, its value, or two flags together."""
    if not (picker := rendered.picker) or picker.is_foreign:
        return
    written = container_named(picker.pod.user_spec, defaults.MAIN)
    if key := next((key for key in ("args", "command") if written.get(key)), None):
        yield from _flag_violations(picker, picker.pod.at(key))

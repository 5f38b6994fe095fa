"""The impact as a pull-request comment."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from pulumi_inference.facts import kinds
from pulumi_inference.facts.kinds import Trait
from pulumi_inference.impact.assess import Impact, RoleImpact, ServiceImpact
from pulumi_inference.impact.picture import picture
from pulumi_inference.reading.errors import printable

_MAX_ITEMS, _MAX_CAUSES, _TAIL_BYTES = 15, 4, 200
_PAST = {"create": "created", "update": "updated", "replace": "replaced", "delete": "deleted"}


def code(text: str, longest: int = 120) -> str:
    """Marks a text as code, so that Markdown shows it as it is, also in a table."""
    text = printable(text if len(text) <= longest else f"{text[: longest - 1]}…")
    return "`" + re.sub(r"[`|<]", lambda match: {"`": "'", "|": "¦", "<": "‹"}[match[0]], text or " ") + "`"  # noqa: RUF001


def _plural(count: int, word: str) -> str:
    return f"{count} {word}" if count == 1 else f"{count} {word}s"


def _listed(items: Iterable[str], prefix: str = "") -> list[str]:
    items = list(dict.fromkeys(items))
    if len(items) > _MAX_ITEMS:
        items[_MAX_ITEMS:] = [f"and {len(items) - _MAX_ITEMS} more"]
    return [f"{prefix}- {item}" for item in items]


def _row(role: RoleImpact) -> str:
    before, after = role.replicas
    causes = [code(cause) for cause in role.causes[:_MAX_CAUSES]]
    if len(role.causes) > _MAX_CAUSES:
        causes.append(f"{len(role.causes) - _MAX_CAUSES} more")
    cells = (
        role.unit.role if re.fullmatch(r"[a-z -]+", role.unit.role) else code(role.unit.role),
        role.change if role.change == "untouched" else f"**{role.change}**",
        ", ".join(causes),
        str(role.restarts),
        f"{before} → {role.least} → {after}",
        " → ".join(map(str, role.accelerators)) if role.accelerators else "hidden by a secret or a claim",
    )
    return f"| {' | '.join(cells)} |"


def _section(service: ServiceImpact) -> str:
    lines = [f"### {code(service.name)}", ""]
    if service.roles:
        lines += [
            "| Role | Change | Cause | Pods that restart or stop | Replicas now → least → after | "
            "Accelerators now → peak → after |",
            "|---|---|---|--:|---|---|",
            *map(_row, service.roles),
            "",
        ]
    is_told = any(role.change != "untouched" for role in service.roles)
    others = Counter(
        (step.kind, _PAST[step.operation])
        for step in service.steps
        if step.operation != "same" and not (is_told and kinds.has_trait(step.kind, Trait.RUNS_PODS))
    )
    if others:
        listed = ", ".join(
            f"{count} {code(kind)} {what}" if count > 1 else f"{code(kind)} {what}"
            for (kind, what), count in sorted(others.items())
        )
        lines += [f"Objects: {listed}.", ""]
    return "\n".join(lines) + "\n"


def _totals(impact: Impact) -> str:
    roles = [role for service in impact.services for role in service.roles]
    changed = sum(service.is_changed for service in impact.services)
    counts = [sum(role.accelerators[index] for role in roles if role.accelerators) for index in range(3)]
    scope = f" of {len(impact.services)}" if impact.preview.shows_sames else ""
    return (
        f"**Services changed: {changed}{scope}. Pods that restart or stop: "
        f"{sum(role.restarts for role in roles)}.** "
        f"Accelerators: {counts[0]} now, {counts[1]} at the peak, {counts[2]} after."
    )


def _caveats(impact: Impact) -> Iterator[str]:
    preview = impact.preview
    units = [role.unit for service in impact.services for role in service.roles if role.unit.before]
    if units and not preview.is_refreshed:
        yield "Counts may be stale: they date from the last update, as the preview had no `--refresh`."
    if not all(unit.is_live for unit in units):
        yield "Counts of autoscaled Ascend roles may be stale: the set holds only the declared ones."
    if any(role.accelerators is None for service in impact.services for role in service.roles):
        yield "Totals leave out the accelerators that a secret or a ResourceClaim hides."
    if not preview.shows_sames:
        yield "Totals leave out what does not change, as the preview ran without `--show-sames`."


def _about(service: str, sentence: str) -> str:
    """A sentence may hold the name of a role, which is the user's text."""
    is_plain = re.fullmatch(r"([-A-Za-z0-9 ,]|\.( |$))+", sentence)
    return f"{code(service)}: {sentence if is_plain else code(sentence)}"


def _telling_lines(error: str) -> list[str]:
    """Returns an error's lines. Of a Python traceback, which quotes source, only the exception is kept."""
    before, marker, traceback = error.rpartition("Traceback (most recent call last):")
    lines = error.splitlines()
    if marker:
        frames = traceback.splitlines()[1:]
        indent = len(frames[0]) - len(frames[0].lstrip()) if frames else 0
        lines = [*before.splitlines()[:1], *(line for line in frames if line[:indent].strip())]
    return [line.strip() for line in lines if line.strip()]


def _head(impact: Impact) -> str:
    preview = impact.preview
    blocks = [[f"## Impact on {code(preview.stack)}" if preview.stack else "## Impact"]]
    if preview.errors:
        lines = (code(line, 400) for error in preview.errors for line in _telling_lines(error))
        return "\n".join(
            [
                *blocks[0],
                "",
                "> [!CAUTION]",
                "> **The preview failed, so its impact is unknown**",
                *_listed(lines, "> "),
                "",
                "",
            ]
        )
    if impact.outages:
        outages = (_about(name, outage) for name, outage in impact.outages)
        blocks.append(["> [!CAUTION]", "> **Outage**", *_listed(outages, "> ")])
    if hazards := [_about(one.name, warning) for one in impact.services for warning in one.warnings]:
        blocks.append(["> [!WARNING]", *_listed(hazards, "> ")])
    is_changed = preview.others or any(service.is_changed for service in impact.services)
    blocks.append([_totals(impact) if is_changed else "No changes."])
    blocks += ([caveat] for caveat in _caveats(impact))
    if preview.warnings:
        blocks.append(
            [
                f"{_plural(len(preview.warnings), 'warning')}:",
                *_listed(code(warning, 400) for warning in sorted(preview.warnings)),
            ]
        )
    if preview.others:
        blocks.append(
            [
                "Outside the services:",
                *_listed(f"{code(name)} {_PAST[what]}" for what, name in sorted(preview.others)),
            ]
        )
    return "".join("\n".join(block) + "\n\n" for block in blocks)


def report(impact: Impact, max_bytes: int = 60_000) -> str:
    """Returns the report as Markdown.

    Where all does not fit, pictures go first, then the services that restart the fewest pods.
    """
    head = _head(impact)
    while len(head.encode()) > max_bytes - _TAIL_BYTES and "\n" in head.rstrip():
        head = head.rstrip().rpartition("\n")[0] + "\n\n"
    changed = [] if impact.preview.errors else [service for service in impact.services if service.is_changed]
    room, sections = max_bytes - len(head.encode()) - _TAIL_BYTES, []
    for section in map(_section, changed):
        if len(section.encode()) > room:
            break
        room -= len(section.encode())
        sections.append(section)
    for index, service in enumerate(changed[: len(sections)]):
        drawn = f"<details><summary>From route to pods</summary>\n\n{picture(service)}\n\n</details>\n\n"
        if len(drawn.encode()) <= room:
            room -= len(drawn.encode())
            sections[index] += drawn
    if left_out := len(changed) - len(sections):
        services = _plural(left_out, "more changed service")
        sections.append(f"{services} did not fit this comment. The totals include them.\n")
    return (head + "".join(sections)).rstrip() + "\n"

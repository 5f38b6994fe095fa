"""Reads the output of `pulumi preview --json`."""

import contextlib
import json
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pulumi_inference.facts import tags, tokens
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.untyped import mapping, mappings
from pulumi_inference.reading.errors import InvalidInputError, LocatedError, without_credentials

SECRET, UNKNOWN = "[secret]", "04da6b54-80e4-46f7-96ec-b56ff0331ba9"
_SIGNATURE = "4dabf18193072939515e22adb298388d"
_OPERATIONS = {
    **dict.fromkeys(("replace", "create-replacement", "delete-replaced", "import-replacement"), "replace"),
    **dict.fromkeys(("update", "import"), "update"),
    **{operation: operation for operation in ("create", "delete", "same")},
}
_MAX_BYTES = 256 * 2**20
_COMMAND = "pulumi preview --json --show-sames --refresh"


@dataclass
class Step:
    """What happens to one Kubernetes object."""

    operation: str
    kind: str
    old: Manifest | None
    """As last applied; after a refresh, with the live values of the same fields."""
    new: Manifest | None
    live: Manifest
    replaced_for: list[str]
    changed: list[str] | None
    """The paths that the provider found changed, which it knows even inside secrets."""
    keeps_count: bool

    @property
    def manifest(self) -> Manifest:
        return self.new or self.old or {}

    @property
    def name(self) -> str:
        return str(mapping(self.manifest.get("metadata")).get("name"))


@dataclass
class Preview:
    """The steps and messages of one preview."""

    stack: str = ""
    services: dict[str, list[Step]] = field(default_factory=dict)
    """By the component's name."""
    others: list[tuple[str, str]] = field(default_factory=list)
    """Operation and name of each changed resource that belongs to no service."""
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    is_refreshed: bool = False
    shows_sames: bool = True


def _hidden(value: Any) -> Any:
    """Hides the secrets that `--show-secrets` leaves in clear, each wrapped in a signed mapping."""
    if isinstance(value, dict):
        return SECRET if _SIGNATURE in value else {key: _hidden(item) for key, item in value.items()}
    return [_hidden(item) for item in value] if isinstance(value, list) else value


def _step(operation: str, raw: dict[str, Any]) -> Step:
    old, new = mapping(raw.get("oldState")), mapping(raw.get("newState"))
    diff = raw.get("detailedDiff")
    reasons = [
        path for path, change in mapping(diff).items() if "replace" in str(mapping(change).get("kind"))
    ]
    return Step(
        operation,
        raw["urn"].split("::")[2].rpartition(":")[2].removesuffix(tokens.PATCH),
        None if operation == "create" else mapping(_hidden(old.get("inputs"))),
        None if operation == "delete" else mapping(_hidden(new.get("inputs"))),
        mapping(old.get("outputs")),
        reasons or [str(reason) for reason in raw.get("replaceReasons") or ()],
        list(diff) if isinstance(diff, dict) else None,
        "spec.replicas" in (new.get("ignoreChanges") or ()),
    )


def _service_of(urn: str, parents: dict[str, str]) -> str | None:
    """Returns the name of the outermost component of ours above a resource.

    Without --show-sames the parents are missing, and the name has to be derived.
    """
    _, _, chain, name = urn.split("::", 3)
    if tokens.PREFIX not in chain.rpartition("$")[0]:
        return None
    while tokens.PREFIX in chain.rpartition("$")[0]:
        if urn not in parents:
            return name.rpartition("-")[0]
        urn = parents[urn]
        _, _, chain, name = urn.split("::", 3)
    return name


def preview_of(document: dict[str, Any]) -> Preview:
    preview, steps = Preview(), mappings(document.get("steps"))
    states = [mapping(step.get(key)) for step in steps for key in ("oldState", "newState")]
    parents = {state["urn"]: state["parent"] for state in states if state.get("parent")}
    seen = set()
    # A replacement may come as three steps, and only `replace` has both states.
    for raw in sorted(steps, key=lambda raw: raw["op"] != "replace"):
        urn, operation = raw["urn"], _OPERATIONS.get(raw["op"])
        preview.stack = urn.split("::")[0].rpartition(":")[2]
        preview.is_refreshed |= raw["op"] == "refresh"
        state = mapping(raw.get("newState") or raw.get("oldState"))
        if not operation or urn in seen or not state.get("custom") or state.get("external"):
            continue
        seen.add(urn)
        if service := _service_of(urn, parents):
            preview.services.setdefault(service, []).append(_step(operation, raw))
        elif operation != "same" and "pulumi:providers:" not in urn:
            preview.others.append((operation, urn.split("::", 2)[2].rpartition("$")[2].rpartition(":")[2]))
    preview.shows_sames = mapping(document.get("changeSummary")).get("same", 0) <= sum(
        s["op"] == "same" for s in steps
    )
    program_output = []
    for diagnostic in mappings(document.get("diagnostics")):
        message = re.sub(r"<\{%.*?%\}>|\x1b\[[0-9;]*m", "", str(diagnostic.get("message"))).strip()
        message = without_credentials(message.removeprefix("error: ").removeprefix("warning: "))
        if diagnostic.get("severity") == "error":
            preview.errors.append(message)
        elif diagnostic.get("severity") == "info#err":
            program_output.append(message)
        elif diagnostic.get("severity") == "warning" and tags.id_in(message):
            preview.warnings.append(message)
    if preview.errors:
        # Where the program dies before Pulumi's SDK can report it, the cause is its last line.
        preview.errors += "\n".join(program_output).strip().splitlines()[-1:]
    return preview


def _parse(file: str) -> Preview | str:
    """Returns the preview, or what is wrong with the file."""
    try:
        with contextlib.nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as stream:
            data = stream.read(_MAX_BYTES + 1)
        if len(data) > _MAX_BYTES:
            return f"is larger than {_MAX_BYTES // 2**20} MiB. Split the stack"
        if not data.strip():
            return "is empty: Pulumi ended before it printed a preview, and said why on standard error"
        document = json.loads(data)
        if document.keys() & {"steps", "diagnostics", "changeSummary"}:
            return preview_of(document)
    except OSError as error:
        return f"cannot be read: {error.strerror}"
    except MemoryError:
        return "holds more than fits into memory. Split the stack"
    except (ValueError, AttributeError, LookupError, TypeError, RecursionError):
        pass
    return f"is not the output of `{_COMMAND}`"


def read_preview(file: str) -> Preview:
    """Reads a file, or standard input for `-`. Raises InvalidInputError."""
    preview = _parse(file)
    if isinstance(preview, str):
        raise InvalidInputError([LocatedError("standard input" if file == "-" else file, "", preview)])
    return preview

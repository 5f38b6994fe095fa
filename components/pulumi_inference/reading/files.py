"""Reading files, and tracing a field back to the place where it was written."""

import json
import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from pulumi_inference.reading import parsing
from pulumi_inference.reading.errors import (
    FieldError,
    FieldPath,
    InvalidInputError,
    LocatedError,
    dotted,
    without_credentials,
)
from pulumi_inference.reading.merge import MERGE_KEYS


@dataclass
class Source:
    """A file or an argument that values came from."""

    name: str
    text: str = ""
    inserted: dict[FieldPath, "Sourced"] = field(default_factory=dict)
    """By their path here: values that are written somewhere else."""

    @cached_property
    def nodes(self) -> list[yaml.Node]:
        # Only a message needs line numbers, so valid input is parsed once.
        return parsing.compose(self.text)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.splitlines()


class Sourced(NamedTuple):
    """A value, and where it stands."""

    value: Any
    source: Source
    document: int = 0
    prefix: FieldPath = ()

    def at(self, *path: str | int) -> "Sourced":
        """Returns the value at a path below this one."""
        value = self.value
        for part in path:
            value = value.get(part) if isinstance(value, dict) else value[part]
        return self._replace(value=value, prefix=(*self.prefix, *path))

    def problem(self, message: str, path: FieldPath = ()) -> LocatedError:
        """Ties a message to the line of this value, or of a field below it."""
        where, path = self.source.name, (*self.prefix, *path)
        for prefix, origin in reversed(self.source.inserted.items()):
            if path[: len(prefix)] == prefix:
                return origin.problem(message, path[len(prefix) :])
        if self.document < len(self.source.nodes):
            line = parsing.line_in(self.source.nodes[self.document], path)
            where += f":{line}"
            text = "".join(self.source.lines[line - 1 : line])
            # Where a tab is wrong, the parser has said so already.
            message += "" if text.isascii() else parsing.odd_space_hint(text.expandtabs())
        return LocatedError(where, without_credentials(dotted(path)), without_credentials(message))


class Layered(NamedTuple):
    """A value merged from several places. The layer that wins comes first."""

    value: Any
    layers: tuple[Sourced, ...]

    def problem(self, field_error: FieldError) -> LocatedError:
        """Ties an error to the layer that set its field."""
        traces = [(self._trace(layer.value, field_error.path), layer) for layer in self.layers]
        complete = [(path, layer) for path, layer in traces if len(path) == len(field_error.path)]
        # A field that nobody wrote is asked of the document, not of a patch that touches its neighbours.
        path, layer = complete[0] if complete else max(reversed(traces), key=lambda trace: len(trace[0]))
        return layer.problem(field_error.message, (*path, *field_error.path[len(path) :]))

    def _trace(self, layer: Any, path: FieldPath) -> FieldPath:
        """As much of the path as a layer has. Merging moves list items, so they are matched by key."""
        merged = self.value
        trace: list[str | int] = []
        for part in path:
            place = part
            if isinstance(part, int):
                if not (isinstance(layer, list) and isinstance(merged, list) and part < len(merged)):
                    break
                key = MERGE_KEYS.get(str(trace[-1])) if trace else None
                if key and isinstance(merged[part], dict) and len(self.layers) > 1:
                    keys = [item.get(key) if isinstance(item, dict) else None for item in layer]
                    place = keys.index(merged[part].get(key)) if merged[part].get(key) in keys else len(keys)
                if int(place) >= len(layer):
                    break
            elif not (isinstance(layer, dict) and isinstance(merged, dict) and part in layer):
                break
            layer, merged = layer[place], merged[part] if isinstance(part, int) else merged.get(part)
            trace.append(place)
        return tuple(trace)


def shown_name(file: Path) -> str:
    """Returns a file's name for messages: relative where it lies below the current folder."""
    relative = os.path.relpath(file) if file.is_absolute() and "\0" not in str(file) else str(file)
    return str(file) if relative.startswith("..") else relative


def read_text(file: Path) -> str:
    """Reads a file of bounded size. Raises InvalidInputError."""
    name = shown_name(file)
    try:
        with file.open("rb") as stream:
            data = stream.read(parsing.MAX_BYTES + 1)
        if len(data) > parsing.MAX_BYTES:
            raise InvalidInputError(
                [LocatedError(name, "", f"is larger than {parsing.MAX_BYTES // 2**20} MiB")]
            )
        return data.decode(json.detect_encoding(data)).replace("\r\n", "\n")
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InvalidInputError(
            [LocatedError(f"{name}:{line}", "", "is neither UTF-8 nor UTF-16 text")]
        ) from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InvalidInputError([LocatedError(name, "", f"cannot be read: {reason}")]) from None


def read_documents(
    file: Path, problems: list[LocatedError], words: parsing.Words = parsing.AS_KUBECTL
) -> list[Sourced]:
    """Returns the documents of a file, without the empty ones. What is wrong is added to `problems`."""
    try:
        # Files joined with cat carry a byte order mark before each part.
        source = Source(shown_name(file), read_text(file).replace("\n\ufeff", "\n"))
    except InvalidInputError as error:
        problems += error.problems
        return []
    values, errors = parsing.parse(source.text, json_only=file.suffix.lower() == ".json", words=words)
    problems += [
        LocatedError(f"{source.name}:{error.line}" if error.line else source.name, "", str(error))
        for error in errors
    ]
    return [Sourced(value, source, index) for index, value in enumerate(values) if value is not None]


def read_mapping(
    file: Path, problems: list[LocatedError], words: parsing.Words = parsing.AS_KUBECTL
) -> Sourced:
    """Returns the one mapping that a file holds, or an empty one where it does not."""
    documents = read_documents(file, problems, words)
    if len(documents) == 1 and isinstance(documents[0].value, dict):
        return documents[0]
    if documents:
        problems.append(documents[-1].problem("the file must hold one mapping"))
    return Sourced({}, Source(shown_name(file)))

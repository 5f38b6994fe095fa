"""Outputs among the arguments. They pass through spec and render as placeholders."""

import inspect
import os
from collections.abc import Callable, Mapping
from enum import Enum
from typing import Any

import pulumi

from pulumi_inference.reading import placeholders
from pulumi_inference.reading.errors import FieldPath, LocatedError
from pulumi_inference.reading.files import Sourced
from pulumi_inference.reading.parsing import MAX_DEPTH
from pulumi_inference.resources import sdk

_DECIDES = (
    "is an Output or a secret, but its value decides what is created, so a preview has to know it. Only "
    "namespaces, images, variables' values, the Prometheus address and the names of Secrets, ConfigMaps, "
    "claims and accounts can be Outputs"
)


class OutputPlaceholders:
    """Swaps the Outputs of one call for placeholders, and back."""

    def __init__(self) -> None:
        self.outputs: list[pulumi.Output[Any]] = []
        self.problems: list[LocatedError] = []
        self._places: dict[int, int] = {}

    def take(self, source: Sourced, *, as_key: str = "") -> Sourced:
        """Returns a copy that is plain data. `as_key` names a lone value, such as the namespace."""
        return source._replace(value=self._plain(source.value, (), source, as_key))

    def _plain(self, value: Any, path: FieldPath, source: Sourced, key: str) -> Any:
        if isinstance(value, Enum):
            value = value.value
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, pulumi.Output) or inspect.isawaitable(value):
            if placeholders.passes_through((key, *path)):
                return self._placeholder(value)
            self.problems.append(source.problem(_DECIDES, path))
            return None
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        value = sdk.without_args_class(value)
        if len(path) < MAX_DEPTH and isinstance(value, Mapping) and all(isinstance(k, str) for k in value):
            return {name: self._plain(item, (*path, name), source, key) for name, item in value.items()}
        if len(path) < MAX_DEPTH and isinstance(value, list | tuple):
            return [self._plain(item, (*path, index), source, key) for index, item in enumerate(value)]
        self.problems.append(
            source.problem("must be plain data: mappings with text keys, lists and scalars", path)
        )
        return None

    def _placeholder(self, value: Any) -> str:
        if id(value) not in self._places:
            self._places[id(value)] = len(self.outputs)
            self.outputs.append(
                value if isinstance(value, pulumi.Output) else pulumi.Output.from_input(value)
            )
        return placeholders.placeholder(self._places[id(value)])

    def outputs_in(self, text: str) -> list[pulumi.Output[Any]]:
        indexes = map(int, placeholders.PATTERN.findall(text)) if self.outputs else ()
        return [self.outputs[index] for index in indexes if index < len(self.outputs)]

    def text(self, text: str, escape: Callable[[str], str] = str) -> pulumi.Input[str]:
        """Returns the text, as an Output if it holds a placeholder."""
        outputs = self.outputs_in(text)
        between = placeholders.PATTERN.split(text)[::2]
        if not outputs or len(between) != len(outputs) + 1:
            return text
        return pulumi.Output.all(*outputs).apply(
            lambda values: "".join(a + escape(str(b)) for a, b in zip(between, (*values, ""), strict=True))
        )

    def resolve(self, value: Any) -> Any:
        """Puts the Outputs back. Only strings become Outputs, so a preview shows all that is around them."""
        return placeholders.map_strings(value, self.text) if self.outputs else value

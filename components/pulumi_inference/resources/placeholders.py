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
    "is an Output or a secret, but its value decides what is created, so a preview has to know it. "
    "Names, addresses, images, labels, placement and variables' values can be Outputs"
)
_GETS_A_PATH_APPENDED = (("images", "mirror"), ("gateway", "url"))


class OutputPlaceholders:
    """Swaps the Outputs of one call for placeholders, and back."""

    def __init__(self) -> None:
        self.outputs: list[pulumi.Output[Any]] = []
        self.problems: list[LocatedError] = []
        self._indexes: dict[tuple[int, bool], int] = {}
        self._collections: set[str] = set()
        """The placeholders that stand for all entries of a mapping or a list."""
        self._known: dict[str, Any] = {}

    def take(self, source: Sourced, *, as_key: str = "") -> Sourced:
        """Returns a copy that is plain data. `as_key` names a lone value, such as the namespace.

        After `learn_values`, the copy holds each value that is known in place of its placeholder.
        """
        return source._replace(value=self._plain(source.value, (), source, as_key))

    async def learn_values(self) -> bool:
        """Waits for every Output, and tells whether all are known. A secret stays out of every message."""
        are_known = [await output.is_known() for output in self.outputs]
        for index, output in enumerate(self.outputs):
            if are_known[index] and not await output.is_secret():
                self._known[placeholders.placeholder(index)] = await output.future()
        return all(are_known)

    def _plain(self, value: Any, path: FieldPath, source: Sourced, key: str) -> Any:
        if isinstance(value, Enum):
            value = value.value
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, pulumi.Output) or inspect.isawaitable(value):
            return self._in_place_of(value, path, source, key)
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

    def _in_place_of(self, output: Any, path: FieldPath, source: Sourced, key: str) -> Any:
        place = (key, *path)
        is_whole = placeholders.for_whole(place, "") is not None
        if not (is_whole or placeholders.passes_through(place)):
            self.problems.append(source.problem(_DECIDES, path))
            return None
        text = self._placeholder(output, is_prefix=path[-2:] in _GETS_A_PATH_APPENDED)
        if text in self._known and not placeholders.is_named_by_lookups(place):
            return self._plain(self._known[text], path, source, key) if is_whole else str(self._known[text])
        if not is_whole:
            return text
        self._collections.add(text)
        return placeholders.for_whole(place, text)

    def _placeholder(self, value: Any, *, is_prefix: bool) -> str:
        if (id(value), is_prefix) not in self._indexes:
            self._indexes[id(value), is_prefix] = len(self.outputs)
            output = value if isinstance(value, pulumi.Output) else pulumi.Output.from_input(value)
            self.outputs.append(output.apply(lambda text: str(text).rstrip("/")) if is_prefix else output)
        return placeholders.placeholder(self._indexes[id(value), is_prefix])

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
        """Puts the Outputs back, each at the deepest place, so that a preview shows all around them."""
        if not self.outputs:
            return value
        if isinstance(value, dict):
            return self._resolved_mapping(value)
        if isinstance(value, list):
            return self._resolved_list(value)
        return self.text(value) if isinstance(value, str) and placeholders.is_pending(value) else value

    def _resolved_mapping(self, value: dict[str, Any]) -> Any:
        if self._collections.isdisjoint(value):
            return {key: self.resolve(item) for key, item in value.items()}
        # What stands beside the placeholder is more specific than it, or is a label that selectors need.
        stated = self.resolve({key: item for key, item in value.items() if key not in self._collections})
        layers = [*(self.outputs_in(key)[0] for key in value if key in self._collections), stated]
        return pulumi.Output.all(*layers).apply(
            lambda known: {key: item for layer in known for key, item in (layer or {}).items()}
        )

    def _resolved_list(self, items: list[Any]) -> Any:
        texts = [str(item.get("key") if isinstance(item, dict) else item) for item in items]
        if self._collections.isdisjoint(texts):
            return [self.resolve(item) for item in items]
        parts = [
            self.outputs_in(text)[0] if text in self._collections else [self.resolve(item)]
            for text, item in zip(texts, items, strict=True)
        ]
        return pulumi.Output.all(*parts).apply(lambda known: [item for part in known for item in part or ()])

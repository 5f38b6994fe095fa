"""The input of `new`."""

from dataclasses import dataclass
from functools import cached_property

from pulumi_inference.checks.architecture import Architecture
from pulumi_inference.sizing.products import Product
from pulumi_inference.spec.lock import LockedModel
from pulumi_inference.spec.settings import ModelFacts


@dataclass(frozen=True)
class SizingRequest:
    """A model on a kind of accelerator."""

    uri: str
    facts: LockedModel
    product: Product
    stated_context: int | None = None
    has_prefill: bool = False
    needs_token: bool = False
    ignore_patterns: tuple[str, ...] = ()
    """Patterns for the files that the download can leave out."""
    ignored_bytes: int = 0

    @cached_property
    def model(self) -> Architecture:
        return Architecture(ModelFacts(config=self.facts.config), self.facts.weight_bytes)

    @property
    def context(self) -> int:
        return self.stated_context or self.model.positions

    @property
    def weight_bytes(self) -> float:
        return sum(self.model.weights())

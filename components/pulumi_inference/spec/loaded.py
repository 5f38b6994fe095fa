"""Valid input: what loading hands to rendering."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pulumi_inference.spec.motor import UserConfig
from pulumi_inference.spec.problems import Problem, Remark
from pulumi_inference.spec.service import Document
from pulumi_inference.spec.settings import Settings


@dataclass(frozen=True)
class MotorSet:
    config: UserConfig
    written: dict[str, Any]
    """`user_config.json` with the keys that we do not read."""
    env: dict[str, Any]
    scripts: dict[str, str]
    """The files of the user's own deployer folder, by name; empty to boot from the image."""
    locate: Callable[[Remark], Problem]

    @property
    def name(self) -> str:
        return self.config.pulumi_inference.name or "vllm"


@dataclass(frozen=True)
class Service:
    """A KServe document has `document`, a Motor file has `motor`, and a document with `ascend` has both."""

    name: str
    namespace: str
    document: Document | None
    motor: MotorSet | None
    locate: Callable[[Remark], Problem]
    waits: bool
    waivers: dict[str, Remark]
    """By check id: where the waiver stands, and its reason."""
    notes: list[Problem] = field(default_factory=list)
    """What was written but has no effect."""

    @property
    def stopped(self) -> bool:
        return self.document is not None and self.document.stopped

    @property
    def key(self) -> str:
        return f"{self.namespace}/{self.name}"


@dataclass(frozen=True)
class Loaded:
    settings: Settings
    services: list[Service]
    notes: list[Problem]
    """Documents and settings that were passed over."""

"""What rendering hands to the checks and to the components."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from pulumi_inference.engine import command_line
from pulumi_inference.engine.command_line import CommandLine
from pulumi_inference.facts import defaults
from pulumi_inference.facts.kinds import Kind, Manifest
from pulumi_inference.facts.names import Side
from pulumi_inference.facts.picker import Version
from pulumi_inference.routing.source import Config
from pulumi_inference.spec.layout import Layout, container_named
from pulumi_inference.spec.loaded import Service
from pulumi_inference.spec.problems import FieldPath, Remark
from pulumi_inference.spec.service import Workload


class Part(NamedTuple):
    """The component that a child belongs to. Both values are stored in users' state."""

    component: str
    suffix: str


OWN = Part("", "")
ROUTER = Part("Router", "-router")
SET = Part("InferServiceSet", "-set")


def workload_part(side: Side) -> Part:
    return Part("Workload", f"-{side.name}")


def autoscaler_part(side: Side) -> Part:
    return Part("Autoscaler", f"-{side.name}")


class Child(NamedTuple):
    part: Part
    suffix: str
    """Follows the service's own name in the child's logical name."""
    manifest: Manifest


class Lookup(NamedTuple):
    """An object that the settings do not state, and that would change the manifests."""

    kind: Kind
    namespace: str
    name: str


@dataclass(frozen=True)
class Pod:
    template: Manifest
    path: FieldPath
    written: dict[str, Any]
    is_worker: bool

    @property
    def spec(self) -> dict[str, Any]:
        return dict(self.template["spec"])

    @cached_property
    def main(self) -> dict[str, Any]:
        return container_named(self.spec, defaults.MAIN)

    @cached_property
    def sidecar(self) -> dict[str, Any]:
        return container_named(self.spec, defaults.SIDECAR, "initContainers")

    @cached_property
    def engine(self) -> CommandLine:
        return command_line.read(self.main)

    def at(self, *keys: str | int, container: str = defaults.MAIN) -> FieldPath:
        """The path of a container's field, as the user wrote it or would write it."""
        for group in ("containers", "initContainers"):
            for index, written in enumerate(self.written.get(group, ())):
                if written["name"] == container:
                    return (*self.path, group, index, *keys)
        return (*self.path, "containers", len(self.written.get("containers", ())), *keys)


@dataclass(frozen=True)
class RenderedWorkload:
    side: Side
    spec: Workload
    role: str
    layout: Layout
    manifest: Manifest
    pods: list[Pod]
    """The pods that run: the one that serves, then the worker of a group."""

    @property
    def lowest(self) -> int:
        return int(self.manifest["spec"]["replicas"])

    @property
    def highest(self) -> int:
        return self.spec.scaling.highest if self.spec.scaling else self.lowest


@dataclass(frozen=True)
class Picker:
    pod: Pod
    version: Version
    version_is_known: bool
    config: Config | None
    config_text: str
    config_path: FieldPath
    unreadable: str
    """Why there is no config."""


@dataclass
class Rendered:
    service: Service
    children: list[Child] = field(default_factory=list)
    workloads: list[RenderedWorkload] = field(default_factory=list)
    picker: Picker | None = None
    endpoint: str = ""
    url_path: str = ""
    model_names: list[str] = field(default_factory=list)
    boot_state: str = ""
    """Of an InferServiceSet: all that its pods read only at their start."""
    notes: list[Remark] = field(default_factory=list)
    """Fields that have no effect."""
    lookups: list[Lookup] = field(default_factory=list)

    def of_kind(self, *kinds: Kind) -> list[Manifest]:
        wanted = [kind.kind for kind in kinds]
        return [child.manifest for child in self.children if child.manifest["kind"] in wanted]

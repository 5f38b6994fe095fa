"""What rendering hands to the checks and to the components."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from pulumi_inference.engine import command_line
from pulumi_inference.engine.command_line import CommandLine
from pulumi_inference.engine.sizes import Sizes, sizes_of
from pulumi_inference.facts import defaults
from pulumi_inference.facts.kinds import Kind, Manifest
from pulumi_inference.facts.names import Side
from pulumi_inference.facts.picker import Version
from pulumi_inference.routing.source import Config, flags_of
from pulumi_inference.spec.layout import Layout, container_named
from pulumi_inference.spec.loaded import Service
from pulumi_inference.spec.problems import FieldPath, Remark
from pulumi_inference.spec.service import Workload

_MOST_RANK_PORTS = 256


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
        spec: dict[str, Any] = self.template["spec"]
        return spec

    @cached_property
    def main(self) -> dict[str, Any]:
        return container_named(self.spec, defaults.MAIN)

    @cached_property
    def sidecar(self) -> dict[str, Any]:
        return container_named(self.spec, defaults.SIDECAR, "initContainers")

    @cached_property
    def engine(self) -> CommandLine:
        return command_line.read(self.main)

    @cached_property
    def sizes(self) -> Sizes | None:
        return sizes_of(self.engine)

    @cached_property
    def sidecar_flags(self) -> dict[str, str]:
        return flags_of(self.sidecar)

    @property
    def sidecar_port(self) -> int | None:
        port = self.sidecar_flags.get("port", "")
        stated = int(port) if port.isdecimal() and len(port) < 6 else defaults.SERVING_PORT
        return stated if self.sidecar else None

    @property
    def ports_are_known(self) -> bool:
        return self.engine.is_vllm and self.engine.number("port") is not None

    @cached_property
    def listeners(self) -> dict[int, bool | None]:
        """For each open port whether it serves TLS; None where that cannot be told."""
        engine, containers = self.engine, (*self.spec["containers"], *self.spec.get("initContainers", ()))
        declared = (port for found in containers if found is not self.main for port in found.get("ports", ()))
        ports: dict[int, bool | None] = {port["containerPort"]: None for port in declared}
        ports |= dict.fromkeys(self.sidecar_ports, self.sidecar_flags.get("secure-proxy") != "false")
        return ports | dict.fromkeys(self.engine_ports, engine.has("ssl-certfile"))

    @property
    def sidecar_ports(self) -> range:
        ranks = self.sidecar_flags.get("data-parallel-size", "")
        count = int(ranks) if ranks.isdecimal() and len(ranks) < 4 else 1
        return range(self.sidecar_port, self.sidecar_port + count) if self.sidecar_port else range(0)

    @property
    def engine_ports(self) -> range:
        engine = self.engine
        first = engine.number("port", defaults.SERVING_PORT)
        if not (first and engine.is_vllm) or engine.has("headless"):
            return range(0)
        if self.sizes and engine.has("data-parallel-multi-port-external-lb"):
            return range(first, first + min(self.sizes.local, _MOST_RANK_PORTS))
        return range(first, first + 1)

    @property
    def shared_memory(self) -> dict[str, Any]:
        """The volume at /dev/shm, or an empty one."""
        mounts = self.main["volumeMounts"]
        names = [mount["name"] for mount in mounts if mount["mountPath"] == defaults.SHARED_MEMORY_PATH]
        return next((volume for volume in self.spec["volumes"] if volume["name"] in names), {})

    def variable(self, name: str) -> str | None:
        """The value of one of main's variables: empty where it comes from elsewhere, None where unset."""
        values = (
            variable.get("value", "") for variable in self.main.get("env", ()) if variable["name"] == name
        )
        return next(values, None)

    def at(self, *keys: str | int, container: str = defaults.MAIN) -> FieldPath:
        """The path of a container's field, as the user wrote it or would write it."""
        for group in ("containers", "initContainers"):
            for index, written in enumerate(self.written.get(group, ())):
                if written["name"] == container:
                    return (*self.path, group, index, *keys)
        group = "initContainers" if container_named(self.spec, container, "initContainers") else "containers"
        return (*self.path, group, len(self.written.get(group, ())), *keys)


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

    @property
    def grace_seconds(self) -> int:
        return int(self.pods[0].spec["terminationGracePeriodSeconds"])

    @property
    def sleeps(self) -> bool:
        """Whether it scales to zero."""
        return self.spec.scaling is not None and self.spec.scaling.to_zero

    def origin_of(self, pod: Pod, *flags: str) -> FieldPath:
        """The field that the first of these flags comes from, a user's own before ours."""
        origins = (pod.engine.flags[flag].origin for flag in flags if flag in pod.engine.flags)
        written = next((origin for origin in origins if origin != command_line.OURS), None)
        return pod.at(written) if written else (*self.side.path, "parallelism")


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

"""One role of a service as the checks see it, whether a Deployment, a LeaderWorkerSet or Motor runs it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from pulumi_inference.engines.base import Engine, EngineView
from pulumi_inference.engines.command_line import Origin
from pulumi_inference.facts import defaults
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.facts.roles import Role
from pulumi_inference.facts.sidecar import ports_of
from pulumi_inference.picker.config import flags_of
from pulumi_inference.reading.errors import FieldPath
from pulumi_inference.render.pod import Pod
from pulumi_inference.spec.layout import container_named
from pulumi_inference.spec.scaling import Scaling


@dataclass(frozen=True, eq=False, kw_only=True)
class ServerPod(Pod):
    """A pod that runs the engine."""

    engine: Engine
    is_worker: bool = False
    count: int = 1
    """How many such pods one replica has."""
    accelerators: int | None
    """Those of the engine's container. None where a claim of the user's own hides the number."""

    @cached_property
    def view(self) -> EngineView:
        """What this pod's container tells about the engine."""
        return self.engine.read(self.main)

    @property
    def flags_path(self) -> FieldPath:
        """Where the user wrote flags for the engine, or would write them."""
        line = self.view.line
        usual = Origin.ARGS if line.uses_launcher else Origin.COMMAND
        return self.at((line.user_origin(*reversed(line.flags)) or usual).value)

    @cached_property
    def sidecar(self) -> dict[str, Any]:
        """The routing sidecar, or an empty container."""
        return container_named(self.spec, defaults.SIDECAR, "initContainers")

    @cached_property
    def sidecar_flags(self) -> dict[str, str]:
        return flags_of(self.sidecar)

    @property
    def sidecar_ports(self) -> range:
        return ports_of(self.sidecar_flags) if self.sidecar else range(0)

    @property
    def ports_are_known(self) -> bool:
        return self.view.line.starts_engine and self.view.port is not None

    @cached_property
    def listeners(self) -> dict[int, bool | None]:
        """For each open port, whether it serves TLS. None where that cannot be told."""
        listeners: dict[int, bool | None] = {}
        for container in self.containers:
            if container is not self.main:
                listeners |= {port["containerPort"]: None for port in container.get("ports", ())}
        listeners |= dict.fromkeys(self.sidecar_ports, self.sidecar_flags.get("secure-proxy") != "false")
        return listeners | dict.fromkeys(self.view.ports, self.view.serves_tls)

    @property
    def shared_memory(self) -> dict[str, Any]:
        """The volume at /dev/shm, or an empty one."""
        mounts = self.main["volumeMounts"]
        names = [mount["name"] for mount in mounts if mount["mountPath"] == defaults.SHARED_MEMORY_PATH]
        return next((volume for volume in self.spec["volumes"] if volume["name"] in names), {})


class ServerPaths(NamedTuple):
    """Where the user's file describes a model server."""

    root: FieldPath
    replicas: FieldPath
    sizes: FieldPath
    """The parallel sizes."""
    resources: FieldPath
    """What a pod asks of its node."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelServer:
    """The replicas that compute one role. A replica is one pod, or a group of pods."""

    name: str
    """`main` or `prefill`, or Motor's name for the role."""
    role: Role
    manifest: Manifest
    """The Deployment, the LeaderWorkerSet, or the role within an InferServiceSet."""
    pods: list[ServerPod]
    """The templates of one replica: the pod that serves, then the workers if any run."""
    view: EngineView
    """What the engine of a replica runs with."""
    lowest: int
    highest: int
    """The bounds of the count of replicas."""
    paths: ServerPaths
    asks_for_workers: bool = False
    count_is_stated: bool = True
    """False where the cluster owns the count."""
    scaling: Scaling | None = None
    """Set where an autoscaler of ours acts on it."""

    @property
    def leader(self) -> ServerPod:
        """The pod that takes the requests."""
        return self.pods[0]

    @property
    def engine(self) -> Engine:
        return self.leader.engine

    @property
    def pods_per_replica(self) -> int:
        return sum(pod.count for pod in self.pods)

    @property
    def sleeps(self) -> bool:
        """Whether it scales to zero."""
        return self.scaling is not None and self.scaling.to_zero

    def at(self, *keys: str | int) -> FieldPath:
        """Returns the path of one of its fields."""
        return (*self.paths.root, *keys)

    def flag_path(self, pod: ServerPod, origin: Origin | None) -> FieldPath:
        """Returns where the user wrote a flag; without one, where the parallel sizes stand."""
        return pod.at(origin.value) if origin else self.paths.sizes

"""What rendering hands to the checks and to the components."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from pulumi_inference.ascend.motor import Rollout
from pulumi_inference.facts import defaults
from pulumi_inference.facts.images import Version
from pulumi_inference.facts.kinds import CLAIM, Kind, Manifest
from pulumi_inference.facts.roles import Role
from pulumi_inference.loading.services import Service
from pulumi_inference.picker.config import Config, UnreadableError
from pulumi_inference.reading.errors import FieldError, FieldPath
from pulumi_inference.render.model_server import ModelServer
from pulumi_inference.render.pod import Pod


class ParentComponent(NamedTuple):
    """The component that a child belongs to. Both values are stored in users' state."""

    component: str
    suffix: str


OWN = ParentComponent("", "")
"""The service's own component."""
ROUTER = ParentComponent("Router", "-router")
SET = ParentComponent("InferServiceSet", "-set")


def workload_parent(server_name: str) -> ParentComponent:
    return ParentComponent("Workload", f"-{server_name}")


def autoscaler_parent(server_name: str) -> ParentComponent:
    return ParentComponent("Autoscaler", f"-{server_name}")


class Child(NamedTuple):
    """One Kubernetes object of a service."""

    parent: ParentComponent
    suffix: str
    """Follows the service's own name in the child's logical name."""
    manifest: Manifest
    is_kept: bool = False
    """Whether it is there only for the pods that `adopt` has kept."""
    is_of_revision: bool = False
    """Whether its name holds a set's revision, so that an ordinary change deletes it."""
    is_shared: bool = False
    """Whether its logical name is its suffix alone, so that it can pass from one service to another."""


class Lookup(NamedTuple):
    """An object that the settings do not state, and that would change the manifests."""

    kind: Kind
    namespace: str
    name: str


class Picker(NamedTuple):
    """The endpoint picker of a service, and the config that it runs with."""

    pod: Pod
    version: Version
    version_is_known: bool
    is_foreign: bool
    """Whether its image is another vendor's, so that our facts about llm-d's picker do not apply."""
    config: Config | None
    config_text: str
    config_path: FieldPath
    unreadable: UnreadableError | None
    """Why there is no config."""


class Download(NamedTuple):
    """How a service's model gets into the cache."""

    folder: str
    job: Manifest
    """It may be the child of another service of the namespace."""
    pod: Pod
    """As this service describes it."""
    user_container: Manifest
    """The init container `storage-initializer` as the user wrote it, which went to the Job."""


class RenderedSet(NamedTuple):
    """The InferServiceSet of a service on Ascend. Its coordinator hands requests from prefill to decode."""

    name: str
    """The name that all its revisions share, in Services and labels. It need not be the service's."""
    strategy: Rollout
    has_fixed_name: bool
    """Whether it keeps pods that ran before, and so has neither revisions nor our Services."""
    boot_state: str
    """All that its pods read only at their start."""
    can_become_ready: bool
    """False where a healthy set has a pod that is never ready, so that a wait would not end."""


@dataclass(eq=False)
class Rendered:
    """A service with all its children: the record that checks read."""

    service: Service
    children: list[Child] = field(default_factory=list)
    servers: list[ModelServer] = field(default_factory=list)
    picker: Picker | None = None
    download: Download | None = None
    ascend: RenderedSet | None = None
    endpoint: str = ""
    url_path: str = ""
    client_paths: list[str] = field(default_factory=list)
    """The paths at the gateway below which clients find `/v1`, the one to hand out first."""
    model_names: list[str] = field(default_factory=list)
    notes: list[FieldError] = field(default_factory=list)
    """Fields that have no effect."""
    lookups: list[Lookup] = field(default_factory=list)
    facts_asked_for: set[Lookup] = field(default_factory=set)
    """The look-ups, and what the settings answered in their place."""
    other_pods: list[Pod] = field(default_factory=list)
    """Those that run neither an engine nor the picker."""
    outdated_workloads: dict[str, bool] = field(default_factory=dict)
    """Those whose pods `adopt` has kept, and which the stack has described otherwise since.

    The value tells whether that is certain.
    """

    @property
    def name(self) -> str:
        return self.service.name

    @property
    def namespace(self) -> str:
        return self.service.namespace

    @property
    def labels(self) -> dict[str, str]:
        return self.service.labels

    @property
    def annotations(self) -> dict[str, str]:
        return self.service.annotations

    @property
    def manifests(self) -> list[Manifest]:
        """Every child, as it will be applied."""
        return [child.manifest for child in self.children]

    @cached_property
    def pods(self) -> list[Pod]:
        """Every pod template of the service."""
        engines = [pod for server in self.servers for pod in server.pods]
        return [*engines, *(part.pod for part in (self.picker, self.download) if part), *self.other_pods]

    @property
    def claim_names(self) -> set[str]:
        """The existing PersistentVolumeClaims that its pods mount."""
        volumes = (volume for pod in self.pods for volume in pod.spec.get("volumes", ()))
        mounted = {claim["claimName"] for volume in volumes if (claim := volume.get("persistentVolumeClaim"))}
        own = {claim["metadata"]["name"] for claim in self.of_kind(CLAIM)}
        return mounted - own - ({defaults.CACHE_CLAIM} if self.download else set())

    @property
    def main(self) -> ModelServer:
        """The server that gives the answer: decode, or the only one. A stopped service has none."""
        return next(server for server in self.servers if server.role in (Role.BOTH, Role.DECODE))

    @property
    def prefill(self) -> ModelServer | None:
        return next((server for server in self.servers if server.role is Role.PREFILL), None)

    def replaces_set_by(self, *strategies: Rollout) -> bool:
        """Tells whether a change replaces its InferServiceSet in one of these ways."""
        return bool(self.set_with_revisions and self.set_with_revisions.strategy in strategies)

    @property
    def set_with_revisions(self) -> RenderedSet | None:
        return self.ascend if self.ascend and not self.ascend.has_fixed_name else None

    def server_of(self, workload: Manifest) -> ModelServer | None:
        """Returns None for a workload that runs no engine, such as the picker."""
        return next((server for server in self.servers if server.manifest is workload), None)

    def of_kind(self, *kinds: Kind) -> list[Manifest]:
        wanted = [kind.kind for kind in kinds]
        return [child.manifest for child in self.children if child.manifest["kind"] in wanted]

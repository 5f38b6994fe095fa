"""Valid input: what loading hands to rendering."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pulumi_inference.ascend import motor
from pulumi_inference.ascend.loading.motor_set import MotorSet
from pulumi_inference.loading.adoptions import Adoption
from pulumi_inference.reading.errors import FieldError, FieldPath, LocatedError
from pulumi_inference.reading.placeholders import is_pending
from pulumi_inference.spec.lock import LockedModel, pinned_uri
from pulumi_inference.spec.router import Router
from pulumi_inference.spec.service import Document
from pulumi_inference.spec.settings import Settings
from pulumi_inference.spec.storage_container import StorageContainer


class RouteGroup(NamedTuple):
    """Services split traffic where all three are the same."""

    namespace: str
    name: str
    served_names: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Service:
    """What holds for every service. A check asks these questions, and not which form the input had."""

    name: str
    namespace: str
    locate: Callable[[FieldError], LocatedError]
    """Traces a field to its file and line."""
    waits: bool
    """Whether an update waits for the model to load."""
    is_protected: bool | None
    """Whether Pulumi is to refuse its removal. None until the settings have been asked."""
    waivers: dict[str, FieldError]
    """By check id: where the waiver stands, and its reason."""
    notes: list[LocatedError] = field(default_factory=list)
    """What was written but has no effect."""
    adoption: Adoption | None = None
    """Set from the day that `adopt` takes the service over until its record is deleted."""
    lock: dict[str, LockedModel] | None = None
    """The models in its stack's lock file, by URI. None without that file."""

    @property
    def key(self) -> str:
        return f"{self.namespace}/{self.name}"

    def waives(self, check_id: str) -> bool:
        """Tells whether it has a waiver, with a reason, for this check."""
        return check_id in self.waivers and bool(self.waivers[check_id].message.strip())

    @property
    def logical_name(self) -> str:
        """The name of its component among those of one stack. It is stored in users' state."""
        name = self.name
        if isinstance(self, MotorService) and not isinstance(self, KServeService):
            # Where its objects have fixed names, a renamed set has to stay the same resources.
            name = name if self.motor.suffix and name != motor.DEFAULT_SET_NAME else "motor"
        return name if is_pending(self.namespace) else f"{self.namespace}/{name}"

    def uri_to_download(self, uri: str, settings: Settings) -> str:
        """Returns a URI as the downloader gets it: with its locked revision, where the stack pins those."""
        pinned = (settings.storage.pin_revisions and self.lock) or {}
        return pinned_uri(uri, pinned[uri]) if uri in pinned else uri

    @property
    def locked_model(self) -> LockedModel | None:
        return self.lock.get(self.model_uri) if self.lock else None

    @property
    def stopped(self) -> bool:
        return False

    @property
    def model_uri(self) -> str:
        """Empty where the input only names a folder on the nodes."""
        return ""

    @property
    def model_name(self) -> str:
        """Empty where only rendering can tell."""
        return ""

    @property
    def uris(self) -> dict[FieldPath, str]:
        """Those of the model and its adapters, by their field."""
        return {}

    @property
    def labels(self) -> dict[str, str]:
        return {}

    @property
    def annotations(self) -> dict[str, str]:
        return {}

    @property
    def router(self) -> Router | None:
        """The router section, where we act on it."""
        return None

    @property
    def route_group(self) -> RouteGroup | None:
        return None


@dataclass(frozen=True, kw_only=True)
class KServeService(Service):
    """A service from an `LLMInferenceService`."""

    document: Document
    storage_containers: Sequence[StorageContainer] = ()
    """Those of its stack."""

    @property
    def stopped(self) -> bool:
        return self.document.stopped

    @property
    def model_uri(self) -> str:
        return self.document.spec.model.uri

    @property
    def model_name(self) -> str:
        return self.document.model_name

    @property
    def uris(self) -> dict[FieldPath, str]:
        model = self.document.spec.model
        uris: dict[FieldPath, str] = {("spec", "model", "uri"): model.uri}
        for index, adapter in enumerate(model.listed_adapters):
            uris["spec", "model", "lora", "adapters", index, "uri"] = adapter.uri
        return uris

    @property
    def labels(self) -> dict[str, str]:
        return self.document.metadata.labels

    @property
    def annotations(self) -> dict[str, str]:
        return self.document.metadata.annotations

    @property
    def router(self) -> Router | None:
        spec = self.document.spec
        return None if spec.ascend else spec.router

    @property
    def route_group(self) -> RouteGroup | None:
        route = self.router.managed_route if self.router else None
        if not (route and route.group):
            return None
        return RouteGroup(self.namespace, route.group, tuple(self.document.served_names))


@dataclass(frozen=True, kw_only=True)
class MotorService(Service):
    """A service that runs as an InferServiceSet."""

    motor: MotorSet


@dataclass(frozen=True, kw_only=True)
class AscendService(KServeService, MotorService):
    """An `LLMInferenceService` with an `ascend` section, from which Motor's files are derived."""


class Loaded(NamedTuple):
    """The valid input of one stack."""

    settings: Settings
    services: list[Service]
    notes: list[LocatedError]
    """Documents and settings that have no effect."""
    passed_over: list[LocatedError]
    """For each folder, the files in it that were not read."""
    locate_setting: Callable[[str, FieldPath], LocatedError]
    """Ties a message to a field of the settings."""
    settings_folder: Path
    """What the paths in the settings are relative to."""
    is_whole_stack: bool
    """Whether these are all the services that the settings were written for."""
    stated_settings: Settings | None = None
    """Set once look-ups have added to `settings`: those that the user wrote."""


def logical_name_clashes(services: list[Service]) -> Iterator[LocatedError]:
    """Yields an error for each service that would share its component's name with a different one."""
    first: dict[str, Service] = {}
    for service in services:
        other = first.setdefault(service.logical_name, service)
        if service.namespace != other.namespace:
            message = (
                "another service has this name, and Pulumi's state cannot tell their namespaces apart, "
                "since both are Outputs. Give each a call of its own"
            )
            yield service.locate(FieldError(("metadata", "name"), message))
        elif isinstance(service, KServeService) != isinstance(other, KServeService):
            named = service if isinstance(service, KServeService) else other
            message = "is the name in Pulumi's state of the Motor set in this namespace. Choose another"
            yield named.locate(FieldError(("metadata", "name"), message))

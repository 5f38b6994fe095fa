"""One service while it is being rendered."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pulumi_inference.engines.registry import engine_of
from pulumi_inference.facts import kinds, labels, names
from pulumi_inference.facts.kinds import Kind, Manifest
from pulumi_inference.loading.services import KServeService, Service
from pulumi_inference.reading.errors import FieldError, FieldPath
from pulumi_inference.render.rendered import Child, Lookup, ParentComponent, Rendered
from pulumi_inference.spec.settings import Account, Settings

T = TypeVar("T")


def from_settings(facts: Mapping[str, T], namespace: str, name: str) -> T | None:
    """Returns what the settings state under `namespace/name`, or else under `name`."""
    return facts.get(f"{namespace}/{name}", facts.get(name))


class Context:
    """Names and collects the children of one service, and answers what they need from the cluster."""

    def __init__(self, service: Service, settings: Settings) -> None:
        self.name, self.namespace, self.settings = service.name, service.namespace, settings
        self.tls = settings.tls is not None
        self.rendered = Rendered(service)

    def child(self, suffix: str) -> str:
        """Returns the name of one of the service's children."""
        return names.child_name(self.name, suffix)

    def host(self, service: str) -> str:
        return f"{service}.{self.namespace}.svc.cluster.local"

    def base_labels(self, component: str = "") -> dict[str, str]:
        base = {labels.NAME: self.name, labels.PART_OF: "llminferenceservice"}
        return base | {labels.COMPONENT: f"llminferenceservice-{component}"} if component else base

    def selector(self, side: str, pod: str = labels.SERVER) -> dict[str, str]:
        return {labels.SERVICE: self.name, labels.SIDE: side, labels.POD: pod}

    def add(
        self,
        parent: ParentComponent,
        kind: Kind,
        suffix: str,
        child_labels: dict[str, str],
        body: dict[str, Any],
        *,
        name: str = "",
        annotations: dict[str, str] | None = None,
        **flags: bool,
    ) -> Manifest:
        """Adds a child, and returns its manifest. `flags` are those of `Child`."""
        metadata = {
            "name": name or self.child(suffix),
            "namespace": self.namespace if kind.namespaced else None,
            "labels": child_labels,
            "annotations": annotations,
        }
        manifest = {
            "apiVersion": kind.api_version,
            "kind": kind.kind,
            "metadata": drop_empty(metadata),
            **body,
        }
        self.rendered.children.append(Child(parent, suffix, manifest, **flags))
        return manifest

    def note(self, path: FieldPath, message: str) -> None:
        """Tells the user that a field has no effect, and why."""
        if (field_error := FieldError(path, message)) not in self.rendered.notes:
            self.rendered.notes.append(field_error)

    def _fact(self, kind: Kind, facts: Mapping[str, T], name: str) -> T | None:
        stated, lookup = from_settings(facts, self.namespace, name), Lookup(kind, self.namespace, name)
        self.rendered.facts_asked_for.add(lookup)
        if stated is None and lookup not in self.rendered.lookups:
            self.rendered.lookups.append(lookup)
        return stated

    def account(self, name: str) -> Account:
        """Returns a ServiceAccount as stated or looked up, and an empty one until then.

        The accounts that we make do not exist yet, and copy the namespace's default.
        """
        if name != "default" and name in map(self.child, names.ACCOUNTS):
            name = "default"
        return self._fact(kinds.SERVICE_ACCOUNT, self.settings.cluster.service_accounts, name) or _NO_ACCOUNT

    def config_map(self, name: str) -> dict[str, str] | None:
        return self._fact(kinds.CONFIG_MAP, self.settings.cluster.config_maps, name)


class KServeContext(Context):
    """The context of a service that has an `LLMInferenceService` document."""

    def __init__(self, service: KServeService, settings: Settings) -> None:
        super().__init__(service, settings)
        self.document, self.storage_containers = service.document, service.storage_containers
        self.engine = engine_of(service.document)

    def to_download(self, uri: str) -> str:
        return self.rendered.service.uri_to_download(uri, self.settings)


_NO_ACCOUNT = Account.model_construct()


def drop_empty(fields: dict[str, Any]) -> dict[str, Any]:
    """Leaves out absent and empty values. The API server drops those, which would show as a diff."""
    return {key: value for key, value in fields.items() if value or type(value) in (int, bool, float)}

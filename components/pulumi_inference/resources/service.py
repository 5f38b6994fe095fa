"""The component of a KServe service."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pulumi

from pulumi_inference.facts import kinds, tokens
from pulumi_inference.loading.finder import SERVICE
from pulumi_inference.loading.inputs import from_argument
from pulumi_inference.render.rendered import ROUTER, SET
from pulumi_inference.resources.component import File, ServiceComponent, plan_one_service, require_one_of
from pulumi_inference.resources.objects import KubernetesObject
from pulumi_inference.resources.parts import Autoscaler, Router, SetChildren, Workload
from pulumi_inference.resources.registrar import ServiceRegistrar

if TYPE_CHECKING:
    from pulumi_inference.args import MetadataArgs, SettingsArgs, SpecArgs


class LLMInferenceService(ServiceComponent):
    """A KServe `LLMInferenceService`, as its children: workloads, router and autoscalers.

    :param resource_name: The name in Pulumi's state, and the service's unless `metadata` has one.
    :param spec: KServe's `spec`. Give this, `document` or `file`.
    :param metadata: Goes with `spec`: name, labels and annotations.
    :param document: A whole document.
    :param file: A YAML or JSON file with one service, and perhaps its configs.
    :param patch: Merged over the document; None removes a key.
    :param configs: The `LLMInferenceServiceConfig` documents, or files, that `baseRefs` names.
    :param namespace: For a document that names none. Default: default.
    :param settings: As the stack key `inference:settings`.
    """

    def __init__(
        self,
        resource_name: str,
        *,
        spec: SpecArgs | None = None,
        metadata: MetadataArgs | None = None,
        document: Mapping[str, Any] | None = None,
        file: File | None = None,
        patch: Mapping[str, Any] | None = None,
        configs: Sequence[Mapping[str, Any] | File] = (),
        namespace: pulumi.Input[str] | None = None,
        settings: SettingsArgs | None = None,
        opts: pulumi.ResourceOptions | None = None,
        _registrar: ServiceRegistrar | None = None,
    ) -> None:
        # `deploy` plans its services together, and passes the registrar that holds this one.
        registrar = _registrar
        if registrar is None:
            require_one_of(resource_name, spec=spec, document=document, file=file)
            if spec is not None:
                document = _document(resource_name, spec, metadata)
            elif metadata is not None:
                raise pulumi.RunError(
                    f"{resource_name}: metadata goes with spec; change a document's through patch"
                )
            items = [from_argument(item, resource_name) for item in _items(document, file, patch, configs)]
            registrar = plan_one_service(tokens.SERVICE, resource_name, items, namespace, settings, opts)
        super().__init__(tokens.SERVICE, resource_name, registrar, opts)
        if _registrar is None:
            registrar.finish()

    @property
    def workloads(self) -> dict[str, Workload]:
        """Under `main` and, with prefill, `prefill`. Empty on Ascend, and for a stopped service."""
        return {key.suffix[1:]: part for key, part in self._parts.items() if isinstance(part, Workload)}

    @property
    def autoscalers(self) -> dict[str, Autoscaler]:
        """Under the key of each workload that has `scaling`."""
        return {key.suffix[1:]: part for key, part in self._parts.items() if isinstance(part, Autoscaler)}

    @property
    def router(self) -> Router | None:
        part = self._parts.get(ROUTER)
        return part if isinstance(part, Router) else None

    @property
    def ascend(self) -> SetChildren | None:
        """The InferServiceSet of a service with `spec.ascend`."""
        part = self._parts.get(SET)
        return part if isinstance(part, SetChildren) else None

    @property
    def workload_service(self) -> KubernetesObject | None:
        """The Service behind `endpoint`."""
        return self._child(kinds.SERVICE)

    @property
    def certificate(self) -> KubernetesObject | None:
        """With TLS: cert-manager's Certificate, or the Secret with a self-signed one."""
        return self._child(kinds.CERTIFICATE, kinds.SECRET)

    @property
    def download(self) -> KubernetesObject | None:
        """With `storage.cache`: the Job, unless an earlier service of the call has the same model."""
        return self._child(kinds.JOB)

    @property
    def claim_template(self) -> KubernetesObject | None:
        """The ResourceClaimTemplate of accelerators that come through DRA."""
        return self._child(kinds.CLAIM_TEMPLATE)


def _document(name: str, spec: SpecArgs, metadata: MetadataArgs | None) -> dict[str, Any]:
    header = {"apiVersion": "serving.kserve.io/v1alpha2", "kind": SERVICE}
    return header | {"metadata": {"name": name, **(metadata or {})}, "spec": spec}


def _items(
    document: Mapping[str, Any] | None,
    file: File | None,
    patch: Mapping[str, Any] | None,
    configs: Sequence[Mapping[str, Any] | File],
) -> list[Any]:
    """Returns the arguments in the form of the stack key `inference:services`."""
    service: Any = document
    if file is not None:
        service = {"file": file, "patch": patch}
    elif patch is not None:
        service = {"document": document, "patch": patch}
    return [service, *(config if isinstance(config, Mapping) else {"file": config} for config in configs)]

"""Registers the children of one service."""

import asyncio
import base64
from collections.abc import Awaitable, Iterable
from functools import partial
from typing import Any

import pulumi

from pulumi_inference.facts import kinds, labels, tokens
from pulumi_inference.facts.kinds import Kind, Manifest
from pulumi_inference.plan import detected_roles
from pulumi_inference.render.ascend.config_map import escaped
from pulumi_inference.render.ascend.infer_service_set import boot_digest
from pulumi_inference.render.certificate import dns_names
from pulumi_inference.render.rendered import OWN, SET, Child, Part, Rendered
from pulumi_inference.resources.behaviour import behaviour_of
from pulumi_inference.resources.objects import KubernetesObject
from pulumi_inference.resources.pending import Pending

POD_OWNERS = (kinds.DEPLOYMENT, kinds.LWS, kinds.INFER_SERVICE_SET)
# What pods need before they can start.
_PREREQUISITES = (
    *(kinds.SERVICE_ACCOUNT, kinds.ROLE, kinds.ROLE_BINDING, kinds.CLUSTER_ROLE, kinds.CLUSTER_ROLE_BINDING),
    *(kinds.SECRET, kinds.CERTIFICATE, kinds.CONFIG_MAP, kinds.CLAIM_TEMPLATE),
)
_MAY_BE_LOOKED_UP = {kinds.SERVICE_ACCOUNT: ("imagePullSecrets", "secrets")}


def _identity(child: Child) -> tuple[Kind, str]:
    return kinds.kind_of(child.manifest), child.suffix


def _certificate_data(hosts: list[str]) -> dict[str, str]:
    from pulumi_inference.resources.certificate import self_signed  # Slow to import, and seldom needed.

    certificate, key = (base64.b64encode(pem.encode()).decode() for pem in self_signed(hosts))
    return {"ca.crt": certificate, "tls.crt": certificate, "tls.key": key}


class Children:
    def __init__(
        self,
        owner: pulumi.ComponentResource,
        name: str,
        rendered: Rendered,
        after: list[Any],
        pending: Pending,
        final: Awaitable[Rendered] | None,
    ) -> None:
        """`final` is the service as rendered again after live look-ups, where there are any."""
        self.owner, self.name, self.rendered = owner, name, rendered
        self.registered: list[tuple[Child, KubernetesObject]] = []
        self._after, self._pending, self._final = after, pending, final
        self._parents: dict[Part, pulumi.Resource] = {OWN: owner} | (
            {} if rendered.service.document else {SET: owner}
        )

    def of_kind(self, *wanted: Kind) -> list[KubernetesObject]:
        return [resource for child, resource in self.registered if kinds.kind_of(child.manifest) in wanted]

    @property
    def looks_up_config(self) -> bool:
        return any(lookup.kind is kinds.CONFIG_MAP for lookup in self.rendered.lookups)

    async def final_roles(self) -> dict[str, str]:
        return detected_roles(await self._final if self._final else self.rendered)

    def register(self, children: Iterable[Child], after: Iterable[pulumi.Resource] = ()) -> None:
        for child in sorted(children, key=lambda child: kinds.kind_of(child.manifest) in POD_OWNERS):
            self._register(child, [*after])

    def register_additions(self, final: Rendered) -> None:
        """Children that only a looked-up config asks for."""
        known = {_identity(child) for child in self.rendered.children}
        self.register(child for child in final.children if _identity(child) not in known)

    def _parent(self, part: Part) -> pulumi.Resource:
        if part not in self._parents:
            opts = pulumi.ResourceOptions(parent=self.owner)
            self._parents[part] = pulumi.ComponentResource(
                tokens.PREFIX + part.component, self.name + part.suffix, None, opts
            )
        return self._parents[part]

    def _properties(self, manifest: Manifest, rendered: Rendered, annotations: dict[str, Any]) -> Manifest:
        kind, pending, metadata = kinds.kind_of(manifest), self._pending, manifest["metadata"]
        if kind is kinds.INFER_SERVICE_SET and isinstance(
            state := pending.text(rendered.boot_state), pulumi.Output
        ):
            annotations = annotations | {labels.BOOT_DIGEST: state.apply(boot_digest)}
        if annotations:
            manifest = manifest | {
                "metadata": metadata | {"annotations": metadata.get("annotations", {}) | annotations}
            }
        if kind is kinds.CONFIG_MAP:
            manifest = manifest | {
                "data": {
                    key: pending.text(text, partial(escaped, key)) for key, text in manifest["data"].items()
                }
            }
        if kind is kinds.SECRET:
            hosts = pulumi.Output.from_input(pending.resolve(dns_names(rendered)))
            data: Any = hosts.apply(_certificate_data)
            manifest = manifest | {"data": pulumi.Output.secret(data)}
        return dict(pending.resolve(manifest))

    def _inputs(self, child: Child, annotations: dict[str, str]) -> Manifest:
        """Registered at once, so that whoever depends on the service knows every child; filled in later."""
        if (final := self._final) is None:
            return self._properties(child.manifest, self.rendered, annotations)

        async def properties() -> Manifest:
            rendered = await final
            found = next(
                (other for other in rendered.children if _identity(other) == _identity(child)), child
            )
            return self._properties(found.manifest, rendered, annotations)

        async def value(key: str) -> Any:
            return (await later).get(key)

        later = asyncio.ensure_future(properties())
        keys = (*child.manifest, *_MAY_BE_LOOKED_UP.get(kinds.kind_of(child.manifest), ()))
        return {
            key: child.manifest[key] if key in ("apiVersion", "kind") else asyncio.ensure_future(value(key))
            for key in dict.fromkeys(keys)
        }

    def _register(self, child: Child, after: list[pulumi.Resource]) -> None:
        kind, behaviour = kinds.kind_of(child.manifest), behaviour_of(child.manifest, self.rendered)
        if kind in POD_OWNERS:
            after += (
                resource
                for other, resource in self.registered
                if other.part in (child.part, OWN) and kinds.kind_of(other.manifest) in _PREREQUISITES
            )
        token, name, inputs = (
            tokens.token_of(kind),
            self.name + child.suffix,
            self._inputs(child, behaviour.annotations),
        )
        options = partial(pulumi.ResourceOptions, parent=self._parent(child.part), **behaviour.options)
        if kind is kinds.CONFIG_MAP:
            # The provider replaces a ConfigMap whose data changes, but updates a patch in place.
            empty = {key: value for key, value in inputs.items() if key != "data"}
            after.append(KubernetesObject(token, name, empty, options(depends_on=[*self._after])))
            token += tokens.PATCH
        # A component's own depends_on does not reach its children.
        self.registered.append(
            (child, KubernetesObject(token, name, inputs, options(depends_on=[*self._after, *after])))
        )

"""Registers the children of one service."""

import asyncio
import base64
from collections.abc import Awaitable, Iterable
from functools import partial
from typing import Any

import pulumi

from pulumi_inference.ascend.render.boot_state import boot_digest
from pulumi_inference.ascend.render.config_map import escaped
from pulumi_inference.facts import kinds, labels, tokens
from pulumi_inference.facts.kinds import Kind, Manifest, Trait
from pulumi_inference.render.certificate import dns_names
from pulumi_inference.render.gitops import without_live_count
from pulumi_inference.render.rendered import OWN, SET, Child, ParentComponent, Rendered
from pulumi_inference.resources.lifecycle import lifecycle_of, protection_of_part
from pulumi_inference.resources.objects import KubernetesObject
from pulumi_inference.resources.parts import Parent, Registered, SetChildren, add_child, new_part
from pulumi_inference.resources.placeholders import OutputPlaceholders
from pulumi_inference.resources.rollouts import RolloutWait
from pulumi_inference.resources.sdk import hold_dependents

POD_OWNERS = kinds.with_trait(Trait.RUNS_PODS)
_KEYS_FROM_LOOKUPS = {kinds.SERVICE_ACCOUNT: ("imagePullSecrets", "secrets")}


def _identity(child: Child) -> tuple[Kind, str]:
    return kinds.kind_of(child.manifest), child.suffix


def _certificate_data(hosts: list[str]) -> dict[str, str]:
    from pulumi_inference.resources.certificate import self_signed  # Slow to import, and seldom needed.

    certificate, key = (base64.b64encode(pem.encode()).decode() for pem in self_signed(hosts))
    return {"ca.crt": certificate, "tls.crt": certificate, "tls.key": key}


def _without_what_cluster_owns(properties: Manifest) -> Manifest:
    """`ignore_changes` does not hold for a create, and `adopt` creates over objects that exist."""
    if properties["kind"] == kinds.SECRET.kind:
        return properties | {"data": pulumi.Output.secret({})}
    return without_live_count(properties)


class ChildRegistrar:
    """Hands one service's manifests to Pulumi, each under its parent and after what it needs."""

    def __init__(
        self,
        owner: Parent,
        name: str,
        rendered: Rendered,
        depends_on: list[Any],
        placeholders: OutputPlaceholders,
        after_lookups: Awaitable[Rendered] | None,
        downloads: dict[str, KubernetesObject],
    ) -> None:
        """Registers the parts between the service and its children.

        :param after_lookups: The service as rendered again with what the cluster said, if it is asked.
        :param downloads: The Jobs that the services of the namespace have so far, by their names.
        """
        self.owner, self.name, self.rendered = owner, name, rendered
        self.placeholders, self.after_lookups = placeholders, after_lookups
        self.registered: list[tuple[Child, KubernetesObject]] = []
        self._depends_on, self._downloads = depends_on, downloads
        self._download_wait: pulumi.Output[KubernetesObject] | None = None
        self.parents: dict[ParentComponent, Parent] = {OWN: owner}
        if isinstance(owner, SetChildren):
            self.parents[SET] = owner
        for parent in (child.parent for child in rendered.children):
            if parent not in self.parents:
                self.parents[parent] = new_part(
                    parent.component,
                    name + parent.suffix,
                    owner,
                    protect=protection_of_part(parent, rendered),
                )

    def of_kind(self, *wanted: Kind) -> list[KubernetesObject]:
        return [resource for child, resource in self.registered if kinds.kind_of(child.manifest) in wanted]

    @property
    def awaited(self) -> list[KubernetesObject]:
        """What must be ready before anything uses the service's address."""
        return self.of_kind(*POD_OWNERS)

    def register(self, children: Iterable[Child], after: Iterable[pulumi.Resource] = ()) -> None:
        """Registers those that run pods last, since they depend on the others."""
        for child in sorted(children, key=lambda child: kinds.kind_of(child.manifest) in POD_OWNERS):
            self._register(child, [*after])

    def register_additions(self, final: Rendered) -> None:
        """Registers the children that only a looked-up config asks for."""
        known = {_identity(child) for child in self.rendered.children}
        self.register(child for child in final.children if _identity(child) not in known)

    def complete_parts(self) -> None:
        for part in self.parents.values():
            if part is not self.owner:
                part.register_outputs({})

    def resolved(self, manifest: Manifest) -> Manifest:
        """Returns one of the service's manifests with Outputs in place of their placeholders."""
        return self._properties(manifest, self.rendered, {})

    def _properties(self, manifest: Manifest, rendered: Rendered, annotations: dict[str, Any]) -> Manifest:
        """Returns a manifest with Pulumi's annotations, and with Outputs in place of their placeholders."""
        kind, placeholders, properties = kinds.kind_of(manifest), self.placeholders, dict(manifest)
        if kind is kinds.INFER_SERVICE_SET and rendered.ascend:
            boot_state = placeholders.text(rendered.ascend.boot_state)
            if isinstance(boot_state, pulumi.Output):
                annotations = annotations | {labels.BOOT_DIGEST: boot_state.apply(boot_digest)}
        if annotations:
            metadata = manifest["metadata"]
            properties["metadata"] = metadata | {"annotations": metadata.get("annotations", {}) | annotations}
        if kind is kinds.CONFIG_MAP:
            data = manifest["data"]
            properties["data"] = {key: placeholders.text(data[key], partial(escaped, key)) for key in data}
        if kind is kinds.SECRET:
            hosts = pulumi.Output.from_input(placeholders.resolve(dns_names(rendered)))
            certificate: Any = hosts.apply(_certificate_data)
            properties["data"] = pulumi.Output.secret(certificate)
        if (adoption := rendered.service.adoption) and adoption.is_running:
            properties = _without_what_cluster_owns(properties)
        return dict(placeholders.resolve(properties))

    def _inputs(self, child: Child, annotations: dict[str, Any]) -> Manifest:
        """Returns the properties, or promises of them while look-ups are open.

        The child is registered at once either way, so that whoever depends on the service waits for it.
        """
        if (after_lookups := self.after_lookups) is None:
            return self._properties(child.manifest, self.rendered, annotations)

        async def final_properties() -> Manifest:
            rendered = await after_lookups
            twins = (other for other in rendered.children if _identity(other) == _identity(child))
            return self._properties(next(twins, child).manifest, rendered, annotations)

        async def final_value(key: str) -> Any:
            return (await properties).get(key)

        properties = asyncio.ensure_future(final_properties())
        keys = dict.fromkeys((*child.manifest, *_KEYS_FROM_LOOKUPS.get(kinds.kind_of(child.manifest), ())))
        return {
            key: child.manifest[key]
            if key in ("apiVersion", "kind")
            else asyncio.ensure_future(final_value(key))
            for key in keys
        }

    def _needed_by_pods(self, owner: Child) -> list[KubernetesObject]:
        return [
            resource
            for child, resource in self.registered
            if child.parent in (owner.parent, OWN)
            and Trait.NEEDED_BY_PODS in kinds.kind_of(child.manifest).traits
        ]

    def _after_download(self) -> list[Any]:
        """Delays a rollout until the model is cached, so that no ready pod is replaced by one that waits."""
        if not (download := self.rendered.download):
            return []
        job = self._downloads[download.job["metadata"]["name"]]
        if self._download_wait is None and not pulumi.runtime.is_dry_run():
            wait = RolloutWait(job, download.job, self.rendered, self.owner)
            ended: Any = wait.run(self.placeholders.text(self.rendered.namespace))
            self._download_wait = pulumi.Output.from_input(ended).apply(lambda _: job)
        return [job if self._download_wait is None else self._download_wait]

    def _logical_name(self, child: Child) -> str:
        return self.name + child.suffix

    def _register(
        self, child: Child, after: list[Any], annotations: dict[str, Any] | None = None
    ) -> KubernetesObject:
        kind, lifecycle = kinds.kind_of(child.manifest), lifecycle_of(child.manifest, self.rendered)
        if (child.is_kept or child.is_of_revision) and self.rendered.service.is_protected:
            lifecycle.options["protect"] = False
        name, parent = self._logical_name(child), self.parents[child.parent]
        inputs = self._inputs(child, lifecycle.annotations | (annotations or {}))
        options = partial(pulumi.ResourceOptions, parent=parent, **lifecycle.options)
        if kind in POD_OWNERS:
            after += [*self._needed_by_pods(child), *self._after_download()]
        *without_data, token = tokens.tokens_of(kind)
        for other in without_data:
            empty = {key: value for key, value in inputs.items() if key != "data"}
            after.append(
                KubernetesObject(other, name, empty, options(depends_on=[*self._depends_on, *after]))
            )
        # A component's own depends_on does not reach its children.
        resource = KubernetesObject(token, name, inputs, options(depends_on=[*self._depends_on, *after]))
        if kind in POD_OWNERS and not pulumi.runtime.is_dry_run():
            wait = RolloutWait(resource, child.manifest, self.rendered, self.owner)
            hold_dependents(resource, wait.run(self.placeholders.text(self.rendered.namespace)))
        if kind is kinds.JOB:
            self._downloads[child.manifest["metadata"]["name"]] = resource
        self.registered.append((child, resource))
        add_child(parent, Registered(kind, child.suffix, resource))
        return resource

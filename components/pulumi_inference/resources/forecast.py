"""Messages that follow from how the engine answers, and that no check of the input could give."""

import asyncio
from typing import Any

import pulumi

from pulumi_inference.facts import kinds
from pulumi_inference.render.rendered import OWN, autoscaler_part
from pulumi_inference.resources.children import Children
from pulumi_inference.resources.objects import KubernetesObject
from pulumi_inference.spec.placeholders import is_pending

# The provider retries a missing kind for a minute, and by then the engine takes no more messages.
_HINT_AFTER_SECONDS = 30


async def _exists(resource: KubernetesObject) -> bool:
    """A preview knows the id of all that it would not create."""
    return await resource.id.is_known()


async def _warn_of_lost_counts(children: Children) -> None:
    for workload in children.rendered.workloads:
        if workload.spec.replicas is not None:
            continue
        own = next(found for child, found in children.registered if child.manifest is workload.manifest)
        # What exists beside a workload that does not shows that an older workload is running.
        parts = (autoscaler_part(workload.side), *[OWN] * (workload is children.rendered.workloads[0]))
        witnesses = [found for child, found in children.registered if child.part in parts]
        if not await _exists(own) and any([await _exists(found) for found in witnesses]):
            field = "scaling.minReplicas" if workload.spec.scaling else "replicas"
            pulumi.log.warn(
                f"[count-lost] the {workload.side.name} workload is made anew with {workload.lowest} "
                "replicas, and the "
                "live count of the one before it is not carried over. "
                f"Set {field} to that count for this update",
                children.owner,
            )


async def _was_validated(resource: KubernetesObject) -> bool:
    metadata = await resource.output("metadata").future(with_unknowns=True)
    return isinstance(metadata, dict) and isinstance(metadata.get("uid"), str)


async def _warn_of_missing_kinds(stack: list[Children]) -> None:
    """The provider skips the dry run of a kind that the cluster lacks, without a word."""
    seen = set()
    for children in stack:
        witness = next(iter(children.of_kind(kinds.SERVICE, kinds.SERVICE_ACCOUNT)), None)
        for child, resource in children.registered:
            kind = kinds.kind_of(child.manifest)
            if not (witness and kind.provided_by) or kind in seen or is_pending(str(child.manifest)):
                continue
            seen.add(kind)
            if (
                not await _exists(resource)
                and await _was_validated(witness)
                and not await _was_validated(resource)
            ):
                pulumi.log.warn(
                    f"[kind-missing] the cluster did not validate this. {kind.if_missing}", resource
                )


async def _hint_at_missing_kinds(stack: list[Children]) -> None:
    """During an update. A preview cannot tell where the namespace is new as well."""

    async def watch(kind: kinds.Kind) -> None:
        if resources := [resource for children in stack for resource in children.of_kind(kind)]:
            made = [asyncio.ensure_future(resource.urn.is_known()) for resource in resources]
            done, _ = await asyncio.wait(
                made, timeout=_HINT_AFTER_SECONDS, return_when=asyncio.FIRST_COMPLETED
            )
            if not done:
                pulumi.log.info(f"Still waiting for the first {kind.kind}. {kind.if_missing}", stack[0].owner)

    await asyncio.gather(*(watch(kind) for kind in kinds.KINDS.values() if kind.provided_by))


async def forecast(stack: list[Children], look_ups: asyncio.Future[Any] | None) -> None:
    if look_ups:
        await asyncio.wait([look_ups])
        if look_ups.exception():
            return
    if not pulumi.runtime.is_dry_run():
        await _hint_at_missing_kinds(stack)
        return
    for children in stack:
        await _warn_of_lost_counts(children)
    await _warn_of_missing_kinds(stack)

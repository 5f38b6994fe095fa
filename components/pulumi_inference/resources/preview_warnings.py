"""Messages that follow from how the engine answers, and that no check of the input could give."""

import asyncio
from typing import Any

import pulumi

from pulumi_inference.checks.api import KIND_MISSING
from pulumi_inference.facts import kinds, tags
from pulumi_inference.reading.placeholders import is_pending
from pulumi_inference.resources.children import ChildRegistrar
from pulumi_inference.resources.objects import KubernetesObject

# The provider retries a missing kind for a minute, and by then the engine takes no more messages.
_HINT_AFTER_SECONDS = 30


async def _exists(resource: KubernetesObject) -> bool:
    """Tells whether an object exists: a preview knows the id of all that it would not create."""
    return await resource.id.is_known()


async def _was_validated(resource: KubernetesObject) -> bool:
    metadata = await resource.output("metadata").future(with_unknowns=True)
    return isinstance(metadata, dict) and isinstance(metadata.get("uid"), str)


async def _warn_of_missing_kinds(stack: list[ChildRegistrar]) -> None:
    """Warns of each kind that the cluster lacks. The provider skips its dry run without a word."""
    seen = set()
    for children in stack:
        if children.rendered.service.waives(KIND_MISSING):
            continue
        builtin_sibling = next(iter(children.of_kind(kinds.SERVICE, kinds.SERVICE_ACCOUNT)), None)
        for child, resource in children.registered:
            kind = kinds.kind_of(child.manifest)
            if not (builtin_sibling and kind.provided_by) or kind in seen or is_pending(str(child.manifest)):
                continue
            seen.add(kind)
            if (
                not await _exists(resource)
                and await _was_validated(builtin_sibling)
                and not await _was_validated(resource)
            ):
                pulumi.log.warn(
                    tags.tagged(KIND_MISSING, f"the cluster did not validate this. {kind.if_missing}"),
                    resource,
                )


async def _hint_at_missing_kinds(stack: list[ChildRegistrar]) -> None:
    """Says during an update which kind may be missing. A preview cannot tell in a new namespace."""

    async def watch(kind: kinds.Kind) -> None:
        if resources := [resource for children in stack for resource in children.of_kind(kind)]:
            made = [asyncio.ensure_future(resource.urn.is_known()) for resource in resources]
            done, _ = await asyncio.wait(
                made, timeout=_HINT_AFTER_SECONDS, return_when=asyncio.FIRST_COMPLETED
            )
            if not done:
                pulumi.log.info(f"Still waiting for the first {kind.kind}. {kind.if_missing}", stack[0].owner)

    await asyncio.gather(*(watch(kind) for kind in kinds.KINDS.values() if kind.provided_by))


async def warn_from_answers(stack: list[ChildRegistrar], look_ups: asyncio.Future[Any] | None) -> None:
    """Logs what the engine's answers to our registrations reveal, once the look-ups have succeeded."""
    if look_ups:
        await asyncio.wait([look_ups])
        if look_ups.exception():
            return
    if not pulumi.runtime.is_dry_run():
        await _hint_at_missing_kinds(stack)
        return
    await _warn_of_missing_kinds(stack)

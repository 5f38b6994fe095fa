"""Finds the smallest layout for a model. It runs the checks on each, so `new` and `check` agree."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from pulumi_inference.checks.model import BytesPerRank, bytes_per_rank, room_in
from pulumi_inference.facts.quantities import GIB
from pulumi_inference.loading.inputs import Inputs, from_argument, load
from pulumi_inference.loading.lock import LockFile
from pulumi_inference.plan import Plan, make_plan
from pulumi_inference.sizing.document import document_text
from pulumi_inference.sizing.layouts import Layout, layouts
from pulumi_inference.sizing.products import CPU
from pulumi_inference.sizing.request import SizingRequest


class Candidate(NamedTuple):
    """A layout, its service, and the findings for that service."""

    layout: Layout
    text: str
    plan: Plan

    def usage(self, request: SizingRequest) -> BytesPerRank:
        server = self.plan.services[0].main
        assert server.view.sizes, "our own flags state every size"
        return bytes_per_rank(request.model, server, server.view.sizes, request.context)

    def free_cache_bytes(self, request: SizingRequest) -> float:
        """Returns the memory that is left for the KV cache on one accelerator."""
        return room_in(request.product.memory, self.plan.services[0].main) - self.usage(request).weights


def settings_for(request: SizingRequest, layout: Layout) -> dict[str, Any]:
    """Returns the settings under which the service is checked."""
    settings: dict[str, Any] = {}
    if request.product is not CPU:
        settings["cluster"] = {"acceleratorMemory": f"{request.product.memory // GIB}Gi"}
    if request.has_prefill and layout.pods > 1 and not request.product.ascend_hardware:
        # Else each of the two groups could get half of its pods.
        settings["gangScheduling"] = {"scheduler": "volcano"}
    return settings


def _checked(request: SizingRequest, layout: Layout) -> Candidate:
    text = document_text(request, layout)
    inputs = Inputs(
        [from_argument(yaml.safe_load(text), "the new service")],
        from_argument(None, "namespace"),
        from_argument(settings_for(request, layout), "settings"),
        lock=LockFile({request.uri: request.facts}, from_argument(None, "lock")),
    )
    return Candidate(layout, text, make_plan(load(inputs)))


def candidates(request: SizingRequest) -> Iterator[Candidate]:
    """Yields every layout, from the smallest up. Raises InvalidInputError for an invalid URI."""
    has_experts = bool(request.model.experts)
    sizes = (
        [Layout(1)] if request.product is CPU else layouts(request.product.per_node, has_experts=has_experts)
    )
    return (_checked(request, layout) for layout in sizes)

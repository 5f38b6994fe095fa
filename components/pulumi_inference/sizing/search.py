"""Finds the smallest layout for a model. The checks are the judge, so `new` and `check` cannot disagree."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from pulumi_inference.checks.model import BytesPerRank, bytes_per_rank, room_in
from pulumi_inference.facts import generations
from pulumi_inference.facts.quantities import GIB
from pulumi_inference.loading.inputs import Inputs, from_argument, load
from pulumi_inference.loading.lock import LockFile
from pulumi_inference.plan import Plan, make_plan
from pulumi_inference.sizing.document import document_text
from pulumi_inference.sizing.layouts import Layout, layouts
from pulumi_inference.sizing.products import CPU
from pulumi_inference.sizing.wish import Wish


class Candidate(NamedTuple):
    """A layout, its service, and what the checks make of that."""

    layout: Layout
    text: str
    plan: Plan

    def usage(self, wish: Wish) -> BytesPerRank:
        server = self.plan.services[0].main
        assert server.view.sizes, "our own flags state every size"
        return bytes_per_rank(wish.model, server, server.view.sizes, wish.context)

    def room_for_cache(self, wish: Wish) -> float:
        """On one accelerator."""
        return room_in(wish.product.memory, self.plan.services[0].main) - self.usage(wish).weights


def settings_for(wish: Wish, layout: Layout) -> dict[str, Any]:
    """Returns the settings under which the service is checked."""
    settings: dict[str, Any] = {"defaults": generations.NEWEST.number}
    if wish.product is not CPU:
        settings["cluster"] = {"acceleratorMemory": f"{wish.product.memory // GIB}Gi"}
    if wish.has_prefill and layout.pods > 1 and not wish.product.ascend_hardware:
        # Else each of the two groups could get half of its pods.
        settings["gangScheduling"] = {"scheduler": "volcano"}
    return settings


def _checked(wish: Wish, layout: Layout) -> Candidate:
    text = document_text(wish, layout)
    inputs = Inputs(
        [from_argument(yaml.safe_load(text), "the new service")],
        from_argument(None, "namespace"),
        from_argument(settings_for(wish, layout), "settings"),
        lock=LockFile({wish.uri: wish.facts}, from_argument(None, "lock")),
    )
    return Candidate(layout, text, make_plan(load(inputs)))


def candidates(wish: Wish) -> Iterator[Candidate]:
    """Yields every layout, from the smallest up. Raises InvalidInputError for a URI that no service takes."""
    has_experts = bool(wish.model.experts)
    forms = [Layout(1)] if wish.product is CPU else layouts(wish.product.per_node, has_experts=has_experts)
    return (_checked(wish, layout) for layout in forms)

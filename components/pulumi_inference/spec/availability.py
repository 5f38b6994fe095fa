"""`availability`, in the settings and on a workload."""

from typing import Literal

from pulumi_inference.spec.base import Model, Positive


class Availability(Model):
    """How replicas are kept from going down together."""

    disruption_budget: bool | None = None
    """Whether a PodDisruptionBudget limits drains. Default: true."""
    max_disrupted: Positive | None = None
    """How many replicas drains may take down at once. Default: 1."""
    spread: list[Literal["node", "zone"]] | None = None
    """What replicas prefer not to share; `[]` for nothing. Default: both."""

    def over(self, below: "Availability") -> "Availability":
        """Returns these values, and those of `below` where these say nothing."""
        return below.model_copy(update=self.model_dump(exclude_none=True))

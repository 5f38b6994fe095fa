"""The annotations and resource options by which we tell Pulumi and its provider how to treat a child."""

from dataclasses import dataclass, field
from typing import Any

from pulumi_inference.facts import labels

SKIP_WAIT = {labels.SKIP_AWAIT: "true"}
FORCE = {labels.PATCH_FORCE: "true"}
# The provider's own wait cannot be cut short, so `RolloutWait` does the rest of it.
UNTIL_OBSERVED = {labels.WAIT_FOR: labels.CONTROLLER_HAS_SEEN_IT}


@dataclass
class Lifecycle:
    """What we tell Pulumi and its provider about one child."""

    annotations: dict[str, str] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    """Arguments of ResourceOptions."""

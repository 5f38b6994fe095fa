"""All services of a stack, indexed so that no check has to walk the others."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeVar

from pulumi_inference.render.model_server import ModelServer, ServerPod
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.spec.settings import Settings

T = TypeVar("T")


class Neighbour(NamedTuple):
    """Another stack on the same cluster."""

    name: str
    settings: Settings
    services: list[Rendered]


@dataclass
class Stack:
    """The services that are checked together, and their settings."""

    settings: Settings
    services: list[Rendered]
    check_ids: Collection[str] = ()
    """Ours and the organisation's own."""
    neighbours: Sequence[Neighbour] = ()
    _indexes: dict[Callable[..., Any], Any] = field(default_factory=dict)

    def index(self, build: Callable[["Stack"], T]) -> T:
        """What `build` makes of the whole stack, built once."""
        if build not in self._indexes:
            self._indexes[build] = build(self)
        result: T = self._indexes[build]
        return result

    @cached_property
    def stacks_of_others(self) -> dict[Rendered, str]:
        return {rendered: other.name for other in self.neighbours for rendered in other.services}

    @cached_property
    def on_cluster(self) -> list[Rendered]:
        """The services of its neighbours, and then its own."""
        return [*self.stacks_of_others, *self.services]

    def place_of(self, rendered: Rendered) -> str:
        """Returns the words that follow a service's name in a message: none for one of this stack."""
        return f" of the stack {self.stacks_of_others[rendered]}" if rendered in self.stacks_of_others else ""

    @cached_property
    def owners(self) -> dict[tuple[str, str, str], list[Rendered]]:
        """By namespace, kind and name: the services that create that object."""
        owners = defaultdict(list)
        for rendered in self.on_cluster:
            for manifest in rendered.manifests:
                metadata = manifest["metadata"]
                owners[metadata.get("namespace", ""), manifest["kind"], metadata["name"]].append(rendered)
        return dict(owners)


@lru_cache(maxsize=1)
def pods_of(rendered: Rendered) -> list[tuple[ModelServer, ServerPod]]:
    """Returns every pod template that runs an engine. Cached, as one check after another asks."""
    return [(server, pod) for server in rendered.servers for pod in server.pods]

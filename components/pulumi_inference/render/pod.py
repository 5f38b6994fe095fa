"""A rendered pod template, and the way back from its fields to the user's file."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pulumi_inference.facts import defaults, variables
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.reading.errors import FieldPath
from pulumi_inference.spec.layout import all_containers, container_named


@dataclass(frozen=True, eq=False, kw_only=True)
class Pod:
    """A pod template as we deploy it."""

    template: Manifest
    path: FieldPath
    """Where the user's pod spec stands, or would stand."""
    user_spec: dict[str, Any]
    """The pod spec that the user wrote, which was merged over ours."""

    @property
    def spec(self) -> dict[str, Any]:
        spec: dict[str, Any] = self.template["spec"]
        return spec

    @cached_property
    def main(self) -> dict[str, Any]:
        return container_named(self.spec, defaults.MAIN)

    @cached_property
    def containers(self) -> list[dict[str, Any]]:
        """All of them, init containers too."""
        return all_containers(self.spec)

    @property
    def user_containers(self) -> list[dict[str, Any]]:
        """As the user wrote them."""
        return all_containers(self.user_spec)

    @property
    def downloader(self) -> dict[str, Any]:
        """Empty where the pod downloads nothing."""
        return container_named(self.spec, defaults.DOWNLOADER, "initContainers")

    @property
    def grace_seconds(self) -> int:
        return int(self.spec["terminationGracePeriodSeconds"])

    def variable(self, name: str) -> str | None:
        """Returns one of main's variables: empty where it comes from elsewhere, None where unset."""
        return variables.value_of(self.main, name)

    def at(self, *keys: str | int, container: str = defaults.MAIN) -> FieldPath:
        """Returns the path of a container's field, as the user wrote it or would write it."""
        for group in ("containers", "initContainers"):
            for index, user_container in enumerate(self.user_spec.get(group, ())):
                if user_container["name"] == container:
                    return (*self.path, group, index, *keys)
        group = "initContainers" if container_named(self.spec, container, "initContainers") else "containers"
        return (*self.path, group, len(self.user_spec.get(group, ())), *keys)


@dataclass(frozen=True, eq=False, kw_only=True)
class DownloadPod(Pod):
    """The pod of the Job that fills the cache."""

    @property
    def downloader(self) -> dict[str, Any]:
        return container_named(self.spec, defaults.DOWNLOADER)


@dataclass(frozen=True, eq=False, kw_only=True)
class RolePod(Pod):
    """A pod of an InferServiceSet's role. The user writes the fields of its one container at its path."""

    @cached_property
    def main(self) -> dict[str, Any]:
        return self.containers[0]

    def at(self, *keys: str | int, container: str = defaults.MAIN) -> FieldPath:
        return (*self.path, *keys)

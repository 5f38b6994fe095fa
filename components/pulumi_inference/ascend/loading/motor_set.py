"""One InferServiceSet as its user has described it, and the names that follow from that."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from pulumi_inference.ascend import motor
from pulumi_inference.reading.errors import FieldPath

if TYPE_CHECKING:
    from pulumi_inference.ascend.spec.user_config import UserConfig


class MotorSet(NamedTuple):
    """Motor's files for one InferServiceSet, read or derived."""

    config: "UserConfig"
    raw_config: dict[str, Any]
    """`user_config.json` with the keys that we do not read."""
    env: dict[str, Any]
    scripts: dict[str, str]
    """The files of the user's own deployer folder, by name; empty to boot from the image."""
    origin: Callable[[FieldPath], FieldPath]
    """Turns a path in `user_config.json` into the path in what the user wrote."""
    revision: str = ""
    """A digest of its pods, which rendering finds."""
    is_adopted: bool = False
    """Whether its pods are those that `adopt` found."""

    @property
    def name(self) -> str:
        """The name that all its revisions share. It need not be the service's."""
        return self.config.pulumi_inference.name or motor.DEFAULT_SET_NAME

    @property
    def has_fixed_name(self) -> bool:
        """Whether it is laid out as by Motor's deployer: without a revision, and without our Services."""
        return self.is_adopted or self.config.pulumi_inference.keep_pods

    @property
    def strategy(self) -> motor.Rollout:
        return motor.Rollout(self.config.pulumi_inference.rollout_strategy or motor.Rollout.BLUE_GREEN)

    @property
    def object_name(self) -> str:
        """The name of the InferServiceSet object."""
        room = motor.LONGEST_SET_NAME - len(self.revision) - 1
        return self.name if self.has_fixed_name else f"{self.name[:room].rstrip('-')}-{self.revision}"

    @property
    def suffix(self) -> str:
        """Ends the names of its account and its rights, where it can share a namespace."""
        if self.is_adopted:
            return motor.identity_suffix(self.name)
        return "" if self.has_fixed_name else f"-{self.name}"

    @property
    def revision_suffix(self) -> str:
        """Ends the names that no two revisions can share."""
        return self.suffix if self.has_fixed_name else f"-{self.object_name}"

    @property
    def config_map_name(self) -> str:
        return motor.CONFIG_MAP + self.revision_suffix

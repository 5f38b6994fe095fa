"""Who has written a live object, by its field managers."""

from pulumi_inference.facts import labels
from pulumi_inference.facts.kinds import Manifest


def managers_of(manifest: Manifest) -> set[str]:
    return {entry["manager"] for entry in manifest["metadata"].get("managedFields", ())}


def is_managed_by_pulumi(manifest: Manifest) -> bool:
    return any(manager.startswith(labels.PROVIDERS_MANAGER) for manager in managers_of(manifest))

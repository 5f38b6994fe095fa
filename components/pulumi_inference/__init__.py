"""Pulumi components that deploy LLM inference on Kubernetes. All that is public is named here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pulumi_inference.resources.components import InferServiceSet, LLMInferenceService, deploy
    from pulumi_inference.resources.stack import deploy_stack
    from pulumi_inference.routing.discovery import RoleDiscovery, discover_roles

__all__ = [
    "InferServiceSet",
    "LLMInferenceService",
    "RoleDiscovery",
    "deploy",
    "deploy_stack",
    "discover_roles",
]
_MODULES = {
    **dict.fromkeys(("InferServiceSet", "LLMInferenceService", "deploy"), "resources.components"),
    **dict.fromkeys(("RoleDiscovery", "discover_roles"), "routing.discovery"),
    "deploy_stack": "resources.stack",
}

if not TYPE_CHECKING:
    # On first use, so that the command line never pays for importing Pulumi.
    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

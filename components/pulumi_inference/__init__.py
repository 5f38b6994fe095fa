"""Pulumi components that deploy LLM inference on Kubernetes. All that is public is named here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pulumi_inference.ascend.resources.component import InferServiceSet
    from pulumi_inference.checks.api import Violation
    from pulumi_inference.checks.own import check
    from pulumi_inference.checks.stack import Stack
    from pulumi_inference.picker.discovery import RoleDiscovery, discover_roles
    from pulumi_inference.render.rendered import Rendered
    from pulumi_inference.resources.objects import KubernetesObject
    from pulumi_inference.resources.parts import Autoscaler, Router, Workload
    from pulumi_inference.resources.service import LLMInferenceService
    from pulumi_inference.resources.several import deploy
    from pulumi_inference.resources.stack import deploy_stack

__all__ = [
    "Autoscaler",
    "InferServiceSet",
    "KubernetesObject",
    "LLMInferenceService",
    "Rendered",
    "RoleDiscovery",
    "Router",
    "Stack",
    "Violation",
    "Workload",
    "check",
    "deploy",
    "deploy_stack",
    "discover_roles",
]
_MODULES = {
    "Autoscaler": "resources.parts",
    "InferServiceSet": "ascend.resources.component",
    "KubernetesObject": "resources.objects",
    "LLMInferenceService": "resources.service",
    "Rendered": "render.rendered",
    "RoleDiscovery": "picker.discovery",
    "Router": "resources.parts",
    "Stack": "checks.stack",
    "Violation": "checks.api",
    "Workload": "resources.parts",
    "check": "checks.own",
    "deploy": "resources.several",
    "deploy_stack": "resources.stack",
    "discover_roles": "picker.discovery",
}

if not TYPE_CHECKING:
    # On first use, so that the command line never pays for importing Pulumi.
    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

"""An example of an organisation's own check. To run it, set `checks: [checks/our_registry.py]`."""

from collections.abc import Iterator

from pulumi_inference import Rendered, Stack, Violation, check

REGISTRY = "registry.example.com/"


@check("our-registry", "error")
def our_registry(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """Every image comes from our registry."""
    for pod in rendered.pods:
        for container in pod.containers:
            if not container["image"].startswith(REGISTRY):
                field = pod.at("image", container=container["name"])
                yield Violation(field, f"{container['image']} is not from {REGISTRY}. Set images.mirror")

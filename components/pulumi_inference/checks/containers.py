"""Mistakes in any container: its image, its resources, and credentials in plain text."""

import re
from collections.abc import Iterator
from functools import lru_cache

from pulumi_inference.checks.api import Violation, check
from pulumi_inference.checks.stack import Stack
from pulumi_inference.facts import images, quantities
from pulumi_inference.reading.errors import shown
from pulumi_inference.reading.placeholders import is_plain_text
from pulumi_inference.render.rendered import Rendered

# Container runtimes refuse a smaller limit, and no program of ours would start in it.
_LEAST_BYTES = 4 * 2**20
_CREDENTIAL_NAME = re.compile(r"(^|_)(TOKEN|API_?KEY|SECRET|SECRET_ACCESS_KEY|SECRET_KEY|PASSWORD)$")


@check("image-name", "error")
def image_name(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """An image's name that no registry has, such as one with a space or an unfilled variable."""
    # The check ascend-image reports a set's one image.
    for pod in () if rendered.ascend else rendered.pods:
        for container in pod.containers:
            if not images.is_reference(image := container.get("image", "")):
                message = f"{shown(image)} is no image's name, so the pod never starts. Correct it"
                yield Violation(pod.at("image", container=container["name"]), message)


@lru_cache(maxsize=256)
def _amount_fault(resource: str, amount: str) -> str:
    """Says what is wrong with an amount. Empty where nothing is."""
    value = quantities.parse(amount)
    if "/" in resource and value.denominator != 1:
        return f"{float(value):g} is no whole number, so Kubernetes refuses the pod. Ask for whole devices"
    if resource in ("memory", "ephemeral-storage") and 0 < value < _LEAST_BYTES:
        return f"{amount} means {float(value):g} bytes. Add a unit such as Mi or Gi"
    return ""


@check("resource-amount", "error")
def resource_amount(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """Memory or disk without its unit, or a fraction of a device."""
    for pod in rendered.pods:
        for container in pod.containers:
            for kind in ("limits", "requests"):
                for resource, amount in container.get("resources", {}).get(kind, {}).items():
                    if fault := _amount_fault(resource, str(amount)):
                        path = pod.at("resources", kind, resource, container=container["name"])
                        # A pod that only requests too little still starts.
                        yield Violation(path, fault, uncertain=kind == "requests" and "/" not in resource)


@check("plain-credential", "warning")
def plain_credential(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """A token, key or password stands in plain text, in the file and in the pod."""
    outcome = "in plain text, which all who read this file, the state or the pod can see"
    for pod in rendered.pods:
        # The variables of a Motor role are found only in the rendered pod.
        for container in pod.containers if rendered.ascend else pod.user_containers:
            name = container["name"]
            for variable in container.get("env", ()):
                if _CREDENTIAL_NAME.search(variable["name"]) and is_plain_text(variable.get("value", "")):
                    message = f"{variable['name']} is {outcome}. Take it from a Secret with valueFrom"
                    yield Violation(pod.at("env", container=name), message)
    for server in rendered.servers:
        for pod in server.pods:
            for flag, origin in pod.view.plain_credentials:
                message = f"--{flag} is {outcome}. Take it from a Secret, through a variable"
                yield Violation(pod.at(origin.value), message)

"""What had to be assumed, because a value is known only during the update."""

from collections.abc import Iterator

from pulumi_inference.checks.api import Violation, check
from pulumi_inference.checks.stack import Stack
from pulumi_inference.facts import defaults, images, labels
from pulumi_inference.reading.placeholders import is_pending
from pulumi_inference.render.rendered import Rendered


def _is_release_pending(image: str) -> bool:
    """An image whose registry alone is an Output still has its tag."""
    return is_pending(image.rpartition("/")[2])


@check("release-assumed", "warning")
def release_assumed(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The image of the picker or the sidecar is an `Output`, so its release had to be assumed."""
    picker, decode = rendered.picker, rendered.main.leader
    if picker and _is_release_pending(picker.pod.main["image"]):
        annotations = picker.pod.template["metadata"].get("annotations", {})
        if labels.PICKER_VERSION not in annotations:
            message = (
                f"is an Output, so the config is written for picker {images.format_version(picker.version)}, "
                f"which another release may refuse. State its release under {labels.PICKER_VERSION} in "
                "scheduler.annotations"
            )
            yield Violation(picker.pod.at("image"), message)
    if _is_release_pending(decode.sidecar.get("image", "")):
        message = (
            "is an Output, so the flags are written for a sidecar from 0.7 on, which an older one refuses. "
            "Pass the image as text"
        )
        yield Violation(decode.at("image", container=defaults.SIDECAR), message)

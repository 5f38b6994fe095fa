"""Input that would otherwise be dropped without a word."""

import re
from collections.abc import Iterator

from pulumi_inference.checks.api import CHECKS, PREVIEW_WARNINGS, Violation, check
from pulumi_inference.checks.stack import Stack
from pulumi_inference.facts import labels
from pulumi_inference.reading.errors import did_you_mean
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.spec.rules import ANNOTATIONS

NO_EFFECT, FOREIGN_ANNOTATION = "no-effect", "foreign-annotation"
_HANDLED = (*labels.PROPAGATED_LWS_ANNOTATIONS, *labels.BOOKKEEPING_PREFIXES, labels.WAIVE_PREFIX)


@check(NO_EFFECT, "warning")
def no_effect(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """A field or a document that was written, and reaches no manifest."""
    yield from (Violation(note.path, note.message) for note in rendered.notes)


@check(FOREIGN_ANNOTATION, "warning")
def foreign_annotation(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """An annotation that another platform's controller would act on, authentication above all."""
    for key, value in rendered.service.annotations.items():
        if key in labels.HONOURED_ANNOTATIONS or key.startswith(_HANDLED):
            continue
        if re.search(r"auth(?!or(s|$))", key) and value.lower() != "false":
            message = (
                "nothing here acts on it, so the service answers WITHOUT authentication; protect it at "
                "the gateway"
            )
        else:
            is_near_ours = key.startswith((labels.KSERVE_PREFIX, labels.OWN_PREFIX))
            hint = did_you_mean(key, sorted(labels.HONOURED_ANNOTATIONS)) if is_near_ours else ""
            advice = hint or "; spec.annotations is for pods"
            message = f"nothing here acts on it, and it reaches no child{advice}"
        yield Violation((*ANNOTATIONS, key), message)


@check("bad-waiver", "warning")
def bad_waiver(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """A waiver without a reason, or for a check that does not exist. It waives nothing."""
    known = [*CHECKS, *PREVIEW_WARNINGS]
    for id, waiver in rendered.service.waivers.items():
        if id not in known:
            yield Violation(waiver.path, f"there is no check {id!r}{did_you_mean(id, known)}")
        elif not waiver.message.strip():
            yield Violation(waiver.path, "waives nothing without a reason; write one as its value")

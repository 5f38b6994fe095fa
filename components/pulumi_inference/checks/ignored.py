"""Input that would otherwise be dropped without a word."""

from collections.abc import Iterator

from pulumi_inference.checks.api import CHECKS, PREVIEW_WARNINGS, Violation, check
from pulumi_inference.checks.stack import Stack
from pulumi_inference.facts import labels
from pulumi_inference.reading.errors import did_you_mean, nearest
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.spec.rules import ANNOTATIONS

NO_EFFECT, FOREIGN_ANNOTATION = "no-effect", "foreign-annotation"


@check(NO_EFFECT, "warning")
def no_effect(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """A field or a document that was written, and reaches no manifest."""
    yield from (Violation(note.path, note.message) for note in rendered.notes)


@check(FOREIGN_ANNOTATION, "warning")
def foreign_annotation(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """An annotation that another platform's controller would act on, authentication above all."""
    for key, value in rendered.service.annotations.items():
        if labels.is_handled(key) or not labels.is_meant_to_act(key, value):
            continue
        if labels.asks_for_authentication(key, value):
            message = (
                "nothing here acts on it, so the service answers WITHOUT authentication; protect it at "
                "the gateway"
            )
        else:
            meant = nearest(key, sorted(labels.HONOURED_ANNOTATIONS), cutoff=0.8)
            advice = f"; did you mean {meant!r}?" if meant else "; spec.annotations is for pods"
            message = f"nothing here acts on it, and it reaches no child{advice}"
        yield Violation((*ANNOTATIONS, key), message)


@check("bad-waiver", "warning")
def bad_waiver(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """A waiver without a reason, or for a check that does not exist. It waives nothing."""
    if not rendered.service.waivers:
        return
    known = [*sorted({*CHECKS, *stack.check_ids}), *PREVIEW_WARNINGS]
    for id, waiver in rendered.service.waivers.items():
        if id not in known:
            yield Violation(waiver.path, f"there is no check {id!r}{did_you_mean(id, known)}")
        elif not waiver.message.strip():
            yield Violation(waiver.path, "waives nothing without a reason; write one as its value")

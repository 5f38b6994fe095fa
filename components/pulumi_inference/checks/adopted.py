"""Services that `adopt` has taken over."""

from collections.abc import Iterator

from pulumi_inference.checks.api import Violation, check
from pulumi_inference.checks.stack import Stack
from pulumi_inference.render.rendered import Rendered


@check("pods-kept", "error")
def pods_kept(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """A change would not reach the pods, because they are still those that `adopt` found."""
    outdated = rendered.outdated_workloads
    if not (outdated and (adoption := rendered.service.adoption)):
        return
    pods = f"the pods of {', '.join(outdated)}, which adopt has kept"
    if any(outdated.values()):
        fix = f"Revert it, or set keepPods: false in {adoption.file} to roll them"
        yield Violation((), f"this change would not reach {pods}. {fix}")
    else:
        message = (
            f"a change of yours or of a new release does not reach {pods}. If it is yours, revert it or "
            f"set keepPods: false in {adoption.file}. Otherwise add the inputDigest that the note gives"
        )
        yield Violation((), message, uncertain=True)


@check("adoption-unfinished", "error")
def adoption_unfinished(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """`adopt` stopped before its last step, and an ordinary update cannot finish its work."""
    adoption = rendered.service.adoption
    if adoption and adoption.is_unfinished and not adoption.is_running:
        command = f"pulumi-inference adopt {rendered.service.key} --stack {adoption.folder.parent.name}"
        yield Violation((), f"its adoption was interrupted. To finish it, run again: {command}")

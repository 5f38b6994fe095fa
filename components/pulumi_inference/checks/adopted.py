"""Services that `adopt` has taken over."""

from collections.abc import Iterator

from pulumi_inference.checks.api import Violation, check
from pulumi_inference.checks.stack import Stack
from pulumi_inference.render.rendered import Rendered


@check("pods-kept", "error")
def pods_kept(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """A change would not reach the pods, because they are still those that `adopt` found."""
    if (adoption := rendered.service.adoption) and rendered.outdated_workloads:
        message = (
            f"this change would not reach the pods of {', '.join(rendered.outdated_workloads)}, which adopt "
            f"has kept. Revert it, or set keepPods: false in {adoption.file} to roll them"
        )
        yield Violation((), message)


@check("adoption-unfinished", "error")
def adoption_unfinished(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """`adopt` stopped before its last step, and an ordinary update cannot finish its work."""
    adoption = rendered.service.adoption
    if adoption and adoption.is_unfinished and not adoption.is_running:
        command = f"pulumi-inference adopt {rendered.service.key} --stack {adoption.folder.parent.name}"
        yield Violation((), f"its adoption was interrupted. To finish it, run again: {command}")

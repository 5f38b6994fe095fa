"""The setting `commonLabels`."""

from pulumi_inference.facts import kinds, workloads
from pulumi_inference.facts.kinds import Manifest
from pulumi_inference.render.rendered import Rendered


def add_common_labels(rendered: Rendered, common: dict[str, str]) -> None:
    """Labels every child and every pod template. A label that one of them has already stays."""
    sets = rendered.of_kind(kinds.INFER_SERVICE_SET)
    roles = [role for one in sets for role in one["spec"]["template"]["roles"]]
    owners = [*rendered.of_kind(*kinds.WORKLOADS), *roles]
    templates: list[Manifest] = [
        template for owner in owners for template, _ in workloads.pod_templates(owner)
    ]
    templates += [job["spec"]["template"] for job in rendered.of_kind(kinds.JOB)]
    for holder in (*rendered.manifests, *templates):
        # A new mapping, since a selector may share the old one.
        holder["metadata"]["labels"] = common | holder["metadata"].get("labels", {})

"""The steps of an adoption. Each can be repeated, and the service answers after each."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial

from pulumi_inference.adopt import deployments, groups, owners
from pulumi_inference.adopt.cluster import AdoptionError
from pulumi_inference.adopt.pulumi_cli import ServiceUpdate
from pulumi_inference.adopt.takeover import Takeover
from pulumi_inference.facts import kinds
from pulumi_inference.facts.kinds import title

Step = tuple[str, Callable[[], object]]


def _save_and_try(takeover: Takeover, update: ServiceUpdate, context: str) -> None:
    record, is_first_run = takeover.record, takeover.record.earlier() is None
    record.save(takeover.found, takeover.kept)
    update.wait_for_earlier_runs()
    try:
        update.try_program(context)
    except AdoptionError:
        if is_first_run:
            shutil.rmtree(record.folder)
        raise


def _remove_old_fields(takeover: Takeover, update: ServiceUpdate) -> None:
    current = update.field_managers()
    for manifest in takeover.adopted.manifests:
        owners.remove_old_fields(takeover.cluster, manifest, current)


def _remove_leftovers(takeover: Takeover) -> None:
    for leftover in takeover.leftovers:
        takeover.cluster.delete(leftover, propagationPolicy="Background")


def steps_of(takeover: Takeover, update: ServiceUpdate, context: str) -> Iterator[Step]:
    """Yields what each step is called, and the step."""
    cluster, found, adopted = takeover.cluster, takeover.found, takeover.adopted
    yield (
        f"Save what runs in {takeover.record.folder}, and try Pulumi",
        partial(_save_and_try, takeover, update, context),
    )
    if parent := found.parent:
        # KServe's own binding goes with the parent, and the picker must not be without one.
        for binding in adopted.of_kind(kinds.CLUSTER_ROLE_BINDING):
            yield f"Create {title(binding)}", partial(cluster.kube.apply, binding)
        yield (
            "Cut the children loose from their parent",
            partial(owners.cut_loose, cluster, parent, found.children),
        )
        yield f"Delete {title(parent)}", partial(owners.delete_parent, cluster, parent)
    for ours in adopted.of_kind(*kinds.WORKLOADS):
        if (running := found.like(ours)) and ours["kind"] == kinds.DEPLOYMENT.kind:
            yield f"Take over {title(ours)}", partial(deployments.take_over, cluster, running, ours)
        elif running:
            yield f"Take over {title(ours)}", partial(groups.take_over, cluster, ours)
    yield "Put every child into Pulumi's state", update.up
    yield "Remove the fields of the earlier managers", partial(_remove_old_fields, takeover, update)
    yield "Delete the leftovers", partial(_remove_leftovers, takeover)

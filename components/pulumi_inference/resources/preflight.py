"""Asks the cluster what an update would take away unasked, and stops it before its first step."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import pulumi

from pulumi_inference.cluster import losses
from pulumi_inference.cluster.address import ClusterError
from pulumi_inference.facts import kinds, labels
from pulumi_inference.loading.services import MotorService
from pulumi_inference.plan import Plan
from pulumi_inference.render.rendered import Rendered
from pulumi_inference.resources import connection
from pulumi_inference.resources.children import ChildRegistrar

if TYPE_CHECKING:
    from pulumi_inference.cluster.client import Kube


class _Question(NamedTuple):
    """One look at the cluster, which yields the reasons to stop."""

    service: str
    ask: Callable[["Kube"], Iterable[str]]
    is_vital: bool
    """Whether an update may not go on without the answer."""


def _has_questions(rendered: Rendered, plan: Plan) -> bool:
    return bool(
        rendered.ascend
        or losses.may_lose_variants(rendered, plan.loaded.settings)
        or losses.picker_with_our_count(rendered)
    )


def is_needed(plan: Plan) -> bool:
    return any(_has_questions(rendered, plan) for rendered in plan.services)


async def _known(value: Any) -> Any:
    """Returns a value without its Outputs. None in a preview that cannot know them."""
    return await pulumi.Output.from_input(value).future()


async def _about_set(children: ChildRegistrar, service: MotorService, namespace: str) -> _Question | None:
    from pulumi_inference.ascend.cluster import fixed_name

    if service.motor.is_adopted:
        return None
    if service.motor.has_fixed_name:
        (one_set,), (config_map,) = map(
            children.rendered.of_kind, (kinds.INFER_SERVICE_SET, kinds.CONFIG_MAP)
        )
        keeping = partial(
            fixed_name.obstacles_to_keeping,
            service=service,
            namespace=namespace,
            config_map=await _known(children.resolved(config_map)),
            digest=await _known(children.resolved(one_set)["metadata"]["annotations"][labels.BOOT_DIGEST]),
        )
        return _Question(service.key, keeping, is_vital=True)
    upserts = connection.provider_upserts()
    replacing = partial(
        fixed_name.obstacles_to_replacing, service=service, namespace=namespace, upserts=upserts
    )
    return _Question(service.key, replacing, not service.motor.config.pulumi_inference.rollout_strategy)


async def _questions(children: ChildRegistrar, plan: Plan) -> list[_Question]:
    rendered, service = children.rendered, children.rendered.service
    if not (namespace := await _known(children.placeholders.text(rendered.namespace))):
        return []
    questions = []
    if isinstance(service, MotorService) and (question := await _about_set(children, service, namespace)):
        questions.append(question)
    if losses.may_lose_variants(rendered, plan.loaded.settings):
        variants = partial(losses.lost_variants, rendered=rendered, namespace=namespace)
        questions.append(_Question(service.key, variants, is_vital=True))
    if picker := losses.picker_with_our_count(rendered):
        pickers = partial(losses.lost_pickers, picker=picker, namespace=namespace)
        questions.append(_Question(service.key, pickers, is_vital=False))
    return questions


async def stop_before_losses(services: list[ChildRegistrar], plan: Plan) -> None:
    """Raises RunError with every reason to stop. No resource of these services may be registered before."""
    if not (address := await connection.address_for(services[0].owner)):
        return
    asking = (children for children in services if _has_questions(children.rendered, plan))
    questions = [question for children in asking for question in await _questions(children, plan)]

    def ask_all(kube: "Kube") -> list[str]:
        return [f"{question.service}: {reason}" for question in questions for reason in question.ask(kube)]

    try:
        reasons = await connection.ask(address, ask_all) if questions else []
    except ClusterError as error:
        message = f"cannot tell whether this update takes away something that runs: {error}"
        if any(question.is_vital for question in questions) and not pulumi.runtime.is_dry_run():
            raise pulumi.RunError(f"{message}\nNothing was changed.") from None
        pulumi.log.info(message)
        return
    if reasons:
        raise pulumi.RunError("\n  - ".join(["the update stops here, and nothing was changed:", *reasons]))

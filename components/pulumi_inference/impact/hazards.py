"""What can go wrong during a rollout, beyond the count of ready replicas."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pulumi_inference.engines.base import Engine
from pulumi_inference.engines.registry import engine_in
from pulumi_inference.facts import defaults, kinds, labels
from pulumi_inference.facts.images import parse_image
from pulumi_inference.facts.untyped import dig, mapping, mappings, named, texts
from pulumi_inference.impact.preview import Step
from pulumi_inference.impact.units import State, Unit

# https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/pkg/util/pod/pod.go, SpecShape
_FIXED_BY_KUEUE = (
    *("nodeSelector", "affinity", "tolerations", "runtimeClassName", "priority"),
    *("topologySpreadConstraints", "overhead", "resourceClaims"),
)


class _Build(NamedTuple):
    """What one side runs."""

    engine: Engine
    release: str | None
    image: str
    """Without the registry."""


def _engine_build(state: State) -> _Build:
    template = state.templates[0][0] if state.templates else None
    main = named(dig(template, "spec", "containers"), defaults.MAIN)
    image = str(main.get("image")) if main else ""
    # A secret may hide the command.
    engine = engine_in({"command": texts(main.get("command")), "args": texts(main.get("args"))})
    return _Build(engine, engine.release_in(image), f"{parse_image(image)}{image.partition('@')[2]}")


def unpaired_requests(units: list[Unit]) -> Iterator[str]:
    """Warns where a running service gains or loses prefill, and its engine needs every request paired."""
    if not any(unit.serves and unit.before and unit.before.replicas and unit.after for unit in units):
        return
    comes_or_goes = (unit for unit in units if unit.role == "prefill" and not (unit.before and unit.after))
    for state in filter(None, (unit.before or unit.after for unit in comes_or_goes)):
        engine = _engine_build(state).engine
        if not engine.sides_answer_alone:
            yield (
                f"During the rollout pods with and without prefill share the pool, and {engine.name} "
                "refuses a request that meets both. Deploy a second service in a route group instead."
            )


def mixed_releases(units: list[Unit]) -> Iterator[str]:
    """Warns where an old pod of one side meets a new pod of the other, and their engines differ."""
    sides = [
        (_engine_build(unit.before), _engine_build(unit.after))
        for unit in units
        if unit.role in ("prefill", "decode") and unit.before and unit.after and unit.before.replicas
    ]
    if len(sides) < 2 or all(old == new for old, new in sides):
        return
    releases = {build.release for side in sides for build in side}
    engines = " and ".join(dict.fromkeys(build.engine.name for side in sides for build in side))
    if None in releases or len(releases) > 1:
        # NIXL's handshake compares a hash that holds the release:
        # https://github.com/vllm-project/vllm/tree/v0.23.0/vllm/distributed/kv_transfer/kv_connector/v1/nixl
        which = "two images of" if None in releases else "two releases of"
        outcome = "fail if their releases differ" if None in releases else "fail"
        yield (
            f"During the rollout prefill and decode run {which} {engines}, and requests between "
            f"old and new pods {outcome}. Deploy the new image as a second service in a route group instead."
        )


def _shape(template: Any) -> dict[str, Any]:
    """Returns all of a pod template that Kueue holds fixed, by its name in a message."""
    pod = mapping(template, "spec")
    containers = [*mappings(pod.get("initContainers")), *mappings(pod.get("containers"))]
    return {key: pod.get(key) for key in _FIXED_BY_KUEUE} | {
        "number of containers": len(containers),
        "requests": [
            dig(one, "resources", "requests") for one in containers if dig(one, "resources", "requests")
        ],
        "ports": [one["ports"] for one in containers if one.get("ports")],
    }


def refused_by_kueue(unit: Unit) -> Iterator[str]:
    """Warns of a change to a LeaderWorkerSet that Kueue's webhook refuses.

    https://github.com/kubernetes-sigs/kueue/blob/v0.19.2/pkg/controller/jobs/leaderworkerset/leaderworkerset_webhook.go
    """
    before, after, step = unit.before, unit.after, unit.step
    if not (before and after and step and step.kind == kinds.LWS.kind and step.operation == "update"):
        return
    old_queue, new_queue = (
        dig(state.manifest, "metadata", "labels", labels.KUEUE_QUEUE) for state in (before, after)
    )
    fields = []
    is_ready = dig(step.live, "status", "readyReplicas") or ("status" not in step.live and before.replicas)
    if old_queue and old_queue != new_queue and (is_ready or not new_queue):
        fields.append("queue")
    if new_queue and before.size != after.size:
        fields.append("group size")
    for (old, _), (new, _) in zip(before.templates, after.templates, strict=False) if new_queue else ():
        old_shape, new_shape = _shape(old), _shape(new)
        fields += [name for name in new_shape if old_shape[name] != new_shape[name]]
    if fields:
        yield (
            f"Kueue will refuse this change to the {', '.join(dict.fromkeys(fields))} of a LeaderWorkerSet. "
            "Deploy it as a second service, or stop this one first."
        )


def had_no_weight(steps: list[Step]) -> bool:
    """Tells whether a service's routes left all requests on their shared paths to others of its group."""
    own = {step.name for step in steps if step.kind in (kinds.SERVICE.kind, kinds.POOL.kind)}
    routes = (step.old for step in steps if step.kind == kinds.HTTP_ROUTE.kind)
    rules = (rule for route in routes for rule in mappings(dig(route, "spec", "rules")))
    shared = [backends for rule in rules if len(backends := mappings(rule.get("backendRefs"))) > 1]
    return bool(shared) and all(
        {backend.get("name") in own for backend in backends if backend.get("weight")} == {False}
        for backends in shared
    )

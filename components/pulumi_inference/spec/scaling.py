"""`scaling`, under `spec` and under `spec.prefill`."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import Field

from pulumi_inference.reading.errors import FieldError, FieldPath
from pulumi_inference.spec.base import Count, Model, Positive, Shape, matching


class Fallback(Model):
    """What KEDA does while it cannot read a metric."""

    failure_threshold: Count
    """Failed readings after which KEDA falls back."""
    replicas: Count
    """The count to fall back on."""
    behavior: (
        Literal[
            "static",
            "currentReplicas",
            "currentReplicasIfHigher",
            "currentReplicasIfLower",
            "scalingModifiers",
        ]
        | None
    ) = None
    """How `replicas` relates to the current count. Default: static."""


class Keda(Model):
    """The options of a ScaledObject."""

    polling_interval: Positive | None = None
    """Seconds between readings. KEDA's default: 30."""
    cooldown_period: Count | None = None
    """Seconds without activity before the idle count applies. KEDA's default: 300."""
    initial_cooldown_period: Count | None = None
    """Seconds after creation before the cooldown may start."""
    idle_replica_count: Count | None = None
    """The count while no trigger is active; 0 scales to zero. Must be below `minReplicas`."""
    fallback: Fallback | None = None
    """The count to hold while the metric cannot be read. Default: the current one."""
    advanced: Annotated[dict[str, Any], Shape("KEDAAdvanced")] | None = None
    """KEDA's `advanced` block."""
    paused: bool = False
    """KEDA leaves the count as it is, until this is false again."""


class DirectKeda(Keda):
    """A ScaledObject that reads the load itself."""

    queue_depth: Annotated[float, Field(gt=0, le=10**6)] | None = None
    """Scale so that this many requests wait for each replica."""
    kv_cache_usage: Annotated[float, Field(gt=0, le=1)] | None = None
    """Scale so that each replica uses this share of its KV cache, such as 0.8."""
    triggers: Annotated[list[dict[str, Any]], Shape("[KEDATrigger]")] = []
    """KEDA triggers of your own, passed on unchanged."""


class Hpa(Model):
    """The options of a HorizontalPodAutoscaler."""

    behavior: Annotated[dict[str, Any], Shape("HorizontalPodAutoscalerBehavior")] | None = None
    """The HorizontalPodAutoscaler's `behavior`."""


class Wva(Model):
    """llm-d's workload variant autoscaler, and what applies its count."""

    variant_cost: Annotated[str, matching(r"([0-9]+(\.[0-9]+)?)?", "a plain number such as 10.0")] = "10.0"
    """The cost of one replica, against other variants of the model."""
    hpa: Hpa | None = None
    """Apply the wanted count through a HorizontalPodAutoscaler; `{}` is enough."""
    keda: Keda | None = None
    """Apply the wanted count through a ScaledObject; `{}` is enough."""


class Scaling(Model):
    """The bounds of a workload's count, and who chooses it."""

    min_replicas: Count | None = None
    """The lowest count, and the one that a new workload starts with. At least 1, the default."""
    max_replicas: Positive | None = None
    """The highest count. Required."""
    wva: Wva | None = None
    """Let llm-d's workload variant autoscaler choose the count."""
    keda: DirectKeda | None = None
    """Let KEDA choose the count from metrics."""

    @property
    def lowest(self) -> int:
        return self.min_replicas or 1

    @property
    def highest(self) -> int:
        return self.max_replicas or self.lowest

    @property
    def scaled_object(self) -> Keda | None:
        return self.keda or (self.wva.keda if self.wva else None)

    @property
    def form(self) -> tuple[str, ...]:
        """The path from `scaling` to the block that acts."""
        return ("keda",) if self.keda else ("wva", "keda" if self.scaled_object else "hpa")

    @property
    def to_zero(self) -> bool:
        return self.scaled_object is not None and self.scaled_object.idle_replica_count == 0


def scaling_rules(scaling: Scaling, path: FieldPath) -> Iterator[FieldError]:
    minimum = (*path, "minReplicas")
    if scaling.max_replicas is None:
        yield FieldError((*path, "maxReplicas"), "is required")
    elif scaling.lowest > scaling.max_replicas:
        yield FieldError(minimum, f"{scaling.lowest} is above maxReplicas ({scaling.max_replicas})")
    if scaling.min_replicas == 0:
        yield FieldError(minimum, "must be at least 1; to scale to zero, set KEDA's idleReplicaCount to 0")
    if bool(scaling.wva) == bool(scaling.keda):
        yield FieldError((*path, "wva"), "set exactly one of scaling.wva and scaling.keda", (*path, "keda"))
    if scaling.wva and bool(scaling.wva.hpa) == bool(scaling.wva.keda):
        yield FieldError((*path, "wva"), "set exactly one of hpa and keda; `hpa: {}` is enough")
    if (direct := scaling.keda) and not (direct.triggers or direct.queue_depth or direct.kv_cache_usage):
        yield FieldError(
            (*path, "keda", "triggers"), "give a trigger, queueDepth or kvCacheUsage", (*path, "keda")
        )
    if keda := scaling.scaled_object:
        yield from _keda_rules(scaling, keda, path)


def _keda_rules(scaling: Scaling, keda: Keda, path: FieldPath) -> Iterator[FieldError]:
    block, advanced = (*path, *scaling.form), keda.advanced or {}
    if keda.idle_replica_count is not None:
        if scaling.min_replicas is None:
            yield FieldError((*path, "minReplicas"), "is required with idleReplicaCount")
        elif keda.idle_replica_count >= scaling.lowest:
            yield FieldError((*block, "idleReplicaCount"), f"must be below minReplicas ({scaling.lowest})")
    if not scaling.keda and any(advanced.get("scalingModifiers", {}).values()):
        yield FieldError(
            (*block, "advanced", "scalingModifiers"), "would distort the count that wva asks for"
        )
    if advanced.get("horizontalPodAutoscalerConfig", {}).get("name"):
        name = (*block, "advanced", "horizontalPodAutoscalerConfig", "name")
        yield FieldError(name, "cannot be set: KEDA names its HorizontalPodAutoscaler")
    if not scaling.keda:
        return
    taken: set[str] = set()
    for index, trigger in enumerate(scaling.keda.triggers):
        if trigger.get("name") in taken:
            yield FieldError((*block, "triggers", index, "name"), "is used by another trigger")
        taken.update(filter(None, [trigger.get("name")]))

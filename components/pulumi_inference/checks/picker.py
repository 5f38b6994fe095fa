"""The endpoint picker's pod against the pool and the engines behind it."""

from collections.abc import Iterator

from pulumi_inference.checks.registry import Hit, check
from pulumi_inference.checks.stack import Stack
from pulumi_inference.facts import defaults, images, kinds, picker
from pulumi_inference.facts.generations import Change
from pulumi_inference.render.rendered import Picker, Rendered
from pulumi_inference.routing.source import duration_seconds, flags_of, mapping
from pulumi_inference.spec.router import SCHEDULER


@check("picker-pool-group", "error", errors_need=Change.NEW_ERRORS)
def picker_pool_group(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """The picker watches another API group than its pool's, and never becomes ready."""
    if not (running := rendered.picker):
        return
    flags, pool_group = flags_of(running.pod.main), stack.settings.pool_group
    watched = flags.get("pool-group", kinds.POOL_GROUP)
    if pool_group == kinds.OLD_POOL_GROUP and running.version >= picker.ONLY_V1_POOLS_SINCE:
        message = (
            f"picker {images.format_version(running.version)} watches only pools of {kinds.POOL_GROUP}, so "
            "it never becomes ready. Remove `poolGroup` from the settings, or use picker 0.7"
        )
        yield Hit(SCHEDULER, message, doubt=not running.version_is_known)
    elif watched != pool_group and "pool-name" in flags:
        message = (
            f"the picker looks for its pool in {watched} and the pool is in {pool_group}, so requests may "
            f"find no pod. Pass --pool-group={pool_group}"
        )
        is_certain = running.version_is_known and running.version < picker.ONLY_V1_POOLS_SINCE
        yield Hit(running.pod.at("args"), message, doubt=not is_certain)


@check("picker-grace", "warning")
def picker_grace(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """The picker carries every stream, and gets less time to stop than the engines."""
    if not (running := rendered.picker):
        return
    own = running.pod.spec["terminationGracePeriodSeconds"]
    engines = max(workload.grace_seconds for workload in rendered.workloads)
    if own < engines:
        message = (
            f"the picker gets {own} s to stop and the engines {engines} s, so replacing it cuts long "
            f"streams. Set {engines}"
        )
        yield Hit((*running.pod.path, "terminationGracePeriodSeconds"), message)


def _hold_seconds(running: Picker) -> float | None:
    """How long the picker holds a request; None for no limit."""
    stated = mapping(mapping(running.config).get(picker.FLOW_CONTROL)).get(picker.HOLD_KEY)
    if stated is not None:
        return duration_seconds(str(stated)) or None
    return picker.HOLD_SECONDS if running.version >= picker.DROPS_HELD_REQUESTS_SINCE else None


@check("held-request-dropped", "warning")
def held_request_dropped(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """The picker gives up on a request for a sleeping service before the model may have loaded."""
    running = rendered.picker
    if not (running and running.config and rendered.workloads[0].sleeps):
        return
    held = _hold_seconds(running)
    loading = defaults.probe_seconds(rendered.workloads[0].pods[0].main["startupProbe"])
    if held is not None and held < loading:
        message = (
            f"the picker drops a held request after {held:g} s, and the model may load for {loading} s. "
            f"Set {picker.FLOW_CONTROL}.{picker.HOLD_KEY} in its config to {loading}s or more"
        )
        yield Hit(running.config_path, message)

"""The endpoint picker's pod against the pool and the engines behind it."""

from collections.abc import Iterator

from pulumi_inference.checks.api import Violation, check
from pulumi_inference.checks.stack import Stack
from pulumi_inference.facts import defaults, images, kinds
from pulumi_inference.facts.generations import Change
from pulumi_inference.facts.untyped import mapping
from pulumi_inference.picker import capabilities, vocabulary
from pulumi_inference.picker.config import duration_seconds, flags_of
from pulumi_inference.render.rendered import Picker, Rendered
from pulumi_inference.spec.router import SCHEDULER


@check("picker-pool-group", "error", errors_need=Change.NEW_ERRORS)
def picker_pool_group(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The picker watches another API group than its pool's, and never becomes ready."""
    if not (picker := rendered.picker):
        return
    flags, pool_group = flags_of(picker.pod.main), stack.settings.pool_group
    only_v1 = capabilities.ONLY_V1_POOLS.is_in(picker.version)
    watched = flags.get("pool-group", kinds.POOL_GROUP)
    if pool_group == kinds.OLD_POOL_GROUP and only_v1:
        message = (
            f"picker {images.format_version(picker.version)} watches only pools of {kinds.POOL_GROUP}, so "
            "it never becomes ready. Remove `poolGroup` from the settings, or use picker 0.7"
        )
        yield Violation(SCHEDULER, message, uncertain=not picker.version_is_known)
    elif watched != pool_group and "pool-name" in flags:
        message = (
            f"the picker looks for its pool in {watched} and the pool is in {pool_group}, so requests may "
            f"find no pod. Pass --pool-group={pool_group}"
        )
        is_certain = picker.version_is_known and not only_v1
        yield Violation(picker.pod.at("args"), message, uncertain=not is_certain)


@check("picker-grace", "warning")
def picker_grace(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The picker carries every stream, and gets less time to stop than the engines."""
    if not (picker := rendered.picker):
        return
    own = picker.pod.grace_seconds
    engines = max(server.leader.grace_seconds for server in rendered.servers)
    if own < engines:
        message = (
            f"the picker gets {own} s to stop and the engines {engines} s, so replacing it cuts long "
            f"streams. Set {engines}"
        )
        yield Violation((*picker.pod.path, "terminationGracePeriodSeconds"), message)


def _hold_seconds(picker: Picker) -> float | None:
    """How long the picker holds a request; None for no limit."""
    stated = mapping(mapping(picker.config).get(vocabulary.FLOW_CONTROL)).get(vocabulary.HOLD_KEY)
    if stated is not None:
        return duration_seconds(str(stated)) or None
    return vocabulary.HOLD_SECONDS if capabilities.DROPS_HELD_REQUESTS.is_in(picker.version) else None


@check("held-request-dropped", "warning")
def held_request_dropped(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The picker gives up on a request for a sleeping service before the model may have loaded."""
    picker = rendered.picker
    if not (picker and picker.config and rendered.main.sleeps):
        return
    held = _hold_seconds(picker)
    loading = defaults.probe_seconds(rendered.main.leader.main["startupProbe"])
    if held is not None and held < loading:
        message = (
            f"the picker drops a held request after {held:g} s, and the model may load for {loading} s. "
            f"Set {vocabulary.FLOW_CONTROL}.{vocabulary.HOLD_KEY} in its config to {loading}s or more"
        )
        yield Violation(picker.config_path, message)

"""The endpoint picker's pod against the pool and the engines behind it."""

from collections.abc import Iterator

from pulumi_inference.checks.api import Violation, check
from pulumi_inference.checks.stack import Stack
from pulumi_inference.facts import defaults, images, kinds, labels
from pulumi_inference.facts.untyped import mapping
from pulumi_inference.picker import capabilities, vocabulary
from pulumi_inference.picker.config import duration_seconds, flags_of, plugin_name, plugins_of
from pulumi_inference.render.rendered import Picker, Rendered
from pulumi_inference.spec.router import SCHEDULER


@check("picker-pool-group", "error")
def picker_pool_group(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The picker watches another API group than its pool's, and never becomes ready."""
    if not (picker := rendered.picker) or picker.is_foreign:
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


@check("picker-unknown", "warning")
def picker_unknown(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The picker is another vendor's, so its flags, its config and its routing are not checked."""
    if (picker := rendered.picker) and picker.is_foreign:
        message = (
            "is a picker that we do not know, so its flags, its config and where it sends requests are not "
            f"checked. If it is llm-d's, state its release under {labels.PICKER_VERSION} in "
            "scheduler.annotations"
        )
        yield Violation(picker.pod.at("image"), message)


@check("picker-scrape", "warning")
def picker_scrape(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The picker reads the engines' metrics over HTTPS and they serve HTTP, or the reverse."""
    picker, engine = rendered.picker, rendered.main.leader
    if not (picker and picker.config and engine.ports_are_known) or picker.is_foreign:
        return
    sources = plugins_of(picker.config, vocabulary.METRICS_SOURCE)
    in_config = mapping(sources[0], "parameters").get("scheme") if sources else None
    scheme = in_config or flags_of(picker.pod.main).get(vocabulary.SCRAPE_SCHEME_FLAG, "http")
    served = "https" if engine.view.serves_tls else "http"
    # Where the engine departs from the setting `tls`, probe-scheme or own-tls says so.
    if scheme != served and engine.view.serves_tls == (stack.settings.tls is not None):
        message = (
            f"the picker reads metrics over {scheme} and the engines serve {served}, so it picks without "
            f"knowing their load. Make it {served}, or change `tls` in the settings"
        )
        is_in_flags = vocabulary.SCRAPE_SCHEME_FLAG in str(picker.pod.user_spec) or not in_config
        yield Violation(picker.pod.at("args") if is_in_flags else picker.config_path, message)


@check("prefix-producer-unused", "warning")
def prefix_producer_unused(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The config has a precise producer of prefix matches, and a scorer that does not name it."""
    # https://github.com/llm-d/llm-d-router/blob/v0.10.0/docs/architecture.md
    picker = rendered.picker
    if not (picker and picker.config) or picker.is_foreign:
        return
    producers = plugins_of(picker.config, vocabulary.PRECISE_PRODUCER)
    scorers = plugins_of(picker.config, vocabulary.PREFIX_SCORER) if producers else []
    if scorers and not any(mapping(scorer, "parameters").get(vocabulary.PRODUCER_KEY) for scorer in scorers):
        message = (
            f"{plugin_name(scorers[0])} names no producer, so it falls back on the approximate one. "
            f"Set its parameter {vocabulary.PRODUCER_KEY} to {plugin_name(producers[0])}"
        )
        yield Violation(picker.config_path, message)

"""Chooses the picker's config, and fits it to the picker that runs."""

import json
from dataclasses import dataclass, field
from functools import lru_cache

from pulumi_inference.facts import defaults, images, labels, names
from pulumi_inference.facts.images import Version
from pulumi_inference.facts.untyped import mapping, texts
from pulumi_inference.picker import capabilities, upgrade, vocabulary
from pulumi_inference.picker.config import (
    Config,
    MissingKeyError,
    UnreadableError,
    config_text,
    flags_of,
    parse,
    plugins_of,
)
from pulumi_inference.picker.defaults import default_config
from pulumi_inference.reading.errors import FieldPath
from pulumi_inference.render.context import KServeContext
from pulumi_inference.render.stream import yaml_stream
from pulumi_inference.spec.layout import container_named
from pulumi_inference.spec.router import SCHEDULER, Scheduler

CONFIG_FLAGS = ("config-text", "config-file")
DEFAULT_KEY = "epp"


@dataclass
class ChosenPickerConfig:
    """The config that a picker gets, and what follows from it for its pod."""

    path: FieldPath
    config: Config | None = None
    text: str = ""
    unreadable: UnreadableError | None = None
    is_ours_to_write: bool = True
    """False for a file that the user mounts."""
    absorbed: set[str] = field(default_factory=set)
    """Flags that have moved into the config."""
    tokenizer_sidecar: bool = False
    tokenizer_server: bool = False


def picker_version(ctx: KServeContext, scheduler: Scheduler) -> Version | None:
    """Returns the release that the annotation or the image's tag names."""
    if annotated := scheduler.annotations.get(labels.PICKER_VERSION):
        return images.parse_version(annotated)
    image = container_named(scheduler.template, defaults.MAIN).get("image") or ctx.settings.image("picker")
    return images.parse_image(image).version


def default_picker_version() -> Version:
    """Returns the release that a picker of unknown version is taken for."""
    version = images.parse_image(images.DEFAULT_IMAGES["picker"]).version
    assert version
    return version


@lru_cache(maxsize=64)
def _as_yaml(config_json: str) -> str:
    return yaml_stream([json.loads(config_json)]).removeprefix("---\n")


def _text_of_reference(ctx: KServeContext, name: str, key: str) -> str:
    data = ctx.config_map(name)
    if data is None:
        raise UnreadableError(f"the ConfigMap {name} is not stated in cluster.configMaps")
    if key not in data:
        raise MissingKeyError(f"the ConfigMap {name} has no key {key}")
    return data[key]


def _chosen(ctx: KServeContext, scheduler: Scheduler, version: Version) -> ChosenPickerConfig:
    spec, own = ctx.document.spec, scheduler.config
    flags = flags_of(container_named(scheduler.template, defaults.MAIN))
    if own and flags.keys() & CONFIG_FLAGS:
        ctx.note((*SCHEDULER, "template"), "its config flag has no effect: scheduler.config wins")
    if own and own.inline:
        return ChosenPickerConfig((*SCHEDULER, "config", "inline"), own.inline)
    if not own and not flags.keys() & CONFIG_FLAGS:
        config = default_config(
            version, disaggregated=spec.prefill is not None, lora=bool(spec.model.adapters)
        )
        return ChosenPickerConfig(SCHEDULER, config)
    choice = ChosenPickerConfig((*SCHEDULER, "config", "ref") if own else (*SCHEDULER, "template"))
    try:
        if own and own.ref:
            choice.text = _text_of_reference(ctx, own.ref.name, own.ref.key or DEFAULT_KEY)
        else:
            choice.is_ours_to_write = "config-file" not in flags
            choice.text = config_text(scheduler.template or {}, ctx.config_map) or ""
        choice.config = parse(choice.text)
    except UnreadableError as error:
        choice.unreadable = error
    return choice


def _choose_tokenizer(
    choice: ChosenPickerConfig, config: Config, scheduler: Scheduler, version: Version
) -> None:
    precise = bool(plugins_of(config, vocabulary.PRECISE_SCORER))
    producers = [mapping(p.get("parameters")) for p in plugins_of(config, vocabulary.TOKEN_PRODUCER)]
    socket = any("udsTokenizerConfig" in parameters for parameters in producers)
    self_contained = socket or any("estimate" in p or mapping(p.get("vllm")).get("url") for p in producers)
    wants_server = bool(producers and not self_contained) or (
        precise and capabilities.NEEDS_TOKENIZER_SERVER.is_in(version)
    )
    asked = scheduler.tokenizer is not None and capabilities.TOKENIZER_SERVER.is_in(version) and precise
    choice.tokenizer_server = wants_server or asked
    choice.tokenizer_sidecar = (
        socket or bool(plugins_of(config, "tokenizer")) or (precise and not choice.tokenizer_server)
    )


def _hold_requests_while_loading(ctx: KServeContext, config: Config) -> None:
    seconds = max(defaults.start_seconds(server.leader.main) for server in ctx.rendered.servers)
    upgrade.block(config, vocabulary.FLOW_CONTROL).setdefault(vocabulary.HOLD_KEY, f"{seconds}s")


def choose_config(
    ctx: KServeContext, scheduler: Scheduler, version: Version, flags: dict[str, str]
) -> ChosenPickerConfig:
    """Returns the user's config or ours, fitted to the release. `flags` are those of its command."""
    choice = _chosen(ctx, scheduler, version)
    if choice.config is None:
        return choice
    _choose_tokenizer(choice, choice.config, scheduler, version)
    if not choice.is_ours_to_write:
        return choice
    config = choice.config
    if choice.path != SCHEDULER:  # Our default is new, and fits its picker.
        config = choice.config = json.loads(json.dumps(config))
        for message in upgrade.upgrade(config, version):
            ctx.note(choice.path, message)
    choice.absorbed = upgrade.absorb_flags(config, flags, version)
    if choice.tokenizer_server:
        upgrade.use_tokenizer_server(
            config, f"http://{ctx.host(ctx.child(names.TOKENIZER))}:{defaults.SERVING_PORT}"
        )
    elif choice.tokenizer_sidecar:
        upgrade.use_tokenizer_socket(config)
    gates = texts(config.get("featureGates"))
    if ctx.document.spec.scales_to_zero and vocabulary.FLOW_CONTROL not in gates:
        # The picker then holds requests until a pod is up, where it would refuse them.
        config["featureGates"] = [*gates, vocabulary.FLOW_CONTROL]
    if ctx.document.spec.scales_to_zero and capabilities.DROPS_HELD_REQUESTS.is_in(version):
        _hold_requests_while_loading(ctx, config)
    choice.text = _as_yaml(json.dumps(config))
    return choice

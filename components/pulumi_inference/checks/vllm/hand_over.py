"""The KV cache has to pass from prefill to decode, or from one replica to another."""

import re
from collections.abc import Iterator

from pulumi_inference.checks.api import Violation, check
from pulumi_inference.checks.stack import Stack
from pulumi_inference.engines.command_line import CommandLine
from pulumi_inference.engines.vllm import releases
from pulumi_inference.engines.vllm.engine import VLLM
from pulumi_inference.engines.vllm.kv_transfer import (
    FLAG,
    HAND_OVER_CONNECTOR,
    KV_ROLES,
    connectors,
)
from pulumi_inference.engines.vllm.view import PIPELINE, TENSOR
from pulumi_inference.facts import defaults, images
from pulumi_inference.facts.roles import Role
from pulumi_inference.picker import capabilities, vocabulary
from pulumi_inference.picker.config import plugins_of
from pulumi_inference.render.model_server import ModelServer
from pulumi_inference.render.rendered import Rendered

_MUST_MATCH = ("block-size", "dtype", "kv-cache-dtype", "attention-backend")
_SPECULATION, _EVENTS = "speculative-config", "kv-events-config"
_TOPIC = re.compile(r"kv@([^@\"]*)@")
_WRONG_KV_ROLES = {Role.PREFILL: KV_ROLES[Role.DECODE], Role.DECODE: KV_ROLES[Role.PREFILL]}


def _wrong_connector(server: ModelServer) -> Iterator[Violation]:
    """Yields a missing connector, or one with the other side's role."""
    pod, line, wrong_role = server.leader, server.leader.view.line, _WRONG_KV_ROLES[server.role]
    if line.starts_engine and line.is_complete and not line.has(FLAG):
        yield Violation(
            pod.at("command"), f"has no --{FLAG}, so decode computes every prompt again. Pass one"
        )
    elif (line.mapping(FLAG) or {}).get("kv_role") == wrong_role:
        message = f"makes {server.role} a {wrong_role}. Swap the two kv_role values"
        yield Violation(server.flag_path(pod, line.user_origin(FLAG)), message)


def _draft_method(line: CommandLine) -> str:
    """Returns the method of speculative decoding, where it runs a model of its own."""
    config = line.mapping(_SPECULATION) or {}
    method = str(config.get("method") or line.text(f"{_SPECULATION}.method") or config.get("model") or "")
    return "" if method.startswith(("ngram", "suffix")) else method


def _differing_flags(prefill: ModelServer, decode: ModelServer) -> Iterator[Violation]:
    """Yields the sizes and flags on which the two sides must agree, and do not."""
    sender, receiver = prefill.leader.view, decode.leader.view
    if not (sender.sizes and receiver.sizes and sender.line.is_complete and receiver.line.is_complete):
        return
    is_prefill_larger = sender.sizes.tensor % receiver.sizes.tensor == 0
    may_be_larger = releases.takes_larger_prefill(releases.version_in(prefill.leader.main["image"]))
    if receiver.sizes.tensor % sender.sizes.tensor and not (is_prefill_larger and may_be_larger):
        refusing = "some vLLM versions crash" if is_prefill_larger else "vLLM fails"
        message = (
            f"prefill has tensor size {sender.sizes.tensor} and decode {receiver.sizes.tensor}, "
            f"on which {refusing} at the first hand-over. Make decode's a multiple of prefill's"
        )
        yield Violation(prefill.flag_path(prefill.leader, sender.line.user_origin(TENSOR)), message)
    if (drafts := (_draft_method(sender.line), _draft_method(receiver.line))).count("") == 1:
        server = prefill if drafts[0] else decode
        message = (
            f"only {server.role} has a draft model, whose layers are part of the KV cache, so the hand-over "
            f"may fail. Give both sides the same --{_SPECULATION}"
        )
        yield Violation(server.flag_path(server.leader, server.view.line.user_origin(_SPECULATION)), message)
    for flag in _MUST_MATCH:
        on_prefill, on_decode = sender.line.text(flag) or "auto", receiver.line.text(flag) or "auto"
        if on_prefill != on_decode:
            pod = prefill.leader if sender.line.has(flag) else decode.leader
            message = (
                f"--{flag} is {on_prefill} on prefill and {on_decode} on decode, so the hand-over may fail. "
                "Use one value"
            )
            yield Violation(prefill.flag_path(pod, pod.view.line.user_origin(flag)), message)


@check("kv-transfer", "warning")
def kv_transfer(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """Prefill and decode differ in a way that some vLLM versions cannot hand the KV cache across."""
    prefill, decode = rendered.prefill, rendered.main
    if not prefill or prefill.engine is not VLLM:
        return
    if decode.leader.main["image"] != prefill.leader.main["image"]:
        message = "differs from decode's, and two vLLM versions refuse the hand-over. Use one image"
        yield Violation(prefill.leader.at("image"), message)
    yield from _wrong_connector(prefill)
    yield from _wrong_connector(decode)
    yield from _differing_flags(prefill, decode)


@check("pipeline-connector", "error")
def pipeline_connector(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """Pipeline stages together with the KV connector of prefill and decode, which vLLM refuses."""
    for server in rendered.servers:
        pod, line, sizes = server.leader, server.leader.view.line, server.leader.view.sizes
        if server.engine is not VLLM or not sizes or sizes.pipeline == 1:
            continue
        if all(entry.get("kv_connector") != HAND_OVER_CONNECTOR for entry in connectors(line.mapping(FLAG))):
            continue
        version = releases.version_in(pod.main["image"])
        if works := releases.hands_over_with_pipeline(version, server.role):
            continue
        release = f"vLLM {images.format_version(version)}" if version else "vLLM"
        message = (
            f"{release} {'may refuse' if works is None else 'refuses'} pipeline stages on {server.role} "
            f"together with {HAND_OVER_CONNECTOR}, at its start. Use tensor or data"
        )
        path = server.flag_path(pod, line.user_origin(PIPELINE))
        yield Violation(path, message, uncertain=works is None or not line.is_complete)


@check("kv-events-topic", "warning")
def kv_events_topic(rendered: Rendered, stack: Stack) -> Iterator[Violation]:
    """The topic of the engine's KV events lacks the port, so the picker finds no pod's cache."""
    picker = rendered.picker
    if not (picker and picker.config and capabilities.PORT_IN_EVENT_TOPIC.is_in(picker.version)):
        return
    if picker.is_foreign or not plugins_of(
        picker.config, vocabulary.PRECISE_SCORER, vocabulary.PRECISE_PRODUCER
    ):
        return
    for server in rendered.servers:
        pod, flags = server.leader, server.leader.view.line.flags
        names = [name for name in flags if name.startswith(_EVENTS)]
        config = " ".join(value for name in names for value in flags[name].values)
        is_subscribed = "://*" in config or "endpoint" not in config + str(names)
        if is_subscribed and capabilities.KNOWS_SOURCE_OF_EVENTS.is_in(picker.version):
            continue
        if (topic := _TOPIC.search(config)) and ":" not in topic[1]:
            message = (
                "the picker knows a pod by address and port, and this topic names no port, so every cache "
                f"score is 0. Write kv@$(POD_IP):{defaults.SERVING_PORT}@ before the model's name"
            )
            yield Violation(server.flag_path(pod, pod.view.line.user_origin(*names)), message)

"""Brings a config that was written for an older picker up to the one that runs. All edits are in place."""

import math
from collections.abc import Iterator
from typing import Any

from pulumi_inference.facts import defaults
from pulumi_inference.facts.images import Version
from pulumi_inference.facts.untyped import mapping, mappings
from pulumi_inference.picker import capabilities, vocabulary
from pulumi_inference.picker.config import Config, plugin_name, plugins_of

_OLD_METRICS_PLUGIN, _METRICS_PLUGIN = "model-server-protocol-metrics", "core-metrics-extractor"
_RENAMED = {
    vocabulary.OLD_HEADERS_PLUGIN: (capabilities.DISAGG_HANDLER, vocabulary.HEADERS_PLUGIN),
    vocabulary.PD_HANDLER: (capabilities.DISAGG_HANDLER, vocabulary.DISAGG_HANDLER),
    _OLD_METRICS_PLUGIN: (capabilities.CORE_METRICS_EXTRACTOR, _METRICS_PLUGIN),
}
_MATCH_LENGTH_KEYS = {"matchLengthWeight", "matchLengthScaleTokens"}
_CHARACTERS_PER_TOKEN = 4


def block(parent: dict[str, Any], *keys: str) -> dict[str, Any]:
    """Returns the mapping under these keys, and makes it where it is missing."""
    for key in keys:
        parent[key] = parent = mapping(parent.get(key))
    return parent


def _rename(config: Config, version: Version) -> None:
    """Gives renamed plugins their new type, in references too."""
    renamed = {old: new for old, (capability, new) in _RENAMED.items() if capability.is_in(version)}
    references = [
        step
        for profile in mappings(config.get("schedulingProfiles"))
        for step in mappings(profile.get("plugins"))
    ]
    for entry in (*mappings(config.get("plugins")), *references):
        for key in ("type", "name", "pluginRef"):
            if isinstance(entry.get(key), str):
                entry[key] = renamed.get(entry[key], entry[key])


def _upgrade_handler(config: Config, handler: dict[str, Any], was_old: bool) -> Iterator[str]:
    """Turns a threshold or a flat decider into `deciders`. Yields a message for each lost value."""
    parameters = mapping(handler.get("parameters"))
    if "deciders" in parameters or not (was_old or parameters.keys() & {"threshold", "deciderPluginName"}):
        return
    decider, threshold = parameters.pop("deciderPluginName", None), parameters.pop("threshold", 0)
    if not decider:
        new: dict[str, Any] = {"type": vocabulary.ALWAYS_DECIDER}
        if isinstance(threshold, int | float) and 0 < threshold < math.inf:
            tokens = math.ceil(threshold / _CHARACTERS_PER_TOKEN)
            new = {"type": vocabulary.PREFIX_DECIDER, "parameters": {"nonCachedTokens": tokens}}
        declared = plugins_of(config, new["type"])
        if was_old and not declared:
            declared = plugins_of(config, vocabulary.PREFIX_DECIDER)
        if not declared:
            config["plugins"].insert(config["plugins"].index(handler), new)
        decider = plugin_name(declared[0] if declared else new)
    # The flat keys cannot stand beside `deciders`.
    for stage in ("decode", "prefill", "encode"):
        if name := parameters.pop(f"{stage}Profile", None):
            block(parameters, "profiles")[stage] = name
    for key in ("prefixPluginType", "prefixPluginName", "primaryPort"):
        if parameters.pop(key, None) is not None:
            yield f"{vocabulary.DISAGG_HANDLER} has no parameter {key}, so it is left out"
    handler["parameters"] = parameters | {"deciders": {"prefill": decider}}


def upgrade(config: Config, version: Version) -> Iterator[str]:
    """Upgrades a config, and yields a message for each value that the newer picker has no place for."""
    kept = {vocabulary.PRODUCER_KEY}
    if capabilities.MATCH_LENGTH.is_in(version):
        kept |= _MATCH_LENGTH_KEYS
    old_handlers = plugins_of(config, vocabulary.PD_HANDLER)
    _rename(config, version)
    if capabilities.REFUSES_HASH_BLOCK_SIZE.is_in(version):
        for plugin in mappings(config.get("plugins")):
            if mapping(plugin.get("parameters")).pop("hashBlockSize", None) is not None:
                yield f"hashBlockSize of {plugin_name(plugin)} is left out: pickers from 0.7 refuse it"
    if capabilities.DISAGG_HANDLER.is_in(version):
        for handler in plugins_of(config, vocabulary.DISAGG_HANDLER):
            yield from _upgrade_handler(config, handler, handler in old_handlers)
    for scorer in plugins_of(config, vocabulary.PREFIX_SCORER):
        parameters = mapping(scorer.get("parameters"))
        if capabilities.PREFIX_PRODUCER.is_in(version):
            for key in sorted(parameters.keys() - kept):
                del parameters[key]
                reason = "since 0.9, see approx-prefix-cache-producer"
                if key in _MATCH_LENGTH_KEYS:
                    reason = "it needs picker 0.10"
                yield f"{key} is left out of {vocabulary.PREFIX_SCORER}: {reason}"
        elif "blockSize" in parameters:
            parameters.setdefault("blockSizeTokens", parameters["blockSize"])


def _append(config: Config, plugin: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(config.get("plugins"), list):
        config["plugins"] = []
    config["plugins"].append(plugin)
    return plugin


def absorb_flags(config: Config, flags: dict[str, str], version: Version) -> set[str]:
    """Moves flags that this picker refuses into its config, and returns their names."""
    metrics = {
        flag: key
        for flag, key in vocabulary.METRIC_FLAGS.items()
        if flag in flags and capabilities.REFUSES_METRIC_FLAGS.is_in(version)
    }
    if metrics and not plugins_of(config, _OLD_METRICS_PLUGIN, _METRICS_PLUGIN):
        engine = {"name": "vllm"} | {key: flags[flag] for flag, key in metrics.items()}
        parameters: dict[str, Any] = {
            "defaultEngine": "vllm",
            "engineLabelKey": "inference.networking.k8s.io/engine-type",
            "engineConfigs": [engine],
        }
        name = _METRICS_PLUGIN if capabilities.CORE_METRICS_EXTRACTOR.is_in(version) else _OLD_METRICS_PLUGIN
        _append(config, {"name": name, "type": name, "parameters": parameters})
    scrape = {
        flag: key
        for flag, key in vocabulary.SCRAPE_FLAGS.items()
        if flag in flags and capabilities.REFUSES_SCRAPE_FLAGS.is_in(version)
    }
    if scrape:
        declared = plugins_of(config, vocabulary.METRICS_SOURCE)
        parameters = block(
            declared[0] if declared else _append(config, {"type": vocabulary.METRICS_SOURCE}), "parameters"
        )
        for flag, key in scrape.items():
            parameters.setdefault(key, flags[flag] != "false" if key == "insecureSkipVerify" else flags[flag])
    return {*metrics, *scrape}


def use_tokenizer_socket(config: Config) -> None:
    """Points each precise scorer at the tokenizer beside the picker."""
    for scorer in plugins_of(config, vocabulary.PRECISE_SCORER):
        indexer = block(scorer, "parameters", "indexerConfig")
        block(indexer, "tokenizersPoolConfig")["modelName"] = "base"
        block(indexer, "tokenizersPoolConfig", "uds")["socketFile"] = defaults.TOKENIZER_SOCKET
        if "tokenProcessorConfig" in indexer:
            scorer["parameters"].setdefault("tokenProcessorConfig", indexer["tokenProcessorConfig"])


def use_tokenizer_server(config: Config, url: str) -> None:
    """Points the config at a tokenizer server. A precise scorer is split into three plugins for that."""
    for scorer in plugins_of(config, vocabulary.PRECISE_SCORER):
        parameters = mapping(scorer.get("parameters"))
        mapping(parameters.get("indexerConfig")).pop("tokenizersPoolConfig", None)
        producer = {"type": vocabulary.PRECISE_PRODUCER, "parameters": parameters}
        tokens = (
            [] if plugins_of(config, vocabulary.TOKEN_PRODUCER) else [{"type": vocabulary.TOKEN_PRODUCER}]
        )
        place = config["plugins"].index(scorer)
        config["plugins"][place:place] = [*tokens, producer]
        scorer |= {
            "name": plugin_name(scorer),
            "type": vocabulary.PREFIX_SCORER,
            "parameters": {vocabulary.PRODUCER_KEY: producer["type"]},
        }
    for plugin in plugins_of(config, vocabulary.TOKEN_PRODUCER):
        block(plugin, "parameters").setdefault("modelName", defaults.TOKENIZER_MODEL_PATH)
        block(plugin, "parameters", "vllm").setdefault("url", url)

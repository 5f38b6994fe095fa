"""The picker's config for services that bring none."""

from pulumi_inference.facts.images import Version
from pulumi_inference.picker import capabilities, vocabulary
from pulumi_inference.picker.config import Config

_QUEUE, _KV_CACHE, _PREFIX = "queue-scorer", "kv-cache-utilization-scorer", "prefix-cache-scorer"
_ACTIVE, _LRU, _MAX_SCORE = "active-request-scorer", "no-hit-lru-scorer", "max-score-picker"
_LORA = "lora-affinity-scorer"
_PLAIN = {"default": {_QUEUE: 2, _KV_CACHE: 2, _PREFIX: 3, _LRU: 2}}
_DISAGGREGATED = {"prefill": {_PREFIX: 3, _QUEUE: 2, _KV_CACHE: 2}, "decode": {_ACTIVE: 2, _PREFIX: 3}}


def _handler(version: Version) -> list[Config]:
    """Returns the plugins that send every request to prefill first."""
    if not capabilities.DECIDER_PLUGINS.is_in(version):
        return [{"type": vocabulary.PD_HANDLER, "parameters": {"threshold": 0}}]
    decider = vocabulary.ALWAYS_DECIDER
    handler: Config = {"type": vocabulary.PD_HANDLER, "parameters": {"deciderPluginName": decider}}
    if capabilities.DISAGG_HANDLER.is_in(version):
        handler = {"type": vocabulary.DISAGG_HANDLER, "parameters": {"deciders": {"prefill": decider}}}
    return [{"type": decider}, handler]


def _plugins(version: Version, *, disaggregated: bool) -> list[Config]:
    if not disaggregated:
        types = [vocabulary.SINGLE_HANDLERS[0], _QUEUE, _KV_CACHE, _PREFIX, _LRU, _MAX_SCORE]
        return [{"type": name} for name in types]
    types = ["prefill-filter", "decode-filter", _QUEUE, _KV_CACHE, _ACTIVE, _PREFIX, _MAX_SCORE]
    if not capabilities.DEPRECATES_HEADERS_PLUGIN.is_in(version):
        types.insert(0, vocabulary.headers_plugin(version))
    return [*({"type": name} for name in types), *_handler(version)]


def default_config(version: Version, *, disaggregated: bool, lora: bool) -> Config:
    """Returns KServe's default config, in the words of this release."""
    plugins = _plugins(version, disaggregated=disaggregated)
    if lora:
        plugins.append({"type": _LORA})
    profiles = []
    for name, weights in (_DISAGGREGATED if disaggregated else _PLAIN).items():
        steps: list[Config] = [{"pluginRef": f"{name}-filter"}] if disaggregated else []
        if lora:
            steps.append({"pluginRef": _LORA, "weight": 4})
        steps += [{"pluginRef": scorer, "weight": weight} for scorer, weight in weights.items()]
        profiles.append({"name": name, "plugins": [*steps, {"pluginRef": _MAX_SCORE}]})
    return {
        "apiVersion": vocabulary.OLD_API_VERSION,
        "kind": "EndpointPickerConfig",
        "plugins": plugins,
        "schedulingProfiles": profiles,
    }

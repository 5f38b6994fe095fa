"""The picker's config for services that bring none."""

from pulumi_inference.facts import picker
from pulumi_inference.facts.picker import Version
from pulumi_inference.routing.source import Config

_QUEUE, _KV_CACHE, _PREFIX = "queue-scorer", "kv-cache-utilization-scorer", "prefix-cache-scorer"
_ACTIVE, _LRU, _MAX_SCORE = "active-request-scorer", "no-hit-lru-scorer", "max-score-picker"
_LORA = "lora-affinity-scorer"
_PLAIN = {"default": {_QUEUE: 2, _KV_CACHE: 2, _PREFIX: 3, _LRU: 2}}
_DISAGGREGATED = {"prefill": {_PREFIX: 3, _QUEUE: 2, _KV_CACHE: 2}, "decode": {_ACTIVE: 2, _PREFIX: 3}}


def _handler(version: Version) -> list[Config]:
    if version < (0, 6, 0):
        return [{"type": picker.PD_HANDLER, "parameters": {"threshold": 0}}]
    handler = (
        {"type": picker.DISAGG_HANDLER, "parameters": {"deciders": {"prefill": picker.ALWAYS_DECIDER}}}
        if version >= (0, 7, 0)
        else {"type": picker.PD_HANDLER, "parameters": {"deciderPluginName": picker.ALWAYS_DECIDER}}
    )
    return [{"type": picker.ALWAYS_DECIDER}, handler]


def default_config(version: Version, *, disaggregated: bool, lora: bool) -> Config:
    if disaggregated:
        # From 0.9 the handler writes the prefill header itself, and 0.11 is to drop the plugin.
        headers = [picker.HEADERS_PLUGINS[version < (0, 7, 0)]] * (version < (0, 10, 0))
        types = [*headers, "prefill-filter", "decode-filter", _QUEUE, _KV_CACHE, _ACTIVE, _PREFIX, _MAX_SCORE]
    else:
        types = [picker.SINGLE_HANDLERS[0], _QUEUE, _KV_CACHE, _PREFIX, _LRU, _MAX_SCORE]
    profiles = [
        {
            "name": name,
            "plugins": [
                *[{"pluginRef": f"{name}-filter"}] * disaggregated,
                *[{"pluginRef": _LORA, "weight": 4}] * lora,
                *({"pluginRef": scorer, "weight": weight} for scorer, weight in scorers.items()),
                {"pluginRef": _MAX_SCORE},
            ],
        }
        for name, scorers in (_DISAGGREGATED if disaggregated else _PLAIN).items()
    ]
    plugins = (
        [{"type": name} for name in types] + _handler(version) * disaggregated + [{"type": _LORA}] * lora
    )
    return {
        "apiVersion": picker.OLD_API_VERSION,
        "kind": "EndpointPickerConfig",
        "plugins": plugins,
        "schedulingProfiles": profiles,
    }

"""What vLLM refuses between flags that are each valid alone.

The rules stand in https://github.com/vllm-project/vllm/tree/v0.26.0/vllm/config, in `engine/arg_utils.py`
beside it, and in `entrypoints/cli/serve.py`. `make agreement` checks them with each release.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from pulumi_inference.engines.vllm import releases
from pulumi_inference.engines.vllm.parser import UNKNOWN, Arguments, Objection
from pulumi_inference.engines.vllm.releases import Span


class _UnknownValueError(Exception):
    """A rule has asked for a value that only the running pod knows."""


class _Flags:
    """The values of a command line, for rules to ask."""

    def __init__(self, arguments: Arguments) -> None:
        self._values = arguments.values

    def __call__(self, name: str, default: Any = None) -> Any:
        value = self._values.get(name)
        if value is UNKNOWN:
            raise _UnknownValueError
        return default if value is None else value

    def has(self, name: str) -> bool:
        """Tells whether a flag is on, or has a value."""
        value = self._values.get(name)
        return value is not None and value is not False

    def key(self, name: str, key: str) -> Any:
        """Returns a key of a flag's JSON."""
        value = self(name)
        return value.get(key) if isinstance(value, dict) else None

    @property
    def tensor(self) -> int:
        return int(self("tensor-parallel-size", 1))

    @property
    def data(self) -> int:
        return int(self("data-parallel-size", 1))


class _Rule(NamedTuple):
    """One refusal. It applies only where its flag is given."""

    flag: str
    is_broken: Callable[[_Flags], object]
    reason: str
    """The rest of a sentence that starts with the flag."""
    span: Span = releases.ALL


def _needs(flag: str, other: str, span: Span = releases.ALL) -> _Rule:
    return _Rule(flag, lambda flags: not flags.has(other), f"needs --{other}. Add it", span)


def _excludes(flag: str, other: str, span: Span = releases.ALL) -> _Rule:
    return _Rule(flag, lambda flags: flags.has(other), f"cannot go with --{other}. Remove one", span)


def _is_below(flag: str, other: str, default: int = 0) -> _Rule:
    return _Rule(flag, lambda flags: flags(flag) < flags(other, default), f"must be at least --{other}")


def _is_lora_module(text: str | None) -> bool:
    return not text or text.lstrip().startswith("{") or (text.count("=") == 1 and "," not in text)


def _cannot_split_batches(flags: _Flags) -> bool:
    backends = ("deepep_low_latency", "deepep_high_throughput", "nixl_ep", "mooncake_ep")
    return flags("all2all-backend") not in backends and not flags.has("dbo-schedule")


def _speculation(flags: _Flags) -> dict[str, Any]:
    """Returns `--speculative-config`, with the keys that have flags of their own."""
    keys = {"method": "spec-method", "model": "spec-model", "num_speculative_tokens": "spec-tokens"}
    config: dict[str, Any] = flags("speculative-config", {})
    return {key: flags(flag) for key, flag in keys.items() if flags.has(flag)} | config


def _lacks_draft(flags: _Flags) -> bool:
    config = _speculation(flags)
    return bool(config) and config.keys().isdisjoint({"method", "model"})


def _lacks_token_count(flags: _Flags) -> bool:
    config = _speculation(flags)
    # A draft model's own config may have the count.
    has_draft_model = "model" in config or config.get("method") == "suffix"
    return "method" in config and not has_draft_model and "num_speculative_tokens" not in config


_NEEDS_DEEP_EP = "needs --all2all-backend=deepep_low_latency or deepep_high_throughput"
_SPECULATION_FLAGS = ("speculative-config", "spec-method", "spec-tokens")
_EXTERNAL, _HYBRID = "data-parallel-external-lb", "data-parallel-hybrid-lb"
_MULTI_PORT, _RANK = "data-parallel-multi-port-external-lb", "data-parallel-rank"
_LOCAL, _START_RANK = "data-parallel-size-local", "data-parallel-start-rank"
_BATCH = "max-num-batched-tokens"

_RULES = (
    # The HTTP server.
    _needs("enable-auto-tool-choice", "tool-call-parser"),
    _needs("enable-log-outputs", "enable-log-requests"),
    _needs("collect-detailed-traces", "otlp-traces-endpoint"),
    _Rule(
        "api-server-count",
        lambda flags: flags.has("headless") and flags("api-server-count") > 0,
        "is refused on a headless worker. Keep it in `template` alone",
    ),
    _Rule(
        "lora-modules",
        lambda flags: not all(map(_is_lora_module, flags("lora-modules"))),
        "takes NAME=PATH or JSON, and all words up to the next flag",
    ),
    _Rule("served-model-name", lambda flags: None in flags("served-model-name"), "has an empty name"),
    _Rule("shutdown-timeout", lambda flags: flags("shutdown-timeout") < 0, "must be at least 0"),
    _Rule(
        "return-sampling-mask",
        lambda flags: flags("logprobs-mode") != "processed_logprobs",
        "needs --logprobs-mode=processed_logprobs",
    ),
    # Batches and adapters.
    _is_below(_BATCH, "max-num-seqs"),
    _Rule(
        _BATCH,
        lambda flags: flags("enable-chunked-prefill") is False and flags(_BATCH) < flags("max-model-len", 0),
        "must be at least --max-model-len without chunked prefill",
    ),
    _Rule(
        "max-long-partial-prefills",
        lambda flags: flags("max-long-partial-prefills") > flags("max-num-partial-prefills", 1),
        "must be at most --max-num-partial-prefills",
    ),
    _Rule(
        "max-cpu-loras",
        lambda flags: flags.has("enable-lora") and 0 < flags("max-cpu-loras") < flags("max-loras", 1),
        "must be at least --max-loras",
    ),
    _Rule("max-model-len", lambda flags: flags("max-model-len") == 0, "must be above 0, or auto"),
    _Rule(
        "optimization-level",
        lambda flags: flags("optimization-level") not in ("0", "1", "2", "3"),
        "must be 0, 1, 2 or 3",
    ),
    _Rule(
        "max-num-partial-prefills",
        lambda flags: flags("max-num-partial-prefills") > 1,
        "is not supported above 1. Remove it",
    ),
    _Rule(
        "max-cudagraph-capture-size",
        lambda flags: (
            flags("max-cudagraph-capture-size") < 1
            and not any(map(flags.has, ("enforce-eager", "compilation-config", "optimization-level")))
        ),
        "must be at least 1. To do without graphs, use --enforce-eager",
    ),
    # Memory.
    _Rule(
        "offload-backend",
        lambda flags: (
            flags("offload-backend") == "prefetch"
            and flags("offload-num-in-group", 1) > flags("offload-group-size", 0)
        ),
        "needs, for prefetch, an --offload-group-size of at least --offload-num-in-group",
    ),
    _Rule(
        "enable-mamba-cache-stochastic-rounding",
        lambda flags: flags("mamba-ssm-cache-dtype", "auto") in ("auto", "float32", "bfloat16"),
        "needs --mamba-ssm-cache-dtype=float16",
    ),
    _needs("mamba-ssu-algorithm", "mamba-backend"),
    _needs("checkpoint-prepare-on-startup", "enable-sleep-mode"),
    # Experts.
    _needs("enable-eplb", "enable-expert-parallel"),
    _needs("enable-elastic-ep", "enable-eplb"),
    _Rule(
        "enable-eplb",
        lambda flags: flags.tensor * flags.data * flags("prefill-context-parallel-size", 1) == 1,
        "needs a tensor or data size above 1",
    ),
    _Rule(
        "eplb-config",
        lambda flags: flags.key("eplb-config", "num_redundant_experts") and not flags.has("enable-eplb"),
        "has redundant experts, which need --enable-eplb. Add it",
    ),
    _Rule("enable-dbo", _cannot_split_batches, _NEEDS_DEEP_EP, releases.UP_TO_0_26),
    _Rule(
        "enable-dbo",
        lambda flags: _cannot_split_batches(flags) and (flags.tensor == 1 or flags.data > 1),
        f"{_NEEDS_DEEP_EP}, or tensor parallelism alone",
        releases.FROM_0_36,
    ),
    _Rule(
        "ubatch-size", lambda flags: flags("ubatch-size") > 1 and _cannot_split_batches(flags), _NEEDS_DEEP_EP
    ),
    _Rule(
        "enable-return-routed-experts",
        lambda flags: flags("pipeline-parallel-size", 1) > 1,
        "cannot go with pipeline stages",
    ),
    # Parallel ranks.
    _Rule("node-rank", lambda flags: 1 < flags("nnodes", 1) <= flags("node-rank"), "must be below --nnodes"),
    _Rule(
        _START_RANK,
        lambda flags: 1 < flags.data <= flags(_START_RANK) and flags.has(_LOCAL) and flags("nnodes", 1) == 1,
        "must be below the data size",
    ),
    _Rule(
        "decode-context-parallel-size",
        lambda flags: (
            flags("prefill-context-parallel-size", 1) == 1
            and flags.tensor % max(1, flags("decode-context-parallel-size"))
        ),
        "must divide the tensor size",
    ),
    _Rule(
        "dcp-comm-backend",
        lambda flags: flags("dcp-comm-backend") == "a2a" and flags("decode-context-parallel-size", 1) == 1,
        "needs --decode-context-parallel-size above 1 for a2a",
        releases.UP_TO_0_26,
    ),
    _Rule(
        "distributed-executor-backend",
        lambda flags: flags("distributed-executor-backend") == "ray" and flags("nnodes", 1) > 1,
        "cannot be ray in a group that --nnodes forms. Remove it",
    ),
    _Rule(
        "ray-workers-use-nsight",
        lambda flags: "ray" not in (flags("distributed-executor-backend"), flags("data-parallel-backend")),
        "needs --distributed-executor-backend=ray",
    ),
    _needs("numa-bind-nodes", "numa-bind", releases.UP_TO_0_26),
    _needs("numa-bind-cpus", "numa-bind", releases.UP_TO_0_26),
    # Who spreads requests over the data-parallel ranks.
    *(_excludes(_HYBRID, other) for other in (_EXTERNAL, _RANK, _MULTI_PORT)),
    *(_excludes(_MULTI_PORT, other) for other in (_EXTERNAL, _RANK)),
    _Rule(
        _HYBRID, lambda flags: not flags.has(_LOCAL) and flags("nnodes", 1) == 1, f"needs --{_LOCAL}. Add it"
    ),
    _Rule(
        "enable-fault-tolerance",
        lambda flags: not any(map(flags.has, (_EXTERNAL, _RANK, _MULTI_PORT, _HYBRID, _START_RANK))),
        f"needs --{_EXTERNAL}",
    ),
    _Rule(_EXTERNAL, lambda flags: flags.data == 1, "needs a data size above 1"),
    _Rule(
        _RANK,
        lambda flags: flags(_RANK) >= flags.data or flags.data == 1,
        "must be below a data size above 1",
    ),
    _Rule(_MULTI_PORT, lambda flags: flags(_LOCAL, 0) < 2, f"needs --{_LOCAL} of 2 or more"),
    _Rule(_MULTI_PORT, lambda flags: flags("api-server-count", 1) != 1, "needs --api-server-count=1"),
    # Flags that take JSON.
    _Rule(
        "kv-transfer-config",
        lambda flags: (
            flags.key("kv-transfer-config", "kv_connector") and "kv_role" not in flags("kv-transfer-config")
        ),
        "needs the key kv_role beside kv_connector. Add it",
    ),
    _Rule(
        "kv-transfer-config",
        lambda flags: (
            "kv_connector" not in flags("kv-transfer-config")
            and not any(map(flags.has, ("kv-offloading-size", "disable-hybrid-kv-cache-manager")))
        ),
        "needs the key kv_connector. Add it",
    ),
    *(_Rule(flag, _lacks_draft, "needs a method or a draft model. Add one") for flag in _SPECULATION_FLAGS),
    *(_Rule(flag, _lacks_token_count, "needs num_speculative_tokens. Add it") for flag in _SPECULATION_FLAGS),
)
_BY_FLAG = {rule.flag: [other for other in _RULES if other.flag == rule.flag] for rule in _RULES}


def objections(arguments: Arguments) -> Iterator[Objection]:
    """Yields the rules that a command line breaks. One that needs an unknown value says nothing."""
    flags = _Flags(arguments)
    for name in arguments.values:
        for rule in _BY_FLAG.get(name, ()):
            try:
                is_broken = (
                    flags.has(name) and rule.span.has(arguments.table.version) and rule.is_broken(flags)
                )
            except _UnknownValueError:
                continue
            if is_broken:
                yield Objection(name, arguments.origins[name], f"--{name} {rule.reason}", is_final=False)

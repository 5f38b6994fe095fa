"""Reads what vLLM will run with from its command line.

The flags are defined in https://github.com/vllm-project/vllm/blob/v0.23.0/vllm/engine/arg_utils.py
"""

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import PurePosixPath

from pulumi_inference.engines import shell
from pulumi_inference.engines.base import Experts, MemoryUse, OffloadedCache, Sizes, bytes_per_cached_value
from pulumi_inference.engines.command_line import CommandLine, Origin, Syntax, Word
from pulumi_inference.engines.vllm import kv_transfer, parser, releases
from pulumi_inference.engines.vllm.tables import Table, table_of
from pulumi_inference.facts import defaults
from pulumi_inference.facts.images import Version
from pulumi_inference.facts.quantities import GIB
from pulumi_inference.reading.placeholders import is_plain_text

TENSOR, PIPELINE, DATA = "tensor-parallel-size", "pipeline-parallel-size", "data-parallel-size"
SIZE_FLAGS = (TENSOR, PIPELINE, "prefill-context-parallel-size", DATA, "nnodes")
"""In the order of the fields of `Sizes`."""
LOCAL = "data-parallel-size-local"
HYBRID_BALANCING = "data-parallel-hybrid-lb"
PORT_FOR_EACH_RANK = "data-parallel-multi-port-external-lb"
_MAX_RANK_PORTS = 256
_CREDENTIAL_FLAGS = ("api-key", "hf-token")
# https://github.com/vllm-project/vllm/blob/v0.23.0/vllm/config/cache.py
_DEFAULT_MEMORY_SHARE = 0.92
_API_SERVER_MODULE = "vllm.entrypoints.openai.api_server"
_ANY_NAME = Word(shell.UNKNOWN, Origin.SERVICE)
_LENGTH_UNITS = {"": 1, "k": 1e3, "K": 2**10, "m": 1e6, "M": 2**20}


def _starts_vllm(words: list[str]) -> bool:
    names = [PurePosixPath(word).name for word in words[:12]]
    runs_module = any(name.startswith("vllm.entrypoints") for name in names)
    return runs_module or ("vllm" in names and "serve" in names)


SYNTAX = Syntax(
    starts_engine=_starts_vllm,
    extra_variable="VLLM_ADDITIONAL_ARGS",
    config_file_flag="config",
    aliases={
        "tp": TENSOR,
        "pp": PIPELINE,
        "dp": DATA,
        "dpl": LOCAL,
        "dpr": "data-parallel-start-rank",
        "dpn": "data-parallel-rank",
        "dpa": "data-parallel-address",
        "dpp": "data-parallel-rpc-port",
        "dcp": "decode-context-parallel-size",
        "pcp": "prefill-context-parallel-size",
        "ep": "enable-expert-parallel",
        "n": "nnodes",
        "r": "node-rank",
        "q": "quantization",
    },
)


@lru_cache(maxsize=16)
def syntax_of(version: Version | None) -> Syntax:
    """Returns the syntax with the abbreviations of a release. `SYNTAX` itself knows none."""
    table = table_of(releases.nearest_with_tables(version)[0])

    def full_name(name: str) -> str:
        flag, dot, keys = name.partition(".")
        if len(meanings := table.meanings(f"--{flag}")) != 1:
            return name
        return f"{'no-' if meanings[0].is_negated else ''}{meanings[0].name}{dot}{keys}"

    return replace(SYNTAX, full_name=full_name)


@dataclass(frozen=True)
class VllmView:
    """vLLM's answers to the questions of `EngineView`, where each is explained."""

    line: CommandLine
    version: Version | None = None
    """The release, where the image tells it."""

    @cached_property
    def arguments(self) -> list[parser.Arguments]:
        """How its release reads the flags, or each of the nearest with a table. Empty for another program."""
        tables = map(table_of, releases.nearest_with_tables(self.version))
        return list(filter(None, map(self._parse, tables))) if self.line.starts_engine else []

    def _parse(self, table: Table) -> parser.Arguments | None:
        # The names of models and adapters are valid, and without them a fleet has few distinct lines.
        words = tuple(
            word if word.text[:1] == "-" or word.origin is not Origin.SERVICE else _ANY_NAME
            for word in self.line.words
        )
        if self.line.uses_launcher:
            return parser.parse(words, table, has_model=True)
        for index, word in enumerate(words):
            if word.text in ("serve", _API_SERVER_MODULE):
                return parser.parse(words[index + 1 :], table, has_model=False, is_serve=word.text == "serve")
        return None

    @property
    def parses(self) -> bool:
        return not (self.arguments and self.arguments[0].objections)

    @property
    def unreadable_sizes(self) -> list[str]:
        return [flag for flag in SIZE_FLAGS if self.line.text(flag) and not self.line.number(flag)]

    @property
    def plain_credentials(self) -> list[tuple[str, Origin]]:
        flags = (name for name in _CREDENTIAL_FLAGS if is_plain_text(self.line.text(name) or ""))
        return [(name, self.line.flags[name].origin) for name in flags]

    @cached_property
    def sizes(self) -> Sizes | None:
        numbers = [number for flag in SIZE_FLAGS if (number := self.line.number(flag))]
        if not self.line.starts_engine or len(numbers) < len(SIZE_FLAGS):
            return None
        tensor, pipeline, context, data, nodes = numbers
        local = self.line.number(LOCAL, 1 if self._is_one_rank_of_many else data)
        return None if local is None else Sizes(tensor, pipeline, context, data, nodes, local)

    @property
    def sizes_origin(self) -> Origin | None:
        return self.line.user_origin(*SIZE_FLAGS, LOCAL)

    @cached_property
    def port(self) -> int | None:
        return self.line.number("port", defaults.SERVING_PORT)

    @property
    def states_port(self) -> bool:
        return self.line.has("port")

    @cached_property
    def ports(self) -> range:
        if not (self.port and self.line.starts_engine) or self.is_headless:
            return range(0)
        if self.sizes and self.line.has(PORT_FOR_EACH_RANK):
            return range(self.port, self.port + min(self.sizes.local, _MAX_RANK_PORTS))
        return range(self.port, self.port + 1)

    @property
    def serves_tls(self) -> bool:
        return self.line.has("ssl-certfile")

    @property
    def is_headless(self) -> bool:
        return self.line.has("headless")

    @property
    def _uses_ray(self) -> bool:
        backends = (self.line.text("distributed-executor-backend"), self.line.text("data-parallel-backend"))
        return "ray" in backends

    @property
    def _is_one_rank_of_many(self) -> bool:
        return self.line.has("data-parallel-rank") or self.line.has("data-parallel-external-lb")

    @property
    def is_balanced_outside(self) -> bool:
        return self._is_one_rank_of_many or self.line.has(HYBRID_BALANCING)

    @property
    def expected_pods(self) -> int | None:
        sizes = self.sizes
        if not sizes or not sizes.local or self._uses_ray:
            return None
        return sizes.nodes if sizes.nodes > 1 else math.ceil(sizes.data / sizes.local)

    def accelerators_needed(self, pods_per_replica: int) -> int | None:
        if not (sizes := self.sizes):
            return None
        if self._uses_ray:
            return math.ceil(sizes.total / pods_per_replica)
        return math.ceil(sizes.total / sizes.nodes) if sizes.nodes > 1 else sizes.local * sizes.per_rank

    @cached_property
    def experts(self) -> Experts | None:
        if not self.line.has("enable-expert-parallel"):
            return None
        redundant = (self.line.mapping("eplb-config") or {}).get("num_redundant_experts")
        if not isinstance(redundant, int):
            redundant = self.line.number("eplb-config.num-redundant-experts", 0) or 0
        return Experts(are_balanced=self.line.has("enable-eplb"), redundant=redundant)

    @property
    def _context_length(self) -> int | None:
        if not self.line.has("max-model-len"):
            return None
        # Anything else, such as `auto`, lets vLLM take what fits.
        length = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?)([kKmM]?)", self.line.text("max-model-len") or "")
        return int(float(length[1]) * _LENGTH_UNITS[length[2]]) if length else 0

    @cached_property
    def memory_use(self) -> MemoryUse:
        line = self.line
        return MemoryUse(
            share=line.decimal("gpu-memory-utilization", _DEFAULT_MEMORY_SHARE),
            context_length=self._context_length,
            quantisation=line.text("quantization"),
            bytes_per_cached_value=bytes_per_cached_value(line),
            cache_shards=line.number("decode-context-parallel-size") or 1,
            offloaded_weight_bytes=line.decimal("cpu-offload-gb", 0) * GIB,
        )

    @cached_property
    def offloaded_cache(self) -> OffloadedCache:
        return kv_transfer.offloaded_cache(self.line, self.sizes.local if self.sizes else 1)

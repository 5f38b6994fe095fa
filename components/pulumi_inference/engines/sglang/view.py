"""Reads what SGLang will run with from its command line.

The flags are defined in https://github.com/sgl-project/sglang/blob/v0.5.14/python/sglang/srt/server_args.py
"""

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import PurePosixPath

from pulumi_inference.engines.base import Experts, MemoryUse, OffloadedCache, Sizes, bytes_per_cached_value
from pulumi_inference.engines.command_line import CommandLine, Origin, Syntax, Word
from pulumi_inference.engines.sglang import releases, tables
from pulumi_inference.facts.images import Version
from pulumi_inference.facts.quantities import GIB
from pulumi_inference.reading.placeholders import is_plain_text

MODULE = "sglang.launch_server"
TENSOR, PIPELINE, REPLICAS, ATTENTION_DATA, EXPERT = (
    "tp-size",
    "pp-size",
    "dp-size",
    "attn-dp-size",
    "ep-size",
)
OLDER_ATTENTION_SWITCH = "enable-dp-attention"
SIZE_FLAGS = (TENSOR, PIPELINE, REPLICAS, ATTENTION_DATA, "nnodes")
MODE = "disaggregation-mode"
_DEFAULT_PORT = 30000
# SGLang derives its share from the model and the accelerator. This is near the most that it takes.
_DEFAULT_MEMORY_SHARE = 0.92
_LENGTH_UNITS = {"": 1, "k": 1e3, "Ki": 2**10, "M": 1e6, "Mi": 2**20}


def _end_of_program(words: list[str]) -> int:
    """Returns how many of the words name the program, and 0 for another program."""
    names = [PurePosixPath(word).name for word in words[:12]]
    ends = (
        at + 1
        for at, name in enumerate(names)
        if name == MODULE or names[max(at - 1, 0) : at + 1] == ["sglang", "serve"]
    )
    return next(ends, 0)


SYNTAX = Syntax(
    starts_engine=lambda words: _end_of_program(words) > 0,
    extra_variable="SGLANG_ADDITIONAL_ARGS",
    config_file_flag="config",
    aliases={},
)


@lru_cache(maxsize=16)
def syntax_of(version: Version | None) -> Syntax:
    """Returns the syntax with the aliases and abbreviations of a release."""
    nearest = releases.nearest_with_tables(version)[0]

    def full_name(name: str) -> str:
        meanings = tables.meanings(name, nearest)
        return meanings[0] if len(meanings) == 1 else name

    return replace(SYNTAX, full_name=full_name)


@dataclass(frozen=True)
class SglangView:
    """SGLang's answers to the questions of `EngineView`, where each is explained."""

    line: CommandLine
    version: Version | None
    is_headless = False
    """A worker answers probes too."""
    is_balanced_outside = False

    @cached_property
    def _words(self) -> tuple[Word, ...]:
        words = self.line.words
        return tuple(
            words if self.line.uses_launcher else words[_end_of_program([word.text for word in words]) :]
        )

    @cached_property
    def objections(self) -> list[tables.Objection]:
        """What its release's parser refuses. For an unknown release, what all known ones do."""
        if not self.line.starts_engine:
            return []
        first, *others = (
            tables.objections(self._words, one) for one in releases.nearest_with_tables(self.version)
        )
        return [one for one in first if all(one.flag in (same.flag for same in other) for other in others)]

    @property
    def parses(self) -> bool:
        return not self.objections

    @property
    def unreadable_sizes(self) -> list[str]:
        return [flag for flag in SIZE_FLAGS if self.line.text(flag) and not self.line.number(flag)]

    @property
    def plain_credentials(self) -> list[tuple[str, Origin]]:
        flags = (name for name in ("api-key", "admin-api-key") if is_plain_text(self.line.text(name) or ""))
        return [(name, self.line.flags[name].origin) for name in flags]

    @property
    def attention_ranks(self) -> int:
        """How many data-parallel ranks lie within the tensor size. They share the experts."""
        return self.line.number(REPLICAS if self.line.has(OLDER_ATTENTION_SWITCH) else ATTENTION_DATA) or 1

    @property
    def replicas(self) -> int:
        """How many whole copies of the model the pod runs."""
        return 1 if self.line.has(OLDER_ATTENTION_SWITCH) else self.line.number(REPLICAS) or 1

    @cached_property
    def sizes(self) -> Sizes | None:
        numbers = [number for flag in SIZE_FLAGS if (number := self.line.number(flag))]
        if not self.line.starts_engine or len(numbers) < len(SIZE_FLAGS) or numbers[0] % self.attention_ranks:
            return None
        tensor, pipeline, *_, nodes = numbers
        data = self.attention_ranks * self.replicas
        return Sizes(tensor // self.attention_ranks, pipeline, 1, data, nodes, math.ceil(data / nodes))

    @property
    def sizes_origin(self) -> Origin | None:
        return self.line.user_origin(*SIZE_FLAGS)

    @property
    def port(self) -> int | None:
        return self.line.number("port", _DEFAULT_PORT)

    @property
    def states_port(self) -> bool:
        return self.line.has("port")

    @property
    def ports(self) -> range:
        return range(self.port, self.port + 1) if self.port and self.line.starts_engine else range(0)

    @property
    def serves_tls(self) -> bool:
        return self.line.has("ssl-certfile")

    @property
    def expected_pods(self) -> int | None:
        return self.sizes.nodes if self.sizes else None

    def accelerators_needed(self, pods_per_replica: int) -> int | None:
        return math.ceil(self.sizes.total / self.sizes.nodes) if self.sizes else None

    @property
    def experts(self) -> Experts | None:
        if self.line.number(EXPERT) == 1:
            return None
        return Experts(self.line.has("enable-eplb"), self.line.number("ep-num-redundant-experts", 0) or 0)

    @cached_property
    def memory_use(self) -> MemoryUse:
        line = self.line
        length = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?)(k|Ki|Mi?|)", line.text("context-length") or "")
        return MemoryUse(
            share=line.decimal("mem-fraction-static", _DEFAULT_MEMORY_SHARE),
            context_length=int(float(length[1]) * _LENGTH_UNITS[length[2]]) if length else None,
            quantisation=line.text("quantization"),
            bytes_per_cached_value=bytes_per_cached_value(line),
            cache_shards=line.number("dcp-size") or 1,
            offloaded_weight_bytes=line.decimal("cpu-offload-gb", 0) * GIB,
            shares_experts=self.replicas == 1,
        )

    @property
    def offloaded_cache(self) -> OffloadedCache:
        ranks = self.accelerators_needed(1) or 1
        return OffloadedCache(int(self.line.decimal("hicache-size", 0) * 10**9) * ranks, 0)

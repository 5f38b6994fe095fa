"""Valid services, and random changes to their engine's flags: some right, and some as people get wrong."""

import copy
import json
import shlex
from random import Random
from typing import Any

from pulumi_inference.engines.vllm.tables import Entry, Table
from tools.agreement.cases import Document, misspelt, service

_FIGURES = {
    "vocab_size": 151936,
    "max_position_embeddings": 40960,
    "torch_dtype": "bfloat16",
    "head_dim": 128,
}
_FIGURES |= {"hidden_size": 2048, "intermediate_size": 6144, "num_hidden_layers": 24}
_FIGURES |= {"num_attention_heads": 32, "num_key_value_heads": 8}
_EXPERTS = {"num_experts": 128, "num_experts_per_tok": 8, "moe_intermediate_size": 768}
MODELS: dict[str, dict[str, Any]] = {
    "hf://org/dense": _FIGURES | {"architectures": ["Qwen3ForCausalLM"], "model_type": "qwen3"},
    "hf://org/experts": _FIGURES
    | _EXPERTS
    | {"architectures": ["Qwen3MoeForCausalLM"], "model_type": "qwen3_moe"},
}


def _pod(gpus: int, **main: Any) -> Document:
    return {"containers": [{"name": "main", "resources": {"limits": {"nvidia.com/gpu": gpus}}, **main}]}


_ADAPTERS = {"adapters": [{"name": "sql", "uri": "hf://org/sql"}]}
_WITH_EXPERTS = {"uri": "hf://org/experts"}
_SERVICES = (
    service(template=_pod(1)),
    service(template=_pod(4), parallelism={"tensor": 4}),
    service(template=_pod(1), model={"uri": "hf://org/dense", "lora": _ADAPTERS}),
    service(template=_pod(1, command=["vllm", "serve", "/mnt/models"])),
    service(template=_pod(1), prefill={"template": _pod(1)}),
    service(template=_pod(2), worker=_pod(2), parallelism={"tensor": 2, "pipeline": 2}),
    service(template=_pod(4), model=_WITH_EXPERTS, parallelism={"data": 2, "pipeline": 2}),
    service(
        template=_pod(2),
        worker=_pod(2),
        model=_WITH_EXPERTS,
        parallelism={"data": 4, "dataLocal": 2, "expert": True},
    ),
)
# As guides and other people's files have them. Some belong to older releases.
_COMMON = """
--max-model-len 8192; --max-model-len 32k; --max-model-len 131072; --max-model-len auto
--gpu-memory-utilization 0.85; --gpu-memory-utilization 90; --dtype bfloat16; --dtype bf16
--max-num-seqs 256; --max-num-batched-tokens 8192; --max-num-batched-tokens 128 --max-num-seqs 512
--no-enable-chunked-prefill --max-num-batched-tokens 2048 --max-model-len 4096; --enable-prefix-caching
--enforce-eager; --trust-remote-code; --kv-cache-dtype fp8; --block-size 64; -O3; -q fp8; -tp 1
--enable-auto-tool-choice; --enable-auto-tool-choice --tool-call-parser hermes; --reasoning-parser qwen3
--enable-auto-tool-choice --tool-call-parser llama3; --attention-backend FLASHINFER; --enable-log-outputs
--api-server-count 4; --enable-eplb; --enable-expert-parallel; --enable-dbo; --data-parallel-hybrid-lb
--max-loras 4 --max-cpu-loras 2; --max-lora-rank 24; --model /mnt/models; --served-model-name a b
--disable-log-requests; --swap-space 4; --enable-reasoning; --num-scheduler-steps 8; --task generate
--guided-decoding-backend outlines; --max-seq-len-to-capture 8192; --limit-mm-per-prompt image=2
--allowed-origins '["*"]'; --compilation-config '{"cudagraph_mode": "PIECEWISE"}'; -cc.mode=0
--compilation-config '{"level": 3}'; --override-generation-config '{"temperature": 0.6}'
--kv-transfer-config '{"kv_connector": "NixlConnector", "kv_role": "kv_both"}'
--kv-transfer-config '{"kv_connector": "NixlConnector"}'; --structured-outputs-config.backend xgrammar
--speculative-config '{"method": "ngram", "num_speculative_tokens": 3, "prompt_lookup_max": 4}'
--kv-events-config '{"enable_kv_cache_events": true, "publisher": "zmq"}'
"""
_COMMON_FLAGS = [shlex.split(text) for text in _COMMON.strip().replace("\n", ";").split(";")]
# The first two end vLLM or start another server on purpose, and the last needs its compiled code.
_LEFT_OUT = ("help", "grpc", "enable-cumem-allocator")


def _value(entry: Entry, random: Random) -> Any:
    """Draws a value of the entry's type, which need not make sense. None where only the user knows one."""
    if names := entry.get("choices") or entry.get("registered"):
        return random.choice(names)
    if "keys" in entry:
        key = random.choice(sorted(entry["keys"]))
        return None if (value := _value(entry["keys"][key], random)) is None else {key: value}
    samples: dict[str, list[Any]] = {
        "int": [1, 2, 8, 64, 0, -1],
        "float": [0.5, 0.9, 4, 0],
        "bool": [True, False],
    }
    samples["size"] = samples["size-or-auto"] = [4096, "8k", "16K", 0]
    return random.choice(samples.get(entry.get("type", ""), [None]))


def _any_flag(table: Table, random: Random) -> list[str]:
    while True:
        name = random.choice(sorted(table.flags.keys() - set(_LEFT_OUT)))
        entry = table.flags[name]
        if entry.get("values") == "none":
            return [random.choice([f"--{name}", f"--{name}", *entry.get("negations", ())])]
        if (value := _value(entry, random)) is not None:
            return [f"--{name}", json.dumps(value) if isinstance(value, dict) else str(value)]


def _with_a_slip(words: list[str], random: Random) -> list[str]:
    flag, *rest = words
    return random.choice(
        [
            [flag[:2] + misspelt(flag[2:], random), *rest],
            [flag[: random.randint(len(flag) // 2 + 1, len(flag))], *rest],
            [flag[:2] + flag[2:].replace("-", "_"), *rest],
            [flag[1:], *rest],
            ["\N{EN DASH}" + flag[2:], *rest],
            [f"--no-{flag[2:]}", *rest],
            [flag, *rest[1:]],
            [flag, *rest, "true"],
            [f"{flag}={rest[0] if rest else 'false'}", *rest[1:]],
            [flag, *(misspelt(word, random) for word in rest)],
            [flag, *(word.upper() for word in rest)],
        ]
    )


def _write(words: list[str], main: Document, random: Random) -> None:
    """Adds the words in one of the places for flags. Now and then it forgets the shell's quotes."""
    if "command" in main:
        main["args"] = [*main.get("args", ()), *words]
        return
    quoted = words if random.random() < 0.15 else list(map(shlex.quote, words))
    if random.random() < 0.5 or "env" in main:
        main["args"] = [*main.get("args", ()), *quoted]
    else:
        main["env"] = [{"name": "VLLM_ADDITIONAL_ARGS", "value": " ".join(quoted)}]


def changed_service(table: Table, random: Random) -> Document:
    """Draws a service with one or two more flags. A group gets them in leader and workers alike."""
    document = copy.deepcopy(random.choice(_SERVICES))
    spec = document["spec"]
    for _ in range(random.choice((1, 1, 2))):
        words = random.choice(_COMMON_FLAGS) if random.random() < 0.5 else _any_flag(table, random)
        words = _with_a_slip(words, random) if random.random() < 0.35 else words
        _write(words, spec["template"]["containers"][0], random)
    if "worker" in spec:
        spec["worker"] = spec["template"]
    return document

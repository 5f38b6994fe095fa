"""A vLLM plugin that does in plain torch what a CPU build of vLLM 0.23.0 does in C++.

It covers decoder models with full causal attention, such as Llama. Every vLLM process finds it through
the `.dist-info` folder beside it. The kernels' callers are in
https://github.com/vllm-project/vllm/blob/v0.23.0/vllm/v1/attention/backends/cpu_attn.py

A layer's keys, and its values, are cached in a tensor of [block, head, place in the block, channel].
A slot numbers one token's place through all blocks.
"""

import os
import time
from itertools import pairwise

import torch

NO_SLIDING_WINDOW = (-1, -1)
# With this a test makes an answer last for a known time, however quick the machine is.
PAUSE_PER_STEP = float(os.environ.get("SANDBOX_TOKEN_SECONDS", "0"))


def compute_slots(
    request_starts: torch.Tensor,
    positions: torch.Tensor,
    block_table: torch.Tensor,
    slots: torch.Tensor,
    block_size: int,
) -> None:
    """Fills `slots` with the slot of each token in the batch. vLLM calls it once in each step."""
    time.sleep(PAUSE_PER_STEP)
    for request, (start, end) in enumerate(pairwise(request_starts.tolist())):
        own_positions = positions[start:end]
        blocks = block_table[request][own_positions // block_size]
        slots[start:end] = blocks * block_size + own_positions % block_size


def write_cache(
    keys: torch.Tensor,
    values: torch.Tensor,
    key_cache: torch.Tensor,
    value_cache: torch.Tensor,
    slots: torch.Tensor,
    *_instruction_set: object,
    **_quantization: object,
) -> None:
    """Stores each token's key and value in its slot."""
    block_size = key_cache.size(2)
    # Either side may be padded beyond the batch's tokens.
    tokens = min(keys.size(0), slots.size(0))
    blocks, places = slots[:tokens] // block_size, slots[:tokens] % block_size
    for cache, new in ((key_cache, keys), (value_cache, values)):
        cache[blocks, :, places] = new[:tokens]


def _read_cache(cache: torch.Tensor, blocks: torch.Tensor, positions: torch.Tensor) -> torch.Tensor:
    """Returns one request's cached keys or values, as [head, token, channel]."""
    block_size = cache.size(2)
    return cache[blocks[positions // block_size], :, positions % block_size].movedim(0, 1)


def attend(
    *,
    query: torch.Tensor,
    key_cache: torch.Tensor,
    value_cache: torch.Tensor,
    output: torch.Tensor,
    query_start_loc: torch.Tensor,
    seq_lens: torch.Tensor,
    block_table: torch.Tensor,
    scale: float,
    causal: bool,
    sliding_window: tuple[int, int],
    softcap: float,
    alibi_slopes: torch.Tensor | None,
    s_aux: torch.Tensor | None,
    **_tuning: object,
) -> None:
    """Fills `output` with the attention of each request's new tokens over all of its tokens."""
    has_biases = alibi_slopes is not None or s_aux is not None
    if not causal or sliding_window != NO_SLIDING_WINDOW or softcap or has_biases:
        raise NotImplementedError("The sandbox's vLLM has only full causal attention.")
    for request, (start, end) in enumerate(pairwise(query_start_loc.tolist())):
        if start == end:
            continue
        positions = torch.arange(int(seq_lens[request]))
        new_positions = positions[start - end :]
        attended = torch.nn.functional.scaled_dot_product_attention(
            query[start:end].movedim(0, 1),
            _read_cache(key_cache, block_table[request], positions),
            _read_cache(value_cache, block_table[request], positions),
            attn_mask=positions <= new_positions.unsqueeze(1),
            scale=scale,
            enable_gqa=True,
        )
        output[start:end] = attended.movedim(0, 1)


def _do_nothing(*_args: object, **_kwargs: object) -> None:
    """Replaces a kernel that only makes the others faster."""


def register() -> None:
    """Puts these functions where vLLM looks for its kernels."""
    from vllm import _custom_ops
    from vllm.model_executor.layers.rotary_embedding import RotaryEmbedding

    torch.ops._C.compute_slot_mapping_kernel_impl = compute_slots
    _custom_ops.cpu_attn_reshape_and_cache = write_cache
    _custom_ops.cpu_attention_with_kv_cache = attend
    # These bind memory to a NUMA node, and share attention out among threads.
    torch.ops._C.init_cpu_memory_env = _do_nothing
    _custom_ops.cpu_attn_get_scheduler_metadata = _do_nothing
    # vLLM has this one in plain torch itself.
    RotaryEmbedding.forward_cpu = RotaryEmbedding.forward_native

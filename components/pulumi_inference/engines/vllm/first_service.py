"""vLLM's images and flags in a service that `new` writes."""

CPU_IMAGE = "vllm/vllm-openai-cpu:v0.23.0"
# As in https://github.com/kserve/kserve/tree/v0.20.0/docs/samples/llmisvc
AMD_IMAGE = "ghcr.io/llm-d/llm-d-rocm:v0.8.0"
MOTOR_CONTEXT_KEY = "max_model_len"
CPU_BYTES_PER_VALUE = 4


def flags(context: int) -> list[str]:
    return [f"--max-model-len={context}"]


def cpu_flags(cache_bytes: int) -> list[str]:
    """Every CPU computes float32 natively, and compiling a model would take it minutes."""
    batches = ["--max-num-seqs=4", "--max-num-batched-tokens=256"]
    return ["--dtype=float32", "--enforce-eager", *batches, f"--kv-cache-memory-bytes={cache_bytes}"]

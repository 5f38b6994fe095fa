"""vLLM's Prometheus metrics.

https://github.com/vllm-project/vllm/blob/v0.23.0/vllm/v1/metrics/loggers.py
"""

from pulumi_inference.engines.base import Metrics

METRICS = Metrics(
    prefix="vllm:",
    waiting_requests="vllm:num_requests_waiting",
    kv_cache_usage="vllm:kv_cache_usage_perc",
    time_to_first_token="vllm:time_to_first_token_seconds",
    # https://github.com/vllm-project/vllm/blob/v0.23.0/vllm/entrypoints/serve/instrumentator/metrics.py
    http_requests="http_requests_total",
    status_label="status",
)

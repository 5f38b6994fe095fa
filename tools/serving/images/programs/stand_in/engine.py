"""Makes up tokens at a set pace, and reports its load in vLLM's metrics."""

import asyncio
import os
import time
from collections import Counter
from collections.abc import AsyncGenerator
from itertools import cycle, islice

from .options import Options

SENTENCE = "This answer comes from a stand-in for vLLM, which has no model."
BUCKETS = (0.1, 0.5, 1.0, 2.5, 5.0, 10.0, 20.0, 80.0, float("inf"))


class Engine:
    """Makes up tokens, and counts requests for the metrics."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._token_seconds = float(os.environ.get("STAND_IN_TOKEN_SECONDS", "0"))
        self._places = asyncio.Semaphore(options.max_running)
        # Requests, by the model name that they asked for.
        self._waiting: Counter[str] = Counter()
        self._running: Counter[str] = Counter()
        self._finished_requests = 0
        self._generated_tokens = 0
        self._seconds_to_first_token: Counter[float] = Counter()
        """By each bucket's upper bound: the requests whose first token came no later."""
        self.answers: Counter[str] = Counter()
        """By the class of their status, such as 2xx."""

    @property
    def is_idle(self) -> bool:
        return not (self._waiting.total() or self._running.total())

    async def generate(self, model: str, count: int) -> AsyncGenerator[str]:
        """Yields `count` tokens, after waiting for a place among the running requests."""
        arrived = time.monotonic()
        self._waiting[model] += 1
        try:
            await self._places.acquire()
        finally:
            self._waiting[model] -= 1
        self._running[model] += 1
        try:
            for index, word in enumerate(islice(cycle(SENTENCE.split()), count)):
                await asyncio.sleep(self._token_seconds)
                if index == 0:
                    waited = time.monotonic() - arrived
                    self._seconds_to_first_token.update(bound for bound in BUCKETS if waited <= bound)
                self._generated_tokens += 1
                yield f" {word}"
            self._finished_requests += 1
        finally:
            self._running[model] -= 1
            self._places.release()

    def _adapters_in(self, requests: Counter[str]) -> str:
        return ",".join(name for name in self._options.adapters if requests[name])

    def metrics(self) -> str:
        """The metrics that the picker and the autoscalers read, in Prometheus's text format.

        https://github.com/vllm-project/vllm/blob/v0.23.0/vllm/v1/metrics/loggers.py
        """
        running = self._running.total()
        model = f'engine="0",model_name="{self._options.names[0]}"'
        samples: list[tuple[str, str, float]] = [
            ("num_requests_running", model, running),
            ("num_requests_waiting", model, self._waiting.total()),
            ("kv_cache_usage_perc", model, running / self._options.max_running),
            ("generation_tokens_total", model, self._generated_tokens),
            ("request_success_total", f'{model},finished_reason="length"', self._finished_requests),
            ("cache_config_info", 'block_size="16",engine="0",num_gpu_blocks="4096"', 1),
        ]
        if self._options.adapters:
            adapters = (
                f'max_lora="{self._options.max_loras}",'
                f'running_lora_adapters="{self._adapters_in(self._running)}",'
                f'waiting_lora_adapters="{self._adapters_in(self._waiting)}"'
            )
            samples.append(("lora_requests_info", adapters, time.time()))
        lines = []
        for name, labels, value in samples:
            kind = "counter" if name.endswith("_total") else "gauge"
            lines += [f"# TYPE vllm:{name} {kind}", f"vllm:{name}{{{labels}}} {float(value)}"]
        for bound in BUCKETS:
            labels = f'{model},le="{str(bound).replace("inf", "+Inf")}"'
            lines.append(
                f"vllm:time_to_first_token_seconds_bucket{{{labels}}} {self._seconds_to_first_token[bound]}"
            )
        lines += [
            f'http_requests_total{{status="{status}"}} {count}' for status, count in self.answers.items()
        ]
        return "\n".join(lines) + "\n"

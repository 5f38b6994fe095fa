"""Writes a service as commented YAML."""

import json
import math
import re
from typing import Any

from pulumi_inference.engines.vllm import first_service
from pulumi_inference.facts import defaults, labels, sources
from pulumi_inference.facts.quantities import GIB
from pulumi_inference.sizing.layouts import Layout
from pulumi_inference.sizing.products import CPU
from pulumi_inference.sizing.wish import Wish

TOKEN_SECRET = "hf-token"
MOTOR_IMAGE = "registry.example.com/mindie-motor:3.1.0"
CPU_REQUESTS = 2
"""How many requests of the whole context the KV cache holds on a CPU."""
_LONGEST_NAME, _LONGEST_NAME_ON_ASCEND = 26, 18
_DISK_FOR_COMPILED_KERNELS = 10 * GIB


def _flow(value: Any) -> str:
    """Spells a value on one line. Text is always quoted, so it stays text."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flow(item)}" for key, item in value.items()) + "}"
    return json.dumps(value)


def _indented(lines: list[str], depth: int = 1) -> list[str]:
    return ["  " * depth + line for line in lines]


def _gibibytes(size: float) -> str:
    return f"{math.ceil(size / GIB)}Gi"


def _names(wish: Wish) -> tuple[str, str]:
    """Returns the service's name, and the one that clients ask for."""
    hub = sources.HUB_URI.fullmatch(wish.uri)
    last = (hub["repository"] if hub else wish.uri.partition("?")[0]).rstrip("/").rpartition("/")[2]
    longest = _LONGEST_NAME_ON_ASCEND if wish.product.ascend_hardware else _LONGEST_NAME
    name = re.sub("[^a-z0-9]+", "-", last.lower()).lstrip("-0123456789")[:longest].rstrip("-") or "model"
    return name, hub["repository"] if hub else name


def cpu_cache_bytes(wish: Wish) -> int:
    # The engine rounds a request up to whole blocks, and keeps one for itself.
    tokens = CPU_REQUESTS * wish.context + 512
    return wish.model.cached_values(tokens, 1) * first_service.CPU_BYTES_PER_VALUE


def _shared_memory(layout: Layout) -> int:
    return max(8, 2 * layout.per_pod) * GIB if layout.accelerators > 1 else 0


def _resources(wish: Wish, layout: Layout) -> list[str]:
    if wish.product is CPU:
        cores, memory = 1, 2 * wish.weight_bytes + cpu_cache_bytes(wish) + 2 * GIB
    else:
        # A process for each accelerator, beside the API server and the scheduler.
        cores, memory = 2 + layout.per_pod, (4 + 8 * layout.per_pod) * GIB + _shared_memory(layout)
    requests: dict[str, Any] = {"cpu": cores, "memory": _gibibytes(memory)}
    if sources.scheme_of(wish.uri) not in sources.MOUNTED_SCHEMES:
        download = max(wish.weight_bytes, wish.facts.download_bytes - wish.bytes_left_out)
        requests["ephemeral-storage"] = _gibibytes(1.05 * download + _DISK_FOR_COMPILED_KERNELS)
    limits = {"memory": _gibibytes(2 * memory)} | (
        {wish.product.resource: layout.per_pod} if wish.product.resource else {}
    )
    return [f"requests: {_flow(requests)}", f"limits: {_flow(limits)}"]


def _pod(wish: Wish, layout: Layout, *, is_worker: bool) -> list[str]:
    flags = first_service.flags(wish.context)
    flags += first_service.cpu_flags(cpu_cache_bytes(wish)) if wish.product is CPU else []
    main = [f"image: {wish.product.image}"] if wish.product.image else []
    main += ["args:", *(f"  - {flag}" for flag in flags), "resources:", *_indented(_resources(wish, layout))]
    seconds = max(defaults.STARTUP_SECONDS, wish.weight_bytes / GIB * defaults.STARTUP_SECONDS_PER_GIB)
    if not is_worker:
        probe = {"periodSeconds": 10, "failureThreshold": math.ceil(seconds / 10)}
        main.append(f"startupProbe: {_flow(probe)}  # {math.ceil(seconds / 60)} minutes to load the weights.")
    lines = ["containers:", f"  - name: {defaults.MAIN}", *_indented(main, 2)]
    if size := _shared_memory(layout):
        volume = {
            "name": defaults.SHARED_MEMORY_VOLUME,
            "emptyDir": {"medium": "Memory", "sizeLimit": _gibibytes(size)},
        }
        lines += ["volumes:", f"  - {_flow(volume)}  # /dev/shm"]
    if wish.other_copies:
        variable = {"name": "STORAGE_IGNORE_PATTERNS", "value": ",".join(wish.other_copies)}
        lines += ["initContainers:", f"  - name: {defaults.DOWNLOADER}"]
        lines += [f"    env: [{_flow(variable)}]  # Other copies of the weights."]
    return lines


def _workload(wish: Wish, layout: Layout) -> list[str]:
    lines = [f"parallelism: {_flow(layout.parallelism)}"] if layout.parallelism else []
    if not wish.product.ascend_hardware:
        lines += ["template:", *_indented(_pod(wish, layout, is_worker=False))]
    if layout.pods > 1 and wish.product.ascend_hardware:
        lines.append("worker: {}")
    elif layout.pods > 1:
        lines += [
            "worker:  # It inherits nothing from template.",
            *_indented(_pod(wish, layout, is_worker=True)),
        ]
    return lines


def _ascend(wish: Wish) -> list[str]:
    return [
        "ascend:  # Motor's coordinator routes the requests.",
        f"  hardwareType: {wish.product.ascend_hardware}",
        f"  image: {MOTOR_IMAGE}  # Replace it with your MindIE Motor image.",
        f"  engineConfig: {_flow({first_service.MOTOR_CONTEXT_KEY: wish.context})}",
    ]


def document_text(wish: Wish, layout: Layout) -> str:
    name, served_name = _names(wish)
    hardware = "a CPU" if wish.product is CPU else f"{layout.accelerators} x {wish.product.name}"
    lines = [
        f"# Sized for a context of {wish.context} tokens, on {hardware} for each replica.",
        "apiVersion: serving.kserve.io/v1alpha2",
        "kind: LLMInferenceService",
        "metadata:",
        f"  name: {_flow(name)}",
    ]
    if wish.needs_token:
        lines += [
            "  annotations:",
            f"    # kubectl create secret generic {TOKEN_SECRET} --from-literal=HF_TOKEN=...",
            f"    {labels.STORAGE_SECRET}: {TOKEN_SECRET}",
        ]
    spec = ["model:", f"  uri: {_flow(wish.uri)}", f"  name: {_flow(served_name)}  # What clients ask for."]
    spec.append("replicas: 1  # With two or more, no request fails while a node is drained.")
    if "auto_map" in wish.facts.config and not wish.model.is_known:
        spec.append(
            "# trustRemoteCode: true  # If the engine asks for it, once you have read the model's code."
        )
    spec += _workload(wish, layout)
    if wish.has_prefill:
        spec += [
            "prefill:  # These pods read the prompts, and those above write the answers.",
            "  replicas: 1",
        ]
        spec += _indented(_workload(wish, layout))
    router = ["router: {route: {}, scheduler: {}}  # A route at the gateway, and an endpoint picker."]
    spec += _ascend(wish) if wish.product.ascend_hardware else router
    return "\n".join([*lines, "spec:", *_indented(spec), ""])

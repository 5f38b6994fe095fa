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
from pulumi_inference.sizing.request import SizingRequest

TOKEN_SECRET = "hf-token"
MOTOR_IMAGE = "registry.example.com/mindie-motor:3.1.0"
CPU_REQUESTS = 2
"""How many requests of the whole context the KV cache holds on a CPU."""
_MAX_NAME, _MAX_NAME_ON_ASCEND = 26, 18
_DISK_FOR_COMPILED_KERNELS = 10 * GIB


def _flow(value: Any) -> str:
    """Formats a value as flow-style YAML. Text is always quoted, so it stays text."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flow(item)}" for key, item in value.items()) + "}"
    return json.dumps(value)


def _indented(lines: list[str], depth: int = 1) -> list[str]:
    return ["  " * depth + line for line in lines]


def _gibibytes(size: float) -> str:
    return f"{math.ceil(size / GIB)}Gi"


def _names(request: SizingRequest) -> tuple[str, str]:
    """Returns the service's name, and the one that clients ask for."""
    hub = sources.HUB_URI.fullmatch(request.uri)
    last = (hub["repository"] if hub else request.uri.partition("?")[0]).rstrip("/").rpartition("/")[2]
    longest = _MAX_NAME_ON_ASCEND if request.product.ascend_hardware else _MAX_NAME
    name = re.sub("[^a-z0-9]+", "-", last.lower()).lstrip("-0123456789")[:longest].rstrip("-") or "model"
    return name, hub["repository"] if hub else name


def cpu_cache_bytes(request: SizingRequest) -> int:
    # The engine rounds a request up to whole blocks, and keeps one for itself.
    tokens = CPU_REQUESTS * request.context + 512
    return request.model.cached_values(tokens, 1) * first_service.CPU_BYTES_PER_VALUE


def _shared_memory(layout: Layout) -> int:
    return max(8, 2 * layout.per_pod) * GIB if layout.accelerators > 1 else 0


def _resources(request: SizingRequest, layout: Layout) -> list[str]:
    if request.product is CPU:
        cores, memory = 1, 2 * request.weight_bytes + cpu_cache_bytes(request) + 2 * GIB
    else:
        # A process for each accelerator, beside the API server and the scheduler.
        cores, memory = 2 + layout.per_pod, (4 + 8 * layout.per_pod) * GIB + _shared_memory(layout)
    requests: dict[str, Any] = {"cpu": cores, "memory": _gibibytes(memory)}
    if sources.scheme_of(request.uri) not in sources.MOUNTED_SCHEMES:
        download = max(request.weight_bytes, request.facts.download_bytes - request.ignored_bytes)
        requests["ephemeral-storage"] = _gibibytes(1.05 * download + _DISK_FOR_COMPILED_KERNELS)
    limits = {"memory": _gibibytes(2 * memory)} | (
        {request.product.resource: layout.per_pod} if request.product.resource else {}
    )
    return [f"requests: {_flow(requests)}", f"limits: {_flow(limits)}"]


def _pod(request: SizingRequest, layout: Layout, *, is_worker: bool) -> list[str]:
    flags = first_service.flags(request.context)
    flags += first_service.cpu_flags(cpu_cache_bytes(request)) if request.product is CPU else []
    main = [f"image: {request.product.image}"] if request.product.image else []
    main += [
        "args:",
        *(f"  - {flag}" for flag in flags),
        "resources:",
        *_indented(_resources(request, layout)),
    ]
    seconds = max(defaults.STARTUP_SECONDS, request.weight_bytes / GIB * defaults.STARTUP_SECONDS_PER_GIB)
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
    if request.ignore_patterns:
        variable = {"name": "STORAGE_IGNORE_PATTERNS", "value": ",".join(request.ignore_patterns)}
        lines += ["initContainers:", f"  - name: {defaults.DOWNLOADER}"]
        lines += [f"    env: [{_flow(variable)}]  # Other copies of the weights."]
    return lines


def _workload(request: SizingRequest, layout: Layout) -> list[str]:
    lines = [f"parallelism: {_flow(layout.parallelism)}"] if layout.parallelism else []
    if not request.product.ascend_hardware:
        lines += ["template:", *_indented(_pod(request, layout, is_worker=False))]
    if layout.pods > 1 and request.product.ascend_hardware:
        lines.append("worker: {}")
    elif layout.pods > 1:
        lines += [
            "worker:  # It inherits nothing from template.",
            *_indented(_pod(request, layout, is_worker=True)),
        ]
    return lines


def _ascend(request: SizingRequest) -> list[str]:
    return [
        "ascend:  # Motor's coordinator routes the requests.",
        f"  hardwareType: {request.product.ascend_hardware}",
        f"  image: {MOTOR_IMAGE}  # Replace it with your MindIE Motor image.",
        f"  engineConfig: {_flow({first_service.MOTOR_CONTEXT_KEY: request.context})}",
    ]


def document_text(request: SizingRequest, layout: Layout) -> str:
    name, served_name = _names(request)
    hardware = "a CPU" if request.product is CPU else f"{layout.accelerators} x {request.product.name}"
    lines = [
        f"# Sized for a context of {request.context} tokens, on {hardware} for each replica.",
        "apiVersion: serving.kserve.io/v1alpha2",
        "kind: LLMInferenceService",
        "metadata:",
        f"  name: {_flow(name)}",
    ]
    if request.needs_token:
        lines += [
            "  annotations:",
            f"    # kubectl create secret generic {TOKEN_SECRET} --from-literal=HF_TOKEN=...",
            f"    {labels.STORAGE_SECRET}: {TOKEN_SECRET}",
        ]
    spec = [
        "model:",
        f"  uri: {_flow(request.uri)}",
        f"  name: {_flow(served_name)}  # What clients ask for.",
    ]
    spec.append("replicas: 1  # With two or more, no request fails while a node is drained.")
    if "auto_map" in request.facts.config and not request.model.is_known:
        spec.append(
            "# trustRemoteCode: true  # If the engine asks for it, once you have read the model's code."
        )
    spec += _workload(request, layout)
    if request.has_prefill:
        spec += [
            "prefill:  # These pods process the prompts, and the decode pods above generate the tokens.",
            "  replicas: 1",
        ]
        spec += _indented(_workload(request, layout))
    router = ["router: {route: {}, scheduler: {}}  # A route at the gateway, and an endpoint picker."]
    spec += _ascend(request) if request.product.ascend_hardware else router
    return "\n".join([*lines, "spec:", *_indented(spec), ""])

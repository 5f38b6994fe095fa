"""PromQL for autoscalers."""

import json
import re

from pulumi_inference.engines.base import Metrics
from pulumi_inference.facts import kinds
from pulumi_inference.facts.kinds import Manifest

WVA_METRIC = "wva_desired_replicas"
# Kubernetes makes the generated parts of a pod's name from these, which spell no other workload's suffix.
_GENERATED = "[bcdfghjklmnpqrstvwxz2456789]"
_LONGEST_PREFIX, _LONGEST_HASH = 58, 10


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def wanted_replicas(variant: str, namespace: str) -> str:
    return f"{WVA_METRIC}{{variant_name={quoted(variant)},exported_namespace={quoted(namespace)}}}"


def pods_of(workload: Manifest) -> str:
    """Returns a selector for the pods that serve.

    It goes by name, since every way of scraping keeps that and few keep labels.
    """
    prefix = f"{workload['metadata']['name']}-"
    pattern = re.escape(prefix[:_LONGEST_PREFIX]).replace("\\-", "-")
    if workload["kind"] == kinds.LWS.kind:
        pattern += "[0-9]+"
    elif len(prefix) + _LONGEST_HASH < _LONGEST_PREFIX:
        pattern += f"{_GENERATED}+-{_GENERATED}{{5}}"
    else:
        pattern += f"{_GENERATED}*-?{_GENERATED}{{5}}"
    return f"{{namespace={quoted(workload['metadata']['namespace'])},pod=~{quoted(pattern)}}}"


def queue_depth(metrics: Metrics, pods: str) -> str:
    return f"sum({metrics.waiting_requests}{pods})"


def kv_cache_usage(metrics: Metrics, pods: str) -> str:
    """Sums the pods' shares of used KV cache. A data-parallel pod reports one share for each rank."""
    return f"sum(avg by (pod) ({metrics.kv_cache_usage}{pods}))"


def or_zero_without_pods(load: str, picker: str) -> str:
    """Makes a missing load count as zero, but only where the picker confirms that there is no pod."""
    return f"{load} or max(inference_pool_ready_pods{picker}) == 0"


def held_requests(picker: str) -> str:
    return f"inference_extension_flow_control_queue_size{picker}"


def routed_requests(picker: str) -> list[str]:
    """Returns the signs of requests for which the picker has found a pod."""
    return [
        f"inference_objective_running_requests{picker}",
        f"rate(inference_objective_request_total{picker}[2m])",
    ]


def requests_without_a_pod(picker: str) -> str:
    """Returns the rate of requests that got a 429, as they do while only prefill pods are up."""
    selector = f'{picker.removesuffix("}")},error_code=~".*ResourceExhausted"}}'
    return f"rate(inference_objective_request_error_total{selector}[2m])"


def any_request(signs: list[str], picker: str) -> str:
    """Up to 1 while one of the signs shows requests; 0 while the picker is up without any; else no value."""
    seen = " or ".join(f"sum({sign}) > 0" for sign in signs)
    return f"clamp_max({seen} or 0 * max(inference_pool_ready_pods{picker}), 1)"

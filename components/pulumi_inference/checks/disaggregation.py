"""Prefill against decode: the KV cache has to pass from one to the other."""

from collections.abc import Iterator

from pulumi_inference.checks.registry import Hit, check
from pulumi_inference.checks.stack import Stack
from pulumi_inference.engine.sizes import TENSOR
from pulumi_inference.facts import vllm
from pulumi_inference.render.kv_cache import FLAG
from pulumi_inference.render.rendered import Rendered

_MUST_MATCH = ("block-size", "dtype", "kv-cache-dtype", "attention-backend")
_LARGER_PREFILL_FROM = (0, 23, 0)
_WRONG_ROLES = {"prefill": "kv_consumer", "decode": "kv_producer"}


@check("kv-transfer", "warning")
def kv_transfer(rendered: Rendered, stack: Stack) -> Iterator[Hit]:
    """Prefill and decode differ in a way that some vLLM versions cannot hand the KV cache across."""
    if len(rendered.workloads) < 2:
        return
    workload = rendered.workloads[1]
    decode, prefill = (side.pods[0] for side in rendered.workloads)
    if decode.main["image"] != prefill.main["image"]:
        yield Hit(
            prefill.at("image"),
            "differs from decode's, and two vLLM versions refuse the hand-over. Use one image",
        )
    for role, pod in (("prefill", prefill), ("decode", decode)):
        engine = pod.engine
        if engine.is_vllm and engine.complete and not engine.has(FLAG):
            yield Hit(pod.at("command"), f"has no --{FLAG}, so decode computes every prompt again. Pass one")
        elif (engine.mapping(FLAG) or {}).get("kv_role") == _WRONG_ROLES[role]:
            yield Hit(
                pod.at(engine.flags[FLAG].origin),
                f"makes {role} a {_WRONG_ROLES[role]}. Swap the two kv_role values",
            )
    ours, theirs = prefill.sizes, decode.sizes
    if not (ours and theirs and prefill.engine.complete and decode.engine.complete):
        return
    # Only vLLM's older releases need decode's size to be the larger one.
    version = vllm.version_in(prefill.main["image"])
    allows_larger_prefill = version is not None and version >= _LARGER_PREFILL_FROM
    is_larger_prefill = ours.tensor % theirs.tensor == 0
    if theirs.tensor % ours.tensor and not (is_larger_prefill and allows_larger_prefill):
        refusing = "some vLLM versions crash" if is_larger_prefill else "vLLM fails"
        message = (
            f"prefill has tensor size {ours.tensor} and decode {theirs.tensor}, "
            f"on which {refusing} at the first "
            "hand-over. Make decode's a multiple of prefill's"
        )
        yield Hit(workload.origin_of(prefill, TENSOR), message)
    for flag in _MUST_MATCH:
        values = [pod.engine.text(flag) or "auto" for pod in (prefill, decode)]
        if values[0] != values[1]:
            pod = prefill if prefill.engine.has(flag) else decode
            message = (
                f"--{flag} is {values[0]} on prefill and {values[1]} on decode, so the hand-over may fail. "
                "Use one value"
            )
            yield Hit(workload.origin_of(pod, flag), message)

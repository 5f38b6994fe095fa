"""Services on SGLang that between them have every flag that we write."""

from tests.support import ROUTER, adapters, group, pod, service

TLS = {"tls": {"selfSigned": True}}
NEWER_IMAGE = {"images": {"sglang": "lmsysorg/sglang:v1.0.1"}}


def sglang(name="llm", **spec):
    return service(name, runtime="kserve-llm-sglang", **spec)


def in_one_pod(gpus, **parallelism):
    return sglang(parallelism=parallelism, template=pod(gpus))


_LIMITS = {"maxRank": 16, "maxAdapters": 2, "maxCpuAdapters": 4}
LAYOUTS = {
    "plain": sglang(template=pod(1)),
    "tensor": in_one_pod(4, tensor=4),
    "pipeline": in_one_pod(4, tensor=2, pipeline=2),
    "data": in_one_pod(4, tensor=2, data=2),
    "expert": in_one_pod(4, tensor=4, expert=True),
    "expert and data": in_one_pod(8, tensor=2, data=4, expert=True),
    "tensor over pods": sglang(**group(8, tensor=16)),
    "pipeline over pods": sglang(**group(8, tensor=8, pipeline=3)),
    "experts over pods": sglang(**group(8, data=16, dataLocal=8, expert=True)),
    "prefill and decode": sglang(router=ROUTER, template=pod(1), prefill={"template": pod(1)}),
    "adapters": sglang(model=adapters(2) | {"lora": adapters(2)["lora"] | _LIMITS}, template=pod(1)),
    "tracing": sglang(
        tracing={"exporterEndpoint": "http://collector:4317"}, trustRemoteCode=True, template=pod(1)
    ),
}

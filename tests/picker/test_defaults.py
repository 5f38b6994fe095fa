"""Our own commands and configs, and KServe's samples, against the tables of each release."""

import pytest

from pulumi_inference.facts.images import parse_image
from pulumi_inference.picker import flags, loader
from pulumi_inference.picker.config import parse
from pulumi_inference.picker.releases import release_of
from tests import samples
from tests.picker.support import IMAGE, config, plugin
from tests.support import PROMETHEUS, ROUTER, adapters, direct, needs_samples, plan, service

SIDECAR_IMAGE = "ghcr.io/llm-d/llm-d-router-disagg-sidecar"
TLS = {"tls": {"selfSigned": True}}


def scheduler(**fields):
    return {"router": {"route": {}, "scheduler": fields}}


def inline(*plugins):
    return scheduler(config={"inline": config(*plugins)})


def images(tag):
    return {"images": {"picker": f"{IMAGE}:{tag}", "sidecar": f"{SIDECAR_IMAGE}:{tag}"}}


SHAPES = {
    "plain": ({}, {}),
    "prefill and decode": ({"prefill": {}}, {}),
    "LoRA": ({"model": adapters(2), "prefill": {}}, {}),
    "TLS": ({"prefill": {}}, TLS),
    "tracing": ({"prefill": {}, "tracing": {}}, {}),
    "two replicas": (scheduler(replicas=2), {}),
    "scale to zero": ({"scaling": direct(queueDepth=5, idleReplicaCount=0)}, PROMETHEUS),
    "tokenizer": (inline(plugin("precise-prefix-cache-scorer")), {}),
}
STACKS = {"default": {}} | {tag: images(tag) for tag in ("v0.7.1", "v0.8.0", "v0.9.0", "v0.10.0")}


def rendered(spec, settings):
    (only,) = plan(service(**{"router": ROUTER, **spec}), settings=settings).services
    return only


def words_of(container):
    return [*container["command"][1:], *container.get("args", ())]


def picker_objections(picker):
    release = release_of(picker.version)
    line = flags.read(words_of(picker.pod.main), release.flags)
    return flags.objections(line, release) + loader.objections(parse(picker.config_text), picker.version)


@pytest.mark.parametrize("stack", STACKS.values(), ids=STACKS)
@pytest.mark.parametrize(("spec", "settings"), SHAPES.values(), ids=SHAPES)
def test_the_picker_accepts_what_we_give_it(spec, settings, stack):
    assert picker_objections(rendered(spec, settings | stack).picker) == []


@pytest.mark.parametrize("kind", ["token-producer", "predicted-latency-producer"])
def test_the_picker_accepts_the_config_that_we_complete_for_a_server(kind):
    assert picker_objections(rendered(inline(plugin(kind)), {}).picker) == []


@pytest.mark.parametrize("stack", STACKS.values(), ids=STACKS)
@pytest.mark.parametrize("shape", ["prefill and decode", "TLS", "tracing"])
def test_the_sidecar_accepts_its_flags(shape, stack):
    spec, settings = SHAPES[shape]
    sidecar = rendered(spec, settings | stack).main.leader.sidecar
    line = flags.read(words_of(sidecar), release_of(parse_image(sidecar["image"]).version).sidecar_flags)
    assert line.unknown == []
    assert line.objections == []


@needs_samples
def test_of_kserves_samples_only_one_gets_a_finding():
    (message,) = [
        str(finding)
        for file in samples.valid_services()
        for finding in plan(*samples.with_configs(file), settings=PROMETHEUS).findings
        if finding.id in ("picker-config", "picker-flags")
    ]
    # It pins picker 0.9, which decodes strictly and has lost the built-in tokenizer.
    assert "llmisvc_config_prefix_cache.yaml" in message
    assert "tokenizersPoolConfig.hf is unknown" in message

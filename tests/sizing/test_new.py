import json

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pulumi_inference import cli
from pulumi_inference.facts.quantities import GIB
from pulumi_inference.sizing.products import CPU, PRODUCTS, product_named
from tests.support import ROOT, group, plan, pod, render, service

URI = "hf://org/model"
QWEN, DEEPSEEK = (
    json.loads((ROOT / "stacks" / "models" / name).read_text())
    for name in ("qwen3-32b.json", "deepseek-r1.json")
)


@pytest.fixture
def new(tmp_path, capsys):
    def run(config, accelerator, *options, uri=URI):
        file = tmp_path / "config.json"
        file.write_text(json.dumps(config))
        status = cli.run(["new", uri, "--accelerator", accelerator, "--config", str(file), *options])
        output, remarks = capsys.readouterr()
        assert bool(output) == (status == 0)
        return yaml.safe_load(output), remarks

    return run


def printed_settings(remarks, config):
    (line,) = (line for line in remarks.splitlines() if "these settings: " in line)
    return yaml.safe_load(line.partition("these settings: ")[2]) | {"models": {URI: {"config": config}}}


@pytest.mark.parametrize(
    ("config", "accelerator", "options", "parallelism"),
    [
        (QWEN, "H200", (), None),
        (QWEN, "nvidia-h100", (), {"tensor": 2}),
        (QWEN, "H100", ("--context", "8192"), None),
        (QWEN, "T4", (), {"tensor": 4, "pipeline": 2}),
        (DEEPSEEK, "H200", (), {"tensor": 8, "expert": True}),
        (DEEPSEEK, "H100", (), {"data": 16, "dataLocal": 8, "expert": True}),
    ],
)
def test_well_known_models_get_their_layout(new, config, accelerator, options, parallelism):
    assert new(config, accelerator, *options)[0]["spec"].get("parallelism") == parallelism


def test_the_table_has_the_chosen_layout_and_the_next(new):
    _, chosen, larger = (line.split() for line in new(QWEN, "H100")[1].splitlines()[:3])
    # 32.8 billion weights of 2 bytes, and 10 GiB of cache for each request.
    assert chosen == ["Chosen", "2", "30.5", "GiB", "37.1", "GiB", "7", "tensor", "2"]
    assert larger[:3] == ["Next", "larger", "4"]


def test_disk_and_startup_time_follow_the_weights(new):
    main = render(new(DEEPSEEK, "H200")[0]).container("model-kserve")
    assert int(main["resources"]["requests"]["ephemeral-storage"].removesuffix("Gi")) > 671e9 / GIB
    assert main["startupProbe"]["failureThreshold"] * main["startupProbe"]["periodSeconds"] > 3600


@pytest.mark.parametrize("product", PRODUCTS, ids=lambda product: product.name)
def test_every_accelerator_gets_a_service_that_requests_it(new, product):
    document, remarks = new(QWEN, product.name)
    result = plan(document, settings=printed_settings(remarks, QWEN))
    assert result.findings == []
    assert product is CPU or product.resource in result.services[0].main.leader.main["resources"]["limits"]
    assert product_named(product.name) is product


@pytest.mark.parametrize(
    ("config", "accelerator", "options", "message"),
    [
        (QWEN, "H10O", (), "did you mean 'H100'?"),
        (QWEN, "H100", ("--context", "50000"), "is above the model's 40960 tokens"),
        (QWEN, "H100", ("--context", "0"), "must be from 1"),
        (QWEN, "cpu", ("--prefill-decode",), "needs accelerators"),
        (QWEN | {"max_position_embeddings": None}, "H100", (), "--context: is required"),
        ({"model_type": "resnet"}, "H100", (), "a language model's heads"),
        (DEEPSEEK, "T4", (), "fits no layout of up to 16 nodes of T4"),
    ],
)
def test_what_cannot_be_sized_gets_a_reason(new, config, accelerator, options, message):
    document, remarks = new(config, accelerator, *options)
    assert document is None
    assert message in remarks


def test_an_unknown_architecture_is_called_a_guess(new):
    assert "'novel' is an unknown model type" in new(QWEN | {"model_type": "novel"}, "H100")[1]


def test_a_uri_stays_text(new):
    uri = 's3://bucket/a: {b} # "c"/7B'
    document, _ = new(QWEN, "H100", uri=uri)
    assert (document["spec"]["model"]["uri"], document["metadata"]["name"]) == (uri, "b")


@st.composite
def configs(draw):
    heads = draw(st.sampled_from([12, 28, 32, 40, 64, 128]))
    config = {
        "hidden_size": 128 * heads,
        "intermediate_size": draw(st.sampled_from([8192, 18944, 53248])),
        "num_hidden_layers": draw(st.sampled_from([24, 61, 80, 126])),
        "num_attention_heads": heads,
        "num_key_value_heads": draw(st.sampled_from([1, 4, heads])),
        "vocab_size": 128256,
        "max_position_embeddings": draw(st.sampled_from([4096, 131072])),
    }
    experts = draw(st.sampled_from([0, 0, 8, 60, 128]))
    return config | ({"num_experts": experts, "moe_intermediate_size": 1536} if experts else {})


def workloads_below(count, per_node):
    """Every layout of the promised forms with fewer accelerators, written apart from the search."""
    powers = [2**exponent for exponent in range(7)]
    for expert in (False, True):
        for tensor in (one for one in powers if one < count and one <= per_node):
            yield {"parallelism": {"tensor": tensor, "expert": expert}, "template": pod(tensor)}
    for total in range(2 * per_node, count, per_node):
        for tensor in (one for one in powers if total % one == 0):
            if tensor <= per_node:
                yield group(
                    per_node, tensor=tensor, data=total // tensor, dataLocal=per_node // tensor, expert=True
                )
            if tensor >= per_node:
                yield group(per_node, tensor=tensor, pipeline=total // tensor)


@settings(max_examples=15, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(configs(), st.sampled_from(["H100", "H200", "L40S", "A10", "MI300X"]), st.booleans())
def test_whatever_it_prints_passes_the_checks_and_no_smaller_layout_would(new, config, name, has_prefill):
    document, remarks = new(config, name, *(["--prefill-decode"] if has_prefill else []))
    product = product_named(name)
    facts = {"cluster": {"acceleratorMemory": str(product.memory)}, "models": {URI: {"config": config}}}
    count = 16 * product.per_node + 1
    if document:
        result = plan(document, settings=printed_settings(remarks, config))
        assert [str(finding) for finding in result.findings] == []
        count = result.services[0].main.view.sizes.total
    for workload in workloads_below(count, product.per_node):
        smaller = service(**workload, **({"prefill": workload} if has_prefill else {}))
        ids = {finding.id for finding in plan(smaller, settings=facts).findings}
        assert ids - {"probe-kills-loading", "no-gang-scheduling"}, workload

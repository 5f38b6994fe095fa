import pytest

from tests.engines.sglang.layouts import NEWER_IMAGE, sglang
from tests.support import (
    PROMETHEUS,
    ROUTER,
    finding,
    findings,
    group,
    hpa,
    pod,
    problems,
    service,
)

IMAGE = "lmsysorg/sglang:v0.5.14"


def own(*flags, gpus=1, **spec):
    command = ["python3", "-m", "sglang.launch_server", "--model-path=/mnt/models", "--port=8000", *flags]
    return service(template=pod(gpus, image=IMAGE, command=command), **spec)


@pytest.mark.parametrize(
    ("args", "settings", "words"),
    [
        ("--contxt-length 9", {}, "did you mean --context-length?"),
        ("--max-model-len 9", {}, "there is no flag --max-model-len"),
        ("--dtype fp7", {}, "--dtype must be one of"),
        ("--page-size many", {}, "must be a whole number"),
        ("--enable-metrics true", {}, "belongs to no flag"),
        ("--enable 1", {}, "is short for several flags"),
        ("--tp 4 --ep-size 3", {}, "does not divide by --ep-size"),
        ("--enable-dp-attention", NEWER_IMAGE, "has been retired"),
    ],
)
def test_what_the_release_refuses_is_an_error(args, settings, words):
    document = sglang(template=pod(4, args=[args]))
    severity, path, message = finding("sglang-flags", document, settings=settings)
    assert (severity, path) == ("error", "spec.template.containers[0].args")
    assert words in message


def test_with_an_unknown_release_it_is_a_warning():
    document = sglang(template=pod(image="mine/engine:1", args=["--no-such-flag"]))
    assert finding("sglang-flags", document)[0] == "warning"


def test_a_context_above_the_models_is_refused():
    models = {"llm": {"config": {"max_position_embeddings": 2048}}}
    document = sglang(template=pod(args=["--context-length 4k"]))
    assert "above the model's 2048" in finding("sglang-flags", document, settings={"models": models})[2]


def test_a_command_of_the_users_own_is_recognised_and_checked():
    assert finding("sglang-unreachable", own())[0] == "error"
    assert findings("sglang-unreachable", own("--host=0.0.0.0")) == []
    assert "--enable-metrics" in finding("sglang-unreachable", own("--host=::", router=ROUTER))[2]
    assert "needs 4" in finding("accelerators-too-few", own("--tp=4"))[2]


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        (group(8, tensor=16) | {"template": pod(8, args=["--dtype=half"])}, "workers differ in --dtype"),
        ({"router": ROUTER, "prefill": {"template": pod(args=["--page-size=8"])}}, "differ in --page-size"),
        ({"template": pod(args=["--disaggregation-mode=decode"])}, "--disaggregation-mode=null"),
    ],
)
def test_pods_that_do_not_agree(spec, words):
    assert words in finding("sglang-pairing", sglang(**spec))[2]


@pytest.mark.parametrize(
    ("spec", "path"),
    [
        ({"model": {"uri": "hf://org/model", "name": "a:b"}}, "spec.model.name"),
        ({"prefill": {}}, "spec.prefill"),
        ({"kvCacheOffloading": {"cpu": "1Gi"}}, "spec.kvCacheOffloading"),
        ({"scaling": hpa()}, "spec.scaling.wva"),
        (group(1, data=2, dataLocal=1), "spec.parallelism.data"),
    ],
)
def test_what_it_cannot_do_is_refused_by_name(spec, path):
    assert "SGLang" in problems(sglang(**spec), settings=PROMETHEUS)[path]

"""What the report says was changed, what it never shows, and what it warns of."""

import json

import pytest

from pulumi_inference.impact.assess import assess
from pulumi_inference.impact.preview import read_preview
from pulumi_inference.impact.report import report
from tests.impact.test_report import preview
from tests.picker.support import config, plugin, with_picker
from tests.support import ROUTER, TWO_PODS, adapters, group, motor, pod, service

QUEUED = {"labels": {"kueue.x-k8s.io/queue-name": "a"}}


@pytest.fixture
def assessed(tmp_path):
    def assessed(document):
        (tmp_path / "preview.json").write_text(json.dumps(document))
        return assess(read_preview(str(tmp_path / "preview.json")))

    return assessed


@pytest.fixture
def changing(assessed):
    """The impact of a change from one service to another."""
    return lambda before, after, **options: assessed(preview([before], [after], **options))


def causes(impact):
    return [cause for role in impact.services[0].roles for cause in role.causes]


def header(value):
    return {"httpGet": {"port": 8000, "httpHeaders": [{"name": "Authorization", "value": value}]}}


def redis(value):
    return {
        "containers": [{"name": "redis", "image": "r", "command": ["redis-server", "--requirepass", value]}]
    }


@pytest.mark.parametrize(
    "spec",
    [
        lambda value: {"template": pod(readinessProbe=header(value))},
        lambda value: {"template": pod(env={"PASSWORD": value}, args=["--auth=$(PASSWORD)"])},
        lambda value: {"template": pod(env={"image": value})},
        lambda value: {"template": pod(args=[f"--api-keys={value}"])},
        lambda value: {"template": pod(args=["--port", "8000", value])},
        lambda value: {"template": pod(args=["--api-key", f"-X{value}"])},
        lambda value: {"template": pod(lifecycle={"preStop": {"httpGet": {"path": f"/{value}", "port": 1}}})},
        lambda value: {"template": redis(value)},
        lambda value: {"model": {"uri": f"s3://bucket/model?signature={value}"}},
        lambda value: {"template": pod(workingDir=value)},
    ],
)
def test_a_value_is_shown_only_where_it_is_known_to_be_harmless(changing, spec):
    impact = changing(*(service(**spec(value)) for value in ("hunter2", "hunter3")))
    assert causes(impact)
    assert "hunter" not in report(impact)


def test_an_annotation_and_motors_config_show_no_value(changing):
    def annotated(value):
        document = service()
        document["spec"]["annotations"] = {"example.com/image": value}
        return document

    assert causes(changing(annotated("hunter2"), annotated("hunter3"))) == [
        "annotations.example.com/image changed"
    ]
    before, after = (
        motor(motor_controller_config={"pin": pin, "login": f"hunter{pin}"}) for pin in (2222, 3333)
    )
    text = report(changing(before, after))
    assert "pin changed" in text
    assert "hunter" not in text


LONG = "team/llm-serving/production/vllm-openai-cuda"


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        (
            {"model": {"uri": "hf://org/a"}},
            {"model": {"uri": "hf://org/b"}},
            "model.uri hf://org/a -> hf://org/b",
        ),
        (
            {"model": {"uri": "pvc://a/x"}},
            {"model": {"uri": "pvc://a/y"}},
            "model.uri pvc://a/x -> pvc://a/y",
        ),
        (
            {"model": {"uri": "oci://a:1"}},
            {"model": {"uri": "oci://a:2"}},
            "model.uri oci://a:1 -> oci://a:2",
        ),
        ({"model": {"uri": "hf://org/a"}}, {"model": {"uri": "pvc://a"}}, "model.uri hf://org/a -> pvc://a"),
        (
            {"template": pod(image=f"old.example.com/{LONG}:v1")},
            {"template": pod(image=f"new.example.com/{LONG}:v1")},
            "image old.example.com… -> new.example.com…",
        ),
        (
            {"template": pod(image=f"example.com/{LONG}:v1")},
            {"template": pod(image=f"example.com/{LONG}:v2")},
            "image …:v1 -> …:v2",
        ),
        ({}, {"template": pod(args=["--dtype=half"])}, "dtype unset -> half"),
        ({}, {"template": pod(args=["--max-model-len 8k"])}, "max-model-len unset -> 8k"),
    ],
)
def test_a_cause_names_what_the_user_changed(changing, before, after, cause):
    assert causes(changing(service(**before), service(**after))) == [cause]


def test_adapters_and_the_pickers_config_are_named(changing):
    assert (
        causes(changing(service(model=adapters(1)), service(model=adapters(2))))[0]
        == "model.lora.adapters changed"
    )
    assert causes(changing(with_picker(), with_picker(config(plugin("queue-scorer"))))) == [
        "scheduler.config changed"
    ]


def as_deployed(document, annotations):
    for step in document["steps"]:
        if step["op"] == "create":
            step["newState"]["inputs"]["metadata"].setdefault("annotations", {}).update(annotations)
    return document


def test_another_kind_of_workload_is_an_outage_only_where_the_ready_count_falls(assessed):
    def adding_workers(annotations):
        return assessed(
            as_deployed(preview([service(replicas=2)], [service(replicas=2, **TWO_PODS)]), annotations)
        )

    assert adding_workers({"pulumi.com/waitFor": "condition=Available"}).outages == []
    assert adding_workers({"pulumi.com/skipAwait": "true"}).outages == [
        ("llm", "main is replaced, and starts again with 0 of 2 replicas")
    ]


def test_the_only_replica_of_a_deployment_stays_up_and_gets_a_warning(changing):
    impact = changing(service(template=pod(1)), service(template=pod(1), labels={"a": "b"}))
    assert impact.outages == []
    assert "> [!WARNING]\n> - `llm`: Main keeps its only replica" in report(impact)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("vllm/vllm-openai:v0.23.0", "vllm/vllm-openai:v0.26.0", "two releases of vLLM"),
        ("mine:1", "mine:2", "if their releases differ"),
        ("vllm/vllm-openai:v0.23.0", "ghcr.io/llm-d/llm-d-cuda:v0.8.0", None),
        ("mine:1", "mirror.example.com/mine:1", None),
    ],
)
def test_a_rollout_that_mixes_releases_of_prefill_and_decode(changing, old, new, words):
    def side(image):
        return {"replicas": 2, "template": pod(1, image=image)}

    warnings = (
        changing(*(service(**side(image), prefill=side(image)) for image in (old, new))).services[0].warnings
    )
    assert [words in warning for warning in warnings] == ([True] if words else [])
    assert changing(service(**side(old)), service(**side(new))).services[0].warnings == []


@pytest.mark.parametrize(
    ("change", "refused"),
    [
        (group(1, pipeline=4), "group size"),
        ({"worker": pod(1) | {"nodeSelector": {"zone": "a"}}}, "nodeSelector"),
        ({"template": pod(1, resources={"requests": {"cpu": "2"}})}, "requests"),
        ({"metadata": {"labels": {"kueue.x-k8s.io/queue-name": "b"}}}, "queue"),
        ({"replicas": 3, "template": pod(1, args=["--seed=1"])}, None),
    ],
)
def test_a_change_that_kueue_will_refuse(changing, change, refused):
    base = group(1, pipeline=2) | {"replicas": 2, "metadata": QUEUED}
    warnings = changing(service(**base), service(**base | change)).services[0].warnings
    assert [f"to the {refused} of" in warning for warning in warnings] == ([True] if refused else [])
    unqueued = {"metadata": None}
    assert (
        changing(service(**base | unqueued), service(**base | change | unqueued)).services[0].warnings == []
    )


def test_a_failed_preview_names_the_exception_and_quotes_no_source(assessed):
    frames = '  File "a.py", line 1, in <module>\n    login("hunter2")\n' * 20
    message = f"error: Program failed:\nTraceback (most recent call last):\n{frames}KeyError: 'region'\n"
    text = report(assessed({"diagnostics": [{"severity": "error", "message": message}]}))
    assert "KeyError: 'region'" in text
    assert "hunter2" not in text


@pytest.mark.parametrize(("runtime", "is_warned"), [({"runtime": "kserve-llm-sglang"}, True), ({}, False)])
def test_gaining_or_losing_prefill_is_a_hazard_only_for_sglang(changing, runtime, is_warned):
    plain = {"template": pod(1), "replicas": 2, "router": ROUTER, **runtime}
    split = plain | {"prefill": {"template": pod(1)}}
    for before, after in ((plain, split), (split, plain)):
        assert (
            "with and without prefill" in report(changing(service(**before), service(**after)))
        ) == is_warned
    assert "with and without prefill" not in report(
        changing(service(**split), service(**split, labels={"a": "b"}))
    )

import pytest

from pulumi_inference.reading.merge import merge
from tests.support import PROMETHEUS, group, hpa, keda, pod, problems, render, service, variables


def config(name, **spec):
    return {
        "apiVersion": "serving.kserve.io/v1alpha2",
        "kind": "LLMInferenceServiceConfig",
        "metadata": {"name": name},
        "spec": spec,
    }


def refs(*names):
    return [{"name": name} for name in names]


def test_keyed_lists_merge_in_kubernetes_order_and_others_are_replaced():
    merged = merge(
        {"env": refs("a", "z"), "args": ["1"], "gone": 1},
        {"env": refs("b", "z"), "args": ["2"], "gone": None},
    )
    assert merged == {"env": refs("b", "a", "z"), "args": ["2"]}


def test_later_configs_win_and_the_service_wins_last():
    first = config(
        "first", model={"name": "theirs"}, replicas=2, template=pod(env={"A": "1", "B": "1", "C": "1"})
    )
    own = service(
        baseRefs=refs("first", "second"),
        model={"uri": "hf://o/m", "name": "mine"},
        template=pod(env={"C": "3"}),
    )
    objects = render(own, first, config("second", template=pod(env={"B": "2", "C": "2"})))
    assert [variables(objects.container())[name] for name in "ABC"] == ["1", "2", "3"]
    assert objects.flags()["served-model-name"].split()[0] == "mine"
    assert objects.one("Deployment")["spec"]["replicas"] == 2


def test_parallelism_from_a_config_reaches_the_flags():
    objects = render(service(baseRefs=refs("wide")), config("wide", **group(8, data=16, dataLocal=8)))
    assert objects.flags("llm-kserve-mn")["data-parallel-size"] == "16"


def test_a_choice_of_the_service_displaces_the_configs():
    scaled = render(service(baseRefs=refs("a"), scaling=hpa()), config("a", replicas=2))
    switched = render(
        service(baseRefs=refs("a"), scaling=keda()), config("a", scaling=hpa()), settings=PROMETHEUS
    )
    assert len(scaled.all("HorizontalPodAutoscaler")) == 1
    assert switched.all("HorizontalPodAutoscaler") == []


def test_null_in_a_patch_removes_an_inherited_key_too():
    item = {"document": service(baseRefs=refs("a")), "patch": {"spec": {"prefill": None}}}
    assert render(item, config("a", prefill={})).names("Deployment") == ["llm-kserve"]


def test_a_missing_config_is_named():
    assert (
        "did you mean 'base'"
        in problems(service(baseRefs=refs("bse")), config("base"))["spec.baseRefs[0].name"]
    )


def test_a_v1alpha1_pool_is_converted():
    pool = {
        "selector": {"a": "b"},
        "targetPortNumber": 9000,
        "extensionRef": {"name": "picker", "failureMode": "FailClose"},
    }
    objects = render(
        service(router={"scheduler": {"pool": {"spec": pool}}}) | {"apiVersion": "serving.kserve.io/v1alpha1"}
    )
    spec = objects.one("InferencePool")["spec"]
    assert spec["selector"]["matchLabels"]["a"] == "b"
    assert spec["targetPorts"] == [{"number": 9000}]
    assert spec["endpointPickerRef"]["failureMode"] == "FailClose"
    assert "picker" in objects.names("Service")


def expanded(text):
    document = service(
        model={"uri": "hf://o/m", "name": 'a "b"'},
        metadata={"labels": {"team": "ml"}},
        template=pod(env={"X": text}),
    )
    return variables(render(document).container())["X"]


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("{{ .Name }}.{{ .ObjectMeta.Namespace }}", "llm.demo"),
        ("{{.Spec.Model.Name}} {{ .ObjectMeta.Labels.team }}", 'a "b" ml'),
        ("{{ ChildName .ObjectMeta.Name `-epp-service` }}", "llm-epp-service"),
        ("{{ .GlobalConfig.InferencePoolNamespacedName }}", "demo/llm-inference-pool"),
        ("a {{ if .GlobalConfig.EnableTLS }}https{{ else }}http{{ end }}", "a http"),
        ("a \n {{- if not .Spec.Prefill -}} \n b {{- end }}", "ab"),
        ("{{`{{ message['role'] }}`}} {% for %}", "{{ message['role'] }} {% for %}"),
    ],
)
def test_template_expressions(text, result):
    assert expanded(text) == result


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("{{ .Nmae }}", "did you mean 'Name'"),
        ("{{ message['role'] }}", "for literal braces"),
        ("{{ if .Name }}", "no {{ end }}"),
        ("{{ range .Labels }}", "unknown word"),
    ],
)
def test_an_expression_that_we_do_not_know(text, words):
    assert (
        words in problems(service(template=pod(env={"X": text})))["spec.template.containers[0].env[0].value"]
    )

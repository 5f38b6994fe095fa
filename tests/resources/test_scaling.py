"""KServe's scaling cases. Those that remove or switch an autoscaler also run against a real server."""

import pytest

from tests.support import PROMETHEUS, ROUTER, TWO_PODS, hpa, keda, mocked, service

VA, HPA, SCALED = "VariantAutoscaling", "HorizontalPodAutoscaler", "ScaledObject"
ACCELERATOR = "inference.optimization/acceleratorName"
MODEL = {"uri": "hf://meta-llama/Llama-3.1-8B", "name": "meta-llama/Llama-3.1-8B"}
FORMS = pytest.mark.parametrize(
    ("form", "kind", "other"), [(hpa, HPA, SCALED), (keda, SCALED, HPA)], ids=["hpa", "keda"]
)
KINDS = pytest.mark.parametrize(
    ("layout", "target"),
    [
        ({}, {"apiVersion": "apps/v1", "kind": "Deployment", "name": "llm-kserve"}),
        (
            TWO_PODS,
            {"apiVersion": "leaderworkerset.x-k8s.io/v1", "kind": "LeaderWorkerSet", "name": "llm-kserve-mn"},
        ),
    ],
    ids=["deployment", "group"],
)


WITH_CRD = {"wva": {"discovery": "crd"}}


def scaled(settings=PROMETHEUS | WITH_CRD, **spec):
    return mocked(service(model=MODEL, **spec), settings=settings)


def bounds(spec):
    return tuple(spec.get(f"{end}Replicas", spec.get(f"{end}ReplicaCount")) for end in ("min", "max"))


@FORMS
@KINDS
@pytest.mark.parametrize("limits", [(1, 5), (2, 10)])
def test_a_variant_and_one_actuator_target_the_workload(form, kind, other, layout, target, limits):
    result = scaled(scaling=form(*limits), **layout)
    variant, actuator = result.one(VA, "llm-kserve-va"), result.one(kind, f"llm-kserve-{form.__name__}")
    for resource in (variant, actuator):
        assert resource.manifest["spec"]["scaleTargetRef"] == target
        assert bounds(resource.manifest["spec"]) == limits
        assert resource.parent.endswith(
            "LLMInferenceService$pulumi-inference:index:Autoscaler::app/demo/llm-main"
        )
        assert result.one(target["kind"]).urn not in resource.depends_on
    assert variant.manifest["spec"]["modelID"] == MODEL["name"]
    assert variant.manifest["spec"]["variantCost"] == "10.0"
    assert result.all(other) == []
    workload = result.one(target["kind"])
    assert workload.manifest["spec"]["replicas"] == limits[0]
    assert "spec.replicas" in workload.ignore_changes


@FORMS
@KINDS
def test_prefill_scales_apart(form, kind, other, layout, target):
    result = scaled(scaling=form(1, 5), **layout, prefill={"scaling": form(2, 8), **layout})
    for infix, limits in (("", (1, 5)), ("-prefill", (2, 8))):
        for scaler in (
            result.one(VA, f"llm-kserve{infix}-va"),
            result.one(kind, f"llm-kserve{infix}-{form.__name__}"),
        ):
            assert scaler.manifest["spec"]["scaleTargetRef"] == target | {"name": target["name"] + infix}
            assert bounds(scaler.manifest["spec"]) == limits


def test_the_hpa_asks_for_exactly_the_wanted_count():
    behavior = {
        "scaleDown": {
            "stabilizationWindowSeconds": 300,
            "policies": [{"type": "Pods", "value": 1, "periodSeconds": 60}],
        }
    }
    spec = scaled(scaling=hpa(hpa={"behavior": behavior})).one(HPA).manifest["spec"]
    selector = {"matchLabels": {"variant_name": "llm-kserve-va", "exported_namespace": "demo"}}
    external = {
        "metric": {"name": "wva_desired_replicas", "selector": selector},
        "target": {"type": "AverageValue", "averageValue": "1"},
    }
    assert spec["metrics"] == [{"type": "External", "external": external}]
    assert spec["behavior"] == behavior


def test_the_scaled_object_takes_prometheus_from_the_settings_and_the_rest_from_the_service():
    prometheus = {"url": "https://thanos:9091", "tlsInsecureSkipVerify": True, "authModes": "bearer"}
    prometheus |= {"triggerAuthName": "prom-bearer-auth", "triggerAuthKind": "ClusterTriggerAuthentication"}
    options = {"pollingInterval": 5, "cooldownPeriod": 0, "initialCooldownPeriod": 60, "idleReplicaCount": 1}
    options |= {
        "fallback": {"failureThreshold": 3, "replicas": 2},
        "advanced": {"restoreToOriginalReplicaCount": False},
    }
    spec = (
        scaled({"prometheus": prometheus} | WITH_CRD, scaling=keda(2, 5, **options))
        .one(SCALED)
        .manifest["spec"]
    )
    assert options.items() <= spec.items()
    assert spec["triggers"] == [
        {
            "type": "prometheus",
            "name": "wva-desired-replicas",
            "authenticationRef": {"name": "prom-bearer-auth", "kind": "ClusterTriggerAuthentication"},
            "metadata": {
                "serverAddress": "https://thanos:9091",
                "query": 'wva_desired_replicas{variant_name="llm-kserve-va",exported_namespace="demo"}',
                "threshold": "1",
                "unsafeSsl": "true",
                "authModes": "bearer",
                "ignoreNullValues": "false",
            },
        }
    ]


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        ({"labels": {ACCELERATOR: "H100"}}, "H100"),
        ({"template": {"nodeSelector": {"nvidia.com/gpu.product": "L4"}}}, "L4"),
        ({}, "unknown"),
    ],
)
def test_the_variants_accelerator_and_cost(spec, name):
    variant = scaled(scaling=hpa(variantCost="42.5"), **spec).one(VA).manifest
    assert variant["metadata"]["labels"][ACCELERATOR] == name
    assert variant["spec"]["variantCost"] == "42.5"


def test_no_scaling_creates_no_autoscaler():
    assert {manifest["kind"] for manifest in scaled(replicas=1).manifests} == {"Deployment", "Service"}


@FORMS
@KINDS
def test_a_stop_leaves_no_child_and_reads_nothing(form, kind, other, layout, target):
    result = scaled(annotations={"serving.kserve.io/stop": "True"}, scaling=form(), router=ROUTER, **layout)
    assert result.objects == []
    assert result.reads == []
    assert result.warnings == []


@FORMS
def test_by_default_the_autoscaler_is_found_by_annotations(form, kind, other):
    result = scaled(PROMETHEUS, scaling=form())
    autoscaler = result.one(kind).manifest
    annotations = {
        "llm-d.ai/managed": "true",
        "llm-d.ai/model-id": MODEL["name"],
        "llm-d.ai/variant-cost": "10.0",
    }
    assert result.all(VA) == []
    assert annotations.items() <= autoscaler["metadata"]["annotations"].items()
    assert ACCELERATOR in autoscaler["metadata"]["labels"]
    assert autoscaler["metadata"]["name"] in str(autoscaler["spec"])


def test_each_variant_carries_the_pickers_config():
    result = scaled(scaling=hpa(), prefill={"scaling": hpa()}, router=ROUTER)
    picker = result.one("Deployment", "llm-kserve-router-scheduler").manifest["spec"]["template"]["spec"][
        "containers"
    ][0]
    texts = [
        variant.manifest["metadata"]["annotations"]["wva.llmd.ai/endpoint-picker-config"]
        for variant in result.all(VA)
    ]
    assert texts == [picker["args"][-1]] * 2
